#include "synth/route.h"

void route_prepare(const tree *t, const term_list *terms, node_test *tests) {
  const int n_splits = (int)t->n_splits;
  for (int i = 0; i < n_splits; i++) {
    const int feature = t->feature[i], extra = terms ? feature - (int)terms->n : 0;
    /* A design's first feature is 1, as is the board's first slot. */
    tests[i] = (node_test){.left = terms ? BATCH * (ASK_EXTRAS + extra) : feature,
                           .threshold = (float)t->threshold[i]};
    if (extra < 0) {
      tests[i].left = BATCH * terms->left[feature];
      tests[i].right = BATCH * terms->right[feature];
    }
    for (int side = 0; side < 2; side++) {
      const int child = t->child[2 * i + side];
      tests[i].child[side] = (uint16_t)(child > 0 ? child : n_splits - child);
    }
  }
  for (int i = n_splits; i <= 2 * n_splits; i++) {
    tests[i] = (node_test){.child = {(uint16_t)i, (uint16_t)i}};
  }
}

void route_rows(const node_test *restrict tests, size_t n_splits, const float *restrict x,
                const int *restrict first, size_t n, int *restrict leaves) {
  for (size_t i = 0; i < n; i++) leaves[i] = 0;
  for (int least = 0; (size_t)least < n_splits;) {
    least = (int)n_splits;
#pragma GCC unroll 4
    for (size_t i = 0; i < n; i++) {
      const node_test *test = tests + leaves[i];
      const float *row = x + first[i];
      const int next = leaves[i] =
          test->child[row[test->left] * row[test->right] >= test->threshold];
      least = next < least ? next : least;
    }
  }
  for (size_t i = 0; i < n; i++) leaves[i] -= (int)n_splits;
}
