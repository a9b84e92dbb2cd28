#include "chains/evolve.h"

#include "base/dense.h"
#include "base/memory.h"
#include "base/simd.h"
#include "base/threads.h"
#include "chains/kernels.h"

#include <stdbool.h>
#include <string.h>

/* Far tails of a law pass through the subnormal numbers, which are very slow on x86. */
#ifdef __x86_64__
#include <xmmintrin.h>
static unsigned flush_subnormals(void) {
  const unsigned before = _mm_getcsr();
  _mm_setcsr(before | _MM_FLUSH_ZERO_ON);
  return before;
}
static void restore_subnormals(unsigned before) { _mm_setcsr(before); }
#else
static unsigned flush_subnormals(void) { return 0; }
static void restore_subnormals(unsigned before) { (void)before; }
#endif

/* A block of B stays in the second-level cache while the rows of A pass over it. */
enum { BLOCK_ROWS = 64, BLOCK_DEPTH = 192, BLOCK_COLUMNS = 96 };

typedef struct {
  size_t m, k, n;
  const double *a, *b;
  double *out;
  bool *a_is_zero;        /* by block of rows, then block of depth */
  double *packed, *panel; /* per worker: a block of B, and its columns of the result */
} product_job;

static bool is_zero(size_t rows, size_t columns, size_t stride, const double *x) {
  for (size_t i = 0; i < rows; i++) {
    for (size_t j = 0; j < columns; j++) {
      if (x[i * stride + j] != 0) return false;
    }
  }
  return true;
}

static void multiply_panel(void *data, size_t task, size_t worker) {
  const product_job *job = data;
  const size_t left = task * BLOCK_COLUMNS, width = size_min(BLOCK_COLUMNS, job->n - left);
  const size_t padded = size_pad(width, SIMD_PAD), depths = size_ceil(job->k, BLOCK_DEPTH);
  double *packed = job->packed + worker * size_min(job->k, BLOCK_DEPTH) * BLOCK_COLUMNS;
  double *panel = job->panel + worker * job->m * BLOCK_COLUMNS;
  const unsigned mode = flush_subnormals();
  memset(panel, 0, job->m * padded * sizeof(double));
  for (size_t from = 0; from < job->k; from += BLOCK_DEPTH) {
    const size_t depth = size_min(BLOCK_DEPTH, job->k - from);
    const double *b = job->b + from * job->n + left;
    if (is_zero(depth, width, job->n, b)) continue;
    for (size_t i = 0; i < depth; i++) {
      memcpy(packed + i * padded, b + i * job->n, width * sizeof(double));
    }
    for (size_t top = 0; top < job->m; top += BLOCK_ROWS) {
      if (job->a_is_zero[top / BLOCK_ROWS * depths + from / BLOCK_DEPTH]) continue;
      const product_shape shape = {.m = size_min(BLOCK_ROWS, job->m - top),
                                   .n = padded,
                                   .k = depth,
                                   .a_row = job->k,
                                   .a_column = 1,
                                   .b_row = padded,
                                   .c_row = padded};
      dense_product(&shape, job->a + top * job->k + from, packed, panel + top * padded);
    }
  }
  for (size_t i = 0; i < job->m; i++) {
    memcpy(job->out + i * job->n + left, panel + i * padded, width * sizeof(double));
  }
  restore_subnormals(mode);
}

void evolve_product(size_t m, size_t k, size_t n, const double *a, const double *b, double *out) {
  const size_t n_tasks = size_ceil(n, BLOCK_COLUMNS), workers = threads_for(n_tasks);
  product_job job = {.m = m, .k = k, .n = n, .a = a, .b = b, .out = out};
  job.a_is_zero = NEW_TABLE(bool, size_ceil(m, BLOCK_ROWS), size_ceil(k, BLOCK_DEPTH));
  job.packed = NEW_TABLE(double, size_min(k, BLOCK_DEPTH) * BLOCK_COLUMNS, workers);
  job.panel = memory_take_unset(workers * m * BLOCK_COLUMNS, sizeof(double));
  bool *flag = job.a_is_zero;
  for (size_t top = 0; top < m; top += BLOCK_ROWS) {
    for (size_t from = 0; from < k; from += BLOCK_DEPTH) {
      *flag++ = is_zero(size_min(BLOCK_ROWS, m - top), size_min(BLOCK_DEPTH, k - from), k,
                        a + top * k + from);
    }
  }
  threads_run(n_tasks, multiply_panel, &job);
}

typedef struct {
  const move_table *moves;
  const step_mixture *mixture;
  size_t n_laws, lanes; /* laws in all, and per task */
  const double *hold, *laws;
  double *out, *work;
} step_job;

static void step_one_law(const move_table *moves, const double *hold, const double *law,
                         double *out) {
  for (size_t x = 0; x < moves->n; x++) out[x] = hold[x] * law[x];
  for (size_t x = 0; x < moves->n; x++) {
    const double here = law[x];
    if (here == 0) continue;
    EACH_MOVE(e, moves, x) out[moves->to[e]] += moves->rate[e] * here;
  }
}

static void step_group(void *data, size_t task, size_t worker) {
  const step_job *job = data;
  const step_mixture *mixture = job->mixture;
  const size_t n = job->moves->n, lanes = job->lanes, size = n * lanes, first = task * lanes;
  const size_t used = size_min(lanes, job->n_laws - first);
  double *now = job->work + worker * 3 * size, *next = now + size, *sum = next + size;
  const unsigned mode = flush_subnormals();
  memset(now, 0, 3 * size * sizeof(double));
  for (size_t x = 0; x < n; x++) {
    for (size_t i = 0; i < used; i++) now[x * lanes + i] = job->laws[(first + i) * n + x];
  }
  for (size_t t = 0; t < mixture->skip + mixture->count; t++) {
    if (t > 0) {
      (lanes == 1 ? step_one_law : kernel_step)(job->moves, job->hold, now, next);
      double *spent = now;
      now = next;
      next = spent;
    }
    if (t >= mixture->skip) dense_add_scaled(size, mixture->weight[t - mixture->skip], now, sum);
  }
  for (size_t x = 0; x < n; x++) {
    for (size_t i = 0; i < used; i++) job->out[(first + i) * n + x] = sum[x * lanes + i];
  }
  restore_subnormals(mode);
}

void evolve_steps(const move_table *moves, const double *hold, const step_mixture *mixture,
                  size_t n_laws, const double *laws, double *out) {
  const size_t lanes = n_laws == 1 ? 1 : SIMD_PAD, n_tasks = size_ceil(n_laws, lanes);
  double *work = memory_take_unset(threads_for(n_tasks) * 3 * lanes * moves->n, sizeof(double));
  step_job job = {moves, mixture, n_laws, lanes, hold, laws, out, work};
  threads_run(n_tasks, step_group, &job);
}

void evolve_normalize(size_t n_laws, size_t n, double *laws) {
  for (double *law = laws; law < laws + n_laws * n; law += n) {
    dense_scale(n, 1 / dense_sum(n, law), law, law);
  }
}
