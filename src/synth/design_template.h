/* Template: copies a step's features from the board's lanes to rows of its design. */

TARGET static void FN(record_terms)(const term_list *terms, const board *b, const lane_list *lanes,
                                    size_t stride, float *x) {
  const float *slots = b->slots;
  FLOATS tile[SIMD_PAD][BATCH / FLOAT_LANES];
  for (size_t first = 0; first < stride; first += SIMD_PAD) {
    for (size_t k = 0; k < SIMD_PAD; k++) {
      const size_t i = first + k;
      const float keep = i < terms->n;
      const int left = keep ? terms->left[i] : SLOT_ONE, right = keep ? terms->right[i] : SLOT_ONE;
      EACH_VECTOR(b) tile[k][lane / FLOAT_LANES] = keep * SLOT(left) * SLOT(right);
    }
    for (size_t i = 0; i < lanes->n; i++) {
      const float *from = (const float *)tile + lanes->at[i];
      float *to = x + i * stride + first;
#pragma GCC unroll 8
      for (size_t k = 0; k < SIMD_PAD; k++) to[k] = from[k * BATCH];
    }
  }
}
