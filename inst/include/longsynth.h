/* Lets longsynth::nuts() call a log density that is written in C or C++.
 *
 * Put `LinkingTo: longsynth` in your package's DESCRIPTION, or add
 * system.file("include", package = "longsynth") to the include path. Nothing needs linking.
 * ?longsynth::nuts has an example. */

#ifndef LONGSYNTH_H
#define LONGSYNTH_H

#include <Rinternals.h>
#include <stddef.h>

/* Returns the log density at x[0] to x[n - 1], up to a constant, and fills `gradient`.
 * Outside the support it returns -INFINITY, and need not fill `gradient`. */
typedef double (*longsynth_log_density)(size_t n, const double *x, double *gradient, void *data);

typedef struct {
  size_t n;
  longsynth_log_density log_density;
  void *data;
  /* If not 0, chains call it from several threads at once. It may then use no R API, throw no
   * exception and write to nothing that the calls share. */
  int thread_safe;
} longsynth_target;

/* Changes whenever longsynth_target does. */
#define LONGSYNTH_TARGET_TAG "longsynth_target_1"

/* The value to pass to nuts() as `log_density`. It keeps `owner` alive: give the R object that
 * `data` points into, or R_NilValue. */
static inline SEXP longsynth_wrap_target(const longsynth_target *target, SEXP owner) {
  SEXP kept = PROTECT(Rf_cons(R_NilValue, owner));
  SETCAR(kept, Rf_allocVector(RAWSXP, sizeof *target));
  longsynth_target *copy = (longsynth_target *)(void *)RAW(CAR(kept));
  *copy = *target;
  SEXP pointer = R_MakeExternalPtr(copy, Rf_install(LONGSYNTH_TARGET_TAG), kept);
  UNPROTECT(1);
  return pointer;
}

#endif
