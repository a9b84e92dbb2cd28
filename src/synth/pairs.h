#ifndef LONGSYNTH_SYNTH_PAIRS_H
#define LONGSYNTH_SYNTH_PAIRS_H

#include <stdbool.h>
#include <stddef.h>

/* Screens for exact relations between two columns of `n` rows. Each stops at the first row that
 * refutes the relation, so that all pairs of a wide table cost little. Missing values are NaN. */

/* Whether a <= b wherever both have a value. */
bool pair_is_ordered(size_t n, const double *a, const double *b);

/* Whether b has a value wherever a has one. */
bool pair_is_covered(size_t n, const double *a, const double *b);

/* Whether b is a function of a that takes at most `max_runs` steps. `order` sorts a, from 1. */
bool pair_is_function(size_t n, const double *a, const double *b, const int *order,
                      size_t max_runs);

#endif
