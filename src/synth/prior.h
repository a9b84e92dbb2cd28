#ifndef LONGSYNTH_PRIOR_H
#define LONGSYNTH_PRIOR_H

#include "synth/likelihood.h"

/* Each coefficient has a heavy-tailed prior, whose spread is learnt from the evidence for each kind
 * of term. Strong effects stay whole, and a small cohort is not memorised. */

typedef struct {
  size_t n;
  trend_part part;
  const int *kind;                     /* per term */
  double *variance;                    /* of each feature */
  double *penalty;                     /* each coefficient's prior precision */
  double n_subjects, rows_each;        /* that the step was asked of, and their mean visits */
  double n_rows;                       /* that it was asked in; 0 when refitting */
  double common, spread[N_TERM_KINDS]; /* squared scales, for standardised features */
} prior;

/* One for each part, with room for this many terms. Main thread only. */
void priors_new(const int *kind, size_t room, prior *priors);

/* Takes the number of terms up to `n`, from 0 at first, and gives the new ones a penalty. */
void prior_extend(prior *p, size_t n);

/* Shrinking a location loses some of the answers' variance. This is the change in the log scale
 * that gives it back. */
double prior_lost_spread(const prior *p, const float *location, size_t n_rows);

/* One update, from the coefficients' posterior means and variances. `information` is the
 * likelihood's curvature in the intercept. */
void prior_learn(prior *p, const double *mean, const double *variance, double information);

#endif
