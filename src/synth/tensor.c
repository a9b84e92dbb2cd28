#include "synth/tensor.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/threads.h"
#include "synth/clock.h"

typedef struct {
  const layout *layout;
  const cohort *people;
  const slice_plan *plan;
  const int *row;
  size_t n_rows;
  double *mean, *count;
} tensor_job;

size_t tensor_rows(const layout *l, const cohort *people, size_t n_slots, int *row, int *start,
                   int *slot) {
  int n_rows = 0;
  for (size_t i = 0; i < people->n_subjects; i++) {
    start[i] = n_rows;
    for (int visit = people->start[i]; visit < people->start[i + 1]; visit++) {
      const double elapsed = people->time[visit] - people->values[l->clock.entry][i];
      const double progress = clock_progress(&l->clock, elapsed);
      const int here = (int)size_min((size_t)(progress * (double)n_slots), n_slots - 1);
      if (n_rows == start[i] || slot[n_rows - 1] != here) slot[n_rows++] = here;
      row[visit] = n_rows - 1;
    }
  }
  start[people->n_subjects] = n_rows;
  return (size_t)n_rows;
}

static double slice_value(const margin *m, slice_kind kind, size_t marked, double value) {
  if (kind == SLICE_MISSING) return isnan(value) ? 1 : 0;
  if (kind == SLICE_COUNT) return clamp(value, m->lower[0], m->upper[m->n_cells - 1]);
  const size_t cell = margin_cell(m, value);
  return kind == SLICE_SCORE ? (double)m->score[cell] : cell == marked;
}

static void fill_slice(void *data, size_t slice, size_t worker) {
  (void)worker;
  const tensor_job *job = data;
  const int j = job->plan->column[slice];
  const slice_kind kind = (slice_kind)job->plan->kind[slice];
  const double *values = job->people->values[j];
  double *mean = job->mean + slice * job->n_rows, *count = job->count + slice * job->n_rows;
  for (int visit = 0; visit < job->people->start[job->people->n_subjects]; visit++) {
    if (isnan(values[visit]) && kind != SLICE_MISSING) continue;
    mean[job->row[visit]] += slice_value(&job->layout->columns[j].margin, kind,
                                         (size_t)job->plan->cell[slice], values[visit]);
    count[job->row[visit]]++;
  }
  for (size_t row = 0; row < job->n_rows; row++) mean[row] /= at_least(count[row], 1);
}

void tensor_fill(const layout *l, const cohort *people, const slice_plan *plan, const int *row,
                 size_t n_rows, double *mean, double *count) {
  tensor_job job = {l, people, plan, row, n_rows, mean, count};
  threads_run(plan->n_slices, fill_slice, &job);
}
