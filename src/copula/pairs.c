#include "copula/pairs.h"

#include "base/dense.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "base/simd.h"
#include "base/threads.h"

enum { CHUNK_ROWS = 128, BAND = 32 };

/* A chunk of the table by rows: whether each number is known, the number or 0, and its square. */
typedef struct {
  size_t n, p, stride;
  double *known, *value, *square;
  const size_t *pattern; /* each column's place in `known`; complete columns share one */
  size_t known_stride;
  double *totals[N_PAIR_SUMS];
} sums_job;

static void add_band(void *data, size_t task, size_t worker) {
  (void)worker;
  const sums_job *job = data;
  const size_t first = task * BAND, rows = size_min(BAND, job->p - first), k = job->known_stride;
  const product_shape lower = {
      rows, size_pad(first + rows, SIMD_PAD), job->n, 1, job->stride, job->stride, job->stride};
  dense_product(&lower, job->value + first, job->value,
                job->totals[PAIR_PRODUCTS] + first * job->stride);
  const product_shape by_pattern = {rows, k, job->n, 1, job->stride, k, k};
  dense_product(&by_pattern, job->value + first, job->known, job->totals[PAIR_SUM] + first * k);
  dense_product(&by_pattern, job->square + first, job->known,
                job->totals[PAIR_SQUARES] + first * k);
  if (first >= k) return;
  const product_shape counts = {size_min(BAND, k - first), k, job->n, 1, k, k, k};
  dense_product(&counts, job->known + first, job->known, job->totals[PAIR_COUNT] + first * k);
}

static void load_chunk(const sums_job *job, const double *const *columns, size_t first) {
  for (size_t j = 0; j < job->p; j++) {
    for (size_t i = 0; i < job->n; i++) {
      const double x = columns[j][first + i], value = isnan(x) ? 0 : x;
      job->known[i * job->known_stride + job->pattern[j]] = !isnan(x);
      job->value[i * job->stride + j] = value;
      job->square[i * job->stride + j] = value * value;
    }
  }
}

void pairs_sum(size_t n, size_t p, const double *const *columns, double *const *sums) {
  size_t *pattern = NEW(size_t, p), n_patterns = 0, complete = p;
  for (size_t j = 0; j < p; j++) {
    size_t n_known = 0;
    while (n_known < n && !isnan(columns[j][n_known])) n_known++;
    if (n_known == n && complete == p) complete = n_patterns++;
    pattern[j] = n_known == n ? complete : n_patterns++;
  }
  const size_t stride = size_pad(p, SIMD_PAD), k = size_pad(n_patterns, SIMD_PAD);
  sums_job job = {.p = p,
                  .stride = stride,
                  .known = NEW_TABLE(double, CHUNK_ROWS, k),
                  .value = NEW_TABLE(double, CHUNK_ROWS, stride),
                  .square = NEW_TABLE(double, CHUNK_ROWS, stride),
                  .pattern = pattern,
                  .known_stride = k,
                  .totals = {NEW_TABLE(double, k, k), NEW_TABLE(double, p, k),
                             NEW_TABLE(double, p, k), NEW_TABLE(double, p, stride)}};
  for (size_t first = 0; first < n; first += CHUNK_ROWS) {
    job.n = size_min(CHUNK_ROWS, n - first);
    load_chunk(&job, columns, first);
    threads_run(size_ceil(p, BAND), add_band, &job);
  }
  for (size_t b = 0; b < p; b++) {
    for (size_t a = 0; a < p; a++) {
      sums[PAIR_COUNT][b * p + a] = job.totals[PAIR_COUNT][pattern[a] * k + pattern[b]];
      sums[PAIR_SUM][b * p + a] = job.totals[PAIR_SUM][a * k + pattern[b]];
      sums[PAIR_SQUARES][b * p + a] = job.totals[PAIR_SQUARES][a * k + pattern[b]];
      sums[PAIR_PRODUCTS][b * p + a] =
          job.totals[PAIR_PRODUCTS][size_max(a, b) * stride + size_min(a, b)];
    }
  }
}

/* Newton's method, kept inside a shrinking bracket. Ends at -1 or 1 if `goal` is out of reach. */
static double solve_series(size_t n_terms, const double *a, const double *b, double goal) {
  double low = -1, high = 1, rho = 0;
  for (int step = 0; step < 60 && goal != 0; step++) {
    double value = 0, slope = 0;
    for (size_t k = n_terms; k-- > 0;) {
      slope = slope * rho + value + a[k] * b[k];
      value = (value + a[k] * b[k]) * rho;
    }
    *(value < goal ? &low : &high) = rho;
    const double next = rho + (goal - value) / slope;
    if (fabs(next - rho) < 1e-5 || high - low < 1e-9) return clamp(next, low, high);
    rho = next > low && next < high ? next : (low + high) / 2;
  }
  return rho;
}

typedef struct {
  size_t p, n_terms;
  const double *hermite, *observed;
  double *latent;
} solve_job;

static void solve_column(void *data, size_t b, size_t worker) {
  (void)worker;
  const solve_job *job = data;
  const size_t p = job->p, n = job->n_terms;
  job->latent[b * p + b] = 1;
  for (size_t a = 0; a < b; a++) {
    job->latent[b * p + a] = job->latent[a * p + b] =
        solve_series(n, job->hermite + a * n, job->hermite + b * n, job->observed[b * p + a]);
  }
}

void pairs_latent_correlations(size_t p, size_t n_terms, const double *hermite,
                               const double *observed, double *latent) {
  solve_job job = {p, n_terms, hermite, observed, latent};
  threads_run(p, solve_column, &job);
}
