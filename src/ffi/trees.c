#include "ffi/trees.h"

#include "base/memory.h"
#include "ffi/entries.h"
#include "trees/grid.h"
#include "trees/grow.h"

#include <limits.h>
#include <math.h>

tree as_tree(SEXP x, tree_form form, size_t n_features, size_t max_splits) {
  const size_t n = length_of(field(x, "feature"));
  require(n <= max_splits, "tree");
  tree t = {.n_splits = n,
            .feature = field_indices(x, "feature", n, n_features),
            .child = field_integers(x, "child", 2 * n, -(int)n, (int)n - 1),
            .threshold = (form == TREE_PLAIN ? field_finite : field_doubles)(x, "threshold", n)};
  /* Children come after their parents, so a descent ends. */
  for (size_t i = 0; i < 2 * n; i++) require(t.child[i] <= 0 || t.child[i] > (int)i / 2, "child");
  if (form == TREE_PLAIN) return t;
  size_t n_lists;
  t.usual = field_indices(x, "usual", n, 2);
  t.level_start = (int *)as_starts(field(x, "level_start"), &n_lists);
  require(n_lists == n, "level_start");
  t.levels = field_indices(x, "levels", (size_t)t.level_start[n], MAX_BINS);
  return t;
}

SEXP tree_to_r(const tree *t, tree_form form) {
  const size_t n = t->n_splits;
  SEXP out = PROTECT(form == TREE_PLAIN ? NAMED_LIST("feature", "threshold", "child")
                                        : NAMED_LIST("feature", "threshold", "child", "usual",
                                                     "level_start", "levels"));
  put_integer_copy(out, 0, t->feature, n);
  put_copy(out, 1, t->threshold, n);
  put_integer_copy(out, 2, t->child, 2 * n);
  if (form == TREE_WHOLE) {
    put_integer_copy(out, 3, t->usual, n);
    put_integer_copy(out, 4, t->level_start, n + 1);
    put_integer_copy(out, 5, t->levels, (size_t)t->level_start[n]);
  }
  UNPROTECT(1);
  return out;
}

predictors as_predictors(SEXP x) {
  SEXP columns = as_list(field(x, "columns"), ANY_LENGTH, "columns");
  const size_t n = field_size(x, "n_rows", 0, INT_MAX / 2), p = length_of(columns);
  const predictors table = {n, p, NEW(const double *, p),
                            field_indices(x, "n_levels", p, MAX_BINS)};
  for (size_t j = 0; j < p; j++) {
    const double *column = as_doubles(VECTOR_ELT(columns, (R_xlen_t)j), n, "columns");
    bool is_coded = true;
    for (size_t i = 0; table.n_levels[j] && i < n; i++) {
      is_coded &= !(column[i] < 1 || column[i] > table.n_levels[j]);
    }
    require(is_coded, "columns");
    table.columns[j] = column;
  }
  return table;
}

const double *field_response(SEXP problem, size_t n_rows, size_t *n_classes) {
  const double *y = field_finite(problem, "y", n_rows);
  bool is_coded = n_rows > 0;
  *n_classes = field_size(problem, "n_classes", 0, MAX_BINS);
  for (size_t i = 0; *n_classes && i < n_rows; i++) {
    is_coded &= y[i] >= 0 && y[i] < (double)*n_classes;
  }
  require(is_coded, "y");
  return y;
}

static row_list all_rows(size_t n) {
  const row_list rows = {NEW(uint32_t, n), n};
  for (size_t i = 0; i < n; i++) rows.at[i] = (uint32_t)i;
  return rows;
}

typedef struct {
  const tree *tree;
  int *node;
} leaf_finder;

static bool note_leaf(void *context, size_t node, row_list rows) {
  const leaf_finder *finder = context;
  if (!tree_is_leaf(finder->tree, node)) return true;
  for (size_t i = 0; i < rows.n; i++) finder->node[rows.at[i]] = (int)node + 1;
  return true;
}

/* The node at which each row ends, from 1. */
SEXP ffi_tree_nodes(SEXP tree_, SEXP x_) {
  const predictors x = as_predictors(x_);
  const tree t = as_tree(tree_, TREE_WHOLE, x.n_features, INT_MAX / 2);
  SEXP out = PROTECT(Rf_allocVector(INTSXP, (R_xlen_t)x.n_rows));
  leaf_finder finder = {&t, INTEGER(out)};
  tree_route(&t, &x, all_rows(x.n_rows), NEW(uint32_t, x.n_rows),
             (node_visitor){note_leaf, &finder});
  UNPROTECT(1);
  return out;
}

/* A least-squares tree grown as the synthesizer's are, on a grid and counting groups, for the
 * tests. */
SEXP ffi_tree_grow(SEXP x_, SEXP y_, SEXP group, SEXP rules_) {
  require(Rf_isMatrix(x_), "x");
  const size_t n = (size_t)Rf_nrows(x_), p = (size_t)Rf_ncols(x_);
  const double *columns = as_doubles(x_, n * p, "x"), *y = as_doubles(y_, n, "y");
  require(TYPEOF(group) == INTSXP && length_of(group) == n, "group");
  const tree_rules rules = {.min_rows = field_size(rules_, "min_rows", 1, INT_MAX),
                            .min_groups = field_size(rules_, "min_groups", 1, INT_MAX),
                            .max_depth = field_size(rules_, "max_depth", 0, 30),
                            .split_cost = *field_finite(rules_, "split_cost", 1)};
  float *x = NEW_TABLE(float, n, p);
  row_targets *targets = NEW(row_targets, n);
  for (size_t i = 0; i < n; i++) {
    require(fabs(y[i]) < 1e30, "y");
    targets[i] = (row_targets){(float)y[i], 0, 0, 1};
    for (size_t j = 0; j < p; j++) {
      require(fabs(columns[j * n + i]) < 1e30, "x");
      x[i * p + j] = (float)columns[j * n + i];
    }
  }
  bin_grid grid = grid_new(n, p);
  const tree_sizes sizes = tree_sizes_for(&grid.bins, 1, false);
  tree_workspace work = tree_workspace_new(&sizes);
  tree grown = tree_for(&grid.bins, &rules);
  grid_fill(&grid, x, n, p, p);
  const tree_problem problem = {.bins = &grid.bins,
                                .targets = {true, 1, targets, NULL},
                                .rows = all_rows(n),
                                .group = INTEGER(group)};
  tree_grow(&problem, &rules, &work, &grown);

  SEXP out = PROTECT(NAMED_LIST("tree", "leaf"));
  SET_VECTOR_ELT(out, 0, tree_to_r(&grown, TREE_PLAIN));
  double *leaf = put_doubles(out, 1, n);
  for (size_t i = 0; i < n; i++) leaf[i] = (double)tree_leaf(&grown, x + i * p);
  UNPROTECT(1);
  return out;
}
