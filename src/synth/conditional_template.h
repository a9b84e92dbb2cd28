/* Template: a step's trend in every lane of the board. */

/* `n_parts` is a constant at each call, so the sums stay in registers. */
INLINE void FN(sum_terms)(const conditional *c, const board *b, size_t n_parts, lane_trends *out) {
  enum { VECTORS = 4 };
  const float *slots = b->slots;
  const term_list terms = c->terms;
  for (size_t first = 0; first < b->n_lanes; first += VECTORS * FLOAT_LANES) {
    FLOATS sum[N_PARTS][VECTORS] = {{{0}}};
    for (size_t i = 0; i < terms.n; i++) {
#pragma GCC unroll 4
      for (size_t v = 0; v < VECTORS; v++) {
        const size_t lane = first + v * FLOAT_LANES;
        const FLOATS x = SLOT(terms.left[i]) * SLOT(terms.right[i]);
        sum[LOCATION][v] += c->trend.part[LOCATION][i] * x;
        if (n_parts > 1) sum[SCALE][v] += c->trend.part[SCALE][i] * x;
      }
    }
#pragma GCC unroll 8
    for (size_t k = 0; k < N_PARTS * VECTORS; k++) {
      const FLOATS total = sum[k / VECTORS][k % VECTORS];
      memcpy(out->part[k / VECTORS] + first + k % VECTORS * FLOAT_LANES, &total, BYTES);
    }
  }
}

TARGET static void FN(trend_in_lanes)(const conditional *c, const board *b, lane_trends *out) {
  if (conditional_is_yes_or_no(c)) {
    FN(sum_terms)(c, b, 1, out);
  } else {
    FN(sum_terms)(c, b, N_PARTS, out);
  }
}

/* Adds each term's sum over the lanes, with these weights. */
TARGET static void FN(add_weighted_terms)(const term_list *terms, const board *b,
                                          const float *weights, double *sums) {
  const float *slots = b->slots;
  FLOATS weight[BATCH / FLOAT_LANES];
  memcpy(weight, weights, sizeof weight);
  for (size_t i = 0; i < terms->n; i++) {
    FLOATS sum[2] = {{0}, {0}};
#pragma GCC unroll 16
    for (size_t lane = 0; lane < BATCH; lane += FLOAT_LANES) {
      sum[lane / FLOAT_LANES % 2] +=
          weight[lane / FLOAT_LANES] * SLOT(terms->left[i]) * SLOT(terms->right[i]);
    }
    sum[0] += sum[1];
    float total = 0;
#pragma GCC unroll 8
    for (size_t k = 0; k < FLOAT_LANES / 2; k++) total += sum[0][k] + sum[0][k + FLOAT_LANES / 2];
    sums[i] += total;
  }
}
