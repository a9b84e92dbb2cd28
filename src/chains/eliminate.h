#ifndef LONGSYNTH_CHAINS_ELIMINATE_H
#define LONGSYNTH_CHAINS_ELIMINATE_H

#include "chains/envelope.h"
#include "chains/wide.h"

/* Gaussian elimination of I - P for an irreducible chain. */

/* The elimination of Grassmann, Taksar and Heyman (1985). It never subtracts, so every entry keeps
 * its relative accuracy however nearly reducible the chain is. */
typedef struct {
  envelope shape;
  double *inward;  /* (i, j): the rate from i to j once the states before j are gone */
  double *outward; /* (i, j): the chance that j then moves to i */
  double *pivot;   /* the rate at which j then leaves */
} elimination;

elimination eliminate(const move_table *moves, const envelope *shape);

void eliminate_stationary(const elimination *factors, wide *weight);

/* The pseudo-inverse of a reversible chain's symmetric Laplacian. Its largest eigenvalue is one
 * over the gap, to full relative accuracy if the last state is the most probable one. */
typedef struct {
  envelope shape;
  const double *factor, *pivot;
  const double *root; /* of the stationary law */
  double *work;
} green_operator;

/* Takes over the memory of `factors`. */
green_operator green_from(elimination *factors, const double *root);
void green_apply(const green_operator *green, const double *x, double *out);

/* The number of eigenvalues below `shift`, by Sylvester's law of inertia. The count is right for
 * a matrix within `*error` of the Laplacian. */
size_t eliminate_count_below(const laplacian *matrix, const envelope *shape, double shift,
                             double *error);

#endif
