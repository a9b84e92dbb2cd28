/* Ways into src/base for the tests and benchmarks. */

#include "base/random.h"
#include "base/simd.h"
#include "ffi/args.h"
#include "ffi/entries.h"

#include <limits.h>

SEXP ffi_simd_choose(SEXP most) {
  simd_choose((simd_level)as_size(most, SIMD_BASELINE, SIMD_AVX512, "level"));
  return Rf_ScalarInteger((int)simd_current);
}

SEXP ffi_random_uniform(SEXP seed, SEXP stream, SEXP n) {
  random_stream source = random_open(as_seed(seed), as_size(stream, 0, INT_MAX, "stream"));
  SEXP out = Rf_allocVector(REALSXP, (R_xlen_t)as_size(n, 0, INT_MAX, "n"));
  for (size_t i = 0; i < length_of(out); i++) REAL(out)[i] = random_uniform(&source);
  return out;
}
