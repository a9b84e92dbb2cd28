#include "synth/settle.h"

#include "base/memory.h"
#include "synth/redraw.h"

#include <R_ext/Arith.h>

/* The lanes' own values, `ahead` visits from now. */
static void read_values(const walker *w, size_t j, const lane_list *lanes, size_t ahead,
                        double *value) {
  const bool per_subject = j < walker_layout(w)->n_subject_columns;
  const double *from = w->cohort->values[j] + (per_subject ? 0 : w->visit + ahead);
  const int *start = w->cohort->start;
  for (size_t i = 0; i < lanes->n; i++) {
    const size_t lane = lanes->at[i], subject = w->subject[lane];
    value[lane] = from[per_subject ? subject : (size_t)start[subject]];
  }
}

void settle_mask(walker *w, size_t j, const lane_list *all, bool must_fill) {
  const board *b = &w->asker.board;
  const column *c = walker_layout(w)->columns + j;
  int missing[BATCH] = {0};
  if (!walker_draws(w, j)) {
    double value[BATCH];
    read_values(w, j, all, 0, value);
    for (size_t lane = 0; lane < all->n; lane++) missing[lane] = isnan(value[lane]) != 0;
  }
  if (c->may_miss && walker_asks(w, j)) {
    lane_list open = {0};
    for (size_t lane = 0; must_fill && lane < all->n; lane++) {
      lanes_add_if(&open, lane, board_row(b, PATTERN_NONE_YET)[lane] == 0);
    }
    board_focus_mask(b, j);
    ask_whether(&w->asker, column_step(c, STEP_MISSING), must_fill ? &open : all, missing);
  }
  for (size_t lane = 0; w->guards[0] && walker_asks(w, j) && lane < all->n; lane++) {
    missing[lane] = !redraw_mask(w->guards[lane], j, !missing[lane]);
  }
  float *seen = board_row(b, IN_SEEN);
  for (size_t lane = 0; lane < BATCH; lane++) seen[lane] = (float)(1 - missing[lane]);
}

void read_cells(const walker *w, size_t j, lane_list *lanes, size_t ahead, cell_values *values) {
  const margin *m = &walker_layout(w)->columns[j].margin;
  const size_t n = lanes->n;
  read_values(w, j, lanes, ahead, values->value);
  each_last_at_most(m->n_cells, m->lower, w->asker.board.n_lanes, values->value, values->cell);
  lanes->n = 0;
  for (size_t i = 0; i < n; i++) {
    const size_t lane = lanes->at[i], cell = (size_t)values->cell[lane];
    lanes_add_if(lanes, lane, !isnan(values->value[lane]));
    values->value[lane] = margin_is_single(m, cell) ? m->lower[cell] : values->value[lane];
  }
}

void hand_in(const board *b, size_t j, const lane_list *lanes, const cell_values *values) {
  const column *c = b->layout->columns + j;
  const margin m = c->margin;
  const size_t n = b->n_lanes;
  float *in = b->slots;
  board_fill(b, IN_SEEN, 0);
  for (size_t i = 0; i < lanes->n; i++) in[IN_SEEN * BATCH + lanes->at[i]] = 1;
  for (size_t lane = 0; lane < BATCH; lane++)
    in[IN_CELL * BATCH + lane] = (float)values->cell[lane];
  if (j >= b->layout->n_subject_columns && c->is_category && !c->asks_repeat) return;
  double *last = b->last_values + j * BATCH;
  for (size_t lane = 0; lane < n; lane++) {
    const size_t cell = (size_t)values->cell[lane];
    in[IN_SCORE * BATCH + lane] = m.score[cell];
    in[IN_VALUE * BATCH + lane] = (float)at_most(m.lower[cell], 1e6);
    in[IN_RARITY * BATCH + lane] = m.rarity[cell];
    in[IN_REPEATED * BATCH + lane] = values->value[lane] == last[lane];
  }
  for (size_t i = 0; i < lanes->n; i++) last[lanes->at[i]] = values->value[lanes->at[i]];
}

void settle_value(walker *w, size_t j, lane_list lanes, size_t ahead, const double *limit,
                  cell_values *values) {
  const board *b = &w->asker.board;
  const double missing = NA_REAL;
  for (size_t lane = 0; lane < BATCH; lane++) values->value[lane] = missing;
  for (size_t lane = 0; lane < BATCH; lane++) values->cell[lane] = 0;
  if (!walker_draws(w, j)) read_cells(w, j, &lanes, ahead, values);
  if (walker_draws(w, j) && guard_watches(w->guards[0], j)) {
    redraw_values(&w->asker, w->guards, w->positions, j, &lanes, limit, values);
  } else if (walker_asks(w, j)) {
    /* A real value can pass a limit that was pulled in to protect it. It then teaches nothing. */
    lane_list within = {0};
    for (size_t i = 0; limit && i < lanes.n; i++) {
      lanes_add_if(&within, lanes.at[i], !(values->value[lanes.at[i]] > limit[lanes.at[i]]));
    }
    ask_value(&w->asker, j, limit ? &within : &lanes, limit, values);
  }
  hand_in(b, j, &lanes, values);
  for (size_t lane = 0; w->guards[0] && lane < b->n_lanes; lane++) {
    w->guards[lane]->value[j] = values->value[lane];
  }
}

void keep_drawn(const walker *w, size_t j, const double *value) {
  const size_t n = w->asker.board.n_lanes, at = j - walker_layout(w)->n_subject_columns;
  for (size_t lane = 0; w->drawn && lane < n; lane++) w->drawn[at * n + lane] = value[lane];
}
