#include "synth/sums.h"

#include "base/cholesky.h"
#include "base/dense.h"
#include "base/memory.h"
#include "base/threads.h"
#include "synth/leaves.h"
#include "synth/trend.h"

/* Each run of batches has sums of its own, which are added in order. */
enum { MAX_RUNS = 16 };

typedef struct {
  walker walker;
  const size_t *offset;     /* of each step's sums, and then their end */
  double *sums;             /* the current run's */
  leaf_visitors **visitors; /* per step */
  const trial_draw *trial;  /* NULL for the real visits */
  random_stream stream;
} summer;

typedef struct {
  size_t n_runs;
  summer **summers;
  double *sums;
} sum_job;

static void add_gradient(void *context, const board *b, const question *q) {
  const summer *s = context;
  conditional_add_gradient(s->walker.asker.steps + q->step, b, q, s->sums + s->offset[q->step]);
}

static void add_trial_gradient(void *context, const board *b, const question *q) {
  summer *s = context;
  const conditional *probe = s->trial->probes + q->step;
  conditional_draw(s->walker.asker.steps + q->step, b, q, &s->stream);
  if (probe->terms.n > 0) conditional_add_gradient(probe, b, q, s->sums + s->offset[q->step]);
}

static void add_to_leaves(void *context, const board *b, const question *q) {
  const summer *s = context;
  const conditional *c = s->walker.asker.steps + q->step;
  placed_answer answers[BATCH];
  int subjects[BATCH];
  conditional_place_lanes(c, b, q, answers);
  for (size_t i = 0; i < q->lanes->n; i++) subjects[i] = walker_label(&s->walker, q->lanes->at[i]);
  leaves_sum(c, q->lanes->n, answers, subjects, s->visitors[q->step], s->sums + s->offset[q->step]);
}

static void walk_run(void *data, size_t run, size_t worker) {
  const sum_job *job = data;
  summer *s = job->summers[worker];
  const size_t n = cohort_batches(s->walker.cohort);
  s->sums = job->sums + run * s->offset[s->walker.end_step];
  for (size_t batch = run * n / job->n_runs; batch < (run + 1) * n / job->n_runs; batch++) {
    if (s->trial) s->stream = random_open(s->trial->seed, batch);
    walk_batch(&s->walker, batch);
  }
}

static void sum_walks(const layout *l, const cohort *people, const conditional *steps,
                      const trial_draw *trial, answer_function add,
                      size_t (*size_of)(const conditional *), double **sums) {
  const conditional *summed = trial ? trial->probes : steps;
  size_t *offset = NEW(size_t, l->n_steps + 1);
  for (size_t i = 0; i < l->n_steps; i++) offset[i + 1] = offset[i] + size_of(summed + i);
  const size_t n_runs = size_min(MAX_RUNS, cohort_batches(people)), size = offset[l->n_steps];
  sum_job job = {n_runs, NEW(summer *, threads_for(n_runs)), NEW_TABLE(double, n_runs, size)};
  for (size_t worker = 0; worker < threads_for(n_runs); worker++) {
    summer *s = job.summers[worker] = NEW(summer, 1);
    *s = (summer){.walker = walker_new(l, people),
                  .offset = offset,
                  .visitors = NEW(leaf_visitors *, l->n_steps),
                  .trial = trial};
    s->walker.asker = (asker){s->walker.asker.board, steps, add, s, trial ? &s->stream : NULL};
    if (trial) s->walker.first_step = l->columns[l->n_subject_columns].first_step;
    for (size_t i = 0; i < l->n_steps; i++) {
      s->visitors[i] = NEW(leaf_visitors, steps[i].tree.n_splits + 1);
    }
  }
  threads_run(n_runs, walk_run, &job);
  for (size_t run = 0; run < n_runs; run++) {
    for (size_t i = 0; i < l->n_steps; i++) {
      dense_add_scaled(size_of(summed + i), 1, job.sums + run * size + offset[i], sums[i]);
    }
  }
}

void sum_gradients(const layout *l, const cohort *people, const conditional *steps, double **sums) {
  sum_walks(l, people, steps, NULL, add_gradient, gradient_size, sums);
}

void sum_trial_gradients(const layout *l, const cohort *people, const conditional *steps,
                         const trial_draw *trial, double **sums) {
  sum_walks(l, people, steps, trial, add_trial_gradient, gradient_size, sums);
}

void sum_leaves(const layout *l, const cohort *people, const conditional *steps, double **sums) {
  sum_walks(l, people, steps, NULL, add_to_leaves, leaves_statistics_size, sums);
}

size_t curvature_size(const conditional *c) {
  return (conditional_is_yes_or_no(c) ? 1 : N_PARTS) * packed_size(c->terms.n);
}

static size_t widest_stride(size_t n_steps, const conditional *steps) {
  size_t stride = 0;
  for (size_t i = 0; i < n_steps; i++) stride = size_max(stride, design_stride(steps[i].terms.n));
  return stride;
}

typedef struct {
  const conditional *steps;
  double *const *gradients, *const *curvatures;
  prior *priors;
  trend_workspace *workspaces;
} trend_job;

static trend_workspace *new_workspaces(size_t n_steps, const conditional *steps) {
  trend_workspace *workspaces = NEW(trend_workspace, threads_for(n_steps));
  for (size_t worker = 0; worker < threads_for(n_steps); worker++) {
    workspaces[worker] = trend_workspace_new(0, widest_stride(n_steps, steps));
  }
  return workspaces;
}

static trend_sums sums_of(const trend_job *job, size_t step) {
  const size_t n = job->steps[step].terms.n;
  trend_sums sums = {0};
  for (size_t part = 0; part < N_PARTS && job->steps[step].trend.part[part]; part++) {
    sums.gradient[part] = job->gradients ? job->gradients[step] + SUM_GRADIENT + part * n : NULL;
    sums.hessian[part] = job->curvatures[step] + part * packed_size(n);
  }
  return sums;
}

static void add_curvature(void *data, size_t step, design *d, size_t worker) {
  const trend_job *job = data;
  trend_sums sums = sums_of(job, step);
  likelihood_sum(d, &job->steps[step].trend, 1, &job->workspaces[worker].likelihood, &sums);
}

void sum_curvatures(const layout *l, const cohort *people, const conditional *steps,
                    double **sums) {
  term_list *terms = NEW(term_list, l->n_steps);
  for (size_t i = 0; i < l->n_steps; i++) terms[i] = steps[i].terms;
  trend_job job = {steps, NULL, sums, NULL, new_workspaces(l->n_steps, steps)};
  design_each(design_source_new(l, people, terms, steps), add_curvature, &job);
}

static void update_trend(void *data, size_t step, size_t worker) {
  const trend_job *job = data;
  const trend_sums sums = sums_of(job, step);
  prior *priors = job->priors + N_PARTS * step;
  if (priors->n_subjects == 0) return;
  trend_refit(&sums, job->workspaces + worker, &job->steps[step].trend, priors);
}

void update_trends(size_t n_steps, const conditional *steps, double *const *gradients,
                   double *const *curvatures, prior *priors) {
  trend_job job = {steps, gradients, curvatures, priors, new_workspaces(n_steps, steps)};
  threads_run(n_steps, update_trend, &job);
}
