#include "synth/prior.h"

#include "base/dense.h"
#include "base/memory.h"
#include "base/scalar.h"

#define DEGREES 2.
#define FREE_PENALTY 1e-3

static bool is_free(const prior *p, size_t j) {
  return p->kind[j] == TERM_FREE || p->kind[j] == (p->part == LOCATION ? TERM_CENTRE : TERM_SPREAD);
}

void priors_new(const int *kind, size_t room, prior *priors) {
  double *variance = NEW(double, room);
  for (trend_part part = LOCATION; part < N_PARTS; part++) {
    priors[part] =
        (prior){.part = part, .kind = kind, .variance = variance, .penalty = NEW(double, room)};
  }
}

void prior_extend(prior *p, size_t n) {
  if (p->n == 0) {
    p->common = p->part == LOCATION ? 0.01 : 0.001;
    for (size_t kind = 0; kind < N_TERM_KINDS; kind++) p->spread[kind] = p->common;
  }
  p->spread[TERM_PRODUCT] = 0.01;
  for (size_t j = p->n; j < n; j++) {
    const double usual = p->variance[j] / p->spread[p->kind[j]];
    p->penalty[j] = j == 0 ? FREE_PENALTY : is_free(p, j) ? 0.3 + 0.1 * p->variance[j] : usual;
  }
  p->n = n;
}

/* Shrinking an effect biases every analysis of it. So the share that is taken off falls quickly
 * with the size of the cohort, whatever the evidence says. */
static double effect_shrinkage(const prior *p) {
  double n_effects = 0;
  for (size_t j = 0; j < p->n; j++) n_effects += p->kind[j] == TERM_EFFECT;
  const double scarcity = 25 / p->n_subjects;
  return scarcity * scarcity * (1 + n_effects / 8);
}

/* The posterior precision of a standardised coefficient's Student-t prior, and how far the data
 * determine it, from 0 to 1. */
typedef struct {
  double precision, determined;
} coefficient;

static coefficient assess(const prior *p, size_t j, double mean, double variance) {
  const double determined = clamp(1 - p->penalty[j] * variance, 0, 1);
  const double size = DEGREES * p->spread[p->kind[j]] + p->variance[j] * mean * mean;
  return (coefficient){(DEGREES + determined) / size, determined};
}

/* MacKay's (1992) evidence update, with a Student-t prior in place of his Gaussian one. Each kind
 * starts from one coefficient's worth of the common spread. */
static void learn_spreads(prior *p, const double *mean, const double *variance) {
  double used[N_TERM_KINDS] = {0}, size[N_TERM_KINDS] = {0};
  for (size_t j = 0; j < p->n; j++) {
    if (is_free(p, j)) continue;
    const coefficient c = assess(p, j, mean[j], variance[j]);
    used[p->kind[j]] += c.determined;
    size[p->kind[j]] += c.precision * p->spread[p->kind[j]] * p->variance[j] * mean[j] * mean[j];
  }
  const double all_size = dense_sum(N_TERM_KINDS, size), all_used = dense_sum(N_TERM_KINDS, used);
  p->common = clamp((all_size + 0.5 * p->common) / (all_used + 0.5), 1e-5, 1);
  for (size_t kind = 0; kind < N_TERM_KINDS; kind++) {
    p->spread[kind] = clamp((size[kind] + p->common) / (used[kind] + 1), 1e-5, 2);
  }
}

/* Every coefficient tells a little about who was in the cohort, and under about a hundred subjects
 * that adds up. The kinds that have many, and gain least, then need far stronger evidence. */
static double frugality(const prior *p, int kind) {
  static const double weight[N_TERM_KINDS] = {
      [TERM_BASELINE] = 1, [TERM_HISTORY] = 1, [TERM_PATTERN] = 1, [TERM_FACTORS] = 1,
      [TERM_OWN] = 0.2,    [TERM_ROUGH] = 0.2, [TERM_CLOCK] = 0.2};
  const double scarcity = 110 / at_least(p->n_subjects, 50);
  /* Without its own terms, a long history can wander off. */
  const double length = kind == TERM_OWN ? at_least(p->n_rows / p->n_subjects / 40, 1) : 1;
  return 1 + weight[kind] * scarcity * scarcity * scarcity * scarcity / (length * length);
}

void prior_learn(prior *p, const double *mean, const double *variance, double information) {
  learn_spreads(p, mean, variance);
  double most[N_TERM_KINDS];
  for (size_t kind = 0; kind < N_TERM_KINDS; kind++) most[kind] = INFINITY;
  if (p->part == LOCATION) {
    most[TERM_EFFECT] = at_least(effect_shrinkage(p) * information, 0.3);
    /* These make the correlations within a visit, for which each row is fresh evidence. */
    most[TERM_SURPRISE] = at_least(0.1 * information, 0.3);
  }
  /* Many rows from few subjects are less evidence than they seem, and more about each subject. */
  const double caution = 1 + at_most(5 * p->rows_each / p->n_subjects, 4);
  for (size_t j = 0; j < p->n; j++) {
    if (is_free(p, j)) continue;
    const double precision =
        caution * frugality(p, p->kind[j]) * assess(p, j, mean[j], variance[j]).precision;
    p->penalty[j] = p->variance[j] * at_most(precision, most[p->kind[j]]);
  }
}

/* The loss is twice the covariance of fit and residual, which the penalty gives. */
double prior_lost_spread(const prior *p, const float *location, size_t n_rows) {
  double held = 0;
  for (size_t j = 1; j < p->n; j++) held += p->penalty[j] * location[j] * location[j];
  return log1p(2 * held / (double)n_rows) / 2;
}
