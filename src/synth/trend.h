#ifndef LONGSYNTH_TREND_H
#define LONGSYNTH_TREND_H

#include "synth/likelihood.h"

/* Fits a step's trend by Newton's method. Each coefficient has a heavy-tailed prior whose spread is
 * learnt from the evidence, so strong effects stay whole and a small cohort is not memorised. */

typedef struct {
  likelihood_workspace likelihood;
  float *response;
  double *variance; /* of each feature */
  double *gradient[N_PARTS], *hessian[N_PARTS], *direction[N_PARTS];
  double *factor, *inverse_diagonal, *spare;
} trend_workspace;

/* Main thread only. */
trend_workspace trend_workspace_new(size_t max_rows, size_t max_stride);

/* `t` comes in as zeros. `penalty` gets each part's prior precisions. */
void trend_fit(const design *d, trend_workspace *work, const trend *t, double *const *penalty);

#endif
