/* Template: the kernels of base/dense.h. */

#define REAL double
#define TYPED(name) FN(name##_double)
#include "base/dense_real.h"

#define REAL float
#define TYPED(name) FN(name##_float)
#include "base/dense_real.h"

TARGET static void FN(add_times)(size_t n, const double *x, const double *y, double *out) {
  size_t i = 0;
  for (; i + LANES <= n; i += LANES) {
    FN(store)(out + i, FN(load)(out + i) + FN(load)(x + i) * FN(load)(y + i));
  }
  for (; i < n; i++) out[i] += x[i] * y[i];
}
