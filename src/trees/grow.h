#ifndef LONGSYNTH_TREES_GROW_H
#define LONGSYNTH_TREES_GROW_H

#include "trees/bins.h"
#include "trees/tree.h"

/* CART on histograms. Each row brings up to three weighted targets and its weight, and a node
 * scores sum(target)^2 / (sum(weight) + ridge), added over the targets. With plain responses that
 * is least squares, with class indicators Gini, and with gradients a Newton step. */

typedef float row_targets __attribute__((vector_size(16)));
enum { TARGET_WEIGHT = 3 };

typedef struct {
  size_t min_rows;   /* in a leaf */
  size_t min_groups; /* distinct groups in a leaf */
  size_t max_depth;  /* at most MAX_DEPTH */
  double ridge;
  double split_cost; /* cost-complexity pruning: what each split must gain, on average */
} tree_rules;

typedef struct {
  double gain;
  size_t bin; /* the first bin on the right */
} tree_cut;

typedef struct {
  row_targets *histograms; /* one per depth */
  uint32_t *rows, *spare;
  tree_cut *cuts;
} tree_workspace;

/* Main thread only. */
tree_workspace tree_workspace_new(size_t max_rows, size_t max_features);
tree tree_new(size_t max_leaves);

size_t tree_max_leaves(size_t n_rows, const tree_rules *rules);

/* A group's rows must be adjacent. `out` comes from tree_new(). */
void tree_grow(const binned_rows *bins, const row_targets *targets, const int *group,
               const tree_rules *rules, tree_workspace *work, tree *out);

#endif
