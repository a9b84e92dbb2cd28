#include "synth/pairs.h"

#include <math.h>

bool pair_is_ordered(size_t n, const double *a, const double *b) {
  for (size_t i = 0; i < n; i++) {
    if (a[i] > b[i]) return false;
  }
  return true;
}

bool pair_is_covered(size_t n, const double *a, const double *b) {
  for (size_t i = 0; i < n; i++) {
    if (isnan(b[i]) && !isnan(a[i])) return false;
  }
  return true;
}

static bool same(double a, double b) { return a == b || (isnan(a) && isnan(b)); }

bool pair_is_function(size_t n, const double *a, const double *b, const int *order,
                      size_t max_runs) {
  size_t runs = 1;
  for (size_t i = 1; i < n; i++) {
    const int row = order[i] - 1, before = order[i - 1] - 1;
    if (same(b[row], b[before])) continue;
    if (same(a[row], a[before]) || ++runs > max_runs) return false;
  }
  return runs > 1;
}
