#ifndef LONGSYNTH_NORMAL_MODEL_H
#define LONGSYNTH_NORMAL_MODEL_H

#include "nuts/target.h"

/* The posterior of a zero-mean normal's covariance, under an LKJ prior on the correlations and
 * half-Cauchy priors on the standard deviations.
 *
 * With T T' the data's mean square matrix, the covariance is written T (B'B)^-1 T' for a lower
 * triangular B. The likelihood then makes B's entries independent (Bartlett's decomposition),
 * however correlated the data are, and the sampler sees something near a standard normal. */
typedef struct {
  size_t p;
  double n_rows;      /* or degrees of freedom */
  const double *root; /* T, by columns, in each column's own unit */
  const double *unit; /* of each column */
  double lkj_shape, cauchy_scale;
} normal_model;

/* It reports the standard deviations, and then the correlations (1,2), (1,3), (2,3) and so on.
 * Main thread only; `model` must outlive it. */
target normal_model_target(const normal_model *model);

#endif
