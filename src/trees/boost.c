#include "trees/boost.h"

#include "base/dense.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "base/simd.h"
#include "base/threads.h"

#include <string.h>

static inline bool is_held_out(const booster *b, size_t row) {
  return b->fold && b->fold[row] == b->held_out;
}

/* What score k should predict for a row. */
static inline double observed(const boost_problem *problem, size_t row, size_t k) {
  return problem->n_classes > 2 ? problem->y[row] == (double)k : problem->y[row];
}

static tree_rules rules_for(const boost_problem *problem, double dispersion) {
  return (tree_rules){.min_rows = problem->min_leaf,
                      .max_depth = problem->depth,
                      .ridge = problem->ridge,
                      .split_cost = problem->penalty * dispersion,
                      .level_cost = 0.6 * dispersion};
}

static double starting_score(const booster *b, size_t k) {
  double sum = 0, n = 0;
  for (size_t i = 0; i < b->bins->n_rows; i++) {
    if (!is_held_out(b, i)) sum += observed(b->problem, i, k), n++;
  }
  const double mean = sum / at_least(n, 1), share = clamp(mean, 0.5 / (n + 1), 1 - 0.5 / (n + 1));
  return b->problem->n_classes > 2 ? log(share) : b->problem->n_classes ? logit(share) : mean;
}

booster booster_new(const boost_problem *problem, const binned_rows *bins, const int *fold,
                    int held_out, uint64_t seed) {
  const size_t n = bins->n_rows, n_scores = boost_scores(problem);
  const tree_rules rules = rules_for(problem, 1);
  const tree_sizes sizes = tree_sizes_for(bins, 1, false);
  const size_t n_nodes = 2 * tree_max_leaves(n, &rules);
  booster b = {.problem = problem,
               .bins = bins,
               .fold = fold,
               .held_out = held_out,
               .stream = random_open(seed, (uint64_t)held_out),
               .start = NEW(double, n_scores),
               .scores = NEW_TABLE(double, n_scores, n),
               .tree = tree_for(bins, &rules),
               .values = NEW(double, n_nodes),
               .node_rows = NEW(row_list, n_nodes),
               .rows = NEW(uint32_t, n),
               .targets = NEW(row_targets, n),
               .growing = tree_workspace_new(&sizes)};
  b.means = problem->n_classes ? NEW(double, n_scores *n + SIMD_PAD) : b.scores;
  for (size_t k = 0; k < n_scores; k++) {
    b.start[k] = starting_score(&b, k);
    for (size_t i = 0; i < n; i++) b.scores[k * n + i] = b.start[k];
  }
  booster_review(&b);
  return b;
}

static void find_means(const booster *b) {
  const size_t n = b->bins->n_rows, n_scores = boost_scores(b->problem);
  if (b->problem->n_classes == 0) return;
  memcpy(b->means, b->scores, n * n_scores * sizeof(double));
  (n_scores == 1 ? dense_logistic : dense_exp)(n * n_scores, b->means);
  if (n_scores == 1) return;
  for (size_t i = 0; i < n; i++) {
    double total = 0;
    for (size_t k = 0; k < n_scores; k++) total += b->means[k * n + i];
    total = 1 / total;
    for (size_t k = 0; k < n_scores; k++) b->means[k * n + i] *= total;
  }
}

void booster_review(booster *b) {
  /* Probabilities are multiplied in runs that cannot underflow, to save most of the logarithms. */
  enum { RUN = 16 };
  const size_t n = b->bins->n_rows, n_classes = b->problem->n_classes;
  const double *y = b->problem->y, *means = b->means;
  double losses[2] = {0, 0};
  find_means(b);
  for (size_t first = 0; first < n; first += RUN) {
    double own = n_classes > 0, held = own;
    for (size_t i = first; i < size_min(first + RUN, n); i++) {
      const double error = y[i] - means[i];
      if (n_classes == 0) {
        *(is_held_out(b, i) ? &held : &own) += error * error;
        continue;
      }
      const double chance = n_classes > 2 ? means[(size_t)y[i] * n + i] : 1 - fabs(error);
      *(is_held_out(b, i) ? &held : &own) *= at_least(chance, 1e-15);
    }
    losses[0] += n_classes ? -2 * log(own) : own;
    if (b->fold) losses[1] += n_classes ? -2 * log(held) : held;
  }
  b->loss = losses[0];
  b->held_loss = losses[1];
}

/* The sampled rows come first in `rows`, and the others after them. */
void booster_sample(booster *b) {
  enum { LOT_BITS = 16, LOTS_PER_DRAW = 4 };
  const size_t n = b->bins->n_rows;
  const uint32_t bar = (uint32_t)ceil(b->problem->subsample * (1 << LOT_BITS));
  uint32_t *rows = b->rows, *others = b->growing.spare;
  size_t n_sampled = 0;
  uint64_t lots = 0;
  for (size_t i = 0; i < n; i++, lots >>= LOT_BITS) {
    if (i % LOTS_PER_DRAW == 0) lots = random_bits(&b->stream);
    rows[n_sampled] = others[i - n_sampled] = (uint32_t)i;
    n_sampled += ((uint16_t)lots < bar) & !is_held_out(b, i);
  }
  memcpy(rows + n_sampled, others, (n - n_sampled) * sizeof *rows);
  b->sampled = (row_list){rows, n_sampled};
}

static bool note_rows(void *context, size_t node, row_list rows) {
  ((row_list *)context)[node] = rows;
  return true;
}

/* Sets each sampled row's gradient and curvature. Returns the variance of the one per unit of the
 * other, which is what a useless split gains. */
static double set_targets(const booster *b, size_t k) {
  const boost_problem *problem = b->problem;
  const double *means = b->means + k * b->bins->n_rows;
  double squares = 0, weights = 0;
  for (size_t i = 0; i < b->sampled.n; i++) {
    const uint32_t row = b->sampled.at[i];
    const double residual = observed(problem, row, k) - means[row];
    const double weight = problem->n_classes ? means[row] * (1 - means[row]) : 1;
    b->targets[row] = (row_targets){(float)residual, 0, 0, (float)weight};
    squares += residual * residual;
    weights += weight;
  }
  return squares / at_least(weights, 1e-12);
}

/* A Newton step. In log odds it is bounded, since the curvature can vanish. */
static double leaf_value(const booster *b, row_list rows) {
  double gradient = 0, weight = b->problem->ridge;
  for (size_t i = 0; i < rows.n; i++) {
    gradient += b->targets[rows.at[i]][0];
    weight += b->targets[rows.at[i]][TARGET_WEIGHT];
  }
  const double step = gradient / at_least(weight, 1e-12);
  return b->problem->rate * (b->problem->n_classes ? clamp(step, -10, 10) : step);
}

static void add_value(double value, row_list rows, double *scores) {
  for (size_t i = 0; i < rows.n; i++) scores[rows.at[i]] += value;
}

void booster_grow(booster *b, size_t score) {
  const size_t n = b->bins->n_rows;
  double *scores = b->scores + score * n;
  const tree_rules rules = rules_for(b->problem, set_targets(b, score));
  const tree_problem problem = {.bins = b->bins,
                                .targets = {true, 1, b->targets, NULL},
                                .rows = b->sampled,
                                .visitor = {note_rows, b->node_rows}};
  tree_grow(&problem, &rules, &b->growing, &b->tree);
  for (size_t node = 0; node < tree_nodes(&b->tree); node++) {
    b->values[node] = 0;
    if (!tree_is_leaf(&b->tree, node)) continue;
    b->values[node] = leaf_value(b, b->node_rows[node]);
    add_value(b->values[node], b->node_rows[node], scores);
  }
  const row_list others = {b->rows + b->sampled.n, n - b->sampled.n};
  boost_add(&b->tree, b->values, &b->problem->x, others, b->growing.spare, scores);
}

typedef struct {
  const tree *tree;
  const double *values;
  double *scores;
} adder;

static bool add_leaf(void *context, size_t node, row_list rows) {
  const adder *a = context;
  if (tree_is_leaf(a->tree, node)) add_value(a->values[node], rows, a->scores);
  return true;
}

void boost_add(const tree *t, const double *values, const predictors *x, row_list rows,
               uint32_t *spare, double *scores) {
  adder a = {t, values, scores};
  tree_route(t, x, rows, spare, (node_visitor){add_leaf, &a});
}

static void run_round(void *job, size_t fold, size_t worker) {
  (void)worker;
  booster *b = ((booster **)job)[fold];
  booster_sample(b);
  for (size_t k = 0; k < boost_scores(b->problem); k++) booster_grow(b, k);
  booster_review(b);
}

size_t boost_cross_validate(const boost_problem *problem, const int *fold, size_t n_folds,
                            size_t max_rounds, size_t patience, uint64_t seed, double *means) {
  const size_t n = problem->x.n_rows;
  const binned_rows bins = bins_by_quantile(&problem->x, problem->n_bins);
  booster **boosters = NEW(booster *, n_folds);
  for (size_t f = 0; f < n_folds; f++) {
    boosters[f] = NEW(booster, 1);
    *boosters[f] = booster_new(problem, &bins, fold, (int)f, seed);
  }
  double least = INFINITY;
  size_t best = 0;
  for (size_t round = 0; round <= size_min(max_rounds, best + patience); round++) {
    if (round > 0) threads_run(n_folds, run_round, boosters);
    double loss = 0;
    for (size_t f = 0; f < n_folds; f++) loss += boosters[f]->held_loss;
    if (loss >= least) continue;
    least = loss;
    best = round;
    for (size_t k = 0; k < boost_scores(problem); k++) {
      for (size_t i = 0; i < n; i++) means[k * n + i] = boosters[fold[i]]->means[k * n + i];
    }
  }
  return best;
}
