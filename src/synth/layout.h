#ifndef LONGSYNTH_LAYOUT_H
#define LONGSYNTH_LAYOUT_H

#include "synth/margin.h"

/* What a model is made of: its columns, and the questions ("steps") that settle each one.
 *
 *   subject columns | gap, varying columns | ending, tail, round, offset
 *
 * The ending is 0 at a visit that another follows, and otherwise says how follow-up ends. The tail
 * is the time from the last visit to that end. The round says whether a visit is before, at or
 * after the next of its subject's rounds, whose phase is the last subject column. The offset is its
 * distance from that, or from its place in a schedule. The last three may be absent. A plain table
 * has subject columns only. */

#define NONE ((size_t)-1)

/* A category has this many indicators, and the subject columns share out some more. */
enum { MAX_INDICATORS = 12, SPARE_INDICATORS = 64 };

typedef struct {
  size_t n;
  const int *at;
} index_list;

typedef struct {
  margin margin;
  bool nominal, may_miss;
  bool pooled;                            /* first and later values share their steps */
  index_list value_sources, mask_sources; /* the columns it may depend on */
  size_t value_slice, mask_slice;         /* its first tensor slices, or NONE */
  const double *dynamics;                 /* synth/dynamics.h; NULL for none */
  const double *shifts;                   /* of the latent scale, for margin_bend() */

  /* Filled in by layout_finish(). */
  bool is_category;    /* settled by yes-or-no questions that divide its cells */
  bool asks_repeat;    /* whether a later value is first asked if it repeats the last */
  size_t n_indicators; /* by which other columns see a category */
  size_t track;        /* where its features start on the board */
  size_t first_step, end_step;
} column;

/* With a schedule, a gap counts places in it, and a visit lies `spread` times its offset from its
 * place's `time`. */
typedef struct {
  size_t n_places; /* 0 without one */
  const double *time, *spread;
  bool from_entry; /* or from time 0 */
} schedule_layout;

typedef struct {
  size_t entry, event;                /* subject columns; event may be NONE */
  size_t ending, tail, round, offset; /* the last three may be NONE */
  margin time, elapsed, visits;
  schedule_layout schedule;
  double end;           /* no visit is later */
  double least_gap;     /* in time */
  double unit, span;    /* a typical gap, and a long time since entry */
  double period, reach; /* of the rounds, and of a visit at one */
  double tail_end;      /* no follow-up is later, on the tail's scale... */
  double tail_per_time; /* ...which has this many units to one of time */
  bool never_empty;     /* every visit has some value */
} clock_layout;

/* In the order of `slice_kinds` in R/synth-factors.R. */
typedef enum { SLICE_SCORE, SLICE_COUNT, SLICE_INDICATOR, SLICE_MISSING, N_SLICE_KINDS } slice_kind;

typedef struct {
  size_t rank, n_slices, n_slots;
  const float *slices, *slots;   /* rows of `rank` numbers */
  const double *offset, *weight; /* per slice: its mean on the link scale, and one value's worth */
  const int *kind;
} factor_layout;

typedef struct {
  size_t n_columns, n_subject_columns;
  column *columns;
  clock_layout clock;
  factor_layout factors;
  size_t min_subjects; /* behind every number that the model keeps */

  /* Filled in by layout_finish(). */
  size_t factor_track, board_size, n_steps;
} layout;

/* A value is missing, or repeats the subject's last one, or is drawn: as the subject's first, or
 * as a later one. A draw is one step, or one for each way to divide a category's cells. */
typedef enum { STEP_MISSING, STEP_REPEAT, STEP_FIRST, STEP_LATER } step_kind;

typedef struct {
  size_t column;
  step_kind kind;
  bool yes_or_no;
  size_t indicator; /* that a yes stands for, or NONE */
  double prior;     /* a yes-or-no step's log odds when there are no data */
} step_role;

void layout_finish(layout *l);

/* One role per step. Main thread only. */
step_role *layout_roles(const layout *l);

static inline bool layout_has_visits(const layout *l) {
  return l->n_columns > l->n_subject_columns;
}

/* The columns before this one are handed back when visits are drawn. */
static inline size_t layout_drawn_end(const layout *l) {
  return l->clock.ending + 1 + (l->clock.tail != NONE);
}

static inline size_t column_draw_steps(const column *c) {
  return c->is_category ? c->margin.n_cells - 1 : 1;
}

/* For a category, add the dividing cell less one. */
static inline size_t column_step(const column *c, step_kind kind) {
  if (kind < STEP_FIRST) return c->first_step + kind;
  return c->first_step + STEP_FIRST + (kind == STEP_LATER && !c->pooled ? column_draw_steps(c) : 0);
}

/* Where a category's cells first to end - 1 are divided. A few cells are taken one at a time, the
 * rarest first, so that each has a regression of its own; many are halved. */
static inline size_t column_divide(const column *c, size_t first, size_t end) {
  return c->margin.n_cells <= MAX_INDICATORS ? end - 1 : margin_divide(&c->margin, first, end);
}

/* Such as one of many diagnosis codes. */
static inline bool column_is_rare_event(const column *c) {
  return c->margin.n_cells == 2 && margin_share(&c->margin, 1) < 0.05;
}

/* Of two cells, only the second has an indicator. */
static inline size_t indicated_cell(const column *c, size_t indicator) {
  return indicator + (c->margin.n_cells == 2);
}

/* The indicator of cells middle to end - 1, or NONE. */
static inline size_t column_indicator(const column *c, size_t middle, size_t end) {
  const size_t indicator = middle - indicated_cell(c, 0);
  return end - middle == 1 && indicator < c->n_indicators ? indicator : NONE;
}

/* Subjects and their visits, in the layout's columns. Subject i owns visits start[i] to
 * start[i + 1] - 1. A gap, round or offset stands in the row of the visit that it leads to. Missing
 * values are NaN. Subjects whose visits are yet to be drawn have no `start`. */
typedef struct {
  size_t n_subjects;
  const int *start;
  double **values;
  const int *order; /* in which subjects join batches; NULL for their own */
  const double *time;
  const double *follow_up;      /* per subject, on the time scale; NaN unless known in advance */
  const struct rule_set *rules; /* that drawn visits keep to (synth/guard.h); may be NULL */
} cohort;

#endif
