#ifndef LONGSYNTH_GCP_LOSS_H
#define LONGSYNTH_GCP_LOSS_H

#include <stddef.h>

/* In the order of `gcp_losses` in R/gcp-loss.R. */
typedef enum { LOSS_GAUSSIAN, LOSS_POISSON_LOG, LOSS_BERNOULLI_LOGIT, N_LOSSES } gcp_loss;

/* A run of cells that share a loss. `n` is a multiple of SIMD_PAD; weight 0 marks a missing cell.
 * The weighted loss is added to `total`; its two derivatives in the model value are stored. */
typedef struct {
  size_t n;
  const double *value, *weight, *model;
  double *total, *slope, *curvature;
} loss_cells;

void loss_evaluate(gcp_loss loss, const loss_cells *cells);

#endif
