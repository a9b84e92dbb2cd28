#ifndef LONGSYNTH_GCP_VECTOR_H
#define LONGSYNTH_GCP_VECTOR_H

#include <stddef.h>

/* out = x + a y, where `out` may be `x`. Returns the new `out` dotted with `z`, or 0 if that is
 * NULL. Threaded when long. */
double vector_update(size_t n, double *out, const double *x, double a, const double *y,
                     const double *z);

#endif
