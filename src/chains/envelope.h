#ifndef LONGSYNTH_CHAINS_ENVELOPE_H
#define LONGSYNTH_CHAINS_ENVELOPE_H

#include "base/dense.h"
#include "base/memory.h"
#include "chains/moves.h"

/* The layout of a triangular factor. With states put in some order, elimination fills each row only
 * from its first neighbour to the diagonal. A dense matrix is the case where that is everything. */
typedef struct {
  size_t n;
  const int *order; /* the state at each position */
  int *position;    /* of each state */
  size_t *first;    /* the first column of each row */
  size_t *offset;   /* where each row is stored; offset[n] is the size */
} envelope;

/* Reverse Cuthill-McKee order, with hubs at the end and then `last`, unless that is -1. */
void envelope_order(const move_table *moves, const move_table *arrivals, int last, int *order);

envelope envelope_layout(const move_table *moves, const int *order);

/* The multiplications that elimination needs. */
double envelope_work(const envelope *shape);

static inline size_t envelope_at(const envelope *shape, size_t row, size_t column) {
  return shape->offset[row] + (column - shape->first[row]);
}

/* The product of row i of `a` and row j of `b`, over the columns from `least` to j - 1, for i > j.
 */
static inline double envelope_overlap(const envelope *shape, const double *a, size_t i,
                                      const double *b, size_t j, size_t least) {
  const size_t from = size_max(size_max(shape->first[i], shape->first[j]), least);
  return dense_short_dot(j - from, a + envelope_at(shape, i, from),
                         b + envelope_at(shape, j, from));
}

#endif
