#ifndef LONGSYNTH_GCP_GRAM_H
#define LONGSYNTH_GCP_GRAM_H

#include "gcp/shape.h"

/* Cross products of the factors' columns. A mode's matrix is rank + 1 rows of `stride`: the Gram
 * matrix, then the columns' sums. */
typedef struct {
  const gcp_shape *shape;
  double *own;    /* each mode's matrix */
  double *others; /* for each mode, the elementwise product of the other modes' matrices */
  double *norms;  /* modes x stride: the diagonals of `own` */
  double *partial;
} gcp_grams;

static inline size_t gram_size(const gcp_shape *shape) { return (shape->rank + 1) * shape->stride; }

gcp_grams grams_new(const gcp_shape *shape);

/* Brings them up to date after `changed` modes have moved. */
void grams_update(gcp_grams *grams, const double *factors, mode_set changed);

/* out = keep out + rows x matrix, for `n` rows and a rank x stride matrix. Threaded. */
void rows_times(const gcp_shape *shape, size_t n, const double *rows, const double *matrix,
                double keep, double *out);

#endif
