#ifndef LONGSYNTH_ASSESS_PAIRS_H
#define LONGSYNTH_ASSESS_PAIRS_H

#include <stddef.h>

/* Pairs of columns. Each is compared on the rows where neither is NaN. */
typedef struct {
  size_t n_rows, n_pairs;
  const double *const *columns;
  const int *first, *second;
} column_pairs;

typedef enum { SUM_N, SUM_X, SUM_Y, SUM_XX, SUM_YY, SUM_XY, N_PAIR_SUMS } pair_sum;

/* Sums over each group of rows, with the second column read `lag` rows later in the same `owner`.
 * `out` is groups x pairs x N_PAIR_SUMS, column-major. */
void pairs_sums(const column_pairs *pairs, size_t n_groups, const int *start, const int *owner,
                size_t lag, double *out);

/* Kendall's tau-b in O(n log n) a pair: 0 if a column is constant, and NaN under 3 rows. The
 * columns hold whole ranks from 1 to `n_ranks`. */
void pairs_kendall(const column_pairs *pairs, size_t n_ranks, double *out);

#endif
