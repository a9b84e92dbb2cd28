#ifndef LONGSYNTH_WALK_H
#define LONGSYNTH_WALK_H

#include "synth/ask.h"
#include "synth/clock.h"
#include "synth/guard.h"

/* The order in which subjects are settled: their own columns; then at each visit the pattern of
 * missing values, each value, and what comes next. That is either the end of follow-up or the gap
 * to another visit, so an ending depends on what was measured, and never the other way round. */

typedef struct walker {
  asker asker;
  const cohort *cohort;
  size_t first_step, end_step; /* columns with no step in this range are read, not asked about */

  /* When drawing visits, gives room for one: per visit column, a value for each lane in use. The
   * gap's place takes the time. NULL ends the walk. */
  double *(*new_visit)(const struct walker *w);

  size_t batch, first_subject, visit;
  size_t subject[BATCH]; /* in each lane */
  position positions[BATCH];
  guard *guards[BATCH]; /* set when drawing visits under rules */
  double *drawn;        /* the current visit's room */
} walker;

/* The caller sets the asker's `answer` and `context`. Main thread only. */
walker walker_new(const layout *l, const cohort *people);

static inline const layout *walker_layout(const walker *w) { return w->asker.board.layout; }

static inline bool walker_asks(const walker *w, size_t j) {
  const column *c = walker_layout(w)->columns + j;
  return c->first_step < w->end_step && c->end_step > w->first_step;
}

static inline bool walker_draws(const walker *w, size_t j) {
  return w->asker.stream && walker_asks(w, j);
}

static inline size_t cohort_batches(const cohort *people) {
  return (people->n_subjects + BATCH - 1) / BATCH;
}

/* A number for the lane's subject: its batch times BATCH, plus its place there. */
static inline int walker_label(const walker *w, size_t lane) {
  return (int)(w->batch * BATCH + w->subject[lane] - w->first_subject);
}

/* False if `new_visit` ended it. */
bool walk_batch(walker *w, size_t batch);

#endif
