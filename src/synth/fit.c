#include "synth/fit.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/threads.h"
#include "synth/features.h"
#include "synth/leaves.h"
#include "synth/probe.h"
#include "synth/products.h"
#include "synth/screen.h"
#include "synth/trend.h"
#include "trees/grid.h"
#include "trees/grow.h"

#include <string.h>

enum { LEAF_ITERATIONS = 4, FEW_SUBJECTS = 150 };

typedef struct {
  screen_workspace screen;
  trend_workspace trend;
  product_workspace products;
  tree_workspace tree;
  bin_grid grid;
  uint32_t *order, *rows;
  row_targets *targets;
  placed_answer *answers;
  double *statistics;
} fit_workspace;

typedef struct {
  const layout *layout;
  const step_role *roles;
  double rows_each; /* visits per subject */
  fitted_steps out;
  probe *probes;
  fit_workspace *workspaces;
} fit_job;

/* Targets are standardised, so a useless split gains about a chi-squared with one degree of freedom
 * per target. The cost starts near its 99.5th percentile. It rises when many rows offer many
 * useless splits, and when so few subjects would make a leaf describe them. */
static tree_rules rules_for(const layout *l, bool yes_or_no, double n_subjects, double n_rows) {
  const double dearness = at_least(log(n_rows) / 8.5, 1) + FEW_SUBJECTS / n_subjects +
                          pow(85 / at_least(n_subjects, 50), 4);
  return (tree_rules){.min_rows = 15,
                      .min_groups = size_max(l->min_subjects, 5),
                      .max_depth = STEP_DEPTH,
                      .ridge = 1,
                      .split_cost = (yes_or_no ? 8 : 12) * dearness};
}

/* The first three Legendre polynomials of a rank: tests of location, spread and skew. */
static row_targets rank_contrasts(float rank) {
  const float t = 2 * rank - 1;
  return (row_targets){1.7320508F * t, 1.1180340F * (3 * t * t - 1),
                       1.3228757F * (5 * t * t - 3) * t, 1};
}

static row_targets answer_targets(placed_answer answer, bool yes_or_no) {
  if (yes_or_no) {
    const double p = logistic(clamp(answer.log_odds, -12, 12));
    return (row_targets){(float)(answer.yes - p), 0, 0, (float)(p * (1 - p))};
  }
  /* Two Gauss points average a cubic over the interval exactly. */
  const float middle = (answer.rank_lower + answer.rank_upper) / 2;
  const float offset = 0.2886751F * (answer.rank_upper - answer.rank_lower);
  return (rank_contrasts(middle - offset) + rank_contrasts(middle + offset)) / 2;
}

static void grow_tree(const fit_job *job, size_t step, design *d, size_t n_subjects,
                      fit_workspace *work) {
  conditional *c = job->out.steps + step;
  const bool yes_or_no = conditional_is_yes_or_no(c);
  const tree_rules rules = rules_for(job->layout, yes_or_no, (double)n_subjects, (double)d->n_rows);
  conditional_place(c, d, work->answers);
  for (size_t i = 0; i < d->n_rows; i++) {
    work->targets[i] = answer_targets(work->answers[i], yes_or_no);
    work->rows[i] = work->order[i];
    /* A scale varies little, so correcting it would send every row to one side of a split. */
    if (job->probes[step].place) d->x[i * d->stride + d->n_features + EXTRA_SCALE] = 0;
  }
  grid_fill(&work->grid, d->x, d->n_rows, d->n_features + N_EXTRAS, d->stride);
  const tree_problem problem = {.bins = &work->grid.bins,
                                .targets = {yes_or_no, 1, work->targets, NULL},
                                .rows = {work->rows, d->n_rows},
                                .group = d->subject};
  tree_grow(&problem, &rules, &work->tree, &c->tree);
  conditional_route(c, d, work->answers);
}

/* Splits on the scale move with it, so that each answer keeps its leaf. */
static void widen_scale(const conditional *c, double by) {
  c->trend.part[SCALE][0] += (float)by;
  for (size_t i = 0; i < c->tree.n_splits; i++) {
    if ((size_t)c->tree.feature[i] == c->terms.n + EXTRA_SCALE) c->tree.threshold[i] += by;
  }
}

static void fit_step(void *data, size_t step, design *d, size_t worker) {
  const fit_job *job = data;
  const step_role role = job->roles[step];
  const size_t min_subjects = job->layout->min_subjects;
  fit_workspace *work = job->workspaces + worker;
  conditional *c = job->out.steps + step;
  prior *priors = job->out.priors + N_PARTS * step;
  design_order(d, work->order);
  const size_t n_subjects =
      screen_design(d, work->order, role.yes_or_no, min_subjects, &c->terms, &work->screen);
  if (d->n_rows == 0) {
    /* The column's margin stands in: a logistic of this scale is close to a standard normal. */
    c->trend.part[LOCATION][0] = (float)role.prior;
    if (!role.yes_or_no) c->trend.part[SCALE][0] = -0.55F;
    leaves_reset(c);
    return;
  }
  for (size_t part = 0; part < N_PARTS; part++) {
    priors[part].n_subjects = (double)n_subjects;
    priors[part].rows_each = job->rows_each;
  }
  trend_start(d, &work->trend, &c->trend, priors);
  if (n_subjects > FEW_SUBJECTS && add_products(d, &c->terms, &c->trend, priors->variance,
                                                &work->trend.likelihood, &work->products)) {
    screen_design(d, work->order, role.yes_or_no, min_subjects, &c->terms, &work->screen);
    trend_widen(d, &work->trend, &c->trend, priors);
  }
  trend_finish(d, &work->trend, &c->trend, priors);
  grow_tree(job, step, d, n_subjects, work);
  leaves_reset(c);
  for (int iteration = 0; iteration < LEAF_ITERATIONS; iteration++) {
    leaf_visitors visitors[1 << STEP_DEPTH] = {{0}};
    memset(work->statistics, 0, leaves_statistics_size(c) * sizeof(double));
    leaves_sum(c, d->n_rows, work->answers, d->subject, visitors, work->statistics);
    leaves_update(c, work->statistics, min_subjects);
  }
  probe_fit(job->probes + step, c, priors, d, &work->trend);
  /* Spread given back to later values would turn differences between subjects into noise. */
  if (!role.yes_or_no &&
      (role.kind == STEP_FIRST || role.column < job->layout->n_subject_columns)) {
    widen_scale(c, prior_lost_spread(priors, c->trend.part[LOCATION], d->n_rows));
  }
}

/* Room for the largest result that `n_rows` could give. Returns its statistics' size. */
static size_t reserve_step(const fit_job *job, size_t step, term_list terms, size_t n_rows) {
  const bool yes_or_no = job->roles[step].yes_or_no;
  const tree_rules rules = rules_for(job->layout, yes_or_no, 1, 1);
  conditional *c = job->out.steps + step;
  const size_t room = terms.n + MAX_PRODUCTS;
  c->terms = terms;
  c->trend = trend_new(room, yes_or_no);
  priors_new(terms.kind, room, job->out.priors + N_PARTS * step);
  job->probes[step] = probe_new(job->layout, job->roles[step], terms.n);
  const size_t n_leaves = tree_max_leaves(n_rows, &rules);
  c->tree = tree_new(n_leaves, 0);
  c->leaves = NEW_TABLE(double, n_leaves, leaf_size(c));
  return n_leaves * leaf_statistics_size(c);
}

static void fit_round(fit_job *job, const cohort *people, bool repeats) {
  const layout *l = job->layout;
  term_list *terms = NEW(term_list, l->n_steps);
  for (size_t step = 0; step < l->n_steps; step++) {
    const step_role role = job->roles[step];
    if ((role.kind == STEP_REPEAT) == repeats) terms[step] = step_terms(l, role);
  }
  design_source *source = design_source_new(l, people, terms, repeats ? job->out.steps : NULL);

  size_t rows = 0, stride = 0, statistics = 0;
  for (size_t step = 0; step < l->n_steps; step++) {
    if (terms[step].n == 0) continue;
    const size_t n_rows = design_rows(source, step);
    statistics = size_max(statistics, reserve_step(job, step, terms[step], n_rows));
    rows = size_max(rows, n_rows);
    stride = size_max(stride, design_stride(terms[step].n + MAX_PRODUCTS));
  }
  const void *mark = memory_mark();
  const tree_sizes sizes = {rows, stride, stride * GRID_BINS, GRID_BINS, 1, false};
  for (size_t worker = 0; worker < threads_for(l->n_steps); worker++) {
    job->workspaces[worker] = (fit_workspace){.screen = screen_workspace_new(stride),
                                              .trend = trend_workspace_new(rows, stride),
                                              .products = product_workspace_new(rows),
                                              .tree = tree_workspace_new(&sizes),
                                              .grid = grid_new(rows, stride),
                                              .order = NEW(uint32_t, rows),
                                              .rows = NEW(uint32_t, rows),
                                              .targets = NEW(row_targets, rows),
                                              .answers = NEW(placed_answer, rows),
                                              .statistics = NEW(double, statistics)};
  }
  design_each(source, fit_step, job);
  memory_release(mark);
}

fitted_steps fit_steps(const layout *l, const cohort *people, uint64_t seed) {
  fit_job job = {.layout = l,
                 .roles = layout_roles(l),
                 .rows_each = people->start[people->n_subjects] / (double)people->n_subjects,
                 .out = {.steps = NEW(conditional, l->n_steps),
                         .priors = NEW_TABLE(prior, N_PARTS, l->n_steps)},
                 .probes = NEW(probe, l->n_steps),
                 .workspaces = NEW(fit_workspace, threads_for(l->n_steps))};
  /* Whether a value repeats depends on the trend that it would otherwise follow. */
  fit_round(&job, people, false);
  fit_round(&job, people, true);
  job.out.corrected = probes_correct(l, people, job.probes, job.out.steps, seed);
  return job.out;
}
