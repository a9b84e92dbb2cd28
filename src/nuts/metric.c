/* The fit is the geometric mean of the positions' covariance and the inverse of the gradients'.
 * For a normal target that is exact from a handful of draws, even before they have spread out. */

#include "nuts/metric.h"

#include "base/cholesky.h"
#include "base/dense.h"
#include "base/memory.h"

#include <math.h>
#include <string.h>

static moments moments_new(size_t n, bool dense) {
  return (moments){NEW(double, n), NEW(double, n), dense ? NEW(double, packed_size(n)) : NULL};
}

metric nuts_metric_new(size_t n, metric_kind kind) {
  const bool dense = kind == METRIC_DENSE;
  metric m = {.n = n,
              .kind = kind,
              .scale = NEW(double, n),
              .root = dense ? NEW_TABLE(double, n, n) : NULL,
              .transposed = dense ? NEW_TABLE(double, n, n) : NULL,
              .positions = moments_new(n, dense),
              .gradients = moments_new(n, dense),
              .work = NEW(double, n + (dense ? 2 * packed_size(n) : 0))};
  for (size_t i = 0; i < n; i++) m.scale[i] = 1;
  return m;
}

void nuts_metric_force(const metric *m, const double *gradient, double *force) {
  const size_t n = m->n;
  if (m->is_full) {
    for (size_t i = 0; i < n; i++)
      force[i] = dense_dot(n - i, m->transposed + i * n + i, gradient + i);
  } else {
    for (size_t i = 0; i < n; i++) force[i] = m->scale[i] * gradient[i];
  }
}

void nuts_metric_drift(const metric *m, double time, const double *momentum, double *position) {
  const size_t n = m->n;
  if (m->is_full) {
    for (size_t i = 0; i < n; i++)
      position[i] += time * dense_dot(i + 1, m->root + i * n, momentum);
  } else {
    for (size_t i = 0; i < n; i++) position[i] += time * m->scale[i] * momentum[i];
  }
}

/* Welford's update. */
static void moments_add(const metric *m, const moments *sums, const double *x) {
  const double share = 1 / (double)m->n_seen, weight = 1 - share;
  double *step = m->work;
  if (m->n_seen == 1) {
    memset(sums->mean, 0, m->n * sizeof(double));
    memset(sums->squares, 0, m->n * sizeof(double));
    if (sums->products) memset(sums->products, 0, packed_size(m->n) * sizeof(double));
  }
  for (size_t i = 0; i < m->n; i++) {
    step[i] = x[i] - sums->mean[i];
    sums->mean[i] += share * step[i];
    sums->squares[i] += weight * step[i] * step[i];
    if (!sums->products) continue;
    for (size_t j = 0; j <= i; j++) sums->products[packed_at(i, j)] += weight * step[i] * step[j];
  }
}

void nuts_metric_observe(metric *m, const double *position, const double *gradient) {
  m->n_seen++;
  moments_add(m, &m->positions, position);
  moments_add(m, &m->gradients, gradient);
}

/* Overwrites `a` with its Cholesky factor, and sets b to the mean of b and a's inverse. */
static bool average_with_inverse(size_t n, double *a, double *b, double *column) {
  if (!cholesky_factor(n, a)) return false;
  for (size_t j = 0; j < n; j++) {
    for (size_t i = 0; i < n; i++) column[i] = i == j;
    cholesky_solve(n, a, column);
    for (size_t i = 0; i <= j; i++) b[packed_at(j, i)] = (b[packed_at(j, i)] + column[i]) / 2;
  }
  return true;
}

/* The Denman-Beavers iteration: `a` becomes the geometric mean of a and b's inverse. */
static bool geometric_mean(size_t n, double *a, double *b, double *work) {
  const size_t size = packed_size(n);
  double *old_a = work + n, *old_b = old_a + size;
  for (int round = 0; round < 50; round++) {
    memcpy(old_a, a, size * sizeof(double));
    memcpy(old_b, b, size * sizeof(double));
    if (!average_with_inverse(n, old_a, b, work) || !average_with_inverse(n, old_b, a, work)) break;
    double trace = 2 * dense_dot(size, a, b);
    for (size_t i = 0; i < n; i++) trace -= a[packed_at(i, i)] * b[packed_at(i, i)];
    if (trace < (double)n + 0.1) return true;
  }
  return false;
}

/* Works in the units of the diagonal fit, to which the ridge leans where the draws say little. */
static bool fit_dense(metric *m, double ridge) {
  const size_t n = m->n;
  double *a = m->positions.products, *b = m->gradients.products;
  for (size_t i = 0; i < n; i++) {
    for (size_t j = 0; j <= i; j++) {
      a[packed_at(i, j)] /= m->scale[i] * m->scale[j];
      b[packed_at(i, j)] *= m->scale[i] * m->scale[j];
    }
    const double extra = ridge * a[packed_at(i, i)];
    a[packed_at(i, i)] += extra;
    b[packed_at(i, i)] += b[packed_at(i, i)] > extra ? extra : a[packed_at(i, i)];
  }
  if (!geometric_mean(n, a, b, m->work) || !cholesky_factor(n, a)) return false;
  for (size_t i = 0; i < n; i++) {
    for (size_t j = 0; j <= i; j++) {
      const double entry = j < i ? a[packed_at(i, j)] : 1 / a[packed_at(i, i)];
      m->root[i * n + j] = m->transposed[j * n + i] = m->scale[i] * entry;
    }
  }
  return true;
}

void nuts_metric_update(metric *m, bool is_last) {
  for (size_t i = 0; i < m->n; i++) {
    const double moved = m->positions.squares[i], turned = m->gradients.squares[i];
    /* Where the log density is flat or linear, only the positions tell the scale. */
    const bool curved = sqrt(turned) > 1e-12 * fabs(m->gradients.mean[i]);
    const double variance = curved ? sqrt(moved) / sqrt(turned) : moved / (double)m->n_seen;
    if (variance > 0 && variance < INFINITY) m->scale[i] = sqrt(variance);
  }
  const bool plenty = m->n_seen > 2 * m->n;
  m->is_full = m->kind == METRIC_DENSE && (plenty || is_last) && fit_dense(m, plenty ? 1e-9 : 0.01);
  m->n_seen = 0;
}

void nuts_metric_export(const metric *m, double *out) {
  const size_t n = m->n;
  for (size_t i = 0; i < n; i++) {
    out[m->kind == METRIC_DENSE ? i * n + i : i] = m->scale[i] * m->scale[i];
    for (size_t j = 0; m->is_full && j < n; j++) {
      out[i * n + j] = dense_dot(n, m->root + i * n, m->root + j * n);
    }
  }
}
