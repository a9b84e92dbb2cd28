#include "base/cholesky.h"

#include "base/dense.h"

#include <math.h>

/* Column by column: the entries of one column do not wait for each other. */
bool cholesky_factor(size_t n, double *a) {
  for (size_t j = 0; j < n; j++) {
    double *pivot_row = a + packed_size(j);
    const double pivot = pivot_row[j] - dense_short_dot(j, pivot_row, pivot_row);
    if (!(pivot > 0 && pivot < INFINITY)) return false;
    const double reciprocal = pivot_row[j] = 1 / sqrt(pivot);
    for (size_t i = j + 1; i < n; i++) {
      double *row = a + packed_size(i);
      row[j] = (row[j] - dense_short_dot(j, row, pivot_row)) * reciprocal;
    }
  }
  return true;
}

/* Solves L x = b when b is zero before `first`. */
static void forward_solve(size_t n, const double *factor, size_t first, double *b) {
  for (size_t i = first; i < n; i++) {
    const double *row = factor + packed_size(i);
    b[i] = (b[i] - dense_short_dot(i - first, row + first, b + first)) * row[i];
  }
}

void cholesky_back_solve(size_t n, const double *factor, double *b) {
  for (size_t i = n; i-- > 0;) {
    const double *row = factor + packed_size(i);
    const double x = b[i] *= row[i];
    for (size_t j = 0; j < i; j++) b[j] -= x * row[j];
  }
}

void cholesky_solve(size_t n, const double *factor, double *b) {
  forward_solve(n, factor, 0, b);
  cholesky_back_solve(n, factor, b);
}

void cholesky_inverse_diagonal(size_t n, const double *factor, double *diagonal, double *work) {
  for (size_t j = 0; j < n; j++) {
    for (size_t i = j; i < n; i++) work[i] = i == j;
    forward_solve(n, factor, j, work);
    diagonal[j] = dense_short_dot(n - j, work + j, work + j);
  }
}
