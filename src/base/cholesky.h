#ifndef LONGSYNTH_CHOLESKY_H
#define LONGSYNTH_CHOLESKY_H

#include <stdbool.h>
#include <stddef.h>

/* Small positive definite systems on worker threads, where LAPACK may not be called. A matrix is
 * its lower triangle, packed row by row. */

static inline size_t packed_size(size_t n) { return n * (n + 1) / 2; }
static inline size_t packed_at(size_t row, size_t column) { return packed_size(row) + column; }

/* Overwrites A with L, where A = L L', keeping the reciprocal of L's diagonal.
 * False if A is not positive definite. */
bool cholesky_factor(size_t n, double *a);

/* Overwrite b with the solution of L' x = b, or of A x = b. */
void cholesky_back_solve(size_t n, const double *factor, double *b);
void cholesky_solve(size_t n, const double *factor, double *b);

/* The diagonal of A's inverse. `work` holds n numbers. */
void cholesky_inverse_diagonal(size_t n, const double *factor, double *diagonal, double *work);

#endif
