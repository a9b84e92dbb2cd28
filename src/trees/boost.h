#ifndef LONGSYNTH_TREES_BOOST_H
#define LONGSYNTH_TREES_BOOST_H

#include "base/random.h"
#include "trees/grow.h"

/* Gradient boosting with Newton steps. A row has one score, which is its mean or its log odds, or
 * with more than two classes one score for each. */

typedef struct {
  predictors x;
  const double *y;  /* numbers of about unit size, or classes from 0 */
  size_t n_classes; /* 0 for regression */
  size_t depth, min_leaf, n_bins;
  double rate, subsample, ridge;
  double penalty; /* what a split must gain, in units of what a useless one gains on average */
} boost_problem;

static inline size_t boost_scores(const boost_problem *problem) {
  return problem->n_classes > 2 ? problem->n_classes : 1;
}

/* One model being fitted. It keeps the scores of all rows, whether or not it learns from them. */
typedef struct {
  const boost_problem *problem;
  const binned_rows *bins;
  const int *fold; /* per row, or NULL; the rows of fold `held_out` are not learnt from */
  int held_out;
  random_stream stream;
  double *start;          /* per score */
  double *scores, *means; /* score-major */
  double loss, held_loss; /* summed deviances, as of the last booster_review() */
  tree tree;              /* the latest */
  double *values;         /* what it adds to the score, by node */
  row_list sampled, *node_rows;
  uint32_t *rows;
  row_targets *targets;
  tree_workspace growing;
} booster;

/* Main thread only. */
booster booster_new(const boost_problem *problem, const binned_rows *bins, const int *fold,
                    int held_out, uint64_t seed);

/* A round draws a sample of the rows, grows a tree for each score, and reviews the fit. */
void booster_sample(booster *b);
void booster_grow(booster *b, size_t score);
void booster_review(booster *b);

/* Adds what a tree predicts to these rows' scores. */
void boost_add(const tree *t, const double *values, const predictors *x, row_list rows,
               uint32_t *spare, double *scores);

/* Fits a model without each fold, side by side, until the held-out loss has not fallen for
 * `patience` rounds. Stores each row's held-out means from the best round, and returns that round.
 */
size_t boost_cross_validate(const boost_problem *problem, const int *fold, size_t n_folds,
                            size_t max_rounds, size_t patience, uint64_t seed, double *means);

#endif
