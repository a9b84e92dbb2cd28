#ifndef LONGSYNTH_FFI_TREES_H
#define LONGSYNTH_FFI_TREES_H

#include "ffi/args.h"
#include "trees/tree.h"

tree as_tree(SEXP x, size_t n_features);

/* Unprotected. */
SEXP tree_to_r(const tree *t);

#endif
