#ifndef LONGSYNTH_FFI_MODEL_H
#define LONGSYNTH_FFI_MODEL_H

#include "ffi/args.h"
#include "synth/conditional.h"

/* The synthesizer's structures, from and to the R lists that R/synth-layout.R describes. */

const layout *as_layout(SEXP x);
conditional *as_steps(SEXP x, const layout *l);

/* Reads the first `n_columns` columns, and the times if there are visit columns among them. */
cohort as_cohort(SEXP x, const layout *l, size_t n_columns);

/* Unprotected. */
SEXP step_to_r(const conditional *c, double *const *penalties);

#endif
