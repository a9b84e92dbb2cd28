#ifndef LONGSYNTH_ROUTE_H
#define LONGSYNTH_ROUTE_H

#include "synth/features.h"
#include "trees/tree.h"

/* Sends many rows down a step's tree together, a level at a time and with no branch. */

enum { STEP_DEPTH = 10 }; /* of the deepest tree */

/* Tests the product of two places in a row. The leaves follow the splits, and lead to themselves.
 */
typedef struct {
  int left, right;
  float threshold;
  uint16_t child[2];
} node_test;

/* For rows of a design; or, given the `terms`, for lanes of the board. */
void route_prepare(const tree *t, const term_list *terms, node_test *tests);

/* Row i, of at most BATCH, starts at x + first[i]. */
void route_rows(const node_test *tests, size_t n_splits, const float *x, const int *first, size_t n,
                int *leaves);

#endif
