#ifndef LONGSYNTH_CHAINS_BALANCE_H
#define LONGSYNTH_CHAINS_BALANCE_H

#include "chains/moves.h"
#include "chains/wide.h"

#include <stdbool.h>

/* The stationary weights of an irreducible chain, or false if it is not reversible. */
bool balance_detailed(const move_table *moves, wide *weight);

/* Scales weights to a law. Its logarithm stays finite where the law underflows. */
void balance_normalize(size_t n, const wide *weight, double *law, double *log_law);

#endif
