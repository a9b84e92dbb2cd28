/* Template: each loss with its derivatives, for data x and model value m. */

typedef struct {
  VEC value, slope, curvature;
} FN(loss_terms);

INLINE FN(loss_terms) FN(gaussian)(VEC x, VEC m) {
  return (FN(loss_terms)){0.5 * (m - x) * (m - x), m - x, FN(fill)(1)};
}

INLINE FN(loss_terms) FN(poisson_log)(VEC x, VEC m) {
  const VEC mean = FN(exp)(m);
  return (FN(loss_terms)){mean - x * m, mean - x, mean};
}

INLINE FN(loss_terms) FN(bernoulli_logit)(VEC x, VEC m) {
  const FN(logistic_parts) f = FN(logistic)(m);
  return (FN(loss_terms)){f.excess + FN(log)(f.divisor) - x * m, f.probability - x, f.density};
}

TARGET static void FN(evaluate)(gcp_loss loss, const loss_cells *cells) {
  const loss_cells c = *cells;
  for (size_t i = 0; i < c.n; i += LANES) {
    const VEC x = FN(load)(c.value + i), m = FN(load)(c.model + i), w = FN(load)(c.weight + i);
    const FN(loss_terms) terms = loss == LOSS_GAUSSIAN      ? FN(gaussian)(x, m)
                                 : loss == LOSS_POISSON_LOG ? FN(poisson_log)(x, m)
                                                            : FN(bernoulli_logit)(x, m);
    FN(store)(c.total + i, FN(load)(c.total + i) + w * terms.value);
    FN(store)(c.slope + i, w * terms.slope);
    FN(store)(c.curvature + i, w * terms.curvature);
  }
}
