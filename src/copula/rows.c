#include "copula/rows.h"

#include "base/cholesky.h"
#include "base/dense.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "base/simd.h"
#include "base/threads.h"
#include "copula/ziggurat.h"

#include <string.h>

enum { LONGEST_RUN = 240, GUIDES_PER_CELL = 8, CDF_STEPS = 2048, CDF_REACH = 6 };

/* A column's inverse distribution function. */
typedef struct {
  size_t n_guides;
  uint32_t *guide; /* the cell at each of n_guides even steps of probability */
  double *below;   /* n_cells + 1 cumulative shares */
  double *slope;   /* per cell: value per unit of probability */
} quantile_table;

typedef struct {
  const latent_model *model;
  size_t n_rows, run;
  uint64_t seed;
  const double *roots;
  quantile_table *quantiles;
  double **scratch;
  ziggurat normals;
  double cdf[CDF_STEPS + 2];
} rows_job;

static quantile_table quantile_table_new(const latent_column *c) {
  const size_t n = c->n_cells, n_guides = GUIDES_PER_CELL * n;
  const quantile_table t = {n_guides, NEW(uint32_t, n_guides + 1), NEW(double, n + 1),
                            NEW(double, n)};
  double total = 0;
  for (size_t i = 0; i < n; i++) total += c->share[i];
  for (size_t i = 0; i < n; i++) {
    t.below[i + 1] = t.below[i] + c->share[i] / total;
    t.slope[i] = (c->upper[i] - c->lower[i] + c->whole) * total / c->share[i];
  }
  t.below[n] = INFINITY;
  for (uint32_t step = 0, cell = 0; step < n_guides; step++) {
    while (t.below[cell + 1] <= (double)step / (double)n_guides) cell++;
    t.guide[step] = cell;
  }
  return t;
}

/* The normal distribution function, by interpolation: within 2e-6, and always below 1. */
static inline double normal_cdf(const double *table, double z) {
  const double position =
      (clamp(z, -CDF_REACH, CDF_REACH) + CDF_REACH) * (CDF_STEPS / 2. / CDF_REACH);
  const int step = (int)position;
  return table[step] + (position - step) * (table[step + 1] - table[step]);
}

static void draw_cells(const rows_job *job, size_t j, size_t n, double *z, double *out) {
  const latent_column c = job->model->columns[j];
  const quantile_table t = job->quantiles[j];
  for (size_t i = 0; i < n; i++) z[i] = normal_cdf(job->cdf, z[i]);
  for (size_t i = 0; i < n; i++) {
    size_t cell = t.guide[(int)(z[i] * (double)t.n_guides)];
    cell += t.below[cell + 1] <= z[i];
    while (t.below[cell + 1] <= z[i]) cell++;
    double offset = at_least((z[i] - t.below[cell]) * t.slope[cell], 0);
    if (c.whole) offset = (double)(int64_t)at_most(offset, 0x1p62);
    out[i] = at_most(c.lower[cell] + offset, c.upper[cell]);
  }
}

static void draw_run(void *data, size_t task, size_t worker) {
  const rows_job *job = data;
  const latent_model *m = job->model;
  const size_t p = m->n_variables, first = task * job->run;
  const size_t n = size_min(job->run, job->n_rows - first), stride = size_pad(n, SIMD_PAD);
  double *noise = job->scratch[worker], *z = noise + p * stride;
  random_stream stream = random_open(job->seed, task);
  for (size_t v = 0; v < p; v++) ziggurat_fill(&job->normals, &stream, n, noise + v * stride);
  memset(z, 0, p * stride * sizeof(double));
  const double *root = job->roots + task % m->n_covariances * p * p;
  for (size_t v = 0; v < p; v += 4) {
    const size_t rows = size_min(4, p - v);
    const product_shape band = {rows, stride, v + rows, p, 1, stride, stride};
    dense_product(&band, root + v * p, noise, z + v * stride);
  }
  for (size_t j = 0; j < m->n_columns; j++) {
    const latent_column *c = m->columns + j;
    double *out = c->values + first;
    if (c->n_cells) {
      draw_cells(job, j, n, z + c->n_gates * stride, out);
    } else {
      memcpy(out, z + c->n_gates * stride, n * sizeof(double));
    }
    for (size_t gate = c->n_gates; gate-- > 0;) {
      for (size_t i = 0; i < n; i++) {
        if (z[gate * stride + i] > c->gate_cut[gate]) out[i] = c->gate_value[gate];
      }
    }
    z += (c->n_gates + 1) * stride;
  }
}

/* Gram-Schmidt on n rows of p numbers. */
static void orthonormalise(size_t n, size_t p, double *rows) {
  for (double *row = rows; row < rows + n * p; row += p) {
    for (const double *earlier = rows; earlier < row; earlier += p) {
      const double overlap = dense_dot(p, earlier, row);
      for (size_t k = 0; k < p; k++) row[k] -= overlap * earlier[k];
    }
    dense_scale(p, 1 / sqrt(dense_dot(p, row, row)), row, row);
  }
}

static bool find_root(const latent_model *m, const double *covariance, double *work, double *root) {
  const size_t p = m->n_variables;
  memcpy(work, covariance, packed_size(p) * sizeof(double));
  if (!cholesky_factor(p, work)) return false;
  for (size_t i = 0; i < p; i++) {
    memcpy(root + i * p, work + packed_size(i), i * sizeof(double));
    root[i * p + i] = 1 / work[packed_at(i, i)];
  }
  for (const latent_column *c = m->columns; c < m->columns + m->n_columns; c++) {
    if (c->n_cells) orthonormalise(c->n_gates + 1, p, root);
    root += (c->n_gates + 1) * p;
  }
  return true;
}

bool latent_draw_rows(const latent_model *model, size_t n_rows, uint64_t seed) {
  const size_t p = model->n_variables, size = packed_size(p);
  double *roots = NEW_TABLE(double, model->n_covariances, p *p), *work = NEW(double, size);
  for (size_t i = 0; i < model->n_covariances; i++) {
    if (!find_root(model, model->covariances + i * size, work, roots + i * p * p)) return false;
  }
  const size_t run = size_max(1, size_min(LONGEST_RUN, n_rows / size_max(1, model->n_covariances)));
  const size_t n_runs = size_ceil(n_rows, run);
  rows_job job = {.model = model,
                  .n_rows = n_rows,
                  .run = run,
                  .seed = seed,
                  .roots = roots,
                  .quantiles = NEW(quantile_table, model->n_columns),
                  .scratch = NEW(double *, threads_for(n_runs))};
  ziggurat_build(&job.normals);
  for (size_t i = 0; i < CDF_STEPS + 2; i++) {
    job.cdf[i] = erfc(CDF_REACH * (1 - 2. * (double)i / CDF_STEPS) / sqrt(2)) / 2;
  }
  for (size_t j = 0; j < model->n_columns; j++) {
    job.quantiles[j] = quantile_table_new(model->columns + j);
  }
  for (size_t worker = 0; worker < threads_for(n_runs); worker++) {
    job.scratch[worker] = NEW_TABLE(double, 2 * p, size_pad(run, SIMD_PAD));
  }
  threads_run(n_runs, draw_run, &job);
  return true;
}
