#include "trees/cart.h"

#include "ffi/entries.h"
#include "ffi/trees.h"

#include <limits.h>

SEXP ffi_cart(SEXP data, SEXP settings, SEXP threads) {
  use_threads(threads);
  cart_problem problem = {.x = as_predictors(field(data, "x")),
                          .min_leaf = field_size(settings, "min_leaf", 1, INT_MAX),
                          .max_depth = field_size(settings, "depth", 0, 100),
                          .least_cp = field_number(settings, "cp", 0, 1),
                          .n_folds = field_size(settings, "folds", 0, INT_MAX)};
  problem.y = field_response(data, problem.x.n_rows, &problem.n_classes);
  if (problem.n_folds) {
    problem.fold = field_indices(settings, "fold", problem.x.n_rows, problem.n_folds);
  }
  const cart_fit fit = cart_grow(&problem);
  const size_t n_nodes = tree_nodes(&fit.full.tree), n_scored = problem.n_folds ? fit.n_costs : 0;

  SEXP out = PROTECT(
      NAMED_LIST("tree", "rows", "value", "risk", "complexity", "costs", "errors", "squares"));
  SET_VECTOR_ELT(out, 0, tree_to_r(&fit.full.tree, TREE_WHOLE));
  put_copy(out, 1, fit.full.rows, n_nodes);
  put_copy(out, 2, fit.full.value, n_nodes);
  put_copy(out, 3, fit.full.risk, n_nodes);
  put_copy(out, 4, fit.full.complexity, fit.full.tree.n_splits);
  put_copy(out, 5, fit.costs, fit.n_costs);
  put_copy(out, 6, fit.errors, n_scored);
  put_copy(out, 7, fit.squares, n_scored);
  UNPROTECT(1);
  return out;
}
