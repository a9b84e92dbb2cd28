#include "trees/boost.h"

#include "base/memory.h"
#include "base/threads.h"
#include "ffi/entries.h"
#include "ffi/trees.h"

#include <float.h>
#include <limits.h>

static boost_problem as_boost_problem(SEXP data, SEXP settings) {
  boost_problem problem = {.x = as_predictors(field(data, "x")),
                           .depth = field_size(settings, "depth", 1, 30),
                           .min_leaf = field_size(settings, "min_leaf", 1, INT_MAX),
                           .n_bins = field_size(settings, "bins", 2, MAX_BINS - 1),
                           .rate = field_number(settings, "rate", 0, 1),
                           .subsample = field_number(settings, "subsample", 0, 1),
                           .ridge = field_number(settings, "ridge", 0, 1e12),
                           .penalty = field_number(settings, "penalty", 0, DBL_MAX)};
  problem.y = field_response(data, problem.x.n_rows, &problem.n_classes);
  require(problem.n_classes != 1, "n_classes");
  return problem;
}

/* `report(round)` is called now and then. The trees come in rounds, one for each score. */
SEXP ffi_boost(SEXP data, SEXP settings, SEXP seed, SEXP report) {
  enum { WORK_PER_REPORT = 1 << 24 };
  const boost_problem problem = as_boost_problem(data, settings);
  const size_t n = problem.x.n_rows, p = problem.x.n_features, n_scores = boost_scores(&problem);
  const size_t n_rounds = field_size(settings, "trees", 1, INT_MAX / n_scores);
  const size_t report_every = size_ceil(WORK_PER_REPORT, n * (p + 1) * n_scores);
  require(Rf_isFunction(report), "report");
  const binned_rows bins = bins_by_quantile(&problem.x, problem.n_bins);
  booster b = booster_new(&problem, &bins, NULL, 0, as_seed(seed));

  SEXP out = PROTECT(NAMED_LIST("start", "trees", "values", "deviance", "gain", "scores"));
  put_copy(out, 0, b.start, n_scores);
  SEXP trees = SET_VECTOR_ELT(out, 1, Rf_allocVector(VECSXP, (R_xlen_t)(n_rounds * n_scores)));
  SEXP values = SET_VECTOR_ELT(out, 2, Rf_allocVector(VECSXP, Rf_xlength(trees)));
  double *deviance = put_doubles(out, 3, n_rounds + 1), *gain = put_doubles(out, 4, p);
  deviance[0] = b.loss / (double)n;
  for (size_t round = 0; round < n_rounds; round++) {
    booster_sample(&b);
    for (size_t at = round * n_scores, k = 0; k < n_scores; k++, at++) {
      R_CheckUserInterrupt();
      booster_grow(&b, k);
      SET_VECTOR_ELT(trees, (R_xlen_t)at, tree_to_r(&b.tree, TREE_WHOLE));
      put_copy(values, at, b.values, tree_nodes(&b.tree));
      for (size_t i = 0; i < b.tree.n_splits; i++) gain[b.tree.feature[i]] += b.tree.gain[i];
    }
    booster_review(&b);
    deviance[round + 1] = b.loss / (double)n;
    if ((round + 1) % report_every) continue;
    SEXP done = PROTECT(Rf_ScalarInteger((int)round + 1));
    Rf_eval(PROTECT(Rf_lang2(report, done)), R_BaseEnv);
    UNPROTECT(2);
  }
  put_copy(out, 5, b.scores, n * n_scores);
  UNPROTECT(1);
  return out;
}

/* Rows go through all the trees a block at a time, to stay in cache. */
enum { PREDICTED_ROWS = 2048 };

typedef struct {
  predictors x;
  size_t n_trees, n_scores;
  tree *trees;
  const double **values;
  uint32_t *spare; /* two blocks per worker */
  double *scores;
} forest_job;

static void predict_block(void *data, size_t block, size_t worker) {
  const forest_job *job = data;
  const size_t first = block * PREDICTED_ROWS;
  const row_list rows = {job->spare + 2 * worker * PREDICTED_ROWS,
                         size_min(PREDICTED_ROWS, job->x.n_rows - first)};
  for (size_t i = 0; i < rows.n; i++) rows.at[i] = (uint32_t)(first + i);
  for (size_t t = 0; t < job->n_trees; t++) {
    boost_add(job->trees + t, job->values[t], &job->x, rows, rows.at + PREDICTED_ROWS,
              job->scores + t % job->n_scores * job->x.n_rows);
  }
}

/* The scores after `rounds` rounds, as a matrix with a row for each of `x`. */
SEXP ffi_boost_scores(SEXP forest, SEXP rounds, SEXP x, SEXP threads) {
  use_threads(threads);
  forest_job job = {.x = as_predictors(x),
                    .n_scores = size_max(1, length_of(field(forest, "start")))};
  const double *start = field_finite(forest, "start", job.n_scores);
  SEXP trees = as_list(field(forest, "trees"), ANY_LENGTH, "trees");
  SEXP values = as_list(field(forest, "values"), length_of(trees), "values");
  job.n_trees = as_size(rounds, 0, length_of(trees) / job.n_scores, "trees") * job.n_scores;
  job.trees = NEW(tree, job.n_trees);
  job.values = NEW(const double *, job.n_trees);
  for (size_t t = 0; t < job.n_trees; t++) {
    job.trees[t] =
        as_tree(VECTOR_ELT(trees, (R_xlen_t)t), TREE_WHOLE, job.x.n_features, INT_MAX / 2);
    job.values[t] =
        as_doubles(VECTOR_ELT(values, (R_xlen_t)t), tree_nodes(job.trees + t), "values");
  }
  const size_t n = job.x.n_rows, n_blocks = size_ceil(n, PREDICTED_ROWS);
  SEXP out = PROTECT(Rf_allocMatrix(REALSXP, (int)n, (int)job.n_scores));
  job.scores = REAL(out);
  for (size_t i = 0; i < n * job.n_scores; i++) job.scores[i] = start[i / n];
  job.spare = NEW_TABLE(uint32_t, threads_for(n_blocks), 2 * PREDICTED_ROWS);
  threads_run(n_blocks, predict_block, &job);
  UNPROTECT(1);
  return out;
}

SEXP ffi_boost_cross_validate(SEXP data, SEXP settings, SEXP seed, SEXP threads) {
  use_threads(threads);
  const boost_problem problem = as_boost_problem(data, settings);
  const size_t n = problem.x.n_rows, n_folds = field_size(settings, "folds", 2, n);
  SEXP out = PROTECT(NAMED_LIST("means", "trees"));
  const double rounds = (double)boost_cross_validate(
      &problem, field_indices(settings, "fold", n, n_folds), n_folds,
      field_size(settings, "trees", 1, INT_MAX), field_size(settings, "patience", 1, INT_MAX),
      as_seed(seed), put_doubles(out, 0, n * boost_scores(&problem)));
  put_copy(out, 1, &rounds, 1);
  UNPROTECT(1);
  return out;
}
