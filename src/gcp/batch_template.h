/* Template: A = L D L', with the reciprocals of D on the diagonal. */

#define AT(base, i) FN(load)((base) + (i)*LANES)
#define PUT(base, i, v) FN(store)((base) + (i)*LANES, (v))

/* Column j of `count` rows from i on. Rows hold L D until their own turn as the pivot row. */
INLINE void FN(eliminate)(size_t count, double *a, size_t i, size_t j) {
  const double *pivot_row = a + packed_size(j) * LANES;
  double *row[4];
  VEC left[4];
#pragma GCC unroll 4
  for (size_t t = 0; t < count; t++) {
    row[t] = a + packed_size(i + t) * LANES;
    left[t] = AT(row[t], j);
  }
  for (size_t k = 0; k < j; k++) {
#pragma GCC unroll 4
    for (size_t t = 0; t < count; t++) left[t] -= AT(row[t], k) * AT(pivot_row, k);
  }
#pragma GCC unroll 4
  for (size_t t = 0; t < count; t++) PUT(row[t], j, left[t]);
}

TARGET static void FN(solve)(size_t n, double *a, double *b) {
  for (size_t j = 0; j < n; j++) {
    double *row = a + packed_size(j) * LANES;
    VEC pivot = AT(row, j), right = AT(b, j);
    for (size_t k = 0; k < j; k++) {
      const VEC unit = AT(row, k) * AT(a, packed_at(k, k));
      pivot -= unit * AT(row, k);
      right -= unit * AT(b, k);
      PUT(row, k, unit);
    }
    PUT(b, j, right);
    const BITS positive = (BITS)(pivot > 1e-14 * AT(row, j)) & (BITS)(pivot > 1e-290);
    PUT(row, j, FN(select)(positive, 1 / pivot, FN(fill)(0)));
    size_t i = j + 1;
    for (; i + 4 <= n; i += 4) FN(eliminate)(4, a, i, j);
    for (; i < n; i++) FN(eliminate)(1, a, i, j);
  }
  for (size_t j = 0; j < n; j++) PUT(b, j, AT(b, j) * AT(a, packed_at(j, j)));
  for (size_t j = n; j-- > 0;) {
    const VEC x = AT(b, j);
    for (size_t k = 0; k < j; k++) PUT(b, k, AT(b, k) - x * AT(a, packed_at(j, k)));
  }
}

/* Gauss-Jordan elimination, which needs no pivoting on such a matrix. */
TARGET static bool FN(invert)(size_t n, size_t stride, double *a) {
  for (size_t j = 0; j < n; j++) {
    double *pivot_row = a + j * stride;
    if (!(pivot_row[j] > 1e-290)) return false;
    const double inverse = 1 / pivot_row[j];
    pivot_row[j] = 0;
    for (size_t k = 0; k < stride / LANES; k++) PUT(pivot_row, k, inverse * AT(pivot_row, k));
    for (size_t i = 0; i < n; i++) {
      double *row = a + i * stride;
      const double multiple = row[j];
      for (size_t k = 0; k < stride / LANES; k++) {
        PUT(row, k, AT(row, k) - multiple * AT(pivot_row, k));
      }
      row[j] = -multiple * inverse;
    }
    pivot_row[j] = inverse;
  }
  return true;
}

#undef AT
#undef PUT
