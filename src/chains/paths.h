#ifndef LONGSYNTH_CHAINS_PATHS_H
#define LONGSYNTH_CHAINS_PATHS_H

#include "chains/moves.h"

/* Canonical paths. Each demand is sent along a path of fewest moves, where a move of flow Q has
 * length Q^(-2 exponent). These return the congestion: the most that a move carries, in demand
 * times path length, over Q^(1 - 2 exponent), for the better of two exponents. `flows` holds
 * symmetric stationary flows. */

enum { PATHS_EXPONENTS = 2 };

/* From each of `sources` to every state y, a demand of supply[i] * law[y]. */
double paths_to_all(const move_table *flows, const double *exponents, size_t n_sources,
                    const int *sources, const double *supply, const double *law);

/* The demands are the flows of another chain on the same states. */
double paths_for_demands(const move_table *flows, const double *exponents,
                         const move_table *demands);

#endif
