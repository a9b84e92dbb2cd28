#include "chains/eigen.h"

#include "base/dense.h"
#include "base/memory.h"
#include "chains/kernels.h"

#include <R_ext/Error.h>
#include <R_ext/Lapack.h>
#include <R_ext/Utils.h>
#include <math.h>
#include <string.h>

/* Applies I - v v' to both sides of the leading m x m block of a lower triangle. */
static void reflect_block(size_t m, size_t stride, double *a, const double *v, double *w) {
  for (size_t i = 0; i < m; i++) {
    const double *row = a + i * stride;
    w[i] = dense_dot(i + 1, row, v);
    dense_add_scaled(i, v[i], row, w);
  }
  dense_add_scaled(m, -dense_dot(m, v, w) / 2, v, w);
  for (size_t i = m; i-- > 0;) kernel_add_two(i + 1, -v[i], w, -w[i], v, a + i * stride);
}

void eigen_reduce(double *a, const tridiagonal *reduced) {
  const size_t n = reduced->n;
  double *work = NEW(double, n);
  for (size_t i = n - 1; i > 0; i--) {
    double *v = a + i * n;
    const double outside = dense_dot(i - 1, v, v), inner = v[i - 1];
    reduced->diagonal[i] = v[i];
    reduced->off[i - 1] = inner;
    if (outside < 1e-200) {
      memset(v, 0, i * sizeof(double));
      continue;
    }
    const double length = copysign(sqrt(outside + inner * inner), inner);
    reduced->off[i - 1] = -length;
    v[i - 1] += length;
    dense_scale(i, 1 / sqrt(length * v[i - 1]), v, v);
    reflect_block(i, n, a, v, work);
    if (i % 16 == 0) R_CheckUserInterrupt();
  }
  reduced->diagonal[0] = a[0];
}

static double *copy_of(size_t n, const double *x) {
  return memcpy(NEW(double, n), x, n * sizeof(double));
}

static void check_lapack(int info) {
  if (info != 0) Rf_error("LAPACK could not find the eigenvalues (code %d).", info);
}

void eigen_values(const tridiagonal *matrix, double *values) {
  const int n = (int)matrix->n;
  int info = 0;
  memcpy(values, matrix->diagonal, matrix->n * sizeof(double));
  F77_CALL(dsterf)(&n, values, copy_of(matrix->n, matrix->off), &info);
  check_lapack(info);
}

void eigen_pairs(const tridiagonal *matrix, size_t first, size_t count, double *values,
                 double *vectors) {
  const void *mark = memory_mark();
  const size_t size = matrix->n;
  const int n = (int)size, from = (int)first + 1, to = (int)(first + count);
  const double unused = 0, tolerance = 0;
  int found = 0, info = 0;
  double *all = NEW(double, size);
  F77_CALL(dstevx)
  ("V", "I", &n, copy_of(size, matrix->diagonal), copy_of(size, matrix->off), &unused, &unused,
   &from, &to, &tolerance, &found, all, vectors, &n, NEW(double, 5 * size), NEW(int, 5 * size),
   NEW(int, size), &info FCONE FCONE);
  check_lapack(info);
  memcpy(values, all, count * sizeof(double));
  memory_release(mark);
}

void eigen_reflect_back(size_t n, const double *reflectors, double *vector) {
  for (size_t i = 2; i < n; i++) {
    const double *v = reflectors + i * n;
    if (v[i - 1] != 0) dense_add_scaled(i, -dense_dot(i, v, vector), v, vector);
  }
}
