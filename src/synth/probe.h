#ifndef LONGSYNTH_PROBE_H
#define LONGSYNTH_PROBE_H

#include "synth/conditional.h"
#include "synth/trend.h"

/* An outcome's step is fitted to real histories but draws from drawn ones, whose columns are never
 * quite as closely tied. What it credits to a telltale, such as a test left out at a last visit, is
 * then partly lost, and effects come out too weak. A probe is the step's trend on its effects
 * alone, as an analyst would fit it. Trial draws correct the step until they give the probe the
 * coefficients that real subjects did (Gourieroux, Monfort and Renault, 1993). */

typedef struct {
  conditional fit; /* with no terms if the step has no probe */
  int *place;      /* of each term among the step's; NULL if the step needs no probe */
  prior priors[N_PARTS];
  double *factor[N_PARTS]; /* of the penalised Hessian */
} probe;

/* For a step that starts from `n_terms`. Main thread only. */
probe probe_new(const layout *l, step_role role, size_t n_terms);

/* Uses up the design that `step` was fitted to, under the prior `fitted`. */
void probe_fit(probe *p, const conditional *step, const prior *fitted, design *d,
               trend_workspace *work);

/* A copy of the steps, with corrected trends. Main thread only. */
conditional *probes_correct(const layout *l, const cohort *people, const probe *probes,
                            const conditional *steps, uint64_t seed);

#endif
