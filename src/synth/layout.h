#ifndef LONGSYNTH_LAYOUT_H
#define LONGSYNTH_LAYOUT_H

#include "synth/margin.h"

/* What a model is made of: its columns in drawing order, and the questions ("steps") that settle
 * each one. Subject columns come first and end with the GCP factors. The gap between visits is
 * next, and then the visit columns. A plain table has subject columns only. */

#define NONE ((size_t)-1)

typedef struct {
  size_t n;
  const int *at;
} index_list;

typedef struct {
  margin margin;
  bool nominal, may_miss;
  index_list value_sources, mask_sources; /* the columns it may depend on */
  size_t value_slice, mask_slice;         /* its first tensor slices, or NONE */

  /* Filled in by layout_finish(). */
  bool by_halves;      /* settled by yes-or-no questions that halve its cells */
  bool asks_repeat;    /* whether a later value is first asked if it repeats the last */
  size_t n_indicators; /* a nominal column is seen by others as these, not as a score */
  size_t track;        /* where its features start on the board */
  size_t first_step, end_step;
} column;

typedef struct {
  size_t entry, event; /* subject columns; event may be NONE */
  margin time, elapsed;
  double end;       /* no visit is later */
  double unit;      /* a typical gap */
  double span;      /* a typical time since entry */
  bool never_empty; /* every visit has some value */
} clock_layout;

typedef struct {
  size_t rank, n_slices, n_slots;
  const double *slices, *slots; /* rows of `rank` numbers */
} factor_layout;

typedef struct {
  size_t n_columns, n_subject_columns;
  column *columns;
  clock_layout clock;
  factor_layout factors;
  size_t min_subjects; /* behind every number that the model keeps */

  /* Filled in by layout_finish(). */
  size_t board_size, n_steps;
} layout;

/* A value is missing, or repeats the subject's last one, or is drawn: as the subject's first, or
 * as a later one. A draw is one step, or one for each way to halve the cells. */
typedef enum { STEP_MISSING, STEP_REPEAT, STEP_FIRST, STEP_LATER } step_kind;

typedef struct {
  size_t column;
  step_kind kind;
  bool yes_or_no;
  double prior; /* a yes-or-no step's log odds when there are no data */
} step_role;

void layout_finish(layout *l);

/* One role per step. Main thread only. */
step_role *layout_roles(const layout *l);

static inline bool layout_has_visits(const layout *l) {
  return l->n_columns > l->n_subject_columns;
}

static inline size_t column_draw_steps(const column *c) {
  return c->by_halves ? c->margin.n_cells - 1 : 1;
}

/* For a column settled by halves, add the dividing cell less one. */
static inline size_t column_step(const column *c, step_kind kind) {
  return c->first_step + (kind == STEP_LATER ? STEP_FIRST + column_draw_steps(c) : kind);
}

/* The share of visits made sooner after entry than this, counting half of the ties. */
static inline double clock_progress(const clock_layout *clock, size_t elapsed_cell) {
  return (clock->elapsed.below[elapsed_cell] + clock->elapsed.below[elapsed_cell + 1]) / 2;
}

/* Subjects and their visits, in the layout's columns. Subject i owns visits start[i] to
 * start[i + 1] - 1. A gap is the one before its visit. Missing values are NaN. */
typedef struct {
  size_t n_subjects;
  const int *start;
  double **values;
  double *time;
  const double *follow_up;      /* per subject, on the time scale; NaN if unknown */
  const struct rule_set *rules; /* that drawn visits keep to (synth/guard.h); may be NULL */
} cohort;

#endif
