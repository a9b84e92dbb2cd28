#ifndef LONGSYNTH_TREES_SPLIT_H
#define LONGSYNTH_TREES_SPLIT_H

#include "trees/grow.h"

/* The grower's work at one node: choosing a split, and writing it into the tree. */

typedef struct {
  const tree_problem *problem;
  const tree_rules *rules;
  tree_workspace *work;
  row_tallies tallies;
  tree *out;
} grower;

typedef struct {
  row_list rows;
  tally *histogram; /* NULL in a small node */
} node_rows;

typedef struct {
  size_t feature;
  size_t bins[2]; /* how many of the feature's are in use on each side */
} chosen_split;

/* If an allowed cut gains more than `least_gain`, appends the best to the tree, all but its
 * children, and sets the workspace's `goes_right` for the feature's bins. */
bool split_node(grower *g, node_rows at, double least_gain, chosen_split *chosen);

#endif
