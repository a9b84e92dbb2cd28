#ifndef LONGSYNTH_FFI_RULES_H
#define LONGSYNTH_FFI_RULES_H

#include "ffi/args.h"
#include "synth/guard.h"

/* From compile_rules(); NULL for NULL. */
const rule_set *as_rule_set(SEXP x, const layout *l);

#endif
