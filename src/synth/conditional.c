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

/* Writes forecast i's to x[first[i] + extra * apart]. A yes-or-no step has only the first. */
static void write_extras(const conditional *c, const forecasts *f, const int *first, size_t apart,
                         float *x) {
  const double most = conditional_is_yes_or_no(c) ? 7.5 : 3.8;
  for (size_t i = 0; i < f->n; i++) x[first[i]] = (float)clamp(f->location[i], -most, most);
  if (conditional_is_yes_or_no(c)) return;
  for (size_t i = 0; i < f->n; i++) {
    x[first[i] + EXTRA_SCALE * apart] = (float)f->log_scale[i];
    x[first[i] + EXTRA_ALLOWED * apart] = (float)f->allowed[i];
  }
}

static void place_answers(const conditional *c, forecasts *f, const outcome *o,
                          placed_answer *answers) {
  if (conditional_is_yes_or_no(c)) {
    for (size_t i = 0; i < f->n; i++) {
      answers[i] = (placed_answer){.log_odds = (float)f->location[i], .yes = o[i].upper > 0};
    }
    return;
  }
  double lower[BATCH], upper[BATCH];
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
  int first[BATCH];
  for (size_t i = 0; i < BATCH; i++) first[i] = (int)(i * d->stride);
  for (size_t row = 0; row < d->n_rows; row += BATCH) {
    float *x = d->x + row * d->stride;
    f.n = size_min(BATCH, d->n_rows - row);
    for (size_t i = 0; i < f.n; i++) {
      f.location[i] = dense_dot_float(width, x + i * d->stride, c->trend.part[LOCATION]);
      if (!yes_or_no)
        f.log_scale[i] = dense_dot_float(width, x + i * d->stride, c->trend.part[SCALE]);
    }
    if (!yes_or_no) set_scales(&f);
    place_answers(c, &f, d->outcomes + row, answers + row);
    write_extras(c, &f, first, 1, x + c->terms.n);
  }
}

void conditional_route(const conditional *c, const design *d, placed_answer *answers) {
  node_test tests[2 << STEP_DEPTH];
  int first[BATCH], leaves[BATCH];
  route_prepare(&c->tree, NULL, tests);
  for (size_t i = 0; i < BATCH; i++) first[i] = (int)(i * d->stride);
  for (size_t row = 0; row < d->n_rows; row += BATCH) {
    const size_t n = size_min(BATCH, d->n_rows - row);
    route_rows(tests, c->tree.n_splits, d->x + row * d->stride, first, n, leaves);
    for (size_t i = 0; i < n; i++) answers[row + i].leaf = leaves[i];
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

/* The extra features go on the board, so that the tree reads all alike. */
static void find_leaves(const conditional *c, const board *b, const lane_list *lanes,
                        const forecasts *f, int *leaves) {
  int first[BATCH];
  for (size_t i = 0; i < f->n; i++) first[i] = lanes->at[i];
  if (c->tree.n_splits > 0) write_extras(c, f, first, BATCH, board_row(b, ASK_EXTRAS));
  route_rows(c->tests, c->tree.n_splits, b->slots, first, f->n, leaves);
}

static void list_outcomes(const question *q, size_t n, outcome *outcomes) {
  for (size_t i = 0; i < n; i++) outcomes[i] = question_outcome(q, q->lanes->at[i]);
}

void conditional_place_lanes(const conditional *c, const board *b, const question *q,
                             placed_answer *answers) {
  forecasts f;
  outcome outcomes[BATCH];
  int leaves[BATCH];
  forecast_lanes(c, b, q->lanes, &f);
  list_outcomes(q, f.n, outcomes);
  place_answers(c, &f, outcomes, answers);
  find_leaves(c, b, q->lanes, &f, leaves);
  for (size_t i = 0; i < f.n; i++) answers[i].leaf = leaves[i];
}

void conditional_add_gradient(const conditional *c, const board *b, const question *q,
                              double *sums) {
  const lane_list *lanes = q->lanes;
  const bool yes_or_no = conditional_is_yes_or_no(c);
  lane_trends trends, slopes = {{{0}}};
  outcome outcomes[BATCH];
  tile_terms terms;
  list_outcomes(q, lanes->n, outcomes);
  SIMD_PICK(trend_in_lanes)(c, b, &trends);
  for (size_t i = 0; i < lanes->n; i++) {
    terms.value[LOCATION][i] = trends.part[LOCATION][lanes->at[i]];
    terms.value[SCALE][i] = trends.part[SCALE][lanes->at[i]];
  }
  likelihood_terms(outcomes, lanes->n, yes_or_no, &terms);
  for (size_t part = 0; part < (yes_or_no ? 1 : N_PARTS); part++) {
    /* Denormal slopes would slow the product a hundredfold. */
    for (size_t i = 0; i < lanes->n; i++) {
      slopes.part[part][lanes->at[i]] = (float)terms.slope[part][i] + 1e-12F - 1e-12F;
    }
    SIMD_PICK(add_weighted_terms)
    (&c->terms, b, slopes.part[part], sums + SUM_GRADIENT + part * c->terms.n);
  }
  sums[SUM_LOSS] += dense_sum(lanes->n, terms.loss);
  sums[SUM_CURVATURE] += dense_sum(lanes->n, terms.curvature[LOCATION]);
}

static void draw_whether(const conditional *c, const board *b, const question *q, forecasts *f,
                         random_stream *stream) {
  int leaves[BATCH];
  double chance[BATCH] = {0};
  bool yes[BATCH];
  find_leaves(c, b, q->lanes, f, leaves);
  for (size_t i = 0; i < f->n; i++)
    chance[i] = leaf_log_odds(c->leaves + leaves[i] * YES_OR_NO_LEAF_SIZE, f->location[i]);
  dense_logistic(f->n, chance);
  stratified_trials(f->n, chance, stream, yes);
  for (size_t i = 0; i < f->n; i++) q->answer[q->lanes->at[i]] = yes[i];
}

static void draw_cells(const conditional *c, const board *b, const question *q, forecasts *f,
                       random_stream *stream) {
  int leaves[BATCH];
  double uniform[BATCH], latent[BATCH];
  int cells[BATCH];
  outcome bounds[BATCH];
  list_outcomes(q, f->n, bounds);
  restrict_forecasts(f, bounds);
  find_leaves(c, b, q->lanes, f, leaves);
  stratified_uniforms(f->n, f->location, stream, uniform);
  for (size_t i = 0; i < f->n; i++) {
    const double below =
        leaf_draw_rank(c->leaves + leaves[i] * RANK_LEAF_SIZE, uniform[i]) * f->allowed[i];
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
