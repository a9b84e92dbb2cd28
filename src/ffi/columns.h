#ifndef LONGSYNTH_FFI_COLUMNS_H
#define LONGSYNTH_FFI_COLUMNS_H

#include "ffi/args.h"
#include "synth/recode.h"

/* A vector of doubles, integers or logicals, with any attributes. */
number_column as_number_column(SEXP x, const char *name);

#endif
