#ifndef LONGSYNTH_GCP_KERNEL_H
#define LONGSYNTH_GCP_KERNEL_H

#include "gcp/shape.h"

/* The fused kernel: one threaded pass over a tensor's listed cells. A tile at a time, it forms the
 * model values, the loss and the derivatives, so the model tensor never exists. */

/* What a pass can sum for each factor row. The totals are its loss and its curvature. */
typedef enum { PART_GRADIENT, PART_TOTALS, PART_HESSIAN, N_PARTS } gcp_part;
enum { TOTAL_LOSS, TOTAL_CURVATURE, N_TOTALS };

typedef struct {
  mode_set modes;        /* whose rows to fill in; the others are left alone */
  double *part[N_PARTS]; /* for all the rows of the shape, or NULL */
  bool linear;           /* take the data for the slopes: the gradient is then the MTTKRP */
  double *model;         /* if not NULL, gets the model values, and nothing else is done */
  double loss;
  double curvature, curvature_squares; /* over all cells; only with the totals */
} gcp_pass;

typedef struct gcp_kernel gcp_kernel;

/* Main thread only. */
gcp_kernel *kernel_new(const gcp_tensor *tensor, const gcp_shape *shape);
void kernel_run(gcp_kernel *kernel, const double *factors, gcp_pass *pass);

#endif
