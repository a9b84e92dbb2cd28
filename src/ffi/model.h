#ifndef LONGSYNTH_FFI_MODEL_H
#define LONGSYNTH_FFI_MODEL_H

#include "ffi/args.h"
#include "synth/conditional.h"
#include "synth/prior.h"

/* The synthesizer's structures, from and to the R lists that R/synth-layout.R describes. */

const layout *as_layout(SEXP x);
conditional *as_steps(SEXP x, const layout *l);

/* Subjects whose visits are yet to be drawn, and subjects with their visits. */
cohort as_subjects(SEXP x, const layout *l);
cohort as_cohort(SEXP x, const layout *l);

/* Unprotected. A step comes with its corrected trend, and what refitting its prior takes. */
SEXP trend_to_r(const conditional *c);
SEXP step_to_r(const conditional *c, const conditional *corrected, const prior *fitted);

#endif
