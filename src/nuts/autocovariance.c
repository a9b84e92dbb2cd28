#include "nuts/autocovariance.h"

#include "base/dense.h"
#include "base/memory.h"

#include <math.h>
#include <string.h>

#define SIMD_TEMPLATE "nuts/autocovariance_template.h"
#include "base/simd_each.h"

/* About as many lags as cost one transform. */
enum { DIRECT_LAGS = 48 };

autocovariance autocovariance_new(size_t n_chains, size_t length) {
  autocovariance a = {.n_chains = n_chains, .length = length, .size = 2};
  while (a.size < 2 * length) a.size *= 2;
  a.turn = memory_take_unset(a.size, sizeof(double));
  a.wave = memory_take_unset(a.size, sizeof(double[2][SIMD_PAD]));
  a.sums = memory_take_unset(length, sizeof(double));
  return a;
}

static void transform(autocovariance *a) {
  for (size_t i = 0; !a->has_turns && i < a->size; i += 2) {
    a->turn[i] = cos(M_PI * (double)i / (double)a->size);
    a->turn[i + 1] = sin(M_PI * (double)i / (double)a->size);
  }
  a->has_turns = true;
  SIMD_PICK(sum_all_lags)(a);
}

void autocovariance_start(autocovariance *a, const double *centred) {
  a->from = centred;
  a->lag = 0;
}

double autocovariance_next(autocovariance *a) {
  const size_t lag = a->lag++;
  if (lag == DIRECT_LAGS) transform(a);
  double total = lag < DIRECT_LAGS ? 0 : a->sums[lag];
  for (size_t chain = 0; lag < DIRECT_LAGS && chain < a->n_chains; chain++) {
    const double *x = a->from + chain * a->length;
    total += dense_dot(a->length - lag, x, x + lag);
  }
  return total / (double)(a->n_chains * a->length);
}
