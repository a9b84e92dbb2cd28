#ifndef LONGSYNTH_SYNTH_PAIRS_H
#define LONGSYNTH_SYNTH_PAIRS_H

#include <stddef.h>

/* Screens all pairs of a table's columns for exact relations. Each test looks first where a
 * refutation is likeliest and stops there, so that a wide table costs little. The results are
 * p x p matrices of 0 and 1, in which entry (a, b) is about columns a and b. */

typedef struct {
  size_t n, p;
  const double *values; /* n x p, with NaN where missing */
  const int *order;     /* n x p: sorts each column, from 1, with missing values last */
  const int *max_runs;  /* p */
} pair_table;

/* Whether b has a value wherever a has one. Needs only the values. */
void pairs_covered(const pair_table *table, double *covered);

/* Whether a <= b wherever both have a value, and whether b is a function of a that takes at most
 * max_runs[a] steps. */
void pairs_related(const pair_table *table, double *ordered, double *determines);

#endif
