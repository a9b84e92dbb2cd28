#ifndef LONGSYNTH_CHAINS_WIDE_H
#define LONGSYNTH_CHAINS_WIDE_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

/* A non-negative number, value * 2^exponent, that neither overflows nor underflows. */
typedef struct {
  double value;
  int64_t exponent;
} wide;

static inline wide wide_make(double value, int64_t exponent) {
  if (value > 1e-100 && value < 1e100) return (wide){value, exponent};
  int shift = 0;
  value = frexp(value, &shift);
  return (wide){value, exponent + shift};
}

static inline wide wide_times(wide a, double factor) {
  const wide b = wide_make(factor, 0);
  return wide_make(a.value * b.value, a.exponent + b.exponent);
}

static inline wide wide_over(wide a, double divisor) {
  const wide b = wide_make(divisor, 0);
  return wide_make(a.value / b.value, a.exponent - b.exponent);
}

/* `a` in units of 2^exponent. */
static inline double wide_in_units(wide a, int64_t exponent) {
  const int64_t shift = a.exponent - exponent, far = 4096;
  if (shift == 0) return a.value;
  return ldexp(a.value, (int)(shift < -far ? -far : shift > far ? far : shift));
}

static inline wide wide_plus(wide a, wide b) {
  if (a.value == 0) return b;
  if (b.value == 0) return a;
  const int64_t exponent = a.exponent > b.exponent ? a.exponent : b.exponent;
  return wide_make(wide_in_units(a, exponent) + wide_in_units(b, exponent), exponent);
}

static inline double wide_ratio(wide a, wide b) { return wide_in_units(a, b.exponent) / b.value; }

static inline double wide_log(wide a) {
  return log(a.value) + (double)a.exponent * 0.6931471805599453;
}

#endif
