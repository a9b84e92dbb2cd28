/* Template: each loss with its derivatives, for data x and model value m. */

typedef struct {
  VEC value, slope, curvature;
} FN(loss_terms);
#define TERMS FN(loss_terms)

/* `total` is 1 for Bernoulli odds, and the size plus x for the negative binomial. */
INLINE TERMS FN(odds)(VEC x, VEC m, VEC total) {
  const VEC both = 1 / (m * (1 + m)), ratio = x * both;
  return (TERMS){total * FN(log)(1 + m) - x * FN(log)(m), total * m * both - ratio * (1 + m),
                 ratio * both * (1 + m)};
}

INLINE TERMS FN(huber)(VEC residual, double threshold) {
  const VEC size = FN(max)(residual, -residual), limit = FN(fill)(threshold);
  const VEC clipped = FN(min)(FN(max)(residual, -limit), limit);
  return (TERMS){clipped * (2 * residual - clipped), 2 * clipped, 2 * limit / FN(max)(size, limit)};
}

/* Huber's loss on the shortfall of the margin x m. Past the margin a little curvature is kept, so
 * that steps stay finite. */
INLINE TERMS FN(modified_huber)(VEC x, VEC m) {
  const VEC shortfall = FN(max)(1 - x * m, FN(fill)(0));
  const TERMS f = FN(huber)(shortfall, 2);
  return (TERMS){f.value, -x * f.slope,
                 FN(select)((BITS)(shortfall > 0), f.curvature, FN(fill)(0.2))};
}

INLINE TERMS FN(beta)(VEC x, VEC m, double beta) {
  const VEC inverse = 1 / m, power = FN(exp)((beta - 1) * FN(log)(m)), ratio = x * inverse;
  return (TERMS){power * (m * (1 / beta) - x * (1 / (beta - 1))), power * (1 - ratio),
                 beta > 0 && beta < 2 ? power * inverse * ratio : power * inverse};
}

INLINE TERMS FN(terms)(loss_kind kind, double parameter, double epsilon, VEC x, VEC m) {
  const VEC positive = m + epsilon, inverse = 1 / positive, ratio = x * inverse;
  switch (kind) {
  case LOSS_GAMMA:
    return (TERMS){ratio + FN(log)(positive), (1 - ratio) * inverse, inverse * inverse};
  case LOSS_RAYLEIGH: {
    const VEC square = 0.78539816339744831 * ratio * ratio;
    return (TERMS){2 * FN(log)(positive) + square, 2 * (1 - square) * inverse,
                   4 * inverse * inverse};
  }
  case LOSS_POISSON:
    return (TERMS){m - x * FN(log)(positive), 1 - ratio, ratio * inverse};
  case LOSS_POISSON_LOG: {
    const VEC mean = FN(exp)(m);
    return (TERMS){mean - x * m, mean - x, mean};
  }
  case LOSS_BERNOULLI_ODDS:
    return FN(odds)(x, positive, FN(fill)(1));
  case LOSS_BERNOULLI_LOGIT: {
    const FN(logistic_parts) f = FN(logistic)(m);
    return (TERMS){f.excess + FN(log)(f.divisor) - x * m, f.probability - x, f.density};
  }
  case LOSS_NEGATIVE_BINOMIAL:
    return FN(odds)(x, positive, parameter + x);
  case LOSS_HUBER:
    return FN(huber)(m - x, parameter);
  case LOSS_MODIFIED_HUBER:
    return FN(modified_huber)(x, m);
  case LOSS_BETA:
    return FN(beta)(x, positive, parameter);
  default:
    return (TERMS){(m - x) * (m - x), 2 * (m - x), FN(fill)(2)};
  }
}

/* The loss at the best model value for x. */
INLINE VEC FN(least)(const gcp_loss *loss, VEC x) {
  VEC m = FN(max)(x, FN(fill)(1e-100));
  switch (loss->kind) {
  case LOSS_GAMMA:
  case LOSS_POISSON:
  case LOSS_BETA:
    break;
  case LOSS_RAYLEIGH:
    m *= 0.88622692545275801;
    break;
  case LOSS_POISSON_LOG:
    m = FN(log)(m);
    break;
  case LOSS_NEGATIVE_BINOMIAL:
    m /= loss->parameter;
    break;
  default:
    return FN(fill)(0);
  }
  return FN(terms)(loss->kind, loss->parameter, 0, x, m).value;
}

INLINE VEC FN(masked)(BITS keep, VEC v) { return (VEC)(keep & (BITS)v); }

/* The weights at `i`, and which of those cells count. */
INLINE BITS FN(observed)(const loss_cells *c, size_t i, VEC x, VEC *weight) {
  BITS seen = (BITS)(x == x); // NOLINT(misc-redundant-expression): false for NaN
  *weight = FN(fill)(1);
  if (c->weight) {
    *weight = FN(load)(c->weight + i);
    seen &= (BITS)(*weight != 0);
  }
  return c->choice ? seen & (BITS)(FN(load)(c->choice + i) == c->chosen) : seen;
}

INLINE void FN(put)(const loss_cells *c, size_t i, double *to, VEC v) {
  if (c->choice) v = FN(select)((BITS)(FN(load)(c->choice + i) == c->chosen), v, FN(load)(to + i));
  FN(store)(to + i, v);
}

/* `kind` and `plain` are constants at each call, so each loop holds only what it needs. */
INLINE double FN(loss_loop)(loss_kind kind, bool plain, const gcp_loss *loss, loss_cells c,
                            const double *given) {
  if (plain) c.weight = c.choice = c.value = NULL;
  const double parameter = loss->parameter, epsilon = loss->epsilon;
  VEC total = {0};
  for (size_t i = 0; i < c.n; i += LANES) {
    const VEC x = FN(load)(c.x + i);
    VEC weight;
    const BITS seen = FN(observed)(&c, i, x, &weight);
    const TERMS f =
        kind == LOSS_GIVEN
            ? (TERMS){FN(load)(given + i), FN(load)(given + c.n + i), FN(load)(given + 2 * c.n + i)}
            : FN(terms)(kind, parameter, epsilon, x, FN(load)(c.model + i));
    const VEC value = FN(masked)(seen, weight * f.value);
    total += value;
    FN(put)(&c, i, c.slope, FN(masked)(seen, weight * f.slope));
    if (!c.value) continue;
    FN(put)(&c, i, c.value, value);
    FN(put)(&c, i, c.curvature, FN(masked)(seen, weight * f.curvature));
  }
  return FN(sum)(total);
}

TARGET static double FN(evaluate)(const gcp_loss *loss, const loss_cells *c, const double *given) {
  const bool plain = !c->weight && !c->choice && !c->value;
#define RUN(kind)                                                                                  \
  case kind:                                                                                       \
    return plain ? FN(loss_loop)(kind, true, loss, *c, given)                                      \
                 : FN(loss_loop)(kind, false, loss, *c, given)
  switch (loss->kind) {
    RUN(LOSS_GAUSSIAN);
    RUN(LOSS_GAMMA);
    RUN(LOSS_RAYLEIGH);
    RUN(LOSS_POISSON);
    RUN(LOSS_POISSON_LOG);
    RUN(LOSS_BERNOULLI_ODDS);
    RUN(LOSS_BERNOULLI_LOGIT);
    RUN(LOSS_NEGATIVE_BINOMIAL);
    RUN(LOSS_HUBER);
    RUN(LOSS_MODIFIED_HUBER);
    RUN(LOSS_BETA);
  default:
    return FN(loss_loop)(LOSS_GIVEN, false, loss, *c, given);
  }
#undef RUN
}

TARGET static void FN(survey)(const gcp_loss *loss, const loss_cells *cells, loss_survey *out) {
  const loss_cells c = *cells;
  VEC count = {0}, weights = {0}, sum = {0}, absolute = {0}, squares = {0}, least = {0};
  VEC fractions = {0}, lowest = FN(fill)(out->lowest), highest = FN(fill)(out->highest);
  for (size_t i = 0; i < c.n; i += LANES) {
    VEC x = FN(load)(c.x + i), weight;
    const BITS seen = FN(observed)(&c, i, x, &weight);
    lowest = FN(select)(seen & (BITS)(x < lowest), x, lowest);
    highest = FN(select)(seen & (BITS)(x > highest), x, highest);
    x = FN(masked)(seen, x);
    weight = FN(masked)(seen, weight);
    const VEC size = FN(max)(x, -x);
    count += FN(masked)(seen, FN(fill)(1));
    weights += weight;
    sum += weight * x;
    absolute += weight * size;
    squares += weight * x * x;
    least += FN(masked)(seen, weight * FN(least)(loss, x));
    /* Adding 2^52 rounds to a whole number. */
    fractions += FN(masked)((BITS)((size + 0x1p52) - 0x1p52 != size), FN(fill)(1));
  }
  out->count += FN(sum)(count);
  out->weight += FN(sum)(weights);
  out->sum += FN(sum)(sum);
  out->absolute += FN(sum)(absolute);
  out->squares += FN(sum)(squares);
  out->least += FN(sum)(least);
  out->fractions += FN(sum)(fractions);
  for (size_t lane = 0; lane < LANES; lane++) {
    out->lowest = at_most(lowest[lane], out->lowest);
    out->highest = at_least(highest[lane], out->highest);
  }
}

#undef TERMS
