#ifndef LONGSYNTH_COPULA_PAIRS_H
#define LONGSYNTH_COPULA_PAIRS_H

#include <stddef.h>

/* Entry (a, b) of each p x p matrix sums over the rows in which both a and b are known. */
typedef enum {
  PAIR_COUNT,
  PAIR_SUM,     /* of a */
  PAIR_SQUARES, /* of a */
  PAIR_PRODUCTS,
  N_PAIR_SUMS
} pair_sum;

/* Takes p columns of n numbers, which are NaN where unknown. */
void pairs_sum(size_t n, size_t p, const double *const *columns, double *const *sums);

/* Turns the correlations of functions of standard normal variables into those of the variables.
 * Each function is given by n_terms normalised Hermite coefficients, from the first: by Mehler's
 * formula, two of them have correlation sum(a[k] b[k] rho^k). */
void pairs_latent_correlations(size_t p, size_t n_terms, const double *hermite,
                               const double *observed, double *latent);

#endif
