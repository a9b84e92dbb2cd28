#include "nuts/autocovariance.h"

#include "base/dense.h"
#include "base/memory.h"

#include <math.h>
#include <string.h>

autocovariance autocovariance_new(size_t n_chains, size_t length) {
  autocovariance a = {.n_chains = n_chains, .length = length, .n_direct = 512};
  if (length <= a.n_direct) return a;
  for (a.size = 2; a.size < 2 * length;) a.size *= 2;
  a.turn = memory_take_unset(a.size, sizeof(double));
  a.wave = memory_take_unset(2 * a.size, sizeof(double));
  a.transform = memory_take_unset(a.size, sizeof(double));
  a.turn[0] = 0; /* until the first transform fills the table */
  return a;
}

/* In place, by radix 2. */
static void fourier(size_t n, const double *turn, double *wave) {
  for (size_t i = 1, j = 0; i < n; i++) {
    size_t bit = n / 2;
    for (; j & bit; bit /= 2) j ^= bit;
    j ^= bit;
    for (size_t part = 0; i < j && part < 2; part++) {
      const double kept = wave[2 * i + part];
      wave[2 * i + part] = wave[2 * j + part];
      wave[2 * j + part] = kept;
    }
  }
  for (size_t half = 1; half < n; half *= 2) {
    const size_t stride = n / half;
    for (size_t first = 0; first < n; first += 2 * half) {
      for (size_t k = 0; k < half; k++) {
        double *even = wave + 2 * (first + k), *odd = even + 2 * half;
        const double cosine = turn[k * stride], sine = turn[k * stride + 1];
        const double re = odd[0] * cosine - odd[1] * sine, im = odd[0] * sine + odd[1] * cosine;
        odd[0] = even[0] - re;
        odd[1] = even[1] - im;
        even[0] += re;
        even[1] += im;
      }
    }
  }
}

/* Two chains share a transform, as its real and imaginary parts: the real part of that series'
 * autocovariance is the sum of theirs. */
static void transform_all_lags(autocovariance *a) {
  const size_t n = a->size;
  if (a->turn[0] == 0) {
    for (size_t i = 0; i < n; i += 2) {
      a->turn[i] = cos(M_PI * (double)i / (double)n);
      a->turn[i + 1] = sin(M_PI * (double)i / (double)n);
    }
  }
  memset(a->transform, 0, n * sizeof(double));
  for (size_t pair = 0; pair < a->n_chains; pair += 2) {
    memset(a->wave, 0, 2 * n * sizeof(double));
    for (size_t chain = pair; chain < size_min(pair + 2, a->n_chains); chain++) {
      const double *x = a->from + chain * a->length;
      for (size_t i = 0; i < a->length; i++) a->wave[2 * i + chain % 2] = x[i];
    }
    fourier(n, a->turn, a->wave);
    for (size_t i = 0; i < 2 * n; i++) a->transform[i / 2] += a->wave[i] * a->wave[i];
  }
  for (size_t i = 0; i < 2 * n; i++) a->wave[i] = i % 2 ? 0 : a->transform[i / 2];
  fourier(n, a->turn, a->wave);
  for (size_t i = 0; i < a->length; i++) a->transform[i] = a->wave[2 * i] / (double)n;
}

void autocovariance_start(autocovariance *a, const double *centred) {
  a->from = centred;
  a->lag = 0;
}

double autocovariance_next(autocovariance *a) {
  const size_t lag = a->lag++;
  if (lag == a->n_direct) transform_all_lags(a);
  double total = lag < a->n_direct ? 0 : a->transform[lag];
  for (size_t chain = 0; lag < a->n_direct && chain < a->n_chains; chain++) {
    const double *x = a->from + chain * a->length;
    total += dense_dot(a->length - lag, x, x + lag);
  }
  return total / (double)(a->n_chains * a->length);
}
