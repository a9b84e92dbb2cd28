#include "synth/walk.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "synth/conditional.h"

#include <R_ext/Arith.h>

walker walker_new(const layout *l, const cohort *people, answer_function answer, void *context) {
  return (walker){.board = board_new(l),
                  .cohort = people,
                  .end_step = l->n_steps,
                  .answer = answer,
                  .context = context,
                  .guard = guard_new(l, people->rules),
                  .factors = NEW(double, l->factors.rank)};
}

static bool is_asked(const walker *w, const column *c) {
  return c->first_step < w->end_step && c->end_step > w->first_step;
}

static bool ask_whether(walker *w, size_t step, bool seen) {
  const question q = {.step = step, .seen = seen};
  return w->answer(w->context, w->board.slots, &q);
}

static size_t ask_by_halves(walker *w, const question *q, size_t last) {
  size_t first = 0, end = q->margin->n_cells;
  while (end - first > 1) {
    const size_t middle = margin_divide(q->margin, first, end);
    const bool lower_open = middle - first > 1 || first != q->excluded;
    const bool upper_open = middle < q->n_allowed &&
                            (size_min(end, q->n_allowed) - middle > 1 || middle != q->excluded);
    bool upper = upper_open;
    if (lower_open && upper_open) {
      w->board.slots[SLOT_SIDE] = last < first || last >= end ? 0 : last < middle ? -1.F : 1.F;
      upper = ask_whether(w, q->step + middle - 1, q->seen >= middle);
    }
    *(upper ? &first : &end) = middle;
  }
  return first;
}

/* Asks for a value of at most `limit`. `value` and `cell` come in as a real subject's, and go out
 * as the answer. */
static void ask_value(walker *w, size_t j, double limit, double *value, size_t *cell) {
  const column *c = w->board.layout->columns + j;
  const margin *m = &c->margin;
  const history *h = w->board.histories + j;
  question q = {.step = column_step(c, h->count ? STEP_LATER : STEP_FIRST),
                .margin = m,
                .n_allowed = limit < INFINITY ? margin_cell(m, limit) + 1 : m->n_cells,
                .excluded = NONE,
                .seen = *cell};
  board_focus_value(&w->board, j);
  if (h->count && h->value <= limit && c->asks_repeat && q.n_allowed > 1) {
    if (w->steps && !c->by_halves)
      conditional_note_stay(w->steps + q.step, m, h->cell, w->board.slots);
    if (ask_whether(w, column_step(c, STEP_REPEAT), *value == h->value)) {
      *cell = h->cell;
      *value = h->value;
      return;
    }
    if (margin_is_single(m, h->cell)) q.excluded = h->cell;
  }
  if (q.n_allowed - (q.excluded != NONE) == 1) {
    *cell = q.excluded == 0;
  } else if (c->by_halves) {
    *cell = ask_by_halves(w, &q, h->count ? h->cell : NONE);
  } else {
    *cell = w->answer(w->context, w->board.slots, &q);
  }
  if (w->stream) *value = margin_draw(m, *cell, limit, w->stream);
}

enum { MAX_REDRAWS = 40 };

/* Whether the value breaks no more rules than were `broken` without it. Rules see a gap as the
 * time that it leads to. */
static bool is_allowed(walker *w, size_t j, double value, size_t broken) {
  w->guard->value[j] = value + (j == w->board.layout->n_subject_columns ? w->board.time : 0);
  return guard_broken(w->guard, j) <= broken;
}

static bool find_allowed(walker *w, size_t j, size_t cell, double limit, size_t broken,
                         double *value) {
  const margin *m = &w->board.layout->columns[j].margin;
  if (cell >= m->n_cells || m->lower[cell] > limit) return false;
  const double tries[] = {margin_draw(m, cell, limit, w->stream), m->lower[cell],
                          at_most(m->upper[cell], limit)};
  for (size_t i = 0; i < (margin_is_single(m, cell) ? 1 : 3); i++) {
    if (!is_allowed(w, j, tries[i], broken)) continue;
    *value = tries[i];
    return true;
  }
  return false;
}

/* Draws until the rules allow the value. If the model makes that too unlikely, takes the nearest
 * cell that they allow; if there is none, the caller of the walk finds the rule broken. */
static void draw_allowed(walker *w, size_t j, double limit, double *value, size_t *cell) {
  const size_t broken = guard_broken(w->guard, j);
  const size_t visit = w->visit;
  for (size_t i = 0; i < MAX_REDRAWS; i++) {
    /* The visit picks the stratum of a draw, and a redraw needs another. */
    w->visit = visit + (i << 24);
    ask_value(w, j, limit, value, cell);
    w->visit = visit;
    if (is_allowed(w, j, *value, broken)) return;
  }
  for (size_t away = 0; away < w->board.layout->columns[j].margin.n_cells; away++) {
    const size_t sides[] = {*cell + away, away <= *cell ? *cell - away : NONE};
    for (size_t side = 0; side < 2; side++) {
      if (!find_allowed(w, j, sides[side], limit, broken, value)) continue;
      *cell = sides[side];
      return;
    }
  }
}

static bool allowed_mask(guard *g, size_t j, bool observed) {
  g->missing[j] = !observed;
  const size_t broken = guard_broken(g, j);
  if (broken == 0) return observed;
  g->missing[j] = observed;
  if (guard_broken(g, j) < broken) return !observed;
  g->missing[j] = !observed;
  return observed;
}

static double settle_value(walker *w, size_t j, double value, double limit) {
  const column *c = w->board.layout->columns + j;
  const bool asked = is_asked(w, c), drawn = asked && w->stream;
  size_t cell = drawn ? 0 : margin_cell(&c->margin, value);
  if (margin_is_single(&c->margin, cell)) value = c->margin.lower[cell];
  if (drawn && guard_watches(w->guard, j)) {
    draw_allowed(w, j, limit, &value, &cell);
  } else if (drawn || (asked && value <= limit)) {
    /* A real value can pass a limit that was pulled in to protect it. It then teaches nothing. */
    ask_value(w, j, limit, &value, &cell);
  }
  board_note_value(&w->board, j, cell, value);
  return value;
}

static void settle_mask(walker *w, size_t j, size_t row, bool required) {
  const column *c = w->board.layout->columns + j;
  const bool asked = is_asked(w, c);
  bool observed = asked && w->stream ? true : !isnan(w->cohort->values[j][row]);
  if (asked && c->may_miss && !required) {
    board_focus_mask(&w->board, j);
    observed = !ask_whether(w, column_step(c, STEP_MISSING), !observed);
  }
  if (asked && w->guard) observed = allowed_mask(w->guard, j, observed);
  board_note_mask(&w->board, j, observed);
}

static void settle_cell(walker *w, size_t j, size_t row) {
  const column *c = w->board.layout->columns + j;
  double *stored = w->cohort->values[j] + row, value = NA_REAL;
  if (w->board.slots[c->track + TRACK_OBSERVED]) {
    value = settle_value(w, j, *stored, INFINITY);
  } else {
    board_note_absent(&w->board, j);
  }
  if (w->stream && is_asked(w, c)) *stored = value;
  if (w->guard) w->guard->value[j] = value;
}

/* The gap must leave room for the shortest gaps before each later visit. */
static void settle_time(walker *w, visit_position *visit, size_t row) {
  const layout *l = w->board.layout;
  const size_t j = l->n_subject_columns;
  const margin *gaps = &l->columns[j].margin;
  double *times = w->cohort->time;
  if (visit->index > 0) {
    const double later = (double)(visit->n_visits - 1 - visit->index), before = visit->time;
    const double limit = visit->limit - before - later * gaps->lower[0];
    const double seen = w->stream ? 0 : w->cohort->values[j][row];
    const double gap = settle_value(w, j, seen, limit);
    visit->time = w->stream ? at_most(before + gap, visit->limit) : times[row];
  }
  if (w->stream) times[row] = visit->time;
  if (w->guard) w->guard->value[j] = visit->time;
}

static void walk_visits(walker *w, size_t subject) {
  const layout *l = w->board.layout;
  const cohort *people = w->cohort;
  const size_t first_row = (size_t)people->start[subject], first = l->n_subject_columns + 1;
  for (size_t r = 0; r < l->factors.rank; r++) {
    w->factors[r] = people->values[l->n_subject_columns - l->factors.rank + r][subject];
  }
  visit_position visit = {.n_visits = (size_t)people->start[subject + 1] - first_row,
                          .entry = people->values[l->clock.entry][subject],
                          .follow_up = people->follow_up[subject]};
  visit.time = visit.entry;
  visit.limit = at_most(visit.follow_up, l->clock.end);
  if (l->clock.time.whole) visit.limit = floor(visit.limit);
  if (w->guard) guard_start_subject(w->guard, people, subject);

  for (size_t row = first_row; visit.index < visit.n_visits; visit.index++, row++) {
    w->visit = visit.index;
    settle_time(w, &visit, row);
    board_arrive(&w->board, &visit, w->factors);
    for (size_t j = first; j < l->n_columns; j++) {
      const bool last_chance = j + 1 == l->n_columns && w->board.slots[PATTERN_NONE_YET];
      settle_mask(w, j, row, last_chance && l->clock.never_empty);
    }
    for (size_t j = first; j < l->n_columns; j++) settle_cell(w, j, row);
    if (w->guard) guard_end_visit(w->guard);
  }
}

void walk_subject(walker *w, size_t subject) {
  const layout *l = w->board.layout;
  board_clear(&w->board);
  w->visit = 0;
  for (size_t j = 0; j < l->n_subject_columns; j++) {
    settle_mask(w, j, subject, false);
    settle_cell(w, j, subject);
  }
  if (layout_has_visits(l) && l->columns[l->n_subject_columns].first_step < w->end_step) {
    walk_visits(w, subject);
  }
}
