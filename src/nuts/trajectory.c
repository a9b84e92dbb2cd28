#include "nuts/trajectory.h"

#include "base/dense.h"
#include "base/memory.h"
#include "base/scalar.h"

#include <string.h>

/* An error in energy beyond this is a divergence. */
static const double max_energy_error = 1000;

static phase_point point_new(size_t n) {
  double *block = NEW_TABLE(double, 4, n);
  return (phase_point){block, block + n, block + 2 * n, block + 3 * n, 0, 0};
}

static span span_new(size_t n) { return (span){NEW(double, n), NEW(double, n), NEW(double, n)}; }

static void point_copy(size_t n, const phase_point *from, phase_point *to) {
  memcpy(to->position, from->position, 4 * n * sizeof(double));
  to->log_density = from->log_density;
  to->energy = from->energy;
}

static void evaluate(const target *t, phase_point *z) {
  z->log_density = t->log_density(t->n, z->position, z->gradient, t->data);
}

trajectory trajectory_new(target t, metric_kind kind, size_t max_depth, const double *start,
                          random_stream stream) {
  trajectory path = {.target = t,
                     .metric = nuts_metric_new(t.n, kind),
                     .stream = stream,
                     .current = point_new(t.n),
                     .undefined_at = NEW(double, t.n),
                     .ends = {point_new(t.n), point_new(t.n)},
                     .candidate = point_new(t.n),
                     .whole = span_new(t.n),
                     .spans = NEW(span, max_depth)};
  for (size_t depth = 0; depth < max_depth; depth++) path.spans[depth] = span_new(t.n);
  memcpy(path.current.position, start, t.n * sizeof(double));
  evaluate(&t, &path.current);
  return path;
}

static double kinetic_energy(size_t n, const phase_point *z) {
  return dense_dot(n, z->momentum, z->momentum) / 2;
}

static void begin(trajectory *t) {
  const size_t n = t->target.n;
  phase_point *z = &t->current;
  for (size_t i = 0; i < n; i++) z->momentum[i] = random_normal(&t->stream);
  nuts_metric_force(&t->metric, z->gradient, z->force);
  t->start_energy = z->energy = kinetic_energy(n, z) - z->log_density;
  t->made = (transition){0};
}

static void kick(size_t n, double time, phase_point *z) {
  for (size_t i = 0; i < n; i++) z->momentum[i] += time * z->force[i];
}

static bool is_undefined(size_t n, const phase_point *z) {
  if (z->log_density == -INFINITY) return false;
  for (size_t i = 0; i < n; i++) {
    if (isnan(z->gradient[i])) return true;
  }
  return !isfinite(z->log_density);
}

/* Returns the fall in energy since the start, which is minus infinity after a divergence. */
static double leapfrog(trajectory *t, phase_point *z, double step) {
  const size_t n = t->target.n;
  t->made.n_steps++;
  kick(n, step / 2, z);
  nuts_metric_drift(&t->metric, step, z->momentum, z->position);
  const double midway_energy = kinetic_energy(n, z) - z->log_density;
  /* The target is never asked about a position that has overflowed. */
  if (isfinite(dense_dot(n, z->position, z->position))) {
    evaluate(&t->target, z);
    nuts_metric_force(&t->metric, z->gradient, z->force);
    kick(n, step / 2, z);
    z->energy = kinetic_energy(n, z) - z->log_density;
    if (isfinite(z->energy) && z->energy - t->start_energy <= max_energy_error) {
      return t->start_energy - z->energy;
    }
    t->made.undefined = midway_energy - t->start_energy < 50 + (double)n && is_undefined(n, z);
    if (t->made.undefined) memcpy(t->undefined_at, z->position, n * sizeof(double));
  }
  t->made.divergent = true;
  return -INFINITY;
}

static double log_add(double a, double b) { return fmax(a, b) + log1p(exp(-fabs(a - b))); }

static bool happens(trajectory *t, double log_chance) {
  return log_chance >= 0 || random_uniform(&t->stream) < exp(log_chance);
}

static void span_start(size_t n, const phase_point *z, const span *s) {
  memcpy(s->first, z->momentum, n * sizeof(double));
  memcpy(s->last, z->momentum, n * sizeof(double));
  memcpy(s->sum, z->momentum, n * sizeof(double));
}

static void swap(double **a, double **b) {
  double *kept = *a;
  *a = *b;
  *b = kept;
}

/* Appends b to a. False if the whole has turned back, or either part has with one step of the
 * other: a turn can hide at the seam. */
static bool span_join(size_t n, span *a, span *b) {
  double whole_first = 0, whole_last = 0, early_first = 0, early_last = 0;
  double late_first = 0, late_last = 0;
  for (size_t i = 0; i < n; i++) {
    const double early = a->sum[i] + b->first[i], late = b->sum[i] + a->last[i];
    const double whole = a->sum[i] += b->sum[i];
    whole_first += whole * a->first[i];
    whole_last += whole * b->last[i];
    early_first += early * a->first[i];
    early_last += early * b->first[i];
    late_first += late * a->last[i];
    late_last += late * b->last[i];
  }
  swap(&a->last, &b->last);
  return whole_first > 0 && whole_last > 0 && early_first > 0 && early_last > 0 && late_first > 0 &&
         late_last > 0;
}

/* Takes 2^depth steps from z, and keeps one of them as the candidate, in proportion to its density.
 * False if they diverge or turn back. */
static bool extend(trajectory *t, phase_point *z, double step, size_t depth, span *out) {
  const size_t n = t->target.n;
  if (depth > 0) {
    span *second = t->spans + depth - 1;
    return extend(t, z, step, depth - 1, out) && extend(t, z, step, depth - 1, second) &&
           span_join(n, out, second);
  }
  const double log_weight = leapfrog(t, z, step);
  if (t->made.divergent) return false;
  t->made.acceptance += exp(at_most(log_weight, 0));
  t->log_weight = log_add(t->log_weight, log_weight);
  if (happens(t, log_weight - t->log_weight)) point_copy(n, z, &t->candidate);
  span_start(n, z, out);
  return true;
}

transition trajectory_nuts(trajectory *t, double step_size, size_t max_depth) {
  const size_t n = t->target.n;
  begin(t);
  for (size_t side = 0; side < 2; side++) point_copy(n, &t->current, t->ends + side);
  span_start(n, &t->current, &t->whole);
  double log_weight = 0;
  for (size_t facing = 0; t->made.depth < max_depth;) {
    const size_t side = random_bits(&t->stream) >> 63, depth = t->made.depth;
    if (side != facing) swap(&t->whole.first, &t->whole.last);
    facing = side;
    t->log_weight = -INFINITY;
    if (!extend(t, t->ends + side, side ? step_size : -step_size, depth, t->spans + depth)) break;
    t->made.depth++;
    /* Favouring the new half moves the chain further, and keeps the target. */
    if (happens(t, t->log_weight - log_weight)) point_copy(n, &t->candidate, &t->current);
    log_weight = log_add(log_weight, t->log_weight);
    if (!span_join(n, &t->whole, t->spans + depth)) break;
  }
  t->made.acceptance /= (double)t->made.n_steps;
  return t->made;
}

/* The log of the chance that the end of these steps is accepted, unless that is above 1. */
static double propose(trajectory *t, double step_size, size_t n_steps) {
  begin(t);
  point_copy(t->target.n, &t->current, &t->candidate);
  double log_chance = 0;
  while (t->made.n_steps < n_steps && !t->made.divergent) {
    log_chance = leapfrog(t, &t->candidate, step_size);
  }
  return log_chance;
}

transition trajectory_static(trajectory *t, double step_size, size_t n_steps) {
  /* A path of one fixed length can come back to its start every time. */
  const double jitter = 0.7 + 0.6 * random_uniform(&t->stream);
  const double log_chance = propose(t, step_size * jitter, n_steps);
  t->made.acceptance = exp(at_most(log_chance, 0));
  if (happens(t, log_chance)) point_copy(t->target.n, &t->candidate, &t->current);
  return t->made;
}

double trajectory_find_step(trajectory *t, double step_size) {
  const bool grow = propose(t, step_size, 1) > log(0.5);
  for (int tries = 0; tries < 100; tries++) {
    const double next = grow ? step_size * 2 : step_size / 2;
    if ((propose(t, next, 1) > log(0.5)) != grow) return fmin(step_size, next);
    step_size = next;
  }
  return step_size;
}
