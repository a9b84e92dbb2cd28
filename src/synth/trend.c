#include "synth/trend.h"

#include "base/cholesky.h"
#include "base/dense.h"
#include "base/memory.h"
#include "base/scalar.h"

#include <string.h>

enum { MAX_ITERATIONS = 30, MAX_HALVINGS = 12, WARM_UP_ROWS = 6000 };
#define PRIOR_DEGREES 4.
#define INTERCEPT_PENALTY 1e-3

typedef struct {
  const design *design;
  trend_workspace *work;
  const trend *trend;
  double *const *penalty;
  size_t n_parts;
  double spread[N_PARTS]; /* the prior's scale, squared, for standardised features */
} trend_fitter;

trend_workspace trend_workspace_new(size_t max_rows, size_t max_stride) {
  trend_workspace work = {.likelihood = likelihood_workspace_new(max_stride),
                          .response = NEW(float, max_rows),
                          .variance = NEW(double, max_stride),
                          .factor = NEW(double, packed_size(max_stride)),
                          .inverse_diagonal = NEW(double, max_stride),
                          .spare = NEW(double, max_stride)};
  for (size_t part = 0; part < N_PARTS; part++) {
    work.gradient[part] = NEW(double, max_stride);
    work.direction[part] = NEW(double, max_stride);
    work.hessian[part] = NEW(double, packed_size(max_stride));
  }
  return work;
}

/* Solves for one part's Newton direction, and returns the gain that it promises. */
static double find_direction(const trend_fitter *f, size_t part) {
  const trend_workspace *work = f->work;
  const size_t p = f->design->n_features;
  double *direction = work->direction[part];
  memcpy(work->factor, work->hessian[part], packed_size(p) * sizeof(double));
  for (size_t j = 0; j < p; j++) {
    /* The first term covers the rounding in single-precision sums. */
    work->factor[packed_at(j, j)] += 1e-5 * work->factor[packed_at(j, j)] + f->penalty[part][j];
    direction[j] = -work->gradient[part][j] - f->penalty[part][j] * f->trend->part[part][j];
  }
  memcpy(work->spare, direction, p * sizeof(double));
  if (!cholesky_factor(p, work->factor)) memset(work->factor, 0, packed_size(p) * sizeof(double));
  cholesky_solve(p, work->factor, direction);
  return dense_dot(p, work->spare, direction) / 2;
}

/* MacKay's (1992) evidence update, with a Student-t prior in place of his Gaussian one. */
static void learn_prior(trend_fitter *f, size_t part) {
  const trend_workspace *work = f->work;
  const size_t p = f->design->n_features;
  double *penalty = f->penalty[part], *square = work->direction[part],
         *used = work->inverse_diagonal;
  find_direction(f, part);
  cholesky_inverse_diagonal(p, work->factor, used, work->spare);
  double total_used = 0, total_size = 0;
  for (size_t j = 1; j < p; j++) {
    const double coefficient = f->trend->part[part][j] + square[j];
    square[j] = coefficient * coefficient;
    used[j] = clamp(1 - penalty[j] * used[j], 0, 1);
    total_used += used[j];
    total_size += penalty[j] * square[j];
  }
  f->spread[part] = clamp(f->spread[part] * (total_size + 0.5) / (total_used + 0.5), 1e-5, 1);
  for (size_t j = 1; j < p; j++) {
    penalty[j] = (PRIOR_DEGREES + used[j]) /
                 (PRIOR_DEGREES * f->spread[part] / work->variance[j] + square[j]);
  }
}

static void move(const trend_fitter *f, size_t part, double by) {
  for (size_t j = 0; j < f->design->n_features; j++) {
    f->trend->part[part][j] += (float)(by * f->work->direction[part][j]);
  }
}

static double penalty_value(const trend_fitter *f) {
  double total = 0;
  for (size_t part = 0; part < f->n_parts; part++) {
    for (size_t j = 0; j < f->design->n_features; j++) {
      total += f->penalty[part][j] * f->trend->part[part][j] * f->trend->part[part][j] / 2;
    }
  }
  return total;
}

static void clear_sums(const trend_workspace *work, size_t p) {
  for (size_t part = 0; part < N_PARTS; part++) memset(work->gradient[part], 0, p * sizeof(double));
  memset(work->hessian[LOCATION], 0, packed_size(p) * sizeof(double));
}

/* The scale's Hessian is not summed again: its expectation is a multiple of X'X. */
static double evaluate(const trend_fitter *f, size_t skip) {
  trend_workspace *work = f->work;
  trend_sums sums = {.gradient = {work->gradient[LOCATION], work->gradient[SCALE]},
                     .hessian = {work->hessian[LOCATION], NULL}};
  clear_sums(work, f->design->n_features);
  likelihood_sum(f->design, f->trend, skip, &work->likelihood, &sums);
  return sums.loss;
}

static void descend(trend_fitter *f, size_t skip, double tolerance) {
  const size_t n_rows = f->design->n_rows / skip;
  double loss = evaluate(f, skip);
  for (size_t iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
    double promised = 0;
    for (size_t part = 0; part < f->n_parts; part++) {
      learn_prior(f, part);
      promised += find_direction(f, part);
    }
    const double before = loss + penalty_value(f);
    for (size_t part = 0; part < f->n_parts; part++) move(f, part, 1);
    if (promised < 0.1 + tolerance * at_most((double)n_rows, 50 * loss)) return;
    double step = 1;
    for (size_t halvings = 0; (loss = evaluate(f, skip)) + penalty_value(f) > before; halvings++) {
      step /= 2;
      const bool stuck = halvings == MAX_HALVINGS;
      for (size_t part = 0; part < f->n_parts; part++) move(f, part, stuck ? -2 * step : -step);
      if (stuck) return;
    }
  }
}

/* Sets the response to the middle of each interval, or to 1 for a yes. Returns its mean. */
static double set_response(const trend_fitter *f) {
  const design *d = f->design;
  double total = 0;
  for (size_t i = 0; i < d->n_rows; i++) {
    const outcome o = d->outcomes[i];
    const float lower = o.lower > -OPEN_END ? o.lower : o.upper - 1;
    const float upper = o.upper < OPEN_END ? o.upper : o.lower + 1;
    total += f->work->response[i] = (lower + upper) / 2 + (f->n_parts == 1 ? 0.5F : 0);
  }
  return total / (double)d->n_rows;
}

static void start_by_least_squares(trend_fitter *f, size_t skip) {
  const design *d = f->design;
  trend_workspace *work = f->work;
  const size_t p = d->n_features;
  float *location = f->trend->part[LOCATION];
  dense_scale(p, -10, work->gradient[LOCATION], work->gradient[LOCATION]);
  dense_scale(packed_size(p), 10, work->hessian[SCALE], work->hessian[LOCATION]);
  find_direction(f, LOCATION);
  move(f, LOCATION, 1);
  double total = 0, count = 0;
  for (size_t i = 0; i < d->n_rows; i += skip, count++) {
    total += fabsf(work->response[i] - dense_dot_float(p, d->x + i * d->stride, location));
  }
  /* A logistic's mean absolute deviation is log(4) times its scale. */
  f->trend->part[SCALE][0] = (float)log((total + 1) / (count + 1) / log(4));
}

void trend_fit(const design *d, trend_workspace *work, const trend *t, double *const *penalty) {
  trend_fitter f = {d, work, t, penalty, t->part[SCALE] ? N_PARTS : 1, {0.01, 0.001}};
  const size_t p = d->n_features, skip = size_max(1, d->n_rows / WARM_UP_ROWS);
  const double n = (double)d->n_rows, mean = set_response(&f);
  double *gram = work->hessian[SCALE];
  clear_sums(work, p);
  memset(gram, 0, packed_size(p) * sizeof(double));
  design_moments(d, work->response, &work->likelihood, gram, work->gradient[LOCATION]);
  for (size_t j = 0; j < p; j++) {
    const double square = gram[packed_at(j, j)] / n, centre = gram[packed_at(j, 0)] / n;
    work->variance[j] = at_least(square - centre * centre, 1e-4 * square + 1e-12);
    for (size_t part = 0; part < f.n_parts; part++) {
      penalty[part][j] = j ? work->variance[j] / f.spread[part] : INTERCEPT_PENALTY;
    }
  }
  if (t->part[SCALE]) {
    start_by_least_squares(&f, skip);
  } else {
    t->part[LOCATION][0] = (float)logit((mean * n + 0.5) / (n + 1));
  }
  dense_scale(packed_size(p), SCALE_INFORMATION / (double)skip, gram, gram);
  if (skip > 1) descend(&f, skip, 5e-3);
  dense_scale(packed_size(p), (double)skip, gram, gram);
  descend(&f, 1, 5e-4);
}
