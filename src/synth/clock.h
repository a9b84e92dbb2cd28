#ifndef LONGSYNTH_CLOCK_H
#define LONGSYNTH_CLOCK_H

#include "base/scalar.h"
#include "synth/board.h"

typedef enum { BEFORE_ROUND, AT_ROUND, AFTER_ROUND } round_place;

/* Where a subject stands in time, and how far it may go. */
typedef struct {
  double time, entry;
  double limit;        /* no visit is later */
  size_t place;        /* in the schedule */
  double phase, round; /* the times of a round before entry, and of the next one */
} position;

/* The share of visits made sooner after entry than this, counting half of the ties. */
static inline float clock_progress(const clock_layout *clock, double elapsed) {
  const size_t cell = margin_cell(&clock->elapsed, elapsed);
  return (float)((clock->elapsed.below[cell] + clock->elapsed.below[cell + 1]) / 2);
}

/* Time since entry, on about the same scale. */
static inline float clock_elapsed(const clock_layout *clock, double elapsed) {
  return (float)clamp(elapsed / clock->span, 0, 3);
}

position clock_enter(const clock_layout *clock, double entry, double phase, double follow_up);

/* Sets the board's clock for the visit, and each lane's longest allowed gap: -1 for none. */
void clock_arrive(const board *b, position *positions, size_t visit, double *longest);

/* Whether a subject may stop at this visit, if there is room for more. */
static inline bool clock_may_stop(const clock_layout *clock, size_t visit) {
  return (double)visit + 1 >= clock->visits.lower[0];
}

/* The place after a gap; 0 without a schedule. */
size_t clock_next_place(const clock_layout *clock, const position *p, double gap);

/* The time of the next visit, if it is at a round. */
double clock_round_time(const clock_layout *clock, const position *p, double offset);

/* The same if it is not, once its place is set. */
double clock_next_time(const clock_layout *clock, const position *p, double gap, double offset);

#endif
