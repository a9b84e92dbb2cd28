#ifndef LONGSYNTH_LIKELIHOOD_H
#define LONGSYNTH_LIKELIHOOD_H

#include "synth/design.h"

/* Every step starts from one model: the latent answer is logistic, with a location and a log scale
 * that are linear in the features, and is seen only as an interval. With the intervals of a
 * yes-or-no question and a scale of 1, that is logistic regression. */

enum { LIKELIHOOD_TILE = 128 };
#define MIN_LOG_SCALE (-8.)
#define MAX_LOG_SCALE 2.
/* The Fisher information of one exact answer about the log scale: (pi^2 + 3) / 9. */
#define SCALE_INFORMATION 1.43

typedef enum { LOCATION, SCALE, N_PARTS } trend_part;

/* Coefficients, padded with zeros to the design's stride. A yes-or-no step has no scale. */
typedef struct {
  float *part[N_PARTS];
} trend;

/* For a tile of answers, and the `value` of each part of their trend: each one's loss and
 * derivatives. */
typedef struct {
  double lower[LIKELIHOOD_TILE], upper[LIKELIHOOD_TILE], limit[LIKELIHOOD_TILE];
  double excluded_lower[LIKELIHOOD_TILE], excluded_upper[LIKELIHOOD_TILE];
  double value[N_PARTS][LIKELIHOOD_TILE];
  double loss[LIKELIHOOD_TILE];
  double slope[N_PARTS][LIKELIHOOD_TILE], curvature[N_PARTS][LIKELIHOOD_TILE];
} tile_terms;

void likelihood_terms(const outcome *outcomes, size_t n, bool yes_or_no, tile_terms *terms);

/* Minus the log likelihood and its derivatives. A NULL sum is skipped. */
typedef struct {
  double loss;
  double *gradient[N_PARTS];
  double *hessian[N_PARTS]; /* packed */
  float *slopes[N_PARTS];   /* not a sum: each row's derivative in that part */
} trend_sums;

typedef struct {
  float *weighted; /* tile x stride */
  float *partial;  /* stride x stride */
} likelihood_workspace;

/* Main thread only. */
likelihood_workspace likelihood_workspace_new(size_t max_stride);

/* Adds to `sums` the terms of every `skip`th tile of rows. */
void likelihood_sum(const design *d, const trend *t, size_t skip, likelihood_workspace *work,
                    trend_sums *sums);

/* Adds the packed X'X to `gram`, and X'y for `response` y to `moment`. If `briefly`, only the
 * first column and the diagonal of X'X are right. */
void design_moments(const design *d, const float *response, bool briefly,
                    likelihood_workspace *work, double *gram, double *moment);

#endif
