#ifndef LONGSYNTH_TREE_H
#define LONGSYNTH_TREE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Predictors by column, with NaN for missing values. A factor's values are its codes from 1. */
typedef struct {
  size_t n_rows, n_features;
  const double **columns;
  const int *n_levels; /* 0 for a number */
} predictors;

/* A binary tree as its splits, the root first. Split i sends x[feature[i]] < threshold[i] to
 * child[2 i] and the rest to child[2 i + 1]. A positive child is a later split; any other is the
 * leaf numbered -child. There are n_splits + 1 leaves.
 *
 * Missing values go to side usual[i], 0 or 1. On a factor, so does every level but the sorted
 * levels[level_start[i]] to levels[level_start[i + 1] - 1].
 *
 * Nodes are numbered too: the root is 0, and the sides of split i are 2 i + 1 and 2 i + 2. */
typedef struct {
  size_t n_splits;
  int *feature, *child, *usual, *level_start, *levels;
  double *threshold, *gain;
} tree;

/* Main thread only. */
tree tree_new(size_t max_leaves, size_t max_levels);

static inline size_t tree_nodes(const tree *t) { return 2 * t->n_splits + 1; }

static inline bool tree_is_leaf(const tree *t, size_t node) {
  return node ? t->child[node - 1] <= 0 : t->n_splits == 0;
}

/* The node that split i divides is stored at parent[i]. */
void tree_parents(const tree *t, size_t *parent);

/* For one row of numbers, none missing. */
static inline size_t tree_leaf(const tree *t, const float *x) {
  if (t->n_splits == 0) return 0;
  int node = 0;
  do {
    node = t->child[2 * node + (x[t->feature[node]] >= t->threshold[node])];
  } while (node > 0);
  return (size_t)-node;
}

typedef struct {
  uint32_t *at;
  size_t n;
} row_list;

/* Sees a node with its rows, and says whether to go on below it. */
typedef struct {
  bool (*visit)(void *context, size_t node, row_list rows);
  void *context;
} node_visitor;

/* Sends rows down the tree together, which needs no branch per row, and visits each node that some
 * reach. Reorders `rows`; `spare` is as long. */
void tree_route(const tree *t, const predictors *x, row_list rows, uint32_t *spare,
                node_visitor visitor);

#endif
