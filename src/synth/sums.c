#include "synth/sums.h"

#include "base/memory.h"
#include "base/threads.h"
#include "synth/leaves.h"

typedef struct {
  const conditional *steps;
  trend_sums *trend_sums;
  double **leaf_sums;
  likelihood_workspace *workspaces;
  placed_answer **answers;
} sum_job;

static void sum_trend(void *data, size_t step, design *d, size_t worker) {
  const sum_job *job = data;
  likelihood_sum(d, &job->steps[step].trend, 1, job->workspaces + worker, job->trend_sums + step);
}

static void sum_leaf(void *data, size_t step, design *d, size_t worker) {
  const sum_job *job = data;
  const conditional *c = job->steps + step;
  placed_answer *answers = job->answers[worker];
  for (size_t i = 0; i < d->n_rows; i++) {
    float *x = d->x + i * d->stride;
    answers[i] = conditional_place(c, x, d->outcomes[i]);
    answers[i].leaf = (int)tree_leaf(&c->tree, x);
  }
  leaves_sum(c, d, answers, job->leaf_sums[step]);
}

static void run(const layout *l, const cohort *people, design_function use, sum_job job) {
  index_list *features = NEW(index_list, l->n_steps);
  for (size_t step = 0; step < l->n_steps; step++) features[step] = job.steps[step].features;
  design_source *source = design_source_new(l, people, features, job.steps);
  size_t rows = 0, stride = 0;
  for (size_t step = 0; step < l->n_steps; step++) {
    rows = size_max(rows, design_rows(source, step));
    stride = size_max(stride, design_stride(features[step].n));
  }
  const size_t n_workers = threads_for(l->n_steps);
  job.workspaces = NEW(likelihood_workspace, n_workers);
  job.answers = NEW(placed_answer *, n_workers);
  for (size_t worker = 0; worker < n_workers; worker++) {
    job.workspaces[worker] = likelihood_workspace_new(stride);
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
