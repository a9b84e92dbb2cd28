#include "synth/clock.h"

#include "base/memory.h"

static double origin_of(const clock_layout *clock, const position *p) {
  return clock->schedule.from_entry ? p->entry : 0;
}

static size_t place_at(const clock_layout *clock, const position *p, double time) {
  const schedule_layout *s = &clock->schedule;
  return s->n_places ? last_at_most(s->n_places, s->time, time - origin_of(clock, p)) : 0;
}

position clock_enter(const clock_layout *clock, double entry, double phase, double follow_up) {
  position p = {.time = entry, .entry = entry, .limit = at_most(follow_up, clock->end)};
  p.phase = entry + phase * clock->period;
  if (clock->time.whole) p.limit = floor(p.limit);
  p.place = place_at(clock, &p, entry);
  return p;
}

/* The share of subjects with at most this many visits. */
static double share_up_to(const margin *visits, double count) {
  const size_t cell = margin_cell(visits, count);
  const double part =
      (count - visits->lower[cell] + 1) / (visits->upper[cell] - visits->lower[cell] + 1);
  return visits->below[cell] + clamp(part, 0, 1) * margin_share(visits, cell);
}

static double stop_odds(const margin *visits, size_t visit) {
  const double before = share_up_to(visits, (double)visit),
               now = share_up_to(visits, (double)visit + 1);
  return log(clamp((now - before) / (1 - now + 1e-12), 1e-4, 1e2));
}

/* In the gap's units. It leaves room for the visits that every subject makes, if it can. Such a
 * visit comes early rather than not at all, unless only the schedule's own times may be used. */
static double longest_gap(const layout *l, const position *p, size_t visit) {
  const clock_layout *clock = &l->clock;
  const schedule_layout *s = &clock->schedule;
  const double least = l->columns[l->n_subject_columns].margin.lower[0];
  const double most = clock->visits.upper[clock->visits.n_cells - 1], left = p->limit - p->time;
  const double room = s->n_places ? (double)place_at(clock, p, p->limit) - (double)p->place : left;
  const bool fits = left >= clock->least_gap && room >= least;
  const bool comes_early =
      !clock_may_stop(clock, visit) && left > 0 && (s->n_places == 0 || s->from_entry);
  if ((double)visit + 1 >= most || !(fits || comes_early)) return -1;
  const double owed = at_least(clock->visits.lower[0] - (double)visit - 2, 0);
  return at_least(room - owed * least, least);
}

static void set_rounds(const board *b, position *p, size_t lane, size_t visit) {
  const clock_layout *clock = &b->layout->clock;
  const margin *gaps = &b->layout->columns[b->layout->n_subject_columns].margin;
  const double turns = (p->time - p->phase) / clock->period,
               away = fabs(turns - floor(turns + 0.5));
  const bool is_round = away * clock->period < clock->reach;
  float *none_yet = board_row(b, ROUND_NONE_YET) + lane;
  p->round = p->phase + clock->period * (floor(turns + clock->reach / clock->period) + 1);
  *none_yet = !is_round && (visit == 0 || *none_yet);
  board_row(b, ROUND_NOW)[lane] = is_round;
  board_row(b, ROUND_NEARNESS)[lane] = (float)clamp(1 - 4 * away, -1, 1);
  board_row(b, ROUND_WAIT)[lane] = gaps->score[margin_cell(gaps, p->round - p->time)];
  board_row(b, ROUND_WAIT_SHARE)[lane] = (float)clamp((p->round - p->time) / clock->period, 0, 2);
  board_row(b, ROUND_IN_ROOM)[lane] =
      (float)clamp(0.5 + (p->limit - p->round) / clock->reach, 0, 1);
}

void clock_arrive(const board *b, position *positions, size_t visit, double *longest) {
  const layout *l = b->layout;
  const clock_layout *clock = &l->clock;
  const margin *gaps = &l->columns[l->n_subject_columns].margin;
  for (size_t lane = 0; lane < b->n_lanes; lane++) {
    position *p = positions + lane;
    if (clock->round != NONE) set_rounds(b, p, lane, visit);
    longest[lane] = longest_gap(l, p, visit);
    board_row(b, CLOCK_PROGRESS)[lane] = clock_progress(clock, p->time - p->entry);
    board_row(b, CLOCK_ELAPSED)[lane] = clock_elapsed(clock, p->time - p->entry);
    board_row(b, CLOCK_TIME)[lane] = clock->time.score[margin_cell(&clock->time, p->time)];
    board_row(b, IN_TO_END)[lane] = (float)clamp((p->limit - p->time) / clock->unit, 0, 1e9);
    board_row(b, ROOM_IS_NONE)[lane] = longest[lane] < 0;
    board_row(b, ROOM_SCORE)[lane] = gaps->score[margin_cell(gaps, longest[lane])];
  }
  board_fill(b, ROOM_STOP_ODDS, stop_odds(&clock->visits, visit));
}

size_t clock_next_place(const clock_layout *clock, const position *p, double gap) {
  const double n_places = (double)clock->schedule.n_places;
  return (size_t)at_least(at_most((double)p->place + gap, n_places - 1), 0);
}

double clock_round_time(const clock_layout *clock, const position *p, double offset) {
  const double time = p->round + clock->reach * offset;
  return clamp(clock->time.whole ? rint(time) : time, p->time + clock->least_gap, p->limit);
}

double clock_next_time(const clock_layout *clock, const position *p, double gap, double offset) {
  const schedule_layout *s = &clock->schedule;
  if (s->n_places == 0) return at_most(p->time + gap, p->limit);
  const double away = s->spread[p->place] > 0 ? s->spread[p->place] * offset : 0;
  const double time =
      origin_of(clock, p) + s->time[p->place] + (clock->time.whole ? rint(away) : away);
  return clamp(time, p->time + clock->least_gap, p->limit);
}
