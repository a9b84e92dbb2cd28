#ifndef LONGSYNTH_FFI_TREES_H
#define LONGSYNTH_FFI_TREES_H

#include "ffi/args.h"
#include "trees/tree.h"

/* Trees come in two forms. A plain one has only what tree_leaf() reads. */
typedef enum { TREE_PLAIN, TREE_WHOLE } tree_form;

tree as_tree(SEXP x, tree_form form, size_t n_features, size_t max_splits);

/* Unprotected. */
SEXP tree_to_r(const tree *t, tree_form form);

/* From list(n_rows, columns, n_levels). */
predictors as_predictors(SEXP x);

/* The `y` and `n_classes` of a learner's problem. */
const double *field_response(SEXP problem, size_t n_rows, size_t *n_classes);

/* Rows 0 to n - 1. */
#endif
