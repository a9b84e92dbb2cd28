#include "synth/sums.h"

#include "base/memory.h"
#include "base/threads.h"
#include "synth/leaves.h"
#include "synth/trend.h"

typedef struct {
  const conditional *steps;
  trend_sums *trend_sums;
  double **leaf_sums;
  likelihood_workspace *workspaces;
  placed_answer **answers;
  uint32_t **orders;
} sum_job;

static void sum_trend(void *data, size_t step, design *d, size_t worker) {
  const sum_job *job = data;
  likelihood_sum(d, &job->steps[step].trend, 1, job->workspaces + worker, job->trend_sums + step);
}

static void sum_leaf(void *data, size_t step, design *d, size_t worker) {
  const sum_job *job = data;
  const conditional *c = job->steps + step;
  placed_answer *answers = job->answers[worker];
  conditional_place(c, d, answers);
  conditional_route(c, d, answers);
  design_order(d, job->orders[worker]);
  leaves_sum(c, d, job->orders[worker], answers, job->leaf_sums[step]);
}

static void run(const layout *l, const cohort *people, design_function use, sum_job job) {
  term_list *terms = NEW(term_list, l->n_steps);
  for (size_t step = 0; step < l->n_steps; step++) terms[step] = job.steps[step].terms;
  design_source *source = design_source_new(l, people, terms, job.steps);
  size_t rows = 0, stride = 0;
  for (size_t step = 0; step < l->n_steps; step++) {
    rows = size_max(rows, design_rows(source, step));
    stride = size_max(stride, design_stride(terms[step].n));
  }
  const size_t n_workers = threads_for(l->n_steps);
  job.workspaces = NEW(likelihood_workspace, n_workers);
  job.answers = NEW(placed_answer *, n_workers);
  job.orders = NEW(uint32_t *, n_workers);
  for (size_t worker = 0; worker < n_workers; worker++) {
    job.workspaces[worker] = likelihood_workspace_new(stride);
    job.orders[worker] = NEW(uint32_t, rows);
    job.answers[worker] = NEW(placed_answer, rows);
  }
  design_each(source, DESIGN_IN_PARTS, use, &job);
}

void sum_trends(const layout *l, const cohort *people, const conditional *steps, trend_sums *sums) {
  run(l, people, sum_trend, (sum_job){.steps = steps, .trend_sums = sums});
}

void sum_leaves(const layout *l, const cohort *people, const conditional *steps, double **sums) {
  run(l, people, sum_leaf, (sum_job){.steps = steps, .leaf_sums = sums});
}

typedef struct {
  const conditional *steps;
  const trend_sums *sums;
  prior *priors;
  trend_workspace *workspaces;
} update_job;

static void update_trend(void *data, size_t step, size_t worker) {
  const update_job *job = data;
  prior *priors = job->priors + N_PARTS * step;
  if (priors->n_subjects == 0) return;
  trend_refit(job->sums + step, job->workspaces + worker, &job->steps[step].trend, priors);
}

void update_trends(size_t n_steps, const conditional *steps, const trend_sums *sums,
                   prior *priors) {
  update_job job = {steps, sums, priors, NEW(trend_workspace, threads_for(n_steps))};
  size_t stride = 0;
  for (size_t step = 0; step < n_steps; step++)
    stride = size_max(stride, design_stride(steps[step].terms.n));
  for (size_t worker = 0; worker < threads_for(n_steps); worker++) {
    job.workspaces[worker] = trend_workspace_new(0, stride);
  }
  threads_run(n_steps, update_trend, &job);
}
