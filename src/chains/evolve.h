#ifndef LONGSYNTH_CHAINS_EVOLVE_H
#define LONGSYNTH_CHAINS_EVOLVE_H

#include "chains/moves.h"

/* Moving laws forward in time. Laws are the rows of a row-major matrix. */

/* out = A B, for A of m x k and B of k x n. Skips the blocks of either that are zero. */
void evolve_product(size_t m, size_t k, size_t n, const double *a, const double *b, double *out);

/* The law after `skip + j` steps counts with weight[j]. */
typedef struct {
  size_t skip, count;
  const double *weight;
} step_mixture;

void evolve_steps(const move_table *moves, const double *hold, const step_mixture *mixture,
                  size_t n_laws, const double *laws, double *out);

/* Scales each law to sum to one. Without this, rounding grows with every squaring. */
void evolve_normalize(size_t n_laws, size_t n, double *laws);

#endif
