#ifndef LONGSYNTH_TREE_H
#define LONGSYNTH_TREE_H

#include <stddef.h>

enum { MAX_DEPTH = 10 };

/* A binary tree as its splits, the root first. Split i sends x[feature[i]] < threshold[i] to
 * child[2 i] and the rest to child[2 i + 1]. A positive child is a later split; any other is the
 * leaf numbered -child. There are n_splits + 1 leaves. */
typedef struct {
  size_t n_splits;
  int *feature, *child;
  double *threshold;
} tree;

static inline size_t tree_leaf(const tree *t, const float *x) {
  if (t->n_splits == 0) return 0;
  int node = 0;
  do {
    node = t->child[2 * node + (x[t->feature[node]] >= t->threshold[node])];
  } while (node > 0);
  return (size_t)-node;
}

#endif
