#ifndef LONGSYNTH_TREES_GROW_H
#define LONGSYNTH_TREES_GROW_H

#include "trees/scan.h"

/* The one tree grower: greedy cuts of binned features, scored as trees/scan.h says. */

typedef struct {
  size_t min_rows;   /* in a leaf */
  size_t min_groups; /* distinct groups in a leaf, if rows have groups */
  size_t max_depth;
  double ridge;
  double split_cost; /* cost-complexity pruning: what each split must gain, on average */
  double level_cost; /* taken from a factor's gain for each level after the second */
} tree_rules;

/* The last three fields are optional. */
typedef struct {
  const binned_rows *bins;
  tree_targets targets;
  row_list rows; /* get reordered, so that each node's are adjacent and keep their order */
  /* Per row. A group's rows are adjacent, and the features are on a bin_grid. */
  const int *group;
  /* With these, cuts fall between any two values and not just between bins. The bins change. */
  const predictors *exact;
  node_visitor visitor;
} tree_problem;

typedef struct {
  size_t max_rows, max_features;
  size_t max_bins, feature_bins; /* of all features, and of any one */
  size_t width;
  bool exact;
} tree_sizes;

typedef struct {
  node_scanner scanner;
  tally *row_tallies, *histograms, *gathered;
  uint16_t *order;
  uint64_t *marks;
  uint8_t *goes_right;
  uint32_t *spare;
  keyed *items;
  double *numbers; /* per feature, or per bin */
} tree_workspace;

tree_sizes tree_sizes_for(const binned_rows *bins, size_t width, bool exact);
size_t tree_max_leaves(size_t n_rows, const tree_rules *rules);

/* Main thread only. The tree has room for any that these bins and rules can give. */
tree_workspace tree_workspace_new(const tree_sizes *sizes);
tree tree_for(const binned_rows *bins, const tree_rules *rules);

void tree_grow(const tree_problem *problem, const tree_rules *rules, tree_workspace *work,
               tree *out);

#endif
