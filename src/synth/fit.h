#ifndef LONGSYNTH_FIT_H
#define LONGSYNTH_FIT_H

#include "synth/conditional.h"
#include "synth/prior.h"

/* Fits every step to one block of subjects: its features, trend, tree and leaves. */
typedef struct {
  conditional *steps;
  conditional *corrected; /* by synth/probe.h */
  prior *priors;          /* N_PARTS per step */
} fitted_steps;

fitted_steps fit_steps(const layout *l, const cohort *people, uint64_t seed);

#endif
