#ifndef LONGSYNTH_CHAINS_RELAX_H
#define LONGSYNTH_CHAINS_RELAX_H

#include "chains/moves.h"

#include <stdbool.h>

/* The stationary law of a large irreducible chain by iteration, which keeps it positive. `arrivals`
 * is the transpose of its moves. These improve the positive weights in `law`, and return whether
 * they have settled. Weights below 1e-280 of the total mean nothing. */

/* Gauss-Seidel sweeps, which suit a chain that mixes quickly but for a few mild bottlenecks. */
bool relax_by_sweeps(const move_table *arrivals, size_t max_sweeps, double *law);

/* Multilevel aggregation (Horton and Leutenegger, 1994): sweeps settle the law locally, and chains
 * of ever larger lumps of states move mass far, or over weak links. */
bool relax_by_lumping(const move_table *arrivals, size_t max_cycles, double *law);

#endif
