#include "gcp/sweep.h"

#include "base/cholesky.h"
#include "base/dense.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/threads.h"
#include "gcp/kernel.h"

#include <math.h>
#include <string.h>

/* Partial sums belong to spans of subjects, cut by the data alone, and are added in order. */
enum { MAX_SPANS = 16, MAX_HALVINGS = 40 };

typedef struct {
  gcp_workspace kernel;
  double *records;   /* chunk x width */
  double *direction; /* chunk x rank */
  double *origin;    /* chunk x rank */
  double *shared;    /* the shared mode's records for one chunk */
  double before[GCP_CHUNK], after[GCP_CHUNK];
} sweep_workspace;

typedef struct {
  gcp_kernel kernel;
  const gcp_sweep_plan *plan;
  size_t span_size, shared_size;
  sweep_workspace *workspaces;
  double *span_objective, *span_records;
} sweep_job;

static void evaluate(const sweep_job *job, sweep_workspace *work, size_t first, size_t count,
                     gcp_mode mode, double *objective) {
  const gcp_factors *factors = job->kernel.factors;
  double *records = mode == MODE_SUBJECT ? work->records : work->shared;
  const size_t size = mode == MODE_SUBJECT ? count * job->kernel.width : job->shared_size;
  memset(records, 0, size * sizeof(double));
  gcp_evaluate(&job->kernel, &work->kernel, first, count, mode, objective, records);
  for (size_t i = 0; i < count; i++) {
    const double *row = factors->subjects + (first + i) * factors->rank;
    objective[i] += job->plan->ridge / 2 * dense_dot(factors->rank, row, row);
  }
}

/* Leaves each subject's Newton direction in `direction`, and its factored Hessian in `records`. */
static void find_directions(const sweep_job *job, sweep_workspace *work, size_t first,
                            size_t count) {
  const size_t rank = job->kernel.factors->rank;
  evaluate(job, work, first, count, MODE_SUBJECT, work->before);
  for (size_t i = 0; i < count; i++) {
    const double *row = job->kernel.factors->subjects + (first + i) * rank;
    double *gradient = work->records + i * job->kernel.width;
    double *hessian = gradient + job->kernel.split, *direction = work->direction + i * rank;
    for (size_t r = 0; r < rank; r++) {
      direction[r] = -gradient[r] - job->plan->ridge * row[r];
      hessian[packed_at(r, r)] += job->plan->ridge;
    }
    /* Rounding can defeat the ridge; a zero factor then leaves the row where it is. */
    if (!cholesky_factor(rank, hessian)) memset(hessian, 0, packed_size(rank) * sizeof(double));
    cholesky_solve(rank, hessian, direction);
  }
}

/* Moves along the directions, halving those that make a subject worse. The evaluation that accepts
 * them also gives `mode`'s derivatives. Returns whether anyone gained much. */
static bool take_steps(const sweep_job *job, sweep_workspace *work, size_t first, size_t count,
                       gcp_mode mode) {
  const size_t rank = job->kernel.factors->rank;
  double *rows = job->kernel.factors->subjects + first * rank;
  memcpy(work->origin, rows, count * rank * sizeof(double));
  bool worse = true, gained = false;
  for (size_t halvings = 0; worse && halvings <= MAX_HALVINGS; halvings++) {
    for (size_t at = 0; at < count * rank; at++) rows[at] = work->origin[at] + work->direction[at];
    evaluate(job, work, first, count, mode, work->after);
    worse = false;
    for (size_t i = 0; i < count; i++) {
      const double gain = work->before[i] - work->after[i];
      gained |= gain > 1e-3;
      if (gain >= -1e-9 * (1 + fabs(work->before[i]))) continue;
      worse = true;
      double *direction = work->direction + i * rank;
      dense_scale(rank, halvings + 1 < MAX_HALVINGS ? 0.5 : 0, direction, direction);
    }
  }
  return gained;
}

static void draw_rows(const sweep_job *job, sweep_workspace *work, size_t first, size_t count) {
  const size_t rank = job->kernel.factors->rank;
  find_directions(job, work, first, count);
  for (size_t i = 0; i < count; i++) {
    random_stream stream = random_open(job->plan->seed, first + i);
    const double *row = job->kernel.factors->subjects + (first + i) * rank;
    double *draw = job->plan->draws + (first + i) * rank;
    for (size_t r = 0; r < rank; r++) draw[r] = random_normal(&stream);
    cholesky_back_solve(rank, work->records + i * job->kernel.width + job->kernel.split, draw);
    for (size_t r = 0; r < rank; r++) draw[r] += row[r];
  }
}

static void sweep_span(void *data, size_t span, size_t worker) {
  const sweep_job *job = data;
  const gcp_sweep_plan *plan = job->plan;
  sweep_workspace *work = job->workspaces + worker;
  const size_t end = size_min((span + 1) * job->span_size, job->kernel.tensor->n_subjects);
  for (size_t first = span * job->span_size; first < end; first += GCP_CHUNK) {
    const size_t count = size_min(GCP_CHUNK, end - first);
    if (plan->steps == 0) evaluate(job, work, first, count, plan->mode, work->after);
    for (size_t step = 0; step < plan->steps; step++) {
      find_directions(job, work, first, count);
      if (!take_steps(job, work, first, count, plan->mode)) break;
    }
    double objective = 0, *records = job->span_records + span * job->shared_size;
    for (size_t i = 0; i < count; i++) objective += work->after[i];
    job->span_objective[span] += objective;
    for (size_t at = 0; at < job->shared_size; at++) records[at] += work->shared[at];
    if (plan->draws) draw_rows(job, work, first, count);
  }
}

static void add_record(const gcp_kernel *kernel, const double *record, double *gradient,
                       double *hessian) {
  const size_t rank = kernel->factors->rank;
  for (size_t r = 0; r < rank; r++) {
    gradient[r] += record[r];
    for (size_t s = 0; s < rank; s++) {
      hessian[r * rank + s] += record[kernel->split + packed_at(size_max(r, s), size_min(r, s))];
    }
  }
}

void gcp_sweep(const gcp_tensor *tensor, const gcp_factors *factors, const gcp_sweep_plan *plan,
               gcp_sums *sums) {
  sweep_job job = {.kernel = gcp_kernel_new(tensor, factors), .plan = plan};
  const size_t rank = factors->rank, width = job.kernel.width;
  const size_t n_shared = gcp_mode_size(tensor, plan->mode);
  job.shared_size = n_shared * width;
  job.span_size = size_pad(tensor->n_subjects / MAX_SPANS + 1, GCP_CHUNK);
  const size_t n_spans = size_ceil(tensor->n_subjects, job.span_size);
  job.span_objective = NEW(double, n_spans);
  job.span_records = NEW_TABLE(double, n_spans, job.shared_size);
  job.workspaces = NEW(sweep_workspace, threads_for(n_spans));
  for (size_t worker = 0; worker < threads_for(n_spans); worker++) {
    job.workspaces[worker] = (sweep_workspace){.kernel = gcp_workspace_new(&job.kernel),
                                               .records = NEW_TABLE(double, GCP_CHUNK, width),
                                               .direction = NEW_TABLE(double, GCP_CHUNK, rank),
                                               .origin = NEW_TABLE(double, GCP_CHUNK, rank),
                                               .shared = NEW(double, job.shared_size)};
  }
  threads_run(n_spans, sweep_span, &job);

  sums->objective = 0;
  for (size_t span = 0; span < n_spans; span++) {
    sums->objective += job.span_objective[span];
    for (size_t row = 0; row < n_shared; row++) {
      add_record(&job.kernel, job.span_records + span * job.shared_size + row * width,
                 sums->gradient + row * rank, sums->hessian + row * rank * rank);
    }
  }
}
