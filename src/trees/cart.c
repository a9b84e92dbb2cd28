#include "trees/cart.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/threads.h"
#include "trees/prune.h"

#include <R_ext/Utils.h>
#include <string.h>

/* Up to this many rows, each value has a bin of its own. */
enum { FEW_ROWS = 1000, CART_BINS = 255 };

/* Only the main thread can be interrupted. Past this many values a tree takes several seconds, so
 * folds stay on that thread. */
static const double most_threaded_values = 5e7;

/* Rows visited between checks for an interrupt. */
enum { ROWS_PER_CHECK = 100000 };

typedef struct {
  const cart_problem *problem;
  binned_rows bins; /* a copy, since growing changes it */
  tree_workspace growing;
  prune_workspace pruning;
  cart_tree grown;
  uint32_t *rows;
  size_t *class_counts;
  double *errors, *squares; /* per node, on held-out rows */
  bool on_main_thread;
  size_t unchecked_rows;
} cart_worker;

typedef struct {
  const cart_problem *problem;
  binned_rows bins;
  tree_targets targets;
  tree_rules rules;
  cart_worker *workers;
  cart_fit *fit;
  double *fold_errors, *fold_squares; /* per fold and cost: the change from the cost before */
} cart_job;

static cart_tree cart_tree_new(const cart_job *job) {
  const size_t leaves = tree_max_leaves(job->bins.n_rows, &job->rules);
  return (cart_tree){tree_for(&job->bins, &job->rules), NEW(double, 2 * leaves),
                     NEW(double, 2 * leaves), NEW(double, 2 * leaves), NEW(double, leaves)};
}

static cart_worker cart_worker_new(const cart_job *job) {
  const size_t n = job->bins.n_rows, leaves = tree_max_leaves(n, &job->rules);
  const tree_sizes sizes = tree_sizes_for(&job->bins, job->targets.width, true);
  cart_worker worker = {.problem = job->problem,
                        .bins = job->bins,
                        .growing = tree_workspace_new(&sizes),
                        .pruning = prune_workspace_new(leaves),
                        .grown = cart_tree_new(job),
                        .rows = NEW(uint32_t, n),
                        .class_counts = NEW(size_t, job->problem->n_classes)};
  if (job->problem->n_folds) {
    worker.bins.bin = memory_take_unset(n * job->bins.n_features, sizeof(uint16_t));
    worker.errors = NEW(double, 2 * leaves);
    worker.squares = NEW(double, 2 * leaves);
  }
  return worker;
}

/* Numbers are centred and scaled to fit a float. With two classes, least squares is Gini. */
static tree_targets cart_targets(const cart_problem *problem) {
  const size_t n = problem->x.n_rows;
  const double *y = problem->y;
  row_targets *rows = NEW(row_targets, n);
  if (problem->n_classes > 2) {
    int *block = NEW(int, n);
    for (size_t i = 0; i < n; i++) {
      block[i] = (int)y[i] / 3;
      rows[i][(int)y[i] % 3] = rows[i][TARGET_WEIGHT] = 1;
    }
    return (tree_targets){false, size_ceil(problem->n_classes, 3), rows, block};
  }
  /* The centre is a median, which no outlier can drag away from the other values. */
  enum { SAMPLE = 101 };
  keyed sample[2 * SAMPLE];
  for (size_t i = 0; i < SAMPLE; i++) sample[i] = (keyed){y[i * n / SAMPLE], 0};
  keys_sort(sample, SAMPLE);
  const double centre = sample[SAMPLE / 2].key;
  double size = 1e-300;
  for (size_t i = 0; i < n; i++) size = at_least(fabs(y[i] - centre), size);
  for (size_t i = 0; i < n; i++) rows[i] = (row_targets){(float)((y[i] - centre) / size), 0, 0, 1};
  return (tree_targets){true, 1, rows, NULL};
}

static void find_mean(const double *y, row_list rows, double *mean, double *risk) {
  const double origin = y[rows.at[0]], n = (double)rows.n;
  double sum = 0, squares = 0;
  for (size_t i = 0; i < rows.n; i++) {
    const double difference = y[rows.at[i]] - origin;
    sum += difference;
    squares += difference * difference;
  }
  *mean = origin + sum / n;
  *risk = at_least(squares - sum * sum / n, 0);
}

static void find_mode(const cart_worker *w, row_list rows, double *mode, double *risk) {
  size_t *counts = w->class_counts, best = 0;
  memset(counts, 0, w->problem->n_classes * sizeof *counts);
  for (size_t i = 0; i < rows.n; i++) counts[(int)w->problem->y[rows.at[i]]]++;
  for (size_t k = 1; k < w->problem->n_classes; k++) best = counts[k] > counts[best] ? k : best;
  *mode = (double)best;
  *risk = (double)(rows.n - counts[best]);
}

/* No subtree can remove more than the node's risk, so below the least cost none is grown. */
static bool describe_node(void *context, size_t node, row_list rows) {
  cart_worker *w = context;
  if (w->on_main_thread && (w->unchecked_rows += rows.n) > ROWS_PER_CHECK) {
    w->unchecked_rows = 0;
    R_CheckUserInterrupt();
  }
  const cart_tree *t = &w->grown;
  t->rows[node] = (double)rows.n;
  if (w->problem->n_classes) {
    find_mode(w, rows, t->value + node, t->risk + node);
  } else {
    find_mean(w->problem->y, rows, t->value + node, t->risk + node);
  }
  return t->risk[node] > w->problem->least_cp * t->risk[0];
}

static void grow_on(const cart_job *job, cart_worker *w, row_list rows) {
  if (w->bins.bin != job->bins.bin) {
    memcpy(w->bins.bin, job->bins.bin, w->bins.n_rows * w->bins.n_features * sizeof(uint16_t));
  }
  const tree_problem problem = {.bins = &w->bins,
                                .targets = job->targets,
                                .rows = rows,
                                .exact = &job->problem->x,
                                .visitor = {describe_node, w}};
  tree_grow(&problem, &job->rules, &w->growing, &w->grown.tree);
  prune_complexities(&w->grown.tree, w->grown.risk, &w->pruning, w->grown.complexity);
}

static bool score_node(void *context, size_t node, row_list rows) {
  const cart_worker *w = context;
  double errors = 0, squares = 0;
  for (size_t i = 0; i < rows.n; i++) {
    const double difference = w->problem->y[rows.at[i]] - w->grown.value[node];
    const double loss = w->problem->n_classes ? difference != 0 : difference * difference;
    errors += loss;
    squares += loss * loss;
  }
  w->errors[node] = errors;
  w->squares[node] = squares;
  return true;
}

/* The first pruned tree that has a split of this complexity. Each tree stands for the geometric
 * middle of the costs that give it. */
static size_t first_tree_with(const cart_fit *fit, double complexity) {
  size_t low = 1, high = fit->n_costs;
  while (low < high) {
    const size_t middle = (low + high) / 2;
    if (complexity > sqrt(fit->costs[middle - 1]) * sqrt(fit->costs[middle])) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

static void validate_fold(void *data, size_t fold, size_t worker) {
  const cart_job *job = data;
  cart_worker *w = job->workers + worker;
  const size_t n = job->bins.n_rows, n_costs = job->fit->n_costs;
  size_t n_train = 0, n_held = 0;
  for (size_t i = 0; i < n; i++) {
    w->rows[(size_t)job->problem->fold[i] == fold ? n - ++n_held : n_train++] = (uint32_t)i;
  }
  if (n_train == 0) return;
  grow_on(job, w, (row_list){w->rows, n_train});
  const tree *t = &w->grown.tree;
  memset(w->errors, 0, tree_nodes(t) * sizeof(double));
  memset(w->squares, 0, tree_nodes(t) * sizeof(double));
  tree_route(t, &job->problem->x, (row_list){w->rows + n_train, n_held}, w->growing.spare,
             (node_visitor){score_node, w});

  double *errors = job->fold_errors + fold * n_costs, *squares = job->fold_squares + fold * n_costs;
  errors[0] = w->errors[0];
  squares[0] = w->squares[0];
  for (size_t i = 0; i < t->n_splits; i++) {
    const size_t at =
        first_tree_with(job->fit, w->grown.complexity[i] * (double)n / (double)n_train);
    if (at == n_costs) continue;
    const size_t parent = w->pruning.parent[i];
    errors[at] += w->errors[2 * i + 1] + w->errors[2 * i + 2] - w->errors[parent];
    squares[at] += w->squares[2 * i + 1] + w->squares[2 * i + 2] - w->squares[parent];
  }
}

static void list_costs(cart_fit *fit, double least) {
  const size_t n = fit->full.tree.n_splits;
  keyed *items = NEW(keyed, 2 * n);
  for (size_t i = 0; i < n; i++) items[i].key = -fit->full.complexity[i];
  keys_sort(items, n);
  fit->costs = NEW(double, n + 1);
  for (size_t i = 0; i < n && -items[i].key > least; i++) {
    if (i == 0 || items[i].key > items[i - 1].key) fit->costs[fit->n_costs++] = -items[i].key;
  }
  fit->costs[fit->n_costs++] = least;
}

static void cross_validate(cart_job *job) {
  cart_fit *fit = job->fit;
  const size_t n_folds = job->problem->n_folds;
  job->workers[0].grown = cart_tree_new(job);
  job->workers[0].on_main_thread = threads_for(n_folds) == 1;
  for (size_t i = 1; i < threads_for(n_folds); i++) job->workers[i] = cart_worker_new(job);
  job->fold_errors = NEW_TABLE(double, n_folds, fit->n_costs);
  job->fold_squares = NEW_TABLE(double, n_folds, fit->n_costs);
  threads_run(n_folds, validate_fold, job);
  fit->errors = NEW(double, fit->n_costs);
  fit->squares = NEW(double, fit->n_costs);
  double errors = 0, squares = 0;
  for (size_t i = 0; i < fit->n_costs; i++) {
    for (size_t fold = 0; fold < n_folds; fold++) {
      errors += job->fold_errors[fold * fit->n_costs + i];
      squares += job->fold_squares[fold * fit->n_costs + i];
    }
    fit->errors[i] = errors;
    fit->squares[i] = squares;
  }
}

cart_fit cart_grow(const cart_problem *problem) {
  const size_t n = problem->x.n_rows;
  cart_fit fit = {0};
  cart_job job = {.problem = problem,
                  .bins = bins_by_quantile(&problem->x, n <= FEW_ROWS ? n + 1 : CART_BINS),
                  .targets = cart_targets(problem),
                  .rules = {.min_rows = problem->min_leaf, .max_depth = problem->max_depth},
                  .workers = NEW(cart_worker, threads_for(problem->n_folds)),
                  .fit = &fit};
  cart_worker *first = job.workers;
  *first = cart_worker_new(&job);
  first->on_main_thread = true;
  for (size_t i = 0; i < n; i++) first->rows[i] = (uint32_t)i;
  grow_on(&job, first, (row_list){first->rows, n});
  fit.full = first->grown;
  list_costs(&fit, problem->least_cp * fit.full.risk[0]);
  if ((double)n * (double)job.bins.n_features > most_threaded_values) threads_allow(1);
  if (problem->n_folds) cross_validate(&job);
  return fit;
}
