#ifndef LONGSYNTH_GCP_KERNEL_H
#define LONGSYNTH_GCP_KERNEL_H

#include "gcp/model.h"

/* The fused kernel. One tile of rows at a time, it forms the model values, the loss and the
 * derivatives for one mode, so the model tensor never exists.
 *
 * A "record" is `width` numbers: a vector of length rank, then from `split` on a packed symmetric
 * matrix. A factor row's record holds the row and its outer product; a derivative's holds the
 * gradient and the Hessian. The chain rule is then an elementwise product of records. */

enum { GCP_TILE = 64, GCP_CHUNK = 64 };

typedef struct {
  const gcp_tensor *tensor;
  const gcp_factors *factors;
  size_t split, width;
  const double *slice_records, *slot_records;
} gcp_kernel;

typedef struct {
  double *paired;                    /* rank x tile: subject row times slot row */
  double *model, *value, *weight;    /* tile: one slice */
  double *slope, *curvature;         /* slices x tile */
  double *row_records, *own_records; /* tile x width, chunk x width */
  double *row_loss;
  size_t owner[GCP_TILE];
} gcp_workspace;

/* Main thread only. */
gcp_kernel gcp_kernel_new(const gcp_tensor *tensor, const gcp_factors *factors);
gcp_workspace gcp_workspace_new(const gcp_kernel *kernel);

/* For `count` subjects from `first` on, at most GCP_CHUNK: stores each one's loss, and adds to
 * `records` the derivatives for every row of `mode` (for subjects, counted from `first`). */
void gcp_evaluate(const gcp_kernel *kernel, gcp_workspace *work, size_t first, size_t count,
                  gcp_mode mode, double *loss, double *records);

#endif
