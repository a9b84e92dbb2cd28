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
