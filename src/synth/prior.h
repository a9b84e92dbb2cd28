#ifndef LONGSYNTH_PRIOR_H
#define LONGSYNTH_PRIOR_H

#include "synth/likelihood.h"

/* Each coefficient has a heavy-tailed prior, whose spread is learnt from the evidence for each kind
 * of term. Strong effects stay whole, and a small cohort is not memorised. */

typedef struct {
  size_t n;
  trend_part part;
  const int *kind;  /* per term */
  double *variance; /* of each feature */
  double *penalty;  /* each coefficient's prior precision */
  double n_subjects;
  double common, spread[N_TERM_KINDS]; /* squared scales, for standardised features */
} prior;

/* Sets the spreads and the penalties to their starting values. */
void prior_start(prior *p);

/* One update, from the coefficients' posterior means and variances. `information` is the
 * likelihood's curvature in the intercept. */
void prior_learn(prior *p, const double *mean, const double *variance, double information);

#endif
