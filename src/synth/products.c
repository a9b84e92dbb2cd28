#include "synth/products.h"

#include "base/dense.h"
#include "base/memory.h"

#include <string.h>

enum { CANDIDATES = 32, TILE = 64, MOST_ROWS = 40000 };
/* In standard errors. Of some five hundred products, one in thirty sets passes it by chance. */
#define LEAST_SCORE 4.

typedef struct {
  size_t n, feature[CANDIDATES];
  float mean[CANDIDATES];
} candidate_list;

product_workspace product_workspace_new(size_t max_rows) {
  return (product_workspace){{NEW(float, max_rows), NEW(float, max_rows)}};
}

static double strength_of(const trend *t, const double *variance, size_t j) {
  const double location = t->part[LOCATION][j], scale = t->part[SCALE] ? t->part[SCALE][j] : 0;
  return (location * location + scale * scale) * variance[j];
}

static candidate_list strongest_terms(const design *d, const term_list *terms, const trend *t,
                                      const double *variance) {
  candidate_list list = {0};
  for (size_t j = 1; j < d->n_features; j++) {
    if (terms->right[j] != SLOT_ONE) continue;
    size_t at = list.n;
    list.n = size_min(list.n + 1, CANDIDATES);
    for (; at > 0 && strength_of(t, variance, list.feature[at - 1]) < strength_of(t, variance, j);
         at--) {
      if (at < CANDIDATES) list.feature[at] = list.feature[at - 1];
    }
    if (at < CANDIDATES) list.feature[at] = j;
  }
  const size_t skip = d->n_rows / 2000 + 1, count = size_ceil(d->n_rows, skip);
  for (size_t i = 0; i < d->n_rows; i += skip) {
    for (size_t k = 0; k < list.n; k++)
      list.mean[k] += d->x[i * d->stride + list.feature[k]] / (float)count;
  }
  return list;
}

/* Raises each pair's entry of `best` to its squared score for one part of the trend. */
static void score_pairs(const design *d, const candidate_list *list, const float *slopes,
                        float *best) {
  float score[CANDIDATES * CANDIDATES] = {0}, spread[CANDIDATES * CANDIDATES] = {0};
  float x[2][TILE * CANDIDATES] = {{0}}, weighted[2][TILE * CANDIDATES];
  double usual = 0;
  for (size_t i = 0; i < d->n_rows; i++) usual += slopes[i] * slopes[i] / (double)d->n_rows;
  for (size_t row = 0; row < d->n_rows; row += TILE * size_ceil(d->n_rows, MOST_ROWS)) {
    const size_t n = size_min(TILE, d->n_rows - row);
    for (size_t i = 0; i < n; i++) {
      const float *from = d->x + (row + i) * d->stride, slope = slopes[row + i];
      float *plain = x[0] + i * CANDIDATES, *square = x[1] + i * CANDIDATES;
      for (size_t k = 0; k < list->n; k++) plain[k] = from[list->feature[k]] - list->mean[k];
      for (size_t k = 0; k < CANDIDATES; k++) square[k] = plain[k] * plain[k] + 1e-9F;
      /* Where an answer never occurs, its slopes are all small and alike: no measure of spread. */
      dense_scale_float(CANDIDATES, slope + 1e-12F - 1e-12F, plain, weighted[0] + i * CANDIDATES);
      dense_scale_float(CANDIDATES, slope * slope + (float)(0.1 * usual + 1e-12), square,
                        weighted[1] + i * CANDIDATES);
    }
    const product_shape shape = {CANDIDATES, CANDIDATES, n, 1, CANDIDATES, CANDIDATES, CANDIDATES};
    dense_product_float(&shape, weighted[0], x[0], score);
    dense_product_float(&shape, weighted[1], x[1], spread);
  }
  for (size_t i = 0; i < CANDIDATES * CANDIDATES; i++) {
    const float squared = score[i] * score[i] / (spread[i] + 1e-9F);
    if (squared > best[i]) best[i] = squared;
  }
}

static bool is_listed(const term_list *terms, int left, int right) {
  for (size_t j = 0; j < terms->n; j++) {
    const int a = terms->left[j], b = terms->right[j];
    if ((a == left && b == right) || (a == right && b == left)) return true;
  }
  return false;
}

/* The rows spread out in place, from the last. */
static void widen(design *d, size_t n_new, size_t (*pairs)[2]) {
  const size_t stride = design_stride(d->n_features + n_new);
  for (size_t i = d->n_rows; i-- > 0;) {
    float *x = memmove(d->x + i * stride, d->x + i * d->stride, d->n_features * sizeof(float));
    for (size_t k = 0; k < n_new; k++) x[d->n_features + k] = x[pairs[k][0]] * x[pairs[k][1]];
    for (size_t j = d->n_features + n_new; j < stride; j++) x[j] = 0;
  }
  d->n_features += n_new;
  d->stride = stride;
}

bool add_products(design *d, term_list *terms, const trend *t, const double *variance,
                  likelihood_workspace *likelihood, const product_workspace *work) {
  const candidate_list list = strongest_terms(d, terms, t, variance);
  trend_sums sums = {.slopes = {work->slopes[LOCATION], work->slopes[SCALE]}};
  likelihood_sum(d, t, 1, likelihood, &sums);
  float best[CANDIDATES * CANDIDATES] = {0};
  for (size_t part = 0; part < N_PARTS && t->part[part]; part++) {
    score_pairs(d, &list, work->slopes[part], best);
  }
  size_t n_new = 0, pairs[MAX_PRODUCTS][2];
  while (n_new < MAX_PRODUCTS) {
    size_t top = 0;
    for (size_t a = 0; a < list.n; a++) {
      for (size_t b = 0; b <= a; b++)
        top = best[a * CANDIDATES + b] > best[top] ? a * CANDIDATES + b : top;
    }
    if (!(best[top] > LEAST_SCORE * LEAST_SCORE)) break;
    best[top] = 0;
    const size_t a = list.feature[top / CANDIDATES], b = list.feature[top % CANDIDATES];
    if (is_listed(terms, terms->left[a], terms->left[b])) continue;
    terms->left[terms->n] = terms->left[a];
    terms->right[terms->n] = terms->left[b];
    terms->kind[terms->n++] = TERM_PRODUCT;
    pairs[n_new][0] = a;
    pairs[n_new++][1] = b;
  }
  if (n_new > 0) widen(d, n_new, pairs);
  return n_new > 0;
}
