#include "synth/dynamics.h"

#include "base/cholesky.h"
#include "base/dense.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "base/threads.h"
#include "synth/clock.h"

/* Fisher scoring on a Student-t likelihood, with derivatives by finite differences: trial k nudges
 * parameter k, and the others nudge none. */

enum { N_TRIALS = 16, MAX_READINGS = 6000, MAX_ITERATIONS = 12 };
#define NUDGE 0.02
#define DEGREES 8.
#define PRIOR_PRECISION 0.5

typedef struct {
  float score, since, elapsed, progress;
  bool is_first;
} reading;

typedef struct {
  float mean[N_TRIALS], log_variance[N_TRIALS];
} trial;

#define SIMD_TEMPLATE "synth/dynamics_template.h"
#include "base/simd_each.h"

const double dynamics_default[N_DYNAMICS] = {-1, -2, -1, -2, 0, 1, 0, 0, 0, 0};

typedef struct {
  reading readings[MAX_READINGS];
  trial trials[MAX_READINGS];
  float slopes[2 * MAX_READINGS][N_TRIALS];
} workspace;

typedef struct {
  const layout *layout;
  const cohort *people;
  double *parameters;
  workspace *workspaces;
} dynamics_job;

typedef struct {
  double loss, gradient[N_DYNAMICS], information[N_DYNAMICS * (N_DYNAMICS + 1) / 2];
} scoring;

/* So that a few long histories do not stand for everyone. */
static size_t most_per_subject(const cohort *people) {
  return size_max(60, MAX_READINGS / size_max(people->n_subjects, 2));
}

/* A gap or offset is settled at the end of the visit before it. */
static size_t read_subject(const layout *l, const cohort *people, size_t j, size_t subject,
                           reading *out) {
  const size_t ahead = j == l->n_subject_columns || j == l->clock.offset;
  const margin *m = &l->columns[j].margin;
  const double entry = people->values[l->clock.entry][subject];
  double last = entry;
  size_t n = 0;
  for (size_t row = (size_t)people->start[subject];
       row + ahead < (size_t)people->start[subject + 1] && n < most_per_subject(people); row++) {
    const double value = people->values[j][row + ahead], time = people->time[row];
    if (isnan(value)) continue;
    out[n] = (reading){m->score[margin_cell(m, value)], (float)((time - last) / l->clock.unit),
                       clock_elapsed(&l->clock, time - entry),
                       clock_progress(&l->clock, time - entry), n == 0};
    last = time;
    n++;
  }
  return n;
}

/* Takes subjects from all over the block. Returns 0 if too few have several values. */
static size_t read_column(const layout *l, const cohort *people, size_t j, reading *readings) {
  const size_t n_subjects = people->n_subjects;
  const size_t skip = size_ceil((size_t)people->start[n_subjects] + 1, MAX_READINGS);
  size_t n = 0, repeaters = 0;
  for (size_t first = 0; first < skip; first++) {
    for (size_t i = first; i < n_subjects && n + most_per_subject(people) <= MAX_READINGS;
         i += skip) {
      const size_t own = read_subject(l, people, j, i, readings + n);
      repeaters += own > 1;
      n += own;
    }
  }
  return repeaters >= l->min_subjects ? n : 0;
}

static scoring score_at(const double *parameters, size_t n, workspace *work) {
  float nudged[N_DYNAMICS * N_TRIALS], products[N_TRIALS * N_TRIALS] = {0};
  for (size_t i = 0; i < N_DYNAMICS * N_TRIALS; i++) {
    nudged[i] = (float)(parameters[i / N_TRIALS] + NUDGE * (i / N_TRIALS == i % N_TRIALS));
  }
  SIMD_PICK(try_parameters)(work->readings, n, nudged, work->trials);

  /* Each reading gives two rows of a regression, with the response after the slopes. */
  scoring s = {0};
  for (size_t i = 0; i < n; i++) {
    const trial *t = work->trials + i;
    const float mean = t->mean[N_DYNAMICS], log_variance = t->log_variance[N_DYNAMICS];
    const float precision = expf(-log_variance / 2),
                z = (work->readings[i].score - mean) * precision;
    const float weight = (float)((DEGREES + 1) / (DEGREES + z * z));
    float *of_mean = work->slopes[2 * i], *of_variance = work->slopes[2 * i + 1];
    for (size_t k = 0; k < N_TRIALS; k++) {
      of_mean[k] = (t->mean[k] - mean) * precision * (float)(1 / NUDGE);
      of_variance[k] = (t->log_variance[k] - log_variance) * (float)(M_SQRT1_2 / NUDGE);
    }
    of_mean[N_DYNAMICS] = weight * z;
    of_variance[N_DYNAMICS] = (weight * z * z - 1) * (float)M_SQRT1_2;
    s.loss += (log_variance - (DEGREES + 1) * logf(weight)) / 2;
  }
  const product_shape shape = {12, N_TRIALS, 2 * n, 1, N_TRIALS, N_TRIALS, N_TRIALS};
  dense_product_float(&shape, work->slopes[0], work->slopes[0], products);
  for (size_t k = 0; k < N_DYNAMICS; k++) {
    const double away = parameters[k] - dynamics_default[k];
    for (size_t i = 0; i <= k; i++) s.information[packed_at(k, i)] = products[k * N_TRIALS + i];
    s.information[packed_at(k, k)] += PRIOR_PRECISION + 1e-4 * s.information[packed_at(k, k)];
    s.gradient[k] = PRIOR_PRECISION * away - products[k * N_TRIALS + N_DYNAMICS];
    s.loss += PRIOR_PRECISION * away * away / 2;
  }
  return s;
}

static void fit_column(void *data, size_t j, size_t worker) {
  const dynamics_job *job = data;
  const layout *l = job->layout;
  workspace *work = job->workspaces + worker;
  double *best = job->parameters + j * N_DYNAMICS, tried[N_DYNAMICS], step[N_DYNAMICS] = {0};
  memcpy(best, dynamics_default, sizeof dynamics_default);
  if (j < l->n_subject_columns || l->columns[j].is_category) return;
  const size_t n = read_column(l, job->people, j, work->readings);
  double least = INFINITY;
  for (size_t iteration = 0; n > 0 && iteration < MAX_ITERATIONS; iteration++) {
    for (size_t k = 0; k < N_DYNAMICS; k++) tried[k] = clamp(best[k] - step[k], -10, 8);
    scoring s = score_at(tried, n, work);
    if (!(s.loss < least)) {
      dense_scale(N_DYNAMICS, 0.3, step, step);
      continue;
    }
    least = s.loss;
    memcpy(best, tried, sizeof tried);
    memcpy(step, s.gradient, sizeof step);
    if (!cholesky_factor(N_DYNAMICS, s.information)) return;
    cholesky_solve(N_DYNAMICS, s.information, step);
    if (dense_dot(N_DYNAMICS, step, s.gradient) < 0.5) return;
    dense_scale(N_DYNAMICS, at_most(2 / sqrt(dense_dot(N_DYNAMICS, step, step)), 1), step, step);
  }
}

void dynamics_fit(const layout *l, const cohort *people, double *parameters) {
  dynamics_job job = {l, people, parameters,
                      memory_take_unset(threads_for(l->n_columns), sizeof(workspace))};
  threads_run(l->n_columns, fit_column, &job);
}
