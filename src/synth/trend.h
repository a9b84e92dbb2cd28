#ifndef LONGSYNTH_TREND_H
#define LONGSYNTH_TREND_H

#include "synth/prior.h"

/* Fits a step's trend by Newton's method, and learns its prior on the way. */

typedef struct {
  likelihood_workspace likelihood;
  float *response;
  double *gradient[N_PARTS], *hessian[N_PARTS], *direction[N_PARTS];
  double *factor, *inverse_diagonal, *spare;
} trend_workspace;

/* Main thread only. The trend is zeros, with room for this many terms. */
trend trend_new(size_t room, bool yes_or_no);
trend_workspace trend_workspace_new(size_t max_rows, size_t max_stride);

/* A rough fit, on a sample of the rows if they are many. `t` comes in as zeros, and each part's
 * prior gets its variances and penalties. */
void trend_start(const design *d, trend_workspace *work, const trend *t, prior *priors);

/* After that, takes in features that were appended to the design; and then converges. */
void trend_widen(const design *d, trend_workspace *work, const trend *t, prior *priors);
void trend_finish(const design *d, trend_workspace *work, const trend *t, prior *priors);

/* After that, gives the Cholesky factor of each part's penalised Hessian. */
void trend_factor(const design *d, trend_workspace *work, const trend *t, prior *priors,
                  double *const *factor);

/* Takes one Newton step with sums over more subjects than `t` was fitted to. */
void trend_refit(const trend_sums *sums, trend_workspace *work, const trend *t, prior *priors);

#endif
