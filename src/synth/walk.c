#include "synth/walk.h"

#include "base/memory.h"
#include "synth/redraw.h"

#include <R_ext/Arith.h>

walker walker_new(const layout *l, const cohort *people) {
  walker w = {.asker = {.board = board_new(l)}, .cohort = people, .end_step = l->n_steps};
  for (size_t lane = 0; lane < BATCH; lane++) w.guards[lane] = guard_new(l, people->rules);
  return w;
}

static const layout *layout_of(const walker *w) { return w->asker.board.layout; }

static bool is_asked(const walker *w, size_t j) {
  const column *c = layout_of(w)->columns + j;
  return c->first_step < w->end_step && c->end_step > w->first_step;
}

static bool is_drawn(const walker *w, size_t j) { return w->asker.stream && is_asked(w, j); }

/* The lanes' own values, `ahead` visits from now. */
static void read_values(const walker *w, size_t j, const lane_list *lanes, size_t ahead,
                        double *value) {
  const bool per_subject = j < layout_of(w)->n_subject_columns;
  const double *from = w->cohort->values[j] + (per_subject ? 0 : w->visit + ahead);
  const int *start = w->cohort->start;
  for (size_t i = 0; i < lanes->n; i++) {
    const size_t lane = lanes->at[i], subject = w->subject[lane];
    value[lane] = from[per_subject ? subject : (size_t)start[subject]];
  }
}

/* Leaves the answer in IN_SEEN. */
static void settle_mask(walker *w, size_t j, const lane_list *all, bool must_fill) {
  const board *b = &w->asker.board;
  const column *c = layout_of(w)->columns + j;
  int missing[BATCH] = {0};
  if (!is_drawn(w, j)) {
    double value[BATCH];
    read_values(w, j, all, 0, value);
    for (size_t lane = 0; lane < all->n; lane++) missing[lane] = isnan(value[lane]) != 0;
  }
  if (c->may_miss && is_asked(w, j)) {
    lane_list open = {0};
    for (size_t lane = 0; must_fill && lane < all->n; lane++) {
      lanes_add_if(&open, lane, board_row(b, PATTERN_NONE_YET)[lane] == 0);
    }
    board_focus_mask(b, j);
    ask_whether(&w->asker, column_step(c, STEP_MISSING), must_fill ? &open : all, missing);
  }
  for (size_t lane = 0; w->guards[0] && is_asked(w, j) && lane < all->n; lane++) {
    missing[lane] = !redraw_mask(w->guards[lane], j, !missing[lane]);
  }
  float *seen = board_row(b, IN_SEEN);
  for (size_t lane = 0; lane < BATCH; lane++) seen[lane] = (float)(1 - missing[lane]);
}

static lane_list lanes_where(const board *b, const float *flags) {
  lane_list lanes = {0};
  for (size_t lane = 0; lane < b->n_lanes; lane++) lanes_add_if(&lanes, lane, flags[lane] != 0);
  return lanes;
}

/* Takes the lanes that have no value off the list. */
static void read_cells(const walker *w, size_t j, lane_list *lanes, size_t ahead,
                       cell_values *values) {
  const margin *m = &layout_of(w)->columns[j].margin;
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

static void hand_in(const board *b, size_t j, const lane_list *lanes, const cell_values *values) {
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

/* Settles a value of at most `limit` in these lanes, and leaves it in the IN slots. The other lanes
 * get NA. */
static void settle_value(walker *w, size_t j, lane_list lanes, size_t ahead, const double *limit,
                         cell_values *values) {
  const board *b = &w->asker.board;
  const double missing = NA_REAL;
  for (size_t lane = 0; lane < BATCH; lane++) values->value[lane] = missing;
  for (size_t lane = 0; lane < BATCH; lane++) values->cell[lane] = 0;
  if (!is_drawn(w, j)) read_cells(w, j, &lanes, ahead, values);
  if (is_drawn(w, j) && guard_watches(w->guards[0], j)) {
    redraw_values(&w->asker, w->guards, w->positions, j, &lanes, limit, values);
  } else if (is_asked(w, j)) {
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

static void keep_drawn(const walker *w, size_t j, const double *value) {
  const size_t n = w->asker.board.n_lanes, at = j - layout_of(w)->n_subject_columns;
  for (size_t lane = 0; w->drawn && lane < n; lane++) w->drawn[at * n + lane] = value[lane];
}

static void settle_subjects(walker *w) {
  const board *b = &w->asker.board;
  const lane_list all = lanes_up_to(b->n_lanes);
  cell_values values;
  for (size_t j = 0; j < layout_of(w)->n_subject_columns; j++) {
    settle_mask(w, j, &all, false);
    settle_value(w, j, lanes_where(b, board_row(b, IN_SEEN)), 0, NULL, &values);
    board_note_subject(b, j);
    for (size_t lane = 0; is_drawn(w, j) && lane < all.n; lane++) {
      w->cohort->values[j][w->subject[lane]] = values.value[lane];
    }
  }
}

static void settle_varying(walker *w) {
  const layout *l = layout_of(w);
  const board *b = &w->asker.board;
  const lane_list all = lanes_up_to(b->n_lanes);
  cell_values values;
  for (size_t j = l->n_subject_columns + 1; j < l->clock.ending; j++) {
    settle_mask(w, j, &all, l->clock.never_empty && j + 1 == l->clock.ending);
    board_note_mask(b, j, w->visit);
  }
  for (size_t j = l->n_subject_columns + 1; j < l->clock.ending; j++) {
    settle_value(w, j, lanes_where(b, track_row(b, j, TRACK_OBSERVED)), 0, NULL, &values);
    board_note_value(b, j);
    keep_drawn(w, j, values.value);
  }
}

static bool has_next_row(const walker *w, size_t lane) {
  const int *start = w->cohort->start + w->subject[lane];
  return (size_t)(start[1] - start[0]) > w->visit + 1;
}

/* Returns the lanes that stop. */
static lane_list settle_ending(walker *w, const double *longest) {
  const layout *l = layout_of(w);
  const board *b = &w->asker.board;
  const size_t j = l->clock.ending;
  const bool is_real = !w->asker.stream;
  lane_list all = lanes_up_to(b->n_lanes), asked = {0}, stopping = {0};
  cell_values endings = {{0}, {0}};
  int n_allowed[BATCH], excluded[BATCH];
  if (is_real) read_cells(w, j, &all, 0, &endings);
  for (size_t lane = 0; lane < b->n_lanes; lane++) {
    const bool must_stop = longest[lane] < 0,
               may_stop = must_stop || clock_may_stop(&l->clock, w->visit);
    n_allowed[lane] = may_stop ? (int)l->columns[j].margin.n_cells : 1;
    excluded[lane] = must_stop ? 0 : NO_CELL;
    lanes_add_if(&asked, lane, !is_real || (endings.cell[lane] ? may_stop : !must_stop));
  }
  if (is_asked(w, j))
    ask_category(&w->asker, j, STEP_LATER, &asked, n_allowed, excluded, endings.cell);
  for (size_t lane = 0; lane < b->n_lanes; lane++) {
    lanes_add_if(&stopping, lane, is_real ? !has_next_row(w, lane) : endings.cell[lane] > 0);
    endings.value[lane] = endings.cell[lane];
  }
  hand_in(b, j, &stopping, &endings);
  board_note_value(b, j);
  keep_drawn(w, j, endings.value);
  return stopping;
}

static void settle_tail(walker *w, const lane_list *stopping) {
  const clock_layout *clock = &layout_of(w)->clock;
  double limit[BATCH];
  cell_values tails;
  for (size_t lane = 0; lane < w->asker.board.n_lanes; lane++) {
    limit[lane] = at_least(clock->tail_end - w->positions[lane].time * clock->tail_per_time, 0);
  }
  settle_value(w, clock->tail, *stopping, 0, limit, &tails);
  keep_drawn(w, clock->tail, tails.value);
}

/* Closes up the lanes that go on. */
static void drop_lanes(walker *w, const lane_list *stopping, double *longest) {
  board *b = &w->asker.board;
  for (size_t i = stopping->n; i-- > 0;) {
    const size_t hole = stopping->at[i], last = --b->n_lanes;
    if (hole == last) continue;
    guard *spare = w->guards[hole];
    board_move_lane(b, last, hole);
    w->subject[hole] = w->subject[last];
    w->positions[hole] = w->positions[last];
    longest[hole] = longest[last];
    w->guards[hole] = w->guards[last];
    w->guards[last] = spare;
  }
}

static double real_next_time(const walker *w, size_t lane) {
  return w->cohort->time[(size_t)w->cohort->start[w->subject[lane]] + w->visit + 1];
}

/* Sets the next time of the lanes that go to their next round, and returns the others. For those,
 * `next` is what to add to their gap, and `longest` is cut to fit. */
static lane_list settle_rounds(walker *w, double *next, double *longest) {
  const clock_layout *clock = &layout_of(w)->clock;
  const board *b = &w->asker.board;
  lane_list at_round = {0}, others = {0};
  cell_values rounds, offsets;
  double room[BATCH], latest[BATCH];
  for (size_t lane = 0; lane < b->n_lanes; lane++) {
    const position *p = w->positions + lane;
    room[lane] = (p->time + longest[lane] - p->round) / clock->reach;
    latest[lane] = room[lane] > 1.2 ? AFTER_ROUND : room[lane] > -0.8 ? AT_ROUND : BEFORE_ROUND;
  }
  settle_value(w, clock->round, lanes_up_to(b->n_lanes), 1, latest, &rounds);
  board_note_value(b, clock->round);
  for (size_t lane = 0; lane < b->n_lanes; lane++) {
    const double wait = w->positions[lane].round - w->positions[lane].time;
    lanes_add_if(&at_round, lane, rounds.value[lane] == AT_ROUND);
    lanes_add_if(&others, lane, rounds.value[lane] != AT_ROUND);
    if (rounds.value[lane] == AFTER_ROUND) {
      longest[lane] -= next[lane] =
          clock->time.whole ? floor(wait + clock->reach) : wait + clock->reach;
    } else {
      longest[lane] = at_most(longest[lane], wait - clock->reach);
    }
    longest[lane] = clock->time.whole ? floor(longest[lane]) : longest[lane];
  }
  settle_value(w, clock->offset, at_round, 1, room, &offsets);
  board_note_value(b, clock->offset);
  for (size_t i = 0; i < at_round.n; i++) {
    const size_t lane = at_round.at[i];
    next[lane] = clock_round_time(clock, w->positions + lane, offsets.value[lane]);
  }
  return others;
}

static void settle_places(walker *w, const cell_values *gaps, cell_values *offsets) {
  const clock_layout *clock = &layout_of(w)->clock;
  lane_list jittered = {0};
  for (size_t lane = 0; lane < w->asker.board.n_lanes; lane++) {
    position *p = w->positions + lane;
    p->place = clock_next_place(clock, p, gaps->value[lane]);
    lanes_add_if(&jittered, lane, clock->schedule.spread[p->place] > 0);
  }
  if (clock->offset == NONE) return;
  settle_value(w, clock->offset, jittered, 1, NULL, offsets);
  board_note_value(&w->asker.board, clock->offset);
}

/* `next` is what to add to each gap, and becomes the time. */
static void add_gaps(const walker *w, const lane_list *lanes, const cell_values *gaps,
                     const cell_values *offsets, double *next) {
  for (size_t i = 0; i < lanes->n; i++) {
    const size_t lane = lanes->at[i];
    next[lane] = clock_next_time(&layout_of(w)->clock, w->positions + lane,
                                 next[lane] + gaps->value[lane], offsets->value[lane]);
  }
}

static void settle_next_time(walker *w, double *longest) {
  const clock_layout *clock = &layout_of(w)->clock;
  const board *b = &w->asker.board;
  const size_t gap = layout_of(w)->n_subject_columns;
  const lane_list all = lanes_up_to(b->n_lanes);
  double next[BATCH] = {0};
  cell_values gaps, offsets = {{0}, {0}};
  const lane_list by_gap = clock->round == NONE ? all : settle_rounds(w, next, longest);
  settle_value(w, gap, by_gap, 1, longest, &gaps);
  if (clock->round == NONE) board_note_value(b, gap);
  if (clock->schedule.n_places) settle_places(w, &gaps, &offsets);
  add_gaps(w, &by_gap, &gaps, &offsets, next);
  for (size_t lane = 0; lane < all.n; lane++) {
    position *p = w->positions + lane;
    const double time = w->asker.stream ? next[lane] : real_next_time(w, lane);
    gaps.value[lane] = time - p->time;
    board_row(b, IN_GAP)[lane] = (float)clamp(gaps.value[lane] / clock->unit, 0, 1e9);
    p->time = time;
  }
  if (clock->round == NONE) return;
  /* With rounds, the board learns the whole gap, however it was drawn. */
  const margin *m = &layout_of(w)->columns[gap].margin;
  each_last_at_most(m->n_cells, m->lower, all.n, gaps.value, gaps.cell);
  hand_in(b, gap, &all, &gaps);
  board_note_value(b, gap);
}

static bool start_visit(walker *w, double *longest) {
  const board *b = &w->asker.board;
  const size_t j = layout_of(w)->n_subject_columns;
  if (w->new_visit && !(w->drawn = w->new_visit(w))) return false;
  for (size_t lane = 0; lane < b->n_lanes; lane++) {
    if (w->drawn) w->drawn[lane] = w->positions[lane].time;
    if (w->guards[lane]) w->guards[lane]->value[j] = w->positions[lane].time;
  }
  clock_arrive(b, w->positions, w->visit, longest);
  board_arrive(b, w->visit);
  return true;
}

static bool walk_visits(walker *w) {
  const layout *l = layout_of(w);
  const board *b = &w->asker.board;
  const cohort *people = w->cohort;
  for (size_t lane = 0; lane < b->n_lanes; lane++) {
    const size_t subject = w->subject[lane];
    w->positions[lane] =
        clock_enter(&l->clock, people->values[l->clock.entry][subject],
                    people->values[l->n_subject_columns - 1][subject], people->follow_up[subject]);
    if (w->guards[lane]) guard_start_subject(w->guards[lane], people, subject);
  }
  for (;; w->visit++) {
    double longest[BATCH];
    if (!start_visit(w, longest)) return false;
    settle_varying(w);
    for (size_t lane = 0; w->guards[0] && lane < b->n_lanes; lane++)
      guard_end_visit(w->guards[lane]);
    const lane_list stopping = settle_ending(w, longest);
    if (l->clock.tail != NONE && stopping.n > 0) settle_tail(w, &stopping);
    drop_lanes(w, &stopping, longest);
    if (b->n_lanes == 0) return true;
    settle_next_time(w, longest);
  }
}

bool walk_batch(walker *w, size_t batch) {
  const layout *l = layout_of(w);
  const size_t n = w->cohort->n_subjects, n_batches = cohort_batches(w->cohort);
  w->batch = batch;
  w->first_subject = batch * n / n_batches;
  board_clear(&w->asker.board, (batch + 1) * n / n_batches - w->first_subject);
  for (size_t lane = 0; lane < BATCH; lane++) w->subject[lane] = w->first_subject + lane;
  w->visit = 0;
  settle_subjects(w);
  const bool has_visits =
      layout_has_visits(l) && l->columns[l->n_subject_columns].first_step < w->end_step;
  return !has_visits || walk_visits(w);
}
