#include "synth/conditional.h"

#include "base/dense.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "base/simd.h"
#include "synth/leaves.h"

/* The trend's distribution for one row. `allowed` is its probability up to the limit, less the
 * `gap` that the excluded cell leaves from `gap_start` on. */
typedef struct {
  double location, scale;
  double allowed, gap_start, gap;
} forecast;

static double forecast_below(const forecast *f, double latent) {
  if (fabs(latent) >= OPEN_END) return latent > 0;
  return logistic((latent - f->location) / f->scale);
}

static forecast make_forecast(const conditional *c, float *x, outcome o) {
  const size_t width = size_pad(c->features.n, SIMD_PAD);
  float *extra = x + c->features.n;
  forecast f = {.location = dense_dot_float(width, x, c->trend.part[LOCATION])};
  if (conditional_is_yes_or_no(c)) {
    extra[EXTRA_LOCATION] = (float)clamp(f.location, -7.5, 7.5);
    extra[EXTRA_SCALE] = extra[EXTRA_ALLOWED] = 0;
    return f;
  }
  const double log_scale =
      clamp(dense_dot_float(width, x, c->trend.part[SCALE]), MIN_LOG_SCALE, MAX_LOG_SCALE);
  f.scale = exp(log_scale);
  if (o.excluded_upper > o.excluded_lower) {
    f.gap_start = forecast_below(&f, o.excluded_lower);
    f.gap = forecast_below(&f, o.excluded_upper) - f.gap_start;
  }
  f.allowed = at_least(forecast_below(&f, o.limit) - f.gap, 1e-300);
  extra[EXTRA_LOCATION] = (float)clamp(f.location, -3.8, 3.8);
  extra[EXTRA_SCALE] = (float)log_scale;
  extra[EXTRA_ALLOWED] = (float)f.allowed;
  return f;
}

placed_answer conditional_place(const conditional *c, float *x, outcome o) {
  const forecast f = make_forecast(c, x, o);
  if (conditional_is_yes_or_no(c)) {
    return (placed_answer){.log_odds = (float)f.location, .yes = o.upper > 0};
  }
  const double skipped = o.lower >= o.excluded_upper ? f.gap : 0;
  const double lower = (forecast_below(&f, o.lower) - skipped) / f.allowed;
  const double upper = (forecast_below(&f, o.upper) - skipped) / f.allowed;
  return (placed_answer){.rank_lower = (float)clamp(lower, 0, 1),
                         .rank_upper = (float)clamp(upper, 0, 1)};
}

void conditional_note_stay(const conditional *c, const margin *m, size_t cell, float *slots) {
  float location[4] = {0}, log_scale[4] = {0};
#pragma GCC unroll 4
  for (size_t i = 0; i < c->features.n; i++) {
    location[i % 4] += slots[c->features.at[i]] * c->trend.part[LOCATION][i];
    log_scale[i % 4] += slots[c->features.at[i]] * c->trend.part[SCALE][i];
  }
  const forecast f = {.location = location[0] + location[1] + location[2] + location[3],
                      .scale = exp(clamp(log_scale[0] + log_scale[1] + log_scale[2] + log_scale[3],
                                         MIN_LOG_SCALE, MAX_LOG_SCALE))};
  const double stay = forecast_below(&f, m->cut[cell + 1]) - forecast_below(&f, m->cut[cell]);
  slots[SLOT_STAY_ODDS] = (float)logit(clamp(stay, 1e-4, 1 - 1e-4));
  slots[SLOT_STAY_DISTANCE] = (float)at_most(fabs(m->score[cell] - f.location) / f.scale, 6);
}

size_t conditional_draw(const conditional *c, const float *slots, const question *q, float *x,
                        double uniform) {
#pragma GCC unroll 4
  for (size_t i = 0; i < c->features.n; i++) x[i] = slots[c->features.at[i]];
  const forecast f = make_forecast(c, x, question_outcome(q));
  const double *leaf = c->leaves + tree_leaf(&c->tree, x) * leaf_size(c);
  if (conditional_is_yes_or_no(c)) return leaf_draw_yes(leaf, f.location, uniform);

  double below = leaf_draw_rank(leaf, uniform) * f.allowed;
  const bool past_gap = below >= f.gap_start;
  if (past_gap) below += f.gap;
  const double latent = f.location + f.scale * logit(clamp(below, 1e-300, 1 - 1e-16));
  const size_t cell = last_at_most(q->n_allowed, q->margin->cut, latent);
  if (cell != q->excluded) return cell;
  /* Only rounding lands here. */
  return cell == 0 || (past_gap && cell + 1 < q->n_allowed) ? cell + 1 : cell - 1;
}
