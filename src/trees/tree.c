#include "trees/tree.h"

#include "base/memory.h"

#include <string.h>

tree tree_new(size_t max_leaves, size_t max_levels) {
  int *integers = NEW(int, 5 * max_leaves + max_levels);
  double *numbers = NEW(double, 2 * max_leaves);
  return (tree){.feature = integers,
                .child = integers + max_leaves,
                .usual = integers + 3 * max_leaves,
                .level_start = integers + 4 * max_leaves,
                .levels = integers + 5 * max_leaves,
                .threshold = numbers,
                .gain = numbers + max_leaves};
}

void tree_parents(const tree *t, size_t *parent) {
  parent[0] = 0;
  for (size_t i = 0; i < 2 * t->n_splits; i++) {
    if (t->child[i] > 0) parent[t->child[i]] = i + 1;
  }
}

static inline bool is_listed(const int *levels, size_t n, double code) {
  for (size_t half = n / 2; half > 0; n -= half, half = n / 2) {
    levels += levels[half] <= code ? half : 0;
  }
  return *levels == code;
}

/* Moves the rows that go left to the front, and counts them. */
static size_t divide(const tree *t, size_t split, const predictors *x, row_list rows,
                     uint32_t *spare) {
  const double *column = x->columns[t->feature[split]], threshold = t->threshold[split];
  const int *levels = t->levels + t->level_start[split];
  const size_t n_levels = (size_t)(t->level_start[split + 1] - t->level_start[split]);
  const bool usual = t->usual[split];
  size_t n_left = 0, n_right = 0;
  for (size_t i = 0; i < rows.n; i++) {
    const uint32_t row = rows.at[i];
    const bool right = n_levels ? is_listed(levels, n_levels, column[row]) != usual
                       : usual  ? !(column[row] < threshold)
                                : column[row] >= threshold;
    rows.at[n_left] = spare[n_right] = row;
    n_left += !right;
    n_right += right;
  }
  memcpy(rows.at + n_left, spare, n_right * sizeof *spare);
  return n_left;
}

/* Only the smaller side recurses, so that no tree can exhaust the stack. */
static void route_from(const tree *t, size_t node, const predictors *x, row_list rows,
                       uint32_t *spare, node_visitor visitor) {
  while (rows.n && visitor.visit(visitor.context, node, rows) && !tree_is_leaf(t, node)) {
    const size_t split = node ? (size_t)t->child[node - 1] : 0;
    const size_t n_left = divide(t, split, x, rows, spare);
    const row_list sides[2] = {{rows.at, n_left}, {rows.at + n_left, rows.n - n_left}};
    const size_t small = sides[1].n < sides[0].n;
    route_from(t, 2 * split + 1 + small, x, sides[small], spare, visitor);
    node = 2 * split + 2 - small;
    rows = sides[1 - small];
  }
}

void tree_route(const tree *t, const predictors *x, row_list rows, uint32_t *spare,
                node_visitor visitor) {
  route_from(t, 0, x, rows, spare, visitor);
}
