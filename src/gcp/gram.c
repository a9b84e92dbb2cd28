#include "gcp/gram.h"

#include "base/dense.h"
#include "base/threads.h"

#include <string.h>

enum { MAX_TASKS = 8, PANEL = 128 };

typedef struct {
  const gcp_shape *shape;
  size_t n, span;
  const double *rows, *matrix;
  double keep, *out;
} rows_job;

static size_t run_rows(rows_job *job, task_function run) {
  const size_t work = job->n * job->shape->rank * job->shape->stride;
  const size_t n_tasks = work < 100000 ? 1 : work < 2000000 ? 2 : MAX_TASKS;
  job->span = size_pad(size_ceil(job->n, n_tasks), 4);
  threads_run(n_tasks, run, job);
  return n_tasks;
}

gcp_grams grams_new(const gcp_shape *shape) {
  return (gcp_grams){shape, NEW_TABLE(double, shape->n_modes, gram_size(shape)),
                     NEW_TABLE(double, shape->n_modes, gram_size(shape)),
                     NEW_TABLE(double, shape->n_modes, shape->stride),
                     NEW_TABLE(double, MAX_TASKS, gram_size(shape))};
}

static void cross_rows(void *data, size_t task, size_t worker) {
  (void)worker;
  const rows_job *job = data;
  const size_t rank = job->shape->rank, stride = job->shape->stride;
  const size_t end = size_min((task + 1) * job->span, job->n);
  double *out =
      memset(job->out + task * gram_size(job->shape), 0, gram_size(job->shape) * sizeof(double));
  for (size_t first = task * job->span; first < end; first += PANEL) {
    const double *rows = job->rows + first * stride, one = 1;
    const size_t n = size_min(PANEL, end - first);
    dense_product(&(product_shape){rank, stride, n, 1, stride, stride, stride}, rows, rows, out);
    dense_product(&(product_shape){1, stride, n, 0, 0, stride, stride}, &one, rows,
                  out + rank * stride);
  }
}

void grams_update(gcp_grams *grams, const double *factors, mode_set changed) {
  const gcp_shape *shape = grams->shape;
  const size_t size = gram_size(shape), stride = shape->stride;
  for (size_t mode = 0; mode < shape->n_modes; mode++) {
    if (!mode_in(changed, mode)) continue;
    rows_job job = {.shape = shape,
                    .n = mode_rows(shape, mode),
                    .rows = factors + mode_start(shape, mode),
                    .out = grams->partial};
    double *own = memset(grams->own + mode * size, 0, size * sizeof(double));
    const size_t n_tasks = run_rows(&job, cross_rows);
    for (size_t task = 0; task < n_tasks; task++) {
      dense_add_scaled(size, 1, grams->partial + task * size, own);
    }
    for (size_t r = 0; r < shape->rank; r++) grams->norms[mode * stride + r] = own[r * stride + r];
  }
  for (size_t mode = 0; mode < shape->n_modes; mode++) {
    double *others = grams->others + mode * size;
    memcpy(others, grams->own + (mode + 1) % shape->n_modes * size, size * sizeof(double));
    for (size_t ahead = 2; ahead < shape->n_modes; ahead++) {
      const double *own = grams->own + (mode + ahead) % shape->n_modes * size;
      for (size_t at = 0; at < size; at++) others[at] *= own[at];
    }
  }
}

static void multiply_rows(void *data, size_t task, size_t worker) {
  (void)worker;
  const rows_job *job = data;
  const size_t stride = job->shape->stride, first = size_min(task * job->span, job->n);
  const size_t n = size_min(job->span, job->n - first);
  double *out = job->out + first * stride;
  if (job->keep == 0) {
    memset(out, 0, n * stride * sizeof(double));
  } else if (job->keep != 1) {
    dense_scale(n * stride, job->keep, out, out);
  }
  const product_shape shape = {n, stride, job->shape->rank, stride, 1, stride, stride};
  dense_product(&shape, job->rows + first * stride, job->matrix, out);
}

void rows_times(const gcp_shape *shape, size_t n, const double *rows, const double *matrix,
                double keep, double *out) {
  rows_job job = {.shape = shape, .n = n, .rows = rows, .matrix = matrix, .keep = keep, .out = out};
  run_rows(&job, multiply_rows);
}
