/* Template: minus the log probability of an interval (a, b) of the standard logistic, which is
 * softplus(a) + softplus(-b) - log(1 - exp(a - b)), and its derivatives. */

/* Far from the data the true curvature vanishes, and Newton steps would be unbounded. */
INLINE VEC FN(safe_curvature)(VEC curvature, VEC slope) {
  return FN(max)(FN(max)(curvature, 0.1 * slope * slope), FN(fill)(1e-12));
}

TARGET static void FN(yes_or_no_terms)(tile_terms *t, size_t n) {
  for (size_t i = 0; i < n; i += LANES) {
    const VEC sign = FN(select)((BITS)(FN(load)(t->upper + i) > 0), FN(fill)(-1), FN(fill)(1));
    const FN(logistic_parts) wrong = FN(logistic)(sign * FN(load)(t->value[LOCATION] + i));
    FN(store)(t->loss + i, wrong.excess + FN(log)(wrong.divisor));
    FN(store)(t->slope[LOCATION] + i, sign * wrong.probability);
    FN(store)(t->curvature[LOCATION] + i, FN(safe_curvature)(wrong.density, wrong.probability));
  }
}

TARGET static void FN(interval_terms)(tile_terms *t, size_t n) {
  for (size_t i = 0; i < n; i += LANES) {
    const VEC location = FN(load)(t->value[LOCATION] + i), raw = FN(load)(t->value[SCALE] + i);
    const VEC log_scale = FN(min)(FN(max)(raw, FN(fill)(MIN_LOG_SCALE)), FN(fill)(MAX_LOG_SCALE));
    const VEC precision = FN(exp)(-log_scale);
    const VEC a = (FN(load)(t->lower + i) - location) * precision;
    const VEC b = (FN(load)(t->upper + i) - location) * precision;
    const VEC width = FN(max)(b - a, FN(fill)(1e-9)), overlap = FN(exp)(-width);
    const FN(logistic_parts) below = FN(logistic)(a), above = FN(logistic)(-b);
    const VEC inside = 1 / (1 - overlap), slope = above.probability - below.probability;
    /* Deep inside a wide cell there is none either, and the penalty alone would set the step. */
    const VEC curvature =
        FN(safe_curvature)(FN(max)(below.density + above.density, FN(fill)(0.01)), slope);
    const VEC scale_slope = FN(select)(
        (BITS)(raw == log_scale),
        b * above.probability - a * below.probability + width * overlap * inside, FN(fill)(0));
    const VEC divisors = below.divisor * above.divisor * inside;
    FN(store)(t->loss + i, below.excess + above.excess + FN(log)(divisors));
    FN(store)(t->slope[LOCATION] + i, slope * precision);
    FN(store)(t->curvature[LOCATION] + i, curvature * precision * precision);
    FN(store)(t->slope[SCALE] + i, scale_slope);
    FN(store)(t->curvature[SCALE] + i, FN(max)(-scale_slope / 2, FN(fill)(SCALE_INFORMATION)));
  }
}

/* An answer known to lie below a limit, and outside an excluded cell, has its probability divided
 * by that of the rest. Left whole, a value that may not repeat the last would seem to avoid it. */
TARGET static void FN(restriction_terms)(tile_terms *t, size_t n) {
  for (size_t i = 0; i < n; i += LANES) {
    const VEC location = FN(load)(t->value[LOCATION] + i), raw = FN(load)(t->value[SCALE] + i);
    const VEC log_scale = FN(min)(FN(max)(raw, FN(fill)(MIN_LOG_SCALE)), FN(fill)(MAX_LOG_SCALE));
    const VEC precision = FN(exp)(-log_scale);
    const VEC a = (FN(load)(t->excluded_lower + i) - location) * precision;
    const VEC b = (FN(load)(t->excluded_upper + i) - location) * precision;
    const VEC c = (FN(load)(t->limit + i) - location) * precision;
    /* The mass from b to c is taken from the nearer end, where it keeps its digits. */
    const VEC side = FN(select)((BITS)(b > 0), FN(fill)(-1), FN(fill)(1));
    const FN(logistic_parts) at_a = FN(logistic)(a), at_b = FN(logistic)(side * b),
                             at_c = FN(logistic)(side * c);
    const VEC allowed =
        FN(max)(at_a.probability + side * (at_c.probability - at_b.probability), FN(fill)(1e-200));
    const VEC slope = (at_a.density - at_b.density + at_c.density) / allowed;
    const VEC scale_slope =
        FN(select)((BITS)(raw == log_scale),
                   (a * at_a.density - b * at_b.density + c * at_c.density) / allowed, FN(fill)(0));
    const VEC curvature = FN(load)(t->curvature[LOCATION] + i);
    FN(store)(t->loss + i, FN(load)(t->loss + i) + FN(log)(allowed));
    FN(store)(t->slope[LOCATION] + i, FN(load)(t->slope[LOCATION] + i) - slope * precision);
    FN(store)(t->slope[SCALE] + i, FN(load)(t->slope[SCALE] + i) - scale_slope);
    FN(store)
    (t->curvature[LOCATION] + i,
     FN(max)(curvature - at_c.density * precision * precision, 0.3 * curvature));
  }
}
