#ifndef LONGSYNTH_WALK_H
#define LONGSYNTH_WALK_H

#include "synth/board.h"
#include "synth/guard.h"

/* The order in which a subject is settled: its own columns, then for each visit the time, the
 * pattern of missing values and each value. The walk only asks questions. Fitting answers them from
 * a real subject and records the board; drawing answers them from the model. */

typedef struct {
  size_t step;
  const margin *margin; /* the answer is one of its cells; NULL for a yes-or-no question */
  size_t n_allowed;     /* only the first cells may be the answer... */
  size_t excluded;      /* ...less this one, or NONE */
  size_t seen;          /* a real subject's answer */
} question;

typedef size_t (*answer_function)(void *context, const float *slots, const question *q);

struct conditional;

typedef struct {
  board board;
  const cohort *cohort;
  const struct conditional *steps; /* repeats need the later values' trends; may be NULL */
  size_t first_step, end_step; /* columns with no step in this range are read, not asked about */
  answer_function answer;
  void *context;
  random_stream *stream; /* set when drawing: answers are then written to the cohort */
  double *factors;
  size_t visit; /* the one being settled */
  guard *guard; /* set when drawing visits under rules */
} walker;

/* Main thread only. */
walker walker_new(const layout *l, const cohort *people, answer_function answer, void *context);

void walk_subject(walker *w, size_t subject);

#endif
