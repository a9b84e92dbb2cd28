#include "synth/prior.h"

#include "base/scalar.h"

#define DEGREES 4.
#define FREE_PENALTY 1e-3
/* How many coefficients' worth of the common spread each kind starts from. */
#define POOLING 1.

static bool is_free(const prior *p, size_t j) {
  return p->kind[j] == TERM_FREE || p->kind[j] == (p->part == LOCATION ? TERM_CENTRE : TERM_SPREAD);
}

void prior_start(prior *p) {
  p->common = p->part == LOCATION ? 0.01 : 0.001;
  for (size_t kind = 0; kind < N_TERM_KINDS; kind++) p->spread[kind] = p->common;
  for (size_t j = 0; j < p->n; j++) {
    p->penalty[j] = j == 0          ? FREE_PENALTY
                    : is_free(p, j) ? .3 + 0.1 * p->variance[j]
                                    : p->variance[j] / p->common;
  }
}

/* Shrinking an effect biases every analysis of it. So the share that is taken off falls quickly
 * with the size of the cohort, whatever the evidence says. */
static double effect_shrinkage(const prior *p) {
  double n_effects = 0;
  for (size_t j = 0; j < p->n; j++) n_effects += p->kind[j] == TERM_EFFECT;
  const double scarcity = 60 / p->n_subjects;
  return scarcity * scarcity * (1 + n_effects / 8);
}

/* MacKay's (1992) evidence update, with a Student-t prior in place of his Gaussian one. */
void prior_learn(prior *p, const double *mean, const double *variance, double information) {
  double used[N_TERM_KINDS] = {0}, size[N_TERM_KINDS] = {0}, all_used = 0, all_size = 0;
  for (size_t j = 0; j < p->n; j++) {
    if (is_free(p, j)) continue;
    const double share = clamp(1 - p->penalty[j] * variance[j], 0, 1);
    const double weight =
        (DEGREES + share) / (DEGREES * p->spread[p->kind[j]] + p->variance[j] * mean[j] * mean[j]);
    const double square = weight * p->spread[p->kind[j]] * p->variance[j] * mean[j] * mean[j];
    used[p->kind[j]] += share;
    size[p->kind[j]] += square;
    all_used += share;
    all_size += square;
  }
  p->common = clamp((all_size + 0.5 * p->common) / (all_used + 0.5), 1e-5, 1);
  for (size_t kind = 0; kind < N_TERM_KINDS; kind++) {
    p->spread[kind] = clamp((size[kind] + POOLING * p->common) / (used[kind] + POOLING), 1e-5, 2);
  }
  const double most = p->part == LOCATION ? effect_shrinkage(p) * information : INFINITY;
  for (size_t j = 0; j < p->n; j++) {
    if (is_free(p, j)) continue;
    const double share = clamp(1 - p->penalty[j] * variance[j], 0, 1);
    double weight =
        (DEGREES + share) / (DEGREES * p->spread[p->kind[j]] + p->variance[j] * mean[j] * mean[j]);
    if (p->kind[j] == TERM_EFFECT) weight = at_most(weight, at_least(most, 0.3));
    p->penalty[j] = weight * p->variance[j];
  }
}
