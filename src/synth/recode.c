#include "synth/recode.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/threads.h"

#include <R_ext/Arith.h>
#include <limits.h>
#include <math.h>
#include <string.h>

/* A run stays in the fastest cache through all of its stages. */
enum { RUN = 1024, TASK = 16 * RUN };

typedef struct {
  const recoding *how;
  number_column from, to;
  const int *rows;
} recode_job;

/* A block's subjects lie far apart in a column, so their rows are asked for well ahead. */
static void prefetch_rows(number_column from, const int *rows, size_t n) {
  const char *values = from.doubles ? (const char *)from.doubles : (const char *)from.integers;
  const size_t size = from.doubles ? sizeof(double) : sizeof(int);
  for (size_t i = 0; i < n; i += 4) {
    if ((size_t)rows[i] - 1 < from.n) __builtin_prefetch(values + ((size_t)rows[i] - 1) * size);
  }
}

/* Choosing by index takes no branch, which scattered missing values would mispredict. */
static void load_run(number_column from, const int *rows, size_t begin, size_t n,
                     double *restrict run) {
  const double missing = NA_REAL;
  for (size_t i = 0; i < n; i++) {
    const size_t row = rows ? (size_t)rows[begin + i] - 1 : begin + i;
    if (row >= from.n) {
      run[i] = missing;
    } else if (from.doubles) {
      run[i] = from.doubles[row];
    } else {
      const double choices[] = {from.integers[row], missing};
      run[i] = choices[from.integers[row] == INT_MIN];
    }
  }
}

void load_values(number_column from, const int *rows, size_t begin, size_t n, double *to) {
  for (size_t at = 0; at < n; at += RUN) {
    const size_t size = size_min(RUN, n - at);
    if (rows) prefetch_rows(from, rows + begin + at, size);
    load_run(from, rows, begin + at, size, to + at);
  }
}

static void look_up(const recoding *how, size_t n, double *restrict run) {
  const double missing = NA_REAL, size = (double)how->table_size, first = how->first;
  for (size_t i = 0; i < n; i++) {
    const int at = (int)clamp(run[i] - first, -1, size);
    const double *choices[] = {&missing, how->table + (at < 0 ? 0 : at)};
    run[i] = *choices[(size_t)at < how->table_size];
  }
}

static void rescale(const recoding *how, size_t n, double *restrict run) {
  const double times = how->times, over = how->over, lower = how->range[0], upper = how->range[1];
  if (times != 1) {
    for (size_t i = 0; i < n; i++) run[i] *= times;
  }
  if (how->rounds) {
    for (size_t i = 0; i < n; i++) run[i] = rint(run[i]);
  }
  if (over != 1) {
    for (size_t i = 0; i < n; i++) run[i] /= over;
  }
  if (isinf(lower) && isinf(upper)) return;
  for (size_t i = 0; i < n; i++) {
    const double raised = lower > run[i] ? lower : run[i];
    run[i] = upper < raised ? upper : raised;
  }
}

static void recode_task(void *data, size_t task, size_t worker) {
  (void)worker;
  const recode_job *job = data;
  const size_t end = size_min(job->to.n, (task + 1) * TASK);
  double spare[RUN];
  for (size_t begin = task * TASK; begin < end; begin += RUN) {
    const size_t n = size_min(RUN, end - begin);
    double *run = job->to.doubles ? job->to.doubles + begin : spare;
    load_values(job->from, job->rows, begin, n, run);
    (job->how->table ? look_up : rescale)(job->how, n, run);
    if (job->to.doubles) continue;
    for (size_t i = 0; i < n; i++)
      job->to.integers[begin + i] = fabs(run[i]) <= INT_MAX ? (int)run[i] : INT_MIN;
  }
}

void recode_values(const recoding *how, number_column from, const int *rows, number_column to) {
  recode_job job = {.how = how, .from = from, .to = to, .rows = rows};
  threads_run(size_ceil(to.n, TASK), recode_task, &job);
}

typedef struct {
  const void *const *parts;
  const size_t *offsets;
  char *to;
} join_job;

static void join_task(void *data, size_t part, size_t worker) {
  (void)worker;
  const join_job *job = data;
  const size_t size = job->offsets[part + 1] - job->offsets[part];
  if (size) memcpy(job->to + job->offsets[part], job->parts[part], size);
}

void join_values(size_t n_parts, const void *const *parts, const size_t *sizes, void *to) {
  size_t *offsets = NEW(size_t, n_parts + 1);
  for (size_t i = 0; i < n_parts; i++) offsets[i + 1] = offsets[i] + sizes[i];
  join_job job = {.parts = parts, .offsets = offsets, .to = to};
  threads_run(n_parts, join_task, &job);
}
