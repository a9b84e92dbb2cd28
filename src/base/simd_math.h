/* Template: arithmetic on a vector of doubles, for use in other templates. */

typedef double FN(vec) __attribute__((vector_size(BYTES)));
typedef uint64_t FN(bits) __attribute__((vector_size(BYTES)));

#ifndef VEC
#define VEC FN(vec)
#define BITS FN(bits)
#endif

INLINE VEC FN(fill)(double x) { return x - (VEC){0}; }

INLINE VEC FN(load)(const double *from) {
  VEC v;
  memcpy(&v, from, sizeof v);
  return v;
}

INLINE void FN(store)(double *to, VEC v) { memcpy(to, &v, sizeof v); }

INLINE double FN(sum)(VEC v) {
  double total = 0;
  for (size_t i = 0; i < LANES; i++) total += v[i];
  return total;
}

INLINE VEC FN(select)(BITS test, VEC yes, VEC no) {
  return (VEC)((test & (BITS)yes) | (~test & (BITS)no));
}

INLINE VEC FN(max)(VEC a, VEC b) { return FN(select)((BITS)(a > b), a, b); }
INLINE VEC FN(min)(VEC a, VEC b) { return FN(select)((BITS)(a < b), a, b); }

/* Saturates outside (-200, 200), so that products of a few results stay normal numbers. */
INLINE VEC FN(exp)(VEC x) {
  x = FN(min)(FN(max)(x, FN(fill)(-200)), FN(fill)(200));
  /* Adding 1.5 * 2^52 rounds to a whole number and leaves it in the low bits. */
  const VEC shifted = x * 1.4426950408889634 + 0x1.8p52, k = shifted - 0x1.8p52;
  const VEC r = x - k * 0x1.62e42feep-1 - k * 0x1.a39ef35793c76p-33;
  const VEC r2 = r * r, r4 = r2 * r2;
  const VEC low = (1 + r) + r2 * (1. / 2 + r * (1. / 6));
  const VEC middle = (1. / 24 + r * (1. / 120)) + r2 * (1. / 720 + r * (1. / 5040));
  const VEC high = (1. / 40320 + r * (1. / 362880)) + r2 * (1. / 3628800 + r * (1. / 39916800));
  const VEC series = low + r4 * (middle + r4 * (high + r4 * (1. / 479001600)));
  return (VEC)((BITS)series + ((BITS)shifted << 52));
}

/* For positive normal numbers. */
INLINE VEC FN(log)(VEC x) {
  /* Split x into 2^k times a mantissa between sqrt(1/2) and sqrt(2). */
  const BITS exponent = ((BITS)x + (0x3ff0000000000000U - 0x3fe6a09e667f3bcdU)) >> 52;
  const VEC k = (VEC)(exponent | 0x4330000000000000U) - (0x1p52 + 1023);
  const VEC mantissa = (VEC)((BITS)x - ((exponent - 1023) << 52));
  const VEC s = (mantissa - 1) / (mantissa + 1), s2 = s * s, s4 = s2 * s2, s8 = s4 * s4;
  const VEC low = (2 + s2 * (2. / 3)) + s4 * (2. / 5 + s2 * (2. / 7));
  const VEC high = (2. / 9 + s2 * (2. / 11)) + s4 * (2. / 13 + s2 * (2. / 15));
  return k * 0.6931471805599453 + s * (low + s8 * (high + s8 * (2. / 17)));
}

/* The logistic function, in parts that cannot overflow: softplus(x) is excess + log(divisor). */
typedef struct {
  VEC probability, density, excess, divisor;
} FN(logistic_parts);

INLINE FN(logistic_parts) FN(logistic)(VEC x) {
  const VEC tail = FN(exp)(FN(min)(x, -x)), divisor = 1 + tail, larger = 1 / divisor;
  const VEC smaller = tail * larger;
  return (FN(logistic_parts)){.probability = FN(select)((BITS)(x > 0), larger, smaller),
                              .density = smaller * larger,
                              .excess = FN(max)(x, FN(fill)(0)),
                              .divisor = divisor};
}

/* Single precision, good to about five digits: twice the lanes, for features and not for sums. */
typedef float FN(floats) __attribute__((vector_size(BYTES), may_alias));
typedef int32_t FN(flags) __attribute__((vector_size(BYTES)));

#ifndef FLOATS
#define FLOATS FN(floats)
#define FLAGS FN(flags)
#endif

INLINE FLOATS FN(fill_float)(float x) { return x - (FLOATS){0}; }

INLINE FLOATS FN(select_float)(FLAGS test, FLOATS yes, FLOATS no) {
  return (FLOATS)((test & (FLAGS)yes) | (~test & (FLAGS)no));
}

INLINE FLOATS FN(max_float)(FLOATS a, FLOATS b) { return FN(select_float)(a > b, a, b); }
INLINE FLOATS FN(min_float)(FLOATS a, FLOATS b) { return FN(select_float)(a < b, a, b); }
INLINE FLOATS FN(abs_float)(FLOATS x) { return (FLOATS)((FLAGS)x & INT32_MAX); }

INLINE FLOATS FN(clamp_float)(FLOATS x, float lower, float upper) {
  return FN(min_float)(FN(max_float)(x, FN(fill_float)(lower)), FN(fill_float)(upper));
}

/* 1 where the test holds, and 0 elsewhere. */
INLINE FLOATS FN(indicate)(FLAGS test) { return (FLOATS)(test & (FLAGS)FN(fill_float)(1)); }

/* Saturates outside (-20, 20). */
INLINE FLOATS FN(exp_float)(FLOATS x) {
  x = FN(clamp_float)(x, -20, 20);
  const FLOATS shifted = x * 1.442695F + 0x1.8p23F, r = x - (shifted - 0x1.8p23F) * 0.6931472F;
  const FLOATS series = 1 + r * (1 + r * (0.5F + r * (1.F / 6 + r * (1.F / 24 + r * (1.F / 120)))));
  return (FLOATS)((FLAGS)series + ((FLAGS)shifted - 0x4b400000) * 0x800000);
}

/* For positive normal numbers. */
INLINE FLOATS FN(log_float)(FLOATS x) {
  const FLAGS exponent = ((FLAGS)x - 0x3f3504f3) >> 23;
  const FLOATS mantissa = (FLOATS)((FLAGS)x - exponent * 0x800000);
  const FLOATS s = (mantissa - 1) / (mantissa + 1), s2 = s * s;
  const FLOATS k = (FLOATS)(exponent + 0x4b400000) - 0x1.8p23F;
  return k * 0.6931472F + s * (2 + s2 * (2.F / 3 + s2 * 0.4F));
}
