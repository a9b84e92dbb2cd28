/* Template: dense kernels for the element type REAL, named by TYPED(). */

/* SIMD_PAD elements must be whole vectors, so floats stop at 32 bytes. */
#define WIDTH (BYTES / sizeof(REAL) < SIMD_PAD ? BYTES / sizeof(REAL) : SIMD_PAD)
typedef REAL TYPED(lanes) __attribute__((vector_size(WIDTH * sizeof(REAL))));

INLINE TYPED(lanes) TYPED(read)(const REAL *from) {
  TYPED(lanes) v;
  memcpy(&v, from, sizeof v);
  return v;
}

/* `rows` by `vectors` of C. Both are constants at each call, so the sums stay in registers. */
INLINE void TYPED(patch)(const product_shape *shape, int rows, int vectors, const REAL *a,
                         const REAL *b, REAL *c) {
  const size_t a_row = shape->a_row, a_column = shape->a_column, b_row = shape->b_row;
  const size_t c_row = shape->c_row;
  TYPED(lanes) sum[4][3];
  EACH(i, rows) EACH(j, vectors) sum[i][j] = TYPED(read)(c + i * c_row + j * WIDTH);
  for (size_t left = shape->k; left > 0; left--, a += a_column, b += b_row) {
    EACH(i, rows) EACH(j, vectors) sum[i][j] += a[i * a_row] * TYPED(read)(b + j * WIDTH);
  }
  EACH(i, rows) EACH(j, vectors) {
    const TYPED(lanes) v = sum[i][j];
    memcpy(c + i * c_row + j * WIDTH, &v, sizeof v);
  }
}

INLINE void TYPED(strip)(const product_shape *shape, int rows, const REAL *a, const REAL *b,
                         REAL *c) {
  size_t j = 0;
  for (; j + 3 * WIDTH <= shape->n; j += 3 * WIDTH) TYPED(patch)(shape, rows, 3, a, b + j, c + j);
  if (j + 2 * WIDTH <= shape->n) {
    TYPED(patch)(shape, rows, 2, a, b + j, c + j);
  } else if (j < shape->n) {
    TYPED(patch)(shape, rows, 1, a, b + j, c + j);
  }
}

TARGET static void TYPED(product)(const product_shape *shape, const REAL *a, const REAL *b,
                                  REAL *c) {
  size_t i = 0;
  for (; i + 4 <= shape->m; i += 4) {
    TYPED(strip)(shape, 4, a + i * shape->a_row, b, c + i * shape->c_row);
  }
  for (; i < shape->m; i++) TYPED(strip)(shape, 1, a + i * shape->a_row, b, c + i * shape->c_row);
}

TARGET static REAL TYPED(dot)(size_t n, const REAL *x, const REAL *y) {
  TYPED(lanes) even = {0}, odd = {0};
  size_t i = 0;
  for (; i + 2 * WIDTH <= n; i += 2 * WIDTH) {
    even += TYPED(read)(x + i) * TYPED(read)(y + i);
    odd += TYPED(read)(x + i + WIDTH) * TYPED(read)(y + i + WIDTH);
  }
  if (i + WIDTH <= n) {
    even += TYPED(read)(x + i) * TYPED(read)(y + i);
    i += WIDTH;
  }
  even += odd;
  REAL total = 0;
  EACH(lane, (int)WIDTH / 2) total += even[lane] + even[lane + WIDTH / 2];
  for (; i < n; i++) total += x[i] * y[i];
  return total;
}

TARGET static void TYPED(scale)(size_t n, REAL a, const REAL *x, REAL *out) {
  size_t i = 0;
  for (; i + WIDTH <= n; i += WIDTH) {
    const TYPED(lanes) v = a * TYPED(read)(x + i);
    memcpy(out + i, &v, sizeof v);
  }
  for (; i < n; i++) out[i] = a * x[i];
}

#undef WIDTH
#undef REAL
#undef TYPED
