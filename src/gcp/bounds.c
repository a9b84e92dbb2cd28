#include "gcp/bounds.h"

#include "base/threads.h"

#include <math.h>

enum { MAX_TASKS = 8 };

typedef struct {
  const gcp_problem *problem;
  const gcp_metric *metric;
  size_t mode, span;
  const double *factors, *gradient;
  double *step, *held;
  bool cut[MAX_TASKS];
} bounds_job;

static void run_rows(bounds_job *job, task_function run) {
  const size_t n = mode_rows(&job->problem->shape, job->mode);
  const size_t n_tasks = n * job->problem->shape.rank < 8000 ? 1 : MAX_TASKS;
  job->span = size_ceil(n, n_tasks);
  threads_run(n_tasks, run, job);
}

static void hold_rows(void *data, size_t task, size_t worker) {
  (void)worker;
  const bounds_job *job = data;
  const gcp_shape *shape = &job->problem->shape;
  const size_t end = size_min((task + 1) * job->span, mode_rows(shape, job->mode));
  for (size_t i = task * job->span; i < end; i++) {
    const size_t at = mode_start(shape, job->mode) + i * shape->stride;
    const bool bounded = job->problem->bounded[job->mode][i];
    double *held = job->held + at;
    metric_diagonal(job->metric, job->mode, i, held);
    for (size_t r = 0; r < shape->rank; r++) {
      const double x = job->factors[at + r], slope = job->gradient[at + r];
      const double choice[2] = {NAN, x - problem_floor(job->problem, job->mode, r, x)};
      held[r] = choice[bounded & (slope > x * held[r])];
    }
  }
}

void bounds_hold(const gcp_metric *metric, size_t mode, const double *factors,
                 const double *gradient, double *held) {
  run_rows(&(bounds_job){.problem = metric->problem,
                         .metric = metric,
                         .mode = mode,
                         .factors = factors,
                         .gradient = gradient,
                         .held = held},
           hold_rows);
}

static void cut_rows(void *data, size_t task, size_t worker) {
  (void)worker;
  bounds_job *job = data;
  const gcp_shape *shape = &job->problem->shape;
  const size_t end = size_min((task + 1) * job->span, mode_rows(shape, job->mode));
  bool cut = false;
  for (size_t i = task * job->span; i < end; i++) {
    if (!job->problem->bounded[job->mode][i]) continue;
    for (size_t r = 0, at = mode_start(shape, job->mode) + i * shape->stride; r < shape->rank;
         r++, at++) {
      const double x = job->factors[at], most = x - problem_floor(job->problem, job->mode, r, x);
      if (job->step[at] <= most) continue;
      job->step[at] = most;
      if (job->held) job->held[at] = most;
      cut = true;
    }
  }
  job->cut[task] = cut;
}

bool bounds_cut(const gcp_problem *problem, size_t mode, const double *factors, double *step,
                double *held) {
  bounds_job job = {
      .problem = problem, .mode = mode, .factors = factors, .step = step, .held = held};
  run_rows(&job, cut_rows);
  bool cut = false;
  for (size_t task = 0; task < MAX_TASKS; task++) cut |= job.cut[task];
  return cut;
}
