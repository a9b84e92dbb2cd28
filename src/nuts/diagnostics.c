#include "nuts/diagnostics.h"

#include "base/dense.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "base/threads.h"
#include "nuts/autocovariance.h"
#include "nuts/ranking.h"

#include <R_ext/Arith.h>
#include <string.h>

/* Each chain is split into two halves. `draws` has the halves one after another, and then the
 * middle draws of chains of odd length, which count only towards moments and quantiles. */
typedef struct {
  size_t n_halves, length, n_split, n_all;
  const double *score_table;
  double *draws, *series;
  ranked *sorted, *spare;
  autocovariance lags;
} workspace;

typedef struct {
  double within, between; /* the mean of the halves' variances, and the variance of their means */
} spread;

static void split_chains(workspace *w, const draws_array *array, const double *x) {
  const size_t n = array->n_iterations, bytes = w->length * sizeof(double);
  for (size_t chain = 0; chain < array->n_chains; chain++, x += n) {
    memcpy(w->draws + 2 * chain * w->length, x, bytes);
    memcpy(w->draws + (2 * chain + 1) * w->length, x + n - w->length, bytes);
    if (n % 2) w->draws[w->n_split + chain] = x[w->length];
  }
}

/* Subtracts the mean, and returns it. A constant series becomes exactly zero. */
static double centre(size_t n, double *x) {
  const double first = x[0];
  for (size_t i = 0; i < n; i++) x[i] -= first;
  const double mean = dense_sum(n, x) / (double)n;
  for (size_t i = 0; i < n; i++) x[i] -= mean;
  return first + mean;
}

/* Centres each half of the series. */
static spread centre_halves(workspace *w) {
  double mean = 0, squares = 0;
  for (size_t half = 0; half < w->n_halves; half++) {
    const double step = centre(w->length, w->series + half * w->length) - mean;
    mean += step / (double)(half + 1);
    squares += step * step * (double)half / (double)(half + 1);
  }
  return (spread){dense_dot(w->n_split, w->series, w->series) / (double)(w->n_split - w->n_halves),
                  squares / (double)(w->n_halves - 1)};
}

static double pooled_variance(const workspace *w, spread s) {
  return s.within * (1 - 1 / (double)w->length) + s.between;
}

static double rhat(const workspace *w, spread s) { return sqrt(pooled_variance(w, s) / s.within); }

/* Geyer's initial monotone sequence, on the centred series. */
static double effective_size(workspace *w, spread s) {
  const double variance = pooled_variance(w, s), n = (double)w->n_split;
  if (w->length < 3 || !(variance > 0 && variance < INFINITY)) return NAN;
  autocovariance_start(&w->lags, w->series);
  autocovariance_next(&w->lags);
  double even = 1, odd = 1 - (s.within - autocovariance_next(&w->lags)) / variance;
  double total = 0, pair = INFINITY;
  size_t lag = 0;
  for (; lag + 5 < w->length && even + odd > 0; lag += 2) {
    total += pair = at_most(even + odd, pair);
    even = 1 - (s.within - autocovariance_next(&w->lags)) / variance;
    odd = 1 - (s.within - autocovariance_next(&w->lags)) / variance;
  }
  /* With no pair to sum, the time is taken as 2, as in the posterior package. */
  const double time = lag == 0 ? 2 : 2 * total - 1 + (even > 0 || even + odd >= 0 ? even : 0);
  return n / at_least(time, 1 / log10(n));
}

static double size_below(workspace *w, double bound) {
  for (size_t i = 0; i < w->n_split; i++) w->series[i] = w->draws[i] <= bound;
  return effective_size(w, centre_halves(w));
}

static double either_nan(double a, double b, double otherwise) {
  return isnan(a) || isnan(b) ? NAN : otherwise;
}

static void diagnose_ranks(workspace *w, double *out) {
  for (size_t i = 0; i < w->n_all; i++) w->sorted[i] = (ranked){w->draws[i], i};
  ranking_sort(w->n_all, w->sorted, w->spare);
  const double median = ranking_quantile(w->n_all, w->sorted, 0.5);
  if (isfinite(w->sorted[w->n_all - 1].value - w->sorted[0].value)) {
    const double low = size_below(w, ranking_quantile(w->n_all, w->sorted, 0.05));
    const double high = size_below(w, ranking_quantile(w->n_all, w->sorted, 0.95));
    out[DIAGNOSTIC_ESS_TAIL] = either_nan(low, high, fmin(low, high));
  }
  for (size_t i = 0, kept = 0; w->n_all > w->n_split && i < w->n_all; i++) {
    if (w->sorted[i].at < w->n_split) w->sorted[kept++] = w->sorted[i];
  }
  ranking_scores(w->n_split, w->sorted, w->score_table, w->series);
  const spread bulk = centre_halves(w);
  out[DIAGNOSTIC_ESS_BULK] = effective_size(w, bulk);
  if (!isfinite(median)) return;
  ranking_fold(w->n_split, w->sorted, median, w->spare);
  ranking_scores(w->n_split, w->spare, w->score_table, w->series);
  const double location = rhat(w, bulk), scale = rhat(w, centre_halves(w));
  out[DIAGNOSTIC_RHAT] = either_nan(location, scale, fmax(location, scale));
}

/* Overwrites the draws. They are scaled first, so that their fourth powers stay in range. */
static void diagnose_moments(workspace *w, double *out) {
  const double n = (double)w->n_all;
  double largest = 0;
  for (size_t i = 0; i < w->n_all; i++) largest = at_least(fabs(w->draws[i]), largest);
  if (largest == INFINITY) return;
  const double unit = largest > 1e-300 ? ldexp(1, ilogb(largest)) : 1;
  dense_scale(w->n_all, 1 / unit, w->draws, w->draws);
  out[DIAGNOSTIC_MEAN] = unit * centre(w->n_all, w->draws);
  const double second = dense_dot(w->n_all, w->draws, w->draws) / n;
  out[DIAGNOSTIC_SD] = unit * sqrt(second * n / (n - 1));
  if (w->length < 2) return;

  memcpy(w->series, w->draws, w->n_split * sizeof(double));
  const double size = effective_size(w, centre_halves(w));
  out[DIAGNOSTIC_MCSE_MEAN] = out[DIAGNOSTIC_SD] / sqrt(size);
  out[DIAGNOSTIC_TIME] = (double)w->n_split / size;

  for (size_t i = 0; i < w->n_all; i++) w->series[i] = w->draws[i] * w->draws[i];
  const double excess = dense_dot(w->n_all, w->series, w->series) / n - second * second;
  out[DIAGNOSTIC_MCSE_SD] = unit * sqrt(excess / effective_size(w, centre_halves(w)) / second / 4);
}

typedef struct {
  const draws_array *draws;
  double *const *columns;
  workspace *workspaces;
} diagnosis_job;

static void diagnose_variable(void *data, size_t variable, size_t worker) {
  const diagnosis_job *job = data;
  workspace *w = job->workspaces + worker;
  double out[N_DIAGNOSTICS];
  for (size_t i = 0; i < N_DIAGNOSTICS; i++) out[i] = NAN;
  split_chains(w, job->draws, job->draws->values + variable * w->n_all);
  size_t n_missing = 0;
  for (size_t i = 0; i < w->n_all; i++) n_missing += isnan(w->draws[i]) != 0;
  if (!n_missing && w->length >= 2) diagnose_ranks(w, out);
  if (!n_missing) diagnose_moments(w, out);
  for (size_t i = 0; i < N_DIAGNOSTICS; i++) {
    job->columns[i][variable] = isnan(out[i]) ? NA_REAL : out[i];
  }
}

void diagnose_draws(const draws_array *draws, double *const *columns) {
  workspace w = {.n_halves = 2 * draws->n_chains,
                 .length = draws->n_iterations / 2,
                 .n_all = draws->n_iterations * draws->n_chains};
  w.n_split = w.n_halves * w.length;
  w.score_table = ranking_score_table(w.n_split);
  diagnosis_job job = {draws, columns, NEW(workspace, threads_for(draws->n_variables))};
  for (size_t worker = 0; worker < threads_for(draws->n_variables); worker++) {
    w.draws = NEW(double, w.n_all);
    w.series = NEW(double, w.n_all);
    w.sorted = NEW(ranked, w.n_all);
    w.spare = NEW(ranked, w.n_all);
    w.lags = autocovariance_new(w.n_halves, w.length);
    job.workspaces[worker] = w;
  }
  threads_run(draws->n_variables, diagnose_variable, &job);
}
