#include "synth/clock.h"

#include "base/memory.h"

static double origin_of(const clock_layout *clock, const position *p) {
  return clock->schedule.from_entry ? p->entry : 0;
}

static size_t place_at(const clock_layout *clock, const position *p, double time) {
  const schedule_layout *s = &clock->schedule;
  return s->n_places ? last_at_most(s->n_places, s->time, time - origin_of(clock, p)) : 0;
}

position clock_enter(const clock_layout *clock, double entry, double follow_up) {
  position p = {.time = entry, .entry = entry, .limit = at_most(follow_up, clock->end)};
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

/* In the gap's units. It leaves room for the visits that every subject makes, if it can. */
static double longest_gap(const layout *l, const position *p, size_t visit) {
  const clock_layout *clock = &l->clock;
  const double least = l->columns[l->n_subject_columns].margin.lower[0];
  const double most = clock->visits.upper[clock->visits.n_cells - 1];
  if ((double)visit + 1 >= most || p->limit - p->time < clock->least_gap) return -1;
  const double room = clock->schedule.n_places
                          ? (double)place_at(clock, p, p->limit) - (double)p->place
                          : p->limit - p->time;
  const double owed = at_least(clock->visits.lower[0] - (double)visit - 2, 0);
  return room < least ? -1 : at_least(room - owed * least, least);
}

void clock_arrive(const board *b, const position *positions, size_t visit, double *longest) {
  const layout *l = b->layout;
  const clock_layout *clock = &l->clock;
  const margin *gaps = &l->columns[l->n_subject_columns].margin;
  for (size_t lane = 0; lane < b->n_lanes; lane++) {
    const position *p = positions + lane;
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

double clock_next_time(const clock_layout *clock, const position *p, double gap, double offset) {
  const schedule_layout *s = &clock->schedule;
  if (s->n_places == 0) return at_most(p->time + gap, p->limit);
  const double away = s->spread[p->place] > 0 ? s->spread[p->place] * offset : 0;
  const double time =
      origin_of(clock, p) + s->time[p->place] + (clock->time.whole ? rint(away) : away);
  return clamp(time, p->time + clock->least_gap, p->limit);
}
