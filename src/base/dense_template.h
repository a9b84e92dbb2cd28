/* Template: the kernels of base/dense.h. */

#define REAL double
#define TYPED(name) FN(name##_double)
#include "base/dense_real.h"

#define REAL float
#define TYPED(name) FN(name##_float)
#include "base/dense_real.h"

TARGET static void FN(add_scaled)(size_t n, double a, const double *x, double *out) {
  size_t i = 0;
  for (; i + LANES <= n; i += LANES) FN(store)(out + i, FN(load)(out + i) + a * FN(load)(x + i));
  for (; i < n; i++) out[i] += a * x[i];
}

TARGET static double FN(total)(size_t n, const double *x) {
  VEC even = {0}, odd = {0};
  size_t i = 0;
  for (; i + 2 * LANES <= n; i += 2 * LANES) {
    even += FN(load)(x + i);
    odd += FN(load)(x + i + LANES);
  }
  double total = FN(sum)(even + odd);
  for (; i < n; i++) total += x[i];
  return total;
}

TARGET static void FN(map_exp)(size_t n, double *x) {
  for (size_t i = 0; i < n; i += LANES) FN(store)(x + i, FN(exp)(FN(load)(x + i)));
}

TARGET static void FN(map_logistic)(size_t n, double *x) {
  for (size_t i = 0; i < n; i += LANES) FN(store)(x + i, 1 / (1 + FN(exp)(-FN(load)(x + i))));
}

TARGET static void FN(map_logit)(size_t n, double *x) {
  for (size_t i = 0; i < n; i += LANES) {
    const VEC p = FN(load)(x + i);
    FN(store)(x + i, FN(log)(p / (1 - p)));
  }
}
