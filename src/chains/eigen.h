#ifndef LONGSYNTH_CHAINS_EIGEN_H
#define LONGSYNTH_CHAINS_EIGEN_H

#include <stddef.h>

/* Symmetric eigenproblems. The reduction to tridiagonal form uses the package's vector kernels,
 * since it is most of the work and the reference BLAS is slow. LAPACK does the rest. */

/* off[i] joins i and i + 1; both arrays hold n numbers. */
typedef struct {
  size_t n;
  double *diagonal, *off;
} tridiagonal;

/* Householder reduction of the n x n matrix `a`, whose entries are at most about 1. Row i of `a` is
 * left holding reflector i. Rows that are tridiagonal already cost nothing. */
void eigen_reduce(double *a, const tridiagonal *reduced);

/* All eigenvalues, rising. */
void eigen_values(const tridiagonal *matrix, double *values);

/* Eigenpairs `first` to `first + count - 1`, counted from 0 in rising order. */
void eigen_pairs(const tridiagonal *matrix, size_t first, size_t count, double *values,
                 double *vectors);

/* Turns an eigenvector of the reduced matrix into one of the original. */
void eigen_reflect_back(size_t n, const double *reflectors, double *vector);

#endif
