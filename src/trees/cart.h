#ifndef LONGSYNTH_TREES_CART_H
#define LONGSYNTH_TREES_CART_H

#include "trees/grow.h"

/* Classification and regression trees with cost-complexity pruning (Breiman et al., 1984). A node's
 * risk is its sum of squared errors, or the number of rows outside its commonest class. */

typedef struct {
  predictors x;
  const double *y;  /* numbers, or classes from 0 */
  size_t n_classes; /* 0 for regression */
  size_t min_leaf, max_depth;
  double least_cp; /* splits of lower complexity, as a share of the root's risk, may be left out */
  size_t n_folds;  /* 0 for no cross-validation */
  const int *fold; /* per row */
} cart_problem;

typedef struct {
  tree tree;
  double *rows, *value, *risk; /* per node */
  double *complexity;          /* per split: the cost per split at which it is pruned */
} cart_tree;

typedef struct {
  cart_tree full;
  /* The distinct complexities, falling, and then the least cost. Pruning at each gives the next
   * larger tree, from the root alone on; `errors` and `squares` sum its held-out losses and their
   * squares. */
  size_t n_costs;
  double *costs, *errors, *squares;
} cart_fit;

/* Main thread only. */
cart_fit cart_grow(const cart_problem *problem);

#endif
