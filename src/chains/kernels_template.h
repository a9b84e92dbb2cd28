/* Template: the kernels of chains/kernels.h. */

TARGET static void FN(add_two)(size_t n, double a, const double *x, double b, const double *y,
                               double *out) {
  size_t i = 0;
  for (; i + LANES <= n; i += LANES) {
    FN(store)(out + i, FN(load)(out + i) + a * FN(load)(x + i) + b * FN(load)(y + i));
  }
  for (; i < n; i++) out[i] += a * x[i] + b * y[i];
}

#define EACH_VECTOR(i) _Pragma("GCC unroll 4") for (size_t(i) = 0; (i) < SIMD_PAD / LANES; (i)++)

TARGET static void FN(step)(const move_table *moves, const double *hold, const double *laws,
                            double *out) {
  const move_table table = *moves;
  for (size_t x = 0; x < table.n; x++) {
    EACH_VECTOR(i) {
      const size_t at = x * SIMD_PAD + i * LANES;
      FN(store)(out + at, hold[x] * FN(load)(laws + at));
    }
  }
  for (size_t x = 0; x < table.n; x++) {
    VEC here[SIMD_PAD / LANES];
    EACH_VECTOR(i) here[i] = FN(load)(laws + x * SIMD_PAD + i * LANES);
    for (int e = table.start[x], end = table.start[x + 1]; e < end; e++) {
      double *there = out + (size_t)table.to[e] * SIMD_PAD;
      const double rate = table.rate[e];
      EACH_VECTOR(i) FN(store)(there + i * LANES, FN(load)(there + i * LANES) + rate * here[i]);
    }
  }
}

#undef EACH_VECTOR

TARGET static double FN(absolute_difference)(size_t n, const double *x, const double *y) {
  VEC sum = {0};
  size_t i = 0;
  for (; i + LANES <= n; i += LANES) {
    const VEC difference = FN(load)(x + i) - FN(load)(y + i);
    sum += FN(max)(difference, -difference);
  }
  double total = FN(sum)(sum);
  for (; i < n; i++) total += fabs(x[i] - y[i]);
  return total;
}
