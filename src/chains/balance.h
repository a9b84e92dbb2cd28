#ifndef LONGSYNTH_CHAINS_BALANCE_H
#define LONGSYNTH_CHAINS_BALANCE_H

#include "chains/moves.h"
#include "chains/wide.h"

#include <stdbool.h>

/* Stationary weights of an irreducible chain, in time and memory linear in its moves. */

/* By detailed balance. False if the chain is not reversible. */
bool balance_detailed(const move_table *moves, wide *weight);

/* By Gauss-Seidel sweeps; `arrivals` is the transpose. False if `max_sweeps` are too few. */
bool balance_by_sweeps(const move_table *arrivals, const double *exit, size_t max_sweeps,
                       wide *weight);

/* Scales weights to a law. Its logarithm stays finite where the law underflows. */
void balance_normalize(size_t n, const wide *weight, double *law, double *log_law);

#endif
