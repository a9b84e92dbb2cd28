#include "synth/sequel.h"

#include "synth/settle.h"

#include <string.h>

static bool has_next_row(const walker *w, size_t lane) {
  const int *start = w->cohort->start + w->subject[lane];
  return (size_t)(start[1] - start[0]) > w->visit + 1;
}

/* Returns the lanes that stop. */
static lane_list settle_ending(walker *w, const double *longest) {
  const layout *l = walker_layout(w);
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
  if (walker_asks(w, j))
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
  const clock_layout *clock = &walker_layout(w)->clock;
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
  const clock_layout *clock = &walker_layout(w)->clock;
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
  const clock_layout *clock = &walker_layout(w)->clock;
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
    next[lane] = clock_next_time(&walker_layout(w)->clock, w->positions + lane,
                                 next[lane] + gaps->value[lane], offsets->value[lane]);
  }
}

static void settle_next_time(walker *w, double *longest) {
  const clock_layout *clock = &walker_layout(w)->clock;
  const board *b = &w->asker.board;
  const size_t gap = walker_layout(w)->n_subject_columns;
  const lane_list all = lanes_up_to(b->n_lanes);
  double next[BATCH] = {0}, last_gaps[BATCH];
  memcpy(last_gaps, b->last_values + gap * BATCH, sizeof last_gaps);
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
  const margin *m = &walker_layout(w)->columns[gap].margin;
  each_last_at_most(m->n_cells, m->lower, all.n, gaps.value, gaps.cell);
  memcpy(b->last_values + gap * BATCH, last_gaps, sizeof last_gaps);
  hand_in(b, gap, &all, &gaps);
  board_note_value(b, gap);
}

void settle_sequel(walker *w, double *longest) {
  const lane_list stopping = settle_ending(w, longest);
  if (walker_layout(w)->clock.tail != NONE && stopping.n > 0) settle_tail(w, &stopping);
  drop_lanes(w, &stopping, longest);
  if (w->asker.board.n_lanes > 0) settle_next_time(w, longest);
}
