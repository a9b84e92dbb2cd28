#include "base/dense.h"

/* A loop short enough to unroll fully, which -O2 does not do unasked. */
#define EACH(index, count)                                                                         \
  _Pragma("GCC unroll 4") for (int(index) = 0; (index) < (count); (index)++)

#define SIMD_TEMPLATE "base/dense_template.h"
#include "base/simd_each.h"

void dense_product(const product_shape *shape, const double *a, const double *b, double *c) {
  SIMD_PICK(product_double)(shape, a, b, c);
}

void dense_product_float(const product_shape *shape, const float *a, const float *b, float *c) {
  SIMD_PICK(product_float)(shape, a, b, c);
}

double dense_dot(size_t n, const double *x, const double *y) {
  return SIMD_PICK(dot_double)(n, x, y);
}

float dense_dot_float(size_t n, const float *x, const float *y) {
  return SIMD_PICK(dot_float)(n, x, y);
}

void dense_scale(size_t n, double a, const double *x, double *out) {
  SIMD_PICK(scale_double)(n, a, x, out);
}

void dense_scale_float(size_t n, float a, const float *x, float *out) {
  SIMD_PICK(scale_float)(n, a, x, out);
}

void dense_add_scaled(size_t n, double a, const double *x, double *out) {
  SIMD_PICK(add_scaled)(n, a, x, out);
}

double dense_sum(size_t n, const double *x) { return SIMD_PICK(total)(n, x); }

void dense_exp(size_t n, double *x) { SIMD_PICK(map_exp)(n, x); }

void dense_logistic(size_t n, double *x) { SIMD_PICK(map_logistic)(n, x); }

void dense_logit(size_t n, double *x) { SIMD_PICK(map_logit)(n, x); }
