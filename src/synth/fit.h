#ifndef LONGSYNTH_FIT_H
#define LONGSYNTH_FIT_H

#include "synth/conditional.h"

/* Fits every step to one block of subjects: its features, trend, tree and leaves. */
typedef struct {
  conditional conditional;
  double *penalty[N_PARTS];
} fitted_step;

fitted_step *fit_steps(const layout *l, const cohort *people);

#endif
