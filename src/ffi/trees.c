#include "ffi/trees.h"

#include "base/memory.h"
#include "ffi/entries.h"
#include "trees/grow.h"

#include <limits.h>
#include <math.h>

tree as_tree(SEXP x, size_t n_features) {
  const size_t n = length_of(field(x, "feature"));
  require(n < (size_t)1 << MAX_DEPTH, "tree");
  const tree t = {.n_splits = n,
                  .feature = field_indices(x, "feature", n, n_features),
                  .child = field_integers(x, "child", 2 * n, -(int)n, (int)n - 1),
                  .threshold = field_finite(x, "threshold", n)};
  /* Children come after their parents, so a descent ends. */
  for (size_t i = 0; i < 2 * n; i++) require(t.child[i] <= 0 || t.child[i] > (int)i / 2, "child");
  return t;
}

SEXP tree_to_r(const tree *t) {
  SEXP out = PROTECT(NAMED_LIST("feature", "threshold", "child"));
  put_integer_copy(out, 0, t->feature, t->n_splits);
  put_copy(out, 1, t->threshold, t->n_splits);
  put_integer_copy(out, 2, t->child, 2 * t->n_splits);
  UNPROTECT(1);
  return out;
}

/* A least-squares tree alone, which the tests and benchmarks compare with rpart's. */
SEXP ffi_tree_grow(SEXP x_, SEXP y_, SEXP group, SEXP rules_) {
  require(Rf_isMatrix(x_), "x");
  const size_t n = (size_t)Rf_nrows(x_), p = (size_t)Rf_ncols(x_);
  const double *columns = as_doubles(x_, n * p, "x"), *y = as_doubles(y_, n, "y");
  require(Rf_isInteger(group) && length_of(group) == n, "group");
  const tree_rules rules = {.min_rows = field_size(rules_, "min_rows", 1, INT_MAX),
                            .min_groups = field_size(rules_, "min_groups", 1, INT_MAX),
                            .max_depth = field_size(rules_, "max_depth", 0, MAX_DEPTH),
                            .split_cost = *field_finite(rules_, "split_cost", 1)};
  float *x = NEW_TABLE(float, n, p);
  row_targets *targets = NEW(row_targets, n);
  for (size_t i = 0; i < n; i++) {
    targets[i] = (row_targets){(float)y[i], 0, 0, 1};
    for (size_t j = 0; j < p; j++) {
      require(fabs(columns[j * n + i]) < 1e30, "x");
      x[i * p + j] = (float)columns[j * n + i];
    }
  }
  binned_rows bins = bins_new(n, p);
  tree_workspace work = tree_workspace_new(n, p);
  tree grown = tree_new(tree_max_leaves(n, &rules));
  bins_fill(&bins, x, n, p, p);
  tree_grow(&bins, targets, INTEGER(group), &rules, &work, &grown);

  SEXP out = PROTECT(NAMED_LIST("tree", "leaf"));
  SET_VECTOR_ELT(out, 0, tree_to_r(&grown));
  double *leaf = put_doubles(out, 1, n);
  for (size_t i = 0; i < n; i++) leaf[i] = (double)tree_leaf(&grown, x + i * p);
  UNPROTECT(1);
  return out;
}
