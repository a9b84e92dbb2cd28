#ifndef LONGSYNTH_GCP_LOSS_H
#define LONGSYNTH_GCP_LOSS_H

#include <stdbool.h>
#include <stddef.h>

/* In the order of `loss_kernels` in R/gcp-loss.R. */
typedef enum {
  LOSS_GAUSSIAN,
  LOSS_GAMMA,
  LOSS_RAYLEIGH,
  LOSS_POISSON,
  LOSS_POISSON_LOG,
  LOSS_BERNOULLI_ODDS,
  LOSS_BERNOULLI_LOGIT,
  LOSS_NEGATIVE_BINOMIAL,
  LOSS_HUBER,
  LOSS_MODIFIED_HUBER,
  LOSS_BETA,
  LOSS_GIVEN,
  N_LOSSES
} loss_kind;

/* A run of cells: `n` is a multiple of simd_lanes(). A cell whose `x` is NaN or whose weight is 0
 * is missing, and gives zeros. The results are weighted. */
typedef struct {
  size_t n;
  const double *x, *model;
  const double *weight; /* or NULL */
  const double *choice; /* if not NULL, cells whose choice is not `chosen` are left alone */
  double chosen;
  double *slope;
  double *value, *curvature; /* both or neither */
} loss_cells;

/* Fills in the unweighted terms of a user's loss. `curvature` may be NULL. Main thread only. */
typedef void (*loss_callback)(void *context, const loss_cells *cells);

typedef struct {
  loss_kind kind;
  double parameter;
  double epsilon; /* added to a model value that must be positive */
  loss_callback callback;
  void *context;
} gcp_loss;

/* Returns the total. The curvature is never negative: where the second derivative can be, it is
 * replaced by a quantity with the same expectation. `scratch` holds 3 n numbers for a callback. */
double loss_evaluate(const gcp_loss *loss, const loss_cells *cells, double *scratch);

/* What a run of cells holds. All sums are weighted; `least` is the loss of a perfect fit. */
typedef struct {
  double count, weight, sum, absolute, squares, least;
  double lowest, highest, fractions;
} loss_survey;

void loss_add_survey(const gcp_loss *loss, const loss_cells *cells, loss_survey *survey);

#endif
