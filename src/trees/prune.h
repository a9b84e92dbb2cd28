#ifndef LONGSYNTH_TREES_PRUNE_H
#define LONGSYNTH_TREES_PRUNE_H

#include "trees/tree.h"

/* Splits that are pruned together, with the risk that they remove. */
typedef struct {
  double gain, n_splits;
} split_group;

typedef struct {
  size_t *parent;
  split_group *groups, *spare;
} prune_workspace;

/* Main thread only. */
prune_workspace prune_workspace_new(size_t max_leaves);

/* Weakest-link pruning. From each node's risk, finds for each split the least cost per split at
 * which the best subtree lacks it. Leaves the splits' parents in the workspace. */
void prune_complexities(const tree *t, const double *risk, const prune_workspace *work,
                        double *complexity);

#endif
