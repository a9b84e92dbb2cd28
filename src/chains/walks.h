#ifndef LONGSYNTH_CHAINS_WALKS_H
#define LONGSYNTH_CHAINS_WALKS_H

#include "chains/moves.h"

#include <stdint.h>

/* Simulation in discrete time. Walk i has random stream i, and states count from 1. */

typedef struct {
  move_table moves;
  const double *hold;
  uint64_t seed;
  size_t n_walks;
  const int *from;
} walk_request;

/* Stores the `steps + 1` states of each walk. */
void walks_trace(const walk_request *request, size_t steps, int *states);

/* Walks steps[i] steps, then stores the chance that one more leads back to the start. */
void walks_return(const walk_request *request, const double *steps, double *chance);

/* Runs each walk beside one from `partner`, so that at every step they are as likely as can be to
 * meet. Stores when they do, or infinity if that is after `horizon`. */
void walks_couple(const walk_request *request, const int *partner, size_t horizon, double *met);

#endif
