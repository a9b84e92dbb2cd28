#include "synth/trend.h"

#include "base/cholesky.h"
#include "base/dense.h"
#include "base/memory.h"
#include "base/scalar.h"

#include <string.h>

enum { MAX_ITERATIONS = 30, MAX_HALVINGS = 12, WARM_UP_ROWS = 6000, PRIOR_ROUNDS = 5 };

typedef struct {
  const design *design;
  trend_workspace *work;
  const trend *trend;
  prior *priors;
  size_t n_parts, n_features;
} trend_fitter;

trend trend_new(size_t room, bool yes_or_no) {
  const size_t stride = design_stride(room);
  return (trend){{NEW(float, stride), yes_or_no ? NULL : NEW(float, stride)}};
}

trend_workspace trend_workspace_new(size_t max_rows, size_t max_stride) {
  trend_workspace work = {.likelihood = likelihood_workspace_new(max_stride),
                          .response = NEW(float, max_rows),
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
  const size_t p = f->n_features;
  double *direction = work->direction[part];
  memcpy(work->factor, work->hessian[part], packed_size(p) * sizeof(double));
  for (size_t j = 0; j < p; j++) {
    /* The first term covers the rounding in single-precision sums. */
    work->factor[packed_at(j, j)] +=
        1e-5 * work->factor[packed_at(j, j)] + f->priors[part].penalty[j];
    direction[j] = -work->gradient[part][j] - f->priors[part].penalty[j] * f->trend->part[part][j];
  }
  memcpy(work->spare, direction, p * sizeof(double));
  if (!cholesky_factor(p, work->factor)) memset(work->factor, 0, packed_size(p) * sizeof(double));
  cholesky_solve(p, work->factor, direction);
  return dense_dot(p, work->spare, direction) / 2;
}

static void learn_prior(trend_fitter *f, size_t part) {
  const trend_workspace *work = f->work;
  double *mean = work->direction[part];
  find_direction(f, part);
  cholesky_inverse_diagonal(f->n_features, work->factor, work->inverse_diagonal, work->spare);
  for (size_t j = 0; j < f->n_features; j++) mean[j] += f->trend->part[part][j];
  prior_learn(f->priors + part, mean, work->inverse_diagonal, work->hessian[part][0]);
}

static void move(const trend_fitter *f, size_t part, double by) {
  for (size_t j = 0; j < f->n_features; j++) {
    f->trend->part[part][j] += (float)(by * f->work->direction[part][j]);
  }
}

static double penalty_value(const trend_fitter *f) {
  double total = 0;
  for (size_t part = 0; part < f->n_parts; part++) {
    for (size_t j = 0; j < f->n_features; j++) {
      total += f->priors[part].penalty[j] * f->trend->part[part][j] * f->trend->part[part][j] / 2;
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
  clear_sums(work, f->n_features);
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

static trend_fitter fitter_for(const design *d, trend_workspace *work, const trend *t,
                               prior *priors) {
  return (trend_fitter){d, work, t, priors, t->part[SCALE] ? N_PARTS : 1, d->n_features};
}

/* Leaves X'X as the scale's Hessian and X'y as the location's gradient, and starts the priors of
 * the features that are new. A yes-or-no step needs no more of X'X than the variances. */
static void measure_features(const trend_fitter *f) {
  const design *d = f->design;
  trend_workspace *work = f->work;
  const double n = (double)d->n_rows;
  double *gram = work->hessian[SCALE];
  clear_sums(work, f->n_features);
  memset(gram, 0, packed_size(f->n_features) * sizeof(double));
  design_moments(d, work->response, f->n_parts == 1, &work->likelihood, gram,
                 work->gradient[LOCATION]);
  for (size_t j = 0; j < f->n_features; j++) {
    const double square = gram[packed_at(j, j)] / n, centre = gram[packed_at(j, 0)] / n;
    f->priors->variance[j] = at_least(square - centre * centre, 1e-4 * square + 1e-12);
  }
  for (size_t part = 0; part < f->n_parts; part++) prior_extend(f->priors + part, f->n_features);
}

static size_t warm_up_skip(const design *d) { return size_max(1, d->n_rows / WARM_UP_ROWS); }

static void descend_on(trend_fitter *f, size_t skip, double tolerance) {
  double *gram = f->work->hessian[SCALE];
  dense_scale(packed_size(f->n_features), SCALE_INFORMATION / (double)skip, gram, gram);
  descend(f, skip, tolerance);
  dense_scale(packed_size(f->n_features), (double)skip / SCALE_INFORMATION, gram, gram);
}

void trend_start(const design *d, trend_workspace *work, const trend *t, prior *priors) {
  trend_fitter f = fitter_for(d, work, t, priors);
  const double n = (double)d->n_rows, mean = set_response(&f);
  for (size_t part = 0; part < N_PARTS; part++) priors[part].n_rows = n;
  measure_features(&f);
  if (t->part[SCALE]) {
    start_by_least_squares(&f, warm_up_skip(d));
  } else {
    t->part[LOCATION][0] = (float)logit((mean * n + 0.5) / (n + 1));
  }
  descend_on(&f, warm_up_skip(d), 5e-3);
  if (warm_up_skip(d) > 1) descend_on(&f, 1, 1e-2);
}

void trend_widen(const design *d, trend_workspace *work, const trend *t, prior *priors) {
  const trend_fitter f = fitter_for(d, work, t, priors);
  measure_features(&f);
}

void trend_finish(const design *d, trend_workspace *work, const trend *t, prior *priors) {
  trend_fitter f = fitter_for(d, work, t, priors);
  descend_on(&f, 1, 5e-4);
}

void trend_factor(const design *d, trend_workspace *work, const trend *t, prior *priors,
                  double *const *factor) {
  const trend_fitter f = fitter_for(d, work, t, priors);
  const size_t size = packed_size(f.n_features);
  dense_scale(size, SCALE_INFORMATION, work->hessian[SCALE], work->hessian[SCALE]);
  /* One more answer's worth curbs a feature that few rows have. */
  for (size_t j = 1; j < f.n_features; j++) work->hessian[LOCATION][packed_at(j, j)]++;
  for (size_t part = 0; part < f.n_parts; part++) {
    find_direction(&f, part);
    memcpy(factor[part], work->factor, size * sizeof(double));
  }
}

/* Far from the answer, the log of observed over expected is nearer than their ratio. */
static double tempered_step(const trend_fitter *f) {
  const double *direction = f->work->direction[LOCATION];
  double largest = f->n_features == 1 ? fabs(direction[0]) : 0;
  for (size_t j = 1; j < f->n_features; j++) largest = at_least(fabs(direction[j]), largest);
  return largest > 1 ? (1 + log(largest)) / largest : 1;
}

void trend_refit(const trend_sums *sums, trend_workspace *work, const trend *t, prior *priors) {
  trend_fitter f = {NULL, work, t, priors, t->part[SCALE] ? N_PARTS : 1, priors->n};
  for (size_t part = 0; part < f.n_parts; part++) {
    work->gradient[part] = sums->gradient[part];
    work->hessian[part] = sums->hessian[part];
    priors[part].n = 0;
    prior_extend(priors + part, f.n_features);
    for (size_t round = 0; round < PRIOR_ROUNDS; round++) learn_prior(&f, part);
    find_direction(&f, part);
    move(&f, part, f.n_parts == 1 ? tempered_step(&f) : 1);
  }
}
