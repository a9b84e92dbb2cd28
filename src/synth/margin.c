#include "synth/margin.h"

#include "base/memory.h"
#include "base/scalar.h"

static double normal_density(double z) { return 0.3989422804014327 * exp(-z * z / 2); }

margin margin_new(size_t n_cells, const double *lower, const double *upper, const double *share,
                  bool whole) {
  margin m = {.n_cells = n_cells,
              .whole = whole,
              .lower = lower,
              .upper = upper,
              .below = NEW(double, 2 * (n_cells + 1)),
              .score = NEW(float, 2 * n_cells)};
  m.cut = m.below + n_cells + 1;
  m.rarity = m.score + n_cells;
  double total = 0;
  for (size_t i = 0; i < n_cells; i++) total += share[i];
  m.cut[0] = -OPEN_END;
  for (size_t i = 0; i < n_cells; i++) {
    const double mass = share[i] / total;
    m.below[i + 1] = m.below[i] + mass;
    const double inner = normal_quantile(clamp(m.below[i + 1], 1e-12, 1 - 1e-12));
    m.cut[i + 1] = i + 1 < n_cells ? inner : OPEN_END;
    const double mean = (normal_density(m.cut[i]) - normal_density(m.cut[i + 1])) / mass;
    m.score[i] = (float)clamp(mean, m.cut[i], m.cut[i + 1]);
    m.rarity[i] = (float)-log(mass);
  }
  return m;
}

enum { N_KNOTS = 7 };
#define KNOT_STEP 0.7
#define NATURAL_SHARE 0.9

static double knot_at(size_t k) { return ((double)k - (N_KNOTS - 1) / 2.) * KNOT_STEP; }

/* The value at a latent point, going straight between the cells' scores. */
static double value_at(const margin *m, double z) {
  size_t cell = 0;
  while (cell + 2 < m->n_cells && m->score[cell + 1] < z) cell++;
  const double part = clamp((z - m->score[cell]) / (m->score[cell + 1] - m->score[cell]), 0, 1);
  const double from = m->lower[cell] + m->upper[cell], to = m->lower[cell + 1] + m->upper[cell + 1];
  return (from + part * (to - from)) / 2;
}

/* Shifts and scales `y` to follow the knots, and returns their squared correlation. */
static double align(double *y) {
  double mean = 0, cross = 0, square = 0, knots = 0;
  for (size_t k = 0; k < N_KNOTS; k++) mean += y[k] / N_KNOTS;
  for (size_t k = 0; k < N_KNOTS; k++) {
    y[k] -= mean;
    cross += y[k] * knot_at(k);
    square += y[k] * y[k];
    knots += knot_at(k) * knot_at(k);
  }
  if (!(cross > 0)) return 0;
  for (size_t k = 0; k < N_KNOTS; k++) y[k] *= knots / cross;
  return cross * cross / (square * knots);
}

/* Goes straight between n values `y` at knots around 0, and stays level beyond them. */
static double between_knots(size_t n, const double *y, double z) {
  const double last = (double)n - 1, at = clamp(z / KNOT_STEP + last / 2, 0, last);
  const size_t k = size_min((size_t)at, n - 2);
  return y[k] + (at - (double)k) * (y[k + 1] - y[k]);
}

static double bend(const double *y, double z) {
  const size_t end = z < 0 ? 0 : N_KNOTS - 2;
  const double beyond = z - clamp(z, knot_at(0), knot_at(N_KNOTS - 1));
  const double slope = clamp((y[end + 1] - y[end]) / KNOT_STEP, 0.5, 1.5);
  return z + NATURAL_SHARE * (between_knots(N_KNOTS, y, z) + beyond * slope - z);
}

/* False if neither the values nor their logs are near the latent scale. */
static bool natural_knots(const margin *m, double *y) {
  double plain[N_KNOTS], logs[N_KNOTS];
  for (size_t i = 0; i < m->n_cells; i++) {
    if (margin_share(m, i) > 0.25) return false;
  }
  for (size_t k = 0; k < N_KNOTS; k++) {
    plain[k] = value_at(m, knot_at(k));
    logs[k] = m->lower[0] < 0 ? 0 : log(plain[k] + (m->lower[0] > 0 ? 0 : m->lower[1]));
  }
  const double plain_fit = align(plain), log_fit = align(logs);
  for (size_t k = 0; k < N_KNOTS; k++) y[k] = log_fit > plain_fit ? logs[k] : plain[k];
  return at_least(plain_fit, log_fit) >= 0.9;
}

static double reshaped(const double *y, const double *shifts, double z) {
  if (shifts) z += between_knots(N_SHIFTS, shifts, z);
  return y ? bend(y, z) : z;
}

void margin_bend(const margin *m, const double *shifts) {
  double knots[N_KNOTS];
  const double *y = natural_knots(m, knots) ? knots : NULL;
  for (size_t i = 0; i < m->n_cells; i++) {
    m->score[i] = (float)reshaped(y, shifts, m->score[i]);
    if (i > 0) m->cut[i] = reshaped(y, shifts, m->cut[i]);
  }
}

double margin_draw(const margin *m, size_t cell, double limit, random_stream *stream) {
  const double lower = m->lower[cell], upper = at_most(m->upper[cell], limit);
  if (upper <= lower) return lower;
  const double u = random_uniform(stream);
  return at_most(lower + (m->whole ? floor(u * (upper - lower + 1)) : u * (upper - lower)), upper);
}

size_t margin_divide(const margin *m, size_t first, size_t end) {
  const double half = (m->below[first] + m->below[end]) / 2;
  return first + 1 + last_at_most(end - first - 1, m->below + first + 1, half);
}
