#ifndef LONGSYNTH_FFI_CHAIN_H
#define LONGSYNTH_FFI_CHAIN_H

#include "chains/envelope.h"
#include "ffi/args.h"

/* From a list with `start`, `to` and `rate`. */
move_table as_moves(SEXP chain);

/* From a plan with `order`. */
envelope as_envelope(const move_table *moves, SEXP plan);

/* A named element whose `n` numbers are all finite and at least 0. */
const double *field_masses(SEXP list, const char *name, size_t n);

/* Puts a new, unset vector into a protected list, and returns its data. */
int *put_integers(SEXP list, size_t at, size_t n);

#endif
