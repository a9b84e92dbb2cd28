#include "synth/conditional.h"

#include "base/dense.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "synth/leaves.h"
#include "synth/strata.h"

typedef struct {
  float part[N_PARTS][BATCH];
} lane_trends;

#define SIMD_TEMPLATE "synth/conditional_template.h"
#include "base/simd_each.h"

/* The trend's distribution for up to BATCH answers. `allowed` is its probability up to the limit,
 * less the `gap` that the excluded cell leaves from `gap_start` on. */
typedef struct {
  size_t n;
  double location[BATCH], log_scale[BATCH], scale[BATCH];
  double allowed[BATCH], gap_start[BATCH], gap[BATCH];
} forecasts;

static void set_scales(forecasts *f) {
  for (size_t i = 0; i < f->n; i++) {
    f->scale[i] = f->log_scale[i] = clamp(f->log_scale[i], MIN_LOG_SCALE, MAX_LOG_SCALE);
  }
  for (size_t i = f->n; i < size_pad(f->n, SIMD_PAD); i++) f->scale[i] = 0;
  dense_exp(f->n, f->scale);
}

/* Turns points of the latent scale into the probabilities below them. */
static void to_probabilities(const forecasts *f, double *latent) {
  for (size_t i = 0; i < f->n; i++) latent[i] = (latent[i] - f->location[i]) / f->scale[i];
  for (size_t i = f->n; i < size_pad(f->n, SIMD_PAD); i++) latent[i] = 0;
  dense_logistic(f->n, latent);
}

static void restrict_forecasts(forecasts *f, const outcome *o) {
  bool excludes = false, limits = false;
  for (size_t i = 0; i < f->n; i++) {
    f->allowed[i] = o[i].limit;
    f->gap_start[i] = o[i].excluded_lower;
    f->gap[i] = o[i].excluded_upper;
    excludes |= o[i].excluded_upper > o[i].excluded_lower;
    limits |= o[i].limit < OPEN_END;
  }
  if (limits) to_probabilities(f, f->allowed);
  if (excludes) {
    to_probabilities(f, f->gap_start);
    to_probabilities(f, f->gap);
  }
  for (size_t i = 0; i < f->n; i++) {
    f->gap[i] -= f->gap_start[i];
    f->allowed[i] = at_least((limits ? f->allowed[i] : 1) - f->gap[i], 1e-300);
  }
}

static float extra_value(const conditional *c, const forecasts *f, size_t i, extra_feature extra) {
  if (conditional_is_yes_or_no(c)) {
    return extra == EXTRA_LOCATION ? (float)clamp(f->location[i], -7.5, 7.5) : 0;
  }
  if (extra == EXTRA_LOCATION) return (float)clamp(f->location[i], -3.8, 3.8);
  return (float)(extra == EXTRA_SCALE ? f->log_scale[i] : f->allowed[i]);
}

static void place_ranks(forecasts *f, const outcome *o, placed_answer *answers) {
  double lower[BATCH], upper[BATCH];
  set_scales(f);
  restrict_forecasts(f, o);
  for (size_t i = 0; i < f->n; i++) lower[i] = o[i].lower, upper[i] = o[i].upper;
  to_probabilities(f, lower);
  to_probabilities(f, upper);
  for (size_t i = 0; i < f->n; i++) {
    const double skipped = o[i].lower >= o[i].excluded_upper ? f->gap[i] : 0;
    answers[i].rank_lower = (float)clamp((lower[i] - skipped) / f->allowed[i], 0, 1);
    answers[i].rank_upper = (float)clamp((upper[i] - skipped) / f->allowed[i], 0, 1);
  }
}

void conditional_place(const conditional *c, const design *d, placed_answer *answers) {
  const size_t width = size_pad(c->terms.n, SIMD_PAD);
  const bool yes_or_no = conditional_is_yes_or_no(c);
  forecasts f;
  for (size_t row = 0; row < d->n_rows; row += BATCH) {
    float *x = d->x + row * d->stride;
    f.n = size_min(BATCH, d->n_rows - row);
    for (size_t i = 0; i < f.n; i++) {
      f.location[i] = dense_dot_float(width, x + i * d->stride, c->trend.part[LOCATION]);
      if (!yes_or_no)
        f.log_scale[i] = dense_dot_float(width, x + i * d->stride, c->trend.part[SCALE]);
      answers[row + i] =
          (placed_answer){.log_odds = (float)f.location[i], .yes = d->outcomes[row + i].upper > 0};
    }
    if (!yes_or_no) place_ranks(&f, d->outcomes + row, answers + row);
    for (size_t i = 0; i < f.n; i++) {
      for (extra_feature extra = 0; extra < N_EXTRAS; extra++) {
        x[i * d->stride + c->terms.n + extra] = extra_value(c, &f, i, extra);
      }
    }
  }
}

void conditional_route(const conditional *c, const design *d, placed_answer *answers) {
  for (size_t i = 0; i < d->n_rows; i++) {
    answers[i].leaf = (int)tree_leaf(&c->tree, d->x + i * d->stride);
  }
}

static void forecast_lanes(const conditional *c, const board *b, const lane_list *lanes,
                           forecasts *f) {
  lane_trends trends;
  SIMD_PICK(trend_in_lanes)(c, b, &trends);
  f->n = lanes->n;
  for (size_t i = 0; i < f->n; i++) {
    f->location[i] = clamp(trends.part[LOCATION][lanes->at[i]], -1e3, 1e3);
    f->log_scale[i] = trends.part[SCALE][lanes->at[i]];
  }
  if (!conditional_is_yes_or_no(c)) set_scales(f);
}

void conditional_note_stay(const conditional *c, const board *b, size_t j, const lane_list *lanes) {
  const margin *m = &b->layout->columns[j].margin;
  const float *last = track_row(b, j, TRACK_CELL);
  double lower[BATCH], stay[BATCH];
  forecasts f;
  forecast_lanes(c, b, lanes, &f);
  for (size_t i = 0; i < f.n; i++) {
    const size_t cell = (size_t)last[lanes->at[i]];
    lower[i] = m->cut[cell];
    stay[i] = m->cut[cell + 1];
    board_row(b, ASK_STAY_DISTANCE)[lanes->at[i]] =
        (float)at_most(fabs(m->score[cell] - f.location[i]) / f.scale[i], 6);
  }
  to_probabilities(&f, lower);
  to_probabilities(&f, stay);
  for (size_t i = 0; i < f.n; i++) stay[i] = clamp(stay[i] - lower[i], 1e-4, 1 - 1e-4);
  dense_logit(f.n, stay);
  for (size_t i = 0; i < f.n; i++) board_row(b, ASK_STAY_ODDS)[lanes->at[i]] = (float)stay[i];
}

/* Takes all lanes down a level at a time, which needs no branch on the way. */
static void find_leaves(const conditional *c, const board *b, const lane_list *lanes,
                        const forecasts *f, const double **leaves) {
  const tree *t = &c->tree;
  int node[BATCH] = {0};
  lane_list open = lanes_up_to(t->n_splits ? f->n : 0);
  while (open.n > 0) {
    const size_t n = open.n;
    open.n = 0;
    for (size_t k = 0; k < n; k++) {
      const size_t i = open.at[k], lane = lanes->at[i], feature = (size_t)t->feature[node[i]];
      const float x = feature < c->terms.n
                          ? term_value(&c->terms, feature, b, lane)
                          : extra_value(c, f, i, (extra_feature)(feature - c->terms.n));
      node[i] = t->child[2 * node[i] + (x >= t->threshold[node[i]])];
      lanes_add_if(&open, i, node[i] > 0);
    }
  }
  for (size_t i = 0; i < f->n; i++) leaves[i] = c->leaves + (size_t)-node[i] * leaf_size(c);
}

static void draw_whether(const conditional *c, const board *b, const question *q, forecasts *f,
                         random_stream *stream) {
  const double *leaves[BATCH];
  double chance[BATCH] = {0};
  bool yes[BATCH];
  find_leaves(c, b, q->lanes, f, leaves);
  for (size_t i = 0; i < f->n; i++) chance[i] = leaf_log_odds(leaves[i], f->location[i]);
  dense_logistic(f->n, chance);
  stratified_trials(f->n, chance, stream, yes);
  for (size_t i = 0; i < f->n; i++) q->answer[q->lanes->at[i]] = yes[i];
}

static void draw_cells(const conditional *c, const board *b, const question *q, forecasts *f,
                       random_stream *stream) {
  const double *leaves[BATCH];
  double uniform[BATCH], latent[BATCH];
  int cells[BATCH];
  outcome bounds[BATCH];
  for (size_t i = 0; i < f->n; i++) bounds[i] = question_outcome(q, q->lanes->at[i]);
  restrict_forecasts(f, bounds);
  find_leaves(c, b, q->lanes, f, leaves);
  stratified_uniforms(f->n, f->location, stream, uniform);
  for (size_t i = 0; i < f->n; i++) {
    const double below = leaf_draw_rank(leaves[i], uniform[i]) * f->allowed[i];
    latent[i] = clamp(below + (below >= f->gap_start[i]) * f->gap[i], 1e-300, 1 - 1e-16);
  }
  for (size_t i = f->n; i < size_pad(f->n, SIMD_PAD); i++) latent[i] = 0.5;
  dense_logit(f->n, latent);
  for (size_t i = 0; i < f->n; i++) latent[i] = f->location[i] + f->scale[i] * latent[i];
  each_last_at_most(q->margin->n_cells, q->margin->cut, f->n, latent, cells);
  for (size_t i = 0; i < f->n; i++) {
    const size_t lane = q->lanes->at[i];
    const int top = q->n_allowed[lane] - 1;
    int cell = cells[i] < top ? cells[i] : top;
    /* Only rounding lands here. */
    if (cell == q->excluded[lane]) cell += cell == 0 || (cell < top && uniform[i] > 0.5) ? 1 : -1;
    q->answer[lane] = cell;
  }
}

void conditional_draw(const conditional *c, const board *b, const question *q,
                      random_stream *stream) {
  forecasts f;
  forecast_lanes(c, b, q->lanes, &f);
  (conditional_is_yes_or_no(c) ? draw_whether : draw_cells)(c, b, q, &f, stream);
}
