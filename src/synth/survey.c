#include "synth/survey.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/threads.h"
#include "synth/layout.h"

#include <R_ext/Arith.h>
#include <float.h>

static bool is_between(double x, double lower, double upper) { return x >= lower && x <= upper; }

/* The fewest decimals that reproduce every value to within the noise of floating-point sums, while
 * leaving that noise well below the last decimal. */
static int count_decimals(size_t n, const double *values, double lower, double upper) {
  double largest = 0;
  for (size_t i = 0; i < n; i++) {
    if (is_between(values[i], lower, upper)) largest = at_least(fabs(values[i]), largest);
  }
  if (largest >= 0x1p52) return -1;
  int decimals = 0;
  double power = 1;
  for (size_t i = 0; i < n; i++) {
    if (!is_between(values[i], lower, upper)) continue;
    for (double error; (error = fabs(values[i] * power - rint(values[i] * power))) > 0;) {
      const double tolerance = at_most(1e-14 * largest, 1e-7 * fabs(values[i]) + 1e-16 * largest);
      if (error <= at_most(tolerance * power, 0.01)) break;
      power *= 10;
      if (++decimals > 22 || largest * power > 1e12) return -1;
    }
  }
  return decimals;
}

static double common_step(size_t n, const double *values, double lower, double upper,
                          int decimals) {
  const double power = pow(10, decimals);
  uint64_t step = 0;
  for (size_t i = 0; i < n && step != 1; i++) {
    if (!is_between(values[i], lower, upper)) continue;
    for (uint64_t other = (uint64_t)rint(fabs(values[i]) * power); other != 0;) {
      const uint64_t remainder = step % other;
      step = other;
      other = remainder;
    }
  }
  return (double)step;
}

precision survey_precision(size_t n, const double *values, double lower, double upper) {
  const int decimals = count_decimals(n, values, lower, upper);
  return (precision){decimals, decimals < 0 ? 0 : common_step(n, values, lower, upper, decimals)};
}

typedef struct {
  double low, high;
  size_t missing;
} subject_ends;

static subject_ends ends_of(const grouped_values *x, size_t subject) {
  subject_ends ends = {INFINITY, -INFINITY, 0};
  for (int row = x->start[subject]; row < x->start[subject + 1]; row++) {
    const double value = x->values[row];
    ends.missing += isnan(value) != 0;
    ends.low = at_most(value, ends.low);
    ends.high = at_least(value, ends.high);
  }
  return ends;
}

void survey_ends(const grouped_values *x, double *least, double *greatest) {
  for (size_t i = 0; i < x->n_subjects; i++) {
    const subject_ends ends = ends_of(x, i);
    least[i] = ends.low <= ends.high ? ends.low : NA_REAL;
    greatest[i] = ends.low <= ends.high ? ends.high : NA_REAL;
  }
}

/* `kept` has the first `most` of the `seen` earlier values, in rising order of `sign` times each.
 */
static void keep_extreme(double *kept, size_t seen, size_t most, double value, double sign) {
  size_t at = size_min(seen, most);
  for (; at > 0 && sign * value < sign * kept[at - 1]; at--) {
    if (at < most) kept[at] = kept[at - 1];
  }
  if (at < most) kept[at] = value;
}

static void count_subjects(const grouped_values *x, size_t least, column_survey *s) {
  size_t seen = 0;
  for (size_t i = 0; i < x->n_subjects; i++) {
    const subject_ends ends = ends_of(x, i);
    s->counts[COUNT_MISSING] += (double)ends.missing;
    s->counts[COUNT_SUBJECTS_MISSING] += ends.missing > 0;
    if (ends.low > ends.high) continue;
    s->counts[COUNT_FIRST_VALUES] += !isnan(x->values[x->start[i]]);
    s->counts[COUNT_SUBJECTS_VARYING] += ends.low < ends.high;
    s->counts[COUNT_SUBJECTS_PATCHY] += ends.missing > 0;
    keep_extreme(s->lowest, seen, least, ends.low, 1);
    keep_extreme(s->highest, seen++, least, ends.high, -1);
  }
  s->counts[COUNT_ROWS] = x->start[x->n_subjects];
  s->counts[COUNT_ALL_SUBJECTS] = (double)x->n_subjects;
  s->counts[COUNT_SUBJECTS] = (double)seen;
}

static bool tally(const grouped_values *x, column_survey *s) {
  if (s->counts[COUNT_SUBJECTS] == 0) return true;
  const double first = s->lowest[0];
  if (!(s->highest[0] - first < MAX_TALLY) || fabs(first) > 1e9 || first != rint(first))
    return false;
  size_t rows[MAX_TALLY] = {0}, subjects[MAX_TALLY] = {0}, counted[MAX_TALLY] = {0};
  for (size_t i = 0; i < x->n_subjects; i++) {
    for (int row = x->start[i]; row < x->start[i + 1]; row++) {
      if (isnan(x->values[row])) continue;
      const int k = (int)(x->values[row] - first);
      if (first + k != x->values[row]) return false;
      rows[k]++;
      subjects[k] += counted[k] != i + 1;
      counted[k] = i + 1;
    }
  }
  s->tally_size = (size_t)(s->highest[0] - first) + 1;
  for (size_t k = 0; k < s->tally_size; k++) {
    s->tally_rows[k] = (double)rows[k];
    s->tally_subjects[k] = (double)subjects[k];
  }
  return true;
}

static void settle_precision(size_t n, const double *values, size_t least, column_survey *s) {
  double distinct[MAX_TALLY];
  if (s->is_tallied) {
    n = 0;
    for (size_t k = 0; k < s->tally_size; k++) {
      if (s->tally_rows[k] > 0) distinct[n++] = s->lowest[0] + (double)k;
    }
    values = distinct;
  }
  s->spacing = survey_precision(n, values, -DBL_MAX, DBL_MAX);
  const bool is_plain = s->spacing.decimals == 0 && s->spacing.step == 1;
  if (is_plain || !s->trims || s->counts[COUNT_SUBJECTS] < (double)least) return;
  const double lower = s->lowest[least - 1], upper = s->highest[least - 1];
  if (lower <= upper) s->spacing = survey_precision(n, values, lower, upper);
}

typedef struct {
  column_survey *surveys;
  const int *rows, *start;
  size_t n_subjects, least;
  double *spare; /* a block's rows for each worker */
} survey_job;

static void survey_task(void *data, size_t column, size_t worker) {
  const survey_job *job = data;
  column_survey *s = job->surveys + column;
  const size_t n = (size_t)job->start[job->n_subjects];
  double *values = job->spare + worker * n;
  load_values(s->column, job->rows, 0, n, values);
  const grouped_values x = {values, job->start, job->n_subjects};
  count_subjects(&x, job->least, s);
  s->is_tallied = tally(&x, s);
  settle_precision(n, values, job->least, s);
}

void survey_columns(size_t n_columns, column_survey *surveys, const int *rows, const int *start,
                    size_t n_subjects, size_t least) {
  survey_job job = {surveys, rows, start, n_subjects, least, NULL};
  job.spare = memory_take_unset(threads_for(n_columns) * (size_t)start[n_subjects], sizeof(double));
  threads_run(n_columns, survey_task, &job);
}

enum { SUBJECTS_PER_TASK = 512 };

typedef struct {
  size_t rows, subjects, counted;
} cell_count;

typedef struct {
  const grouped_values *x;
  size_t n_cells;
  const double *lower;
  cell_count *counts; /* n_cells for each worker */
} cells_job;

static void cells_task(void *data, size_t task, size_t worker) {
  const cells_job *job = data;
  const grouped_values *x = job->x;
  const size_t end = size_min(x->n_subjects, (task + 1) * SUBJECTS_PER_TASK);
  for (size_t i = task * SUBJECTS_PER_TASK; i < end; i++) {
    for (int row = x->start[i]; row < x->start[i + 1]; row++) {
      if (isnan(x->values[row])) continue;
      cell_count *cell = job->counts + worker * job->n_cells +
                         last_at_most(job->n_cells, job->lower, x->values[row]);
      cell->rows++;
      cell->subjects += cell->counted != i + 1;
      cell->counted = i + 1;
    }
  }
}

void survey_cells(const grouped_values *x, size_t n_cells, const double *lower, double *rows,
                  double *subjects) {
  const size_t n_tasks = size_ceil(x->n_subjects, SUBJECTS_PER_TASK);
  const size_t n_counts = threads_for(n_tasks) * n_cells;
  cells_job job = {x, n_cells, lower, NEW(cell_count, n_counts)};
  threads_run(n_tasks, cells_task, &job);
  for (size_t i = 0; i < n_counts; i++) {
    rows[i % n_cells] += (double)job.counts[i].rows;
    subjects[i % n_cells] += (double)job.counts[i].subjects;
  }
}
