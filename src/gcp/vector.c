#include "gcp/vector.h"

#include "base/dense.h"
#include "base/memory.h"
#include "base/threads.h"

#include <string.h>

enum { MAX_TASKS = 8, PIECE = 1024 };

typedef struct {
  size_t n, span;
  double *out;
  const double *x, *y, *z;
  double a, dots[MAX_TASKS];
} update_job;

static void update_span(void *data, size_t task, size_t worker) {
  (void)worker;
  update_job *job = data;
  const size_t end = size_min((task + 1) * job->span, job->n);
  double dot = 0;
  for (size_t at = task * job->span; at < end; at += PIECE) {
    const size_t n = size_min(PIECE, end - at);
    if (job->out != job->x) memcpy(job->out + at, job->x + at, n * sizeof(double));
    if (job->a != 0) dense_add_scaled(n, job->a, job->y + at, job->out + at);
    if (job->z) dot += dense_dot(n, job->out + at, job->z + at);
  }
  job->dots[task] = dot;
}

double vector_update(size_t n, double *out, const double *x, double a, const double *y,
                     const double *z) {
  const size_t n_tasks = n < 30000 ? 1 : n < 1000000 ? 2 : MAX_TASKS;
  update_job job = {n, size_pad(size_ceil(n, n_tasks), PIECE), out, x, y, z, a, {0}};
  threads_run(n_tasks, update_span, &job);
  return dense_sum(n_tasks, job.dots);
}
