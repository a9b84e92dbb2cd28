#ifndef LONGSYNTH_DENSE_H
#define LONGSYNTH_DENSE_H

#include <stddef.h>

/* Small dense products for worker threads, where BLAS may be neither safe nor fast. */

/* C += A B, for an m x k matrix A with any strides and row-major B (k x n) and C (m x n).
 * `n` is a multiple of SIMD_PAD or, for doubles, of simd_lanes(). */
typedef struct {
  size_t m, n, k;
  size_t a_row, a_column, b_row, c_row; /* strides */
} product_shape;

void dense_product(const product_shape *shape, const double *a, const double *b, double *c);
void dense_product_float(const product_shape *shape, const float *a, const float *b, float *c);

/* The sum of x[i] y[i]. */
double dense_dot(size_t n, const double *x, const double *y);
float dense_dot_float(size_t n, const float *x, const float *y);

/* For lengths that are often too short to pay for a call to the vector kernel. */
static inline double dense_short_dot(size_t n, const double *x, const double *y) {
  if (n >= 12) return dense_dot(n, x, y);
  double total = 0;
  for (size_t i = 0; i < n; i++) total += x[i] * y[i];
  return total;
}

/* out = a x. */
void dense_scale(size_t n, double a, const double *x, double *out);
void dense_scale_float(size_t n, float a, const float *x, float *out);

/* out += a x. */
void dense_add_scaled(size_t n, double a, const double *x, double *out);

double dense_sum(size_t n, const double *x);

/* In place, on arrays with room for n rounded up to SIMD_PAD. The logit is for (0, 1). */
void dense_exp(size_t n, double *x);
void dense_logistic(size_t n, double *x);
void dense_logit(size_t n, double *x);

#endif
