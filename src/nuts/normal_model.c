#include "nuts/normal_model.h"

#include "base/cholesky.h"
#include "base/dense.h"
#include "base/memory.h"
#include "base/simd.h"

#include <math.h>
#include <string.h>

/* Square matrices are stored by rows of `stride` numbers. */
typedef struct {
  const normal_model *model;
  size_t stride;
  double *inverse;  /* G, the inverse of B */
  double *factor;   /* L = T G, so that the covariance is L L' */
  double *weighted; /* L with each row times the prior's slope in that row's variance */
  double *inner, *slope;
  double *diagonal, *row; /* of B */
} workspace;

/* A position holds B row by row, scaled so that the likelihood gives each entry unit variance. The
 * diagonal is on the log scale. */
static double entry_unit(const normal_model *m) { return 1 / sqrt(m->n_rows); }
static double log_diagonal_unit(const normal_model *m) { return 1 / sqrt(2 * m->n_rows); }

static void clear(const workspace *w, double *matrix) {
  memset(matrix, 0, w->model->p * w->stride * sizeof(double));
}

static void find_factor(const workspace *w, const double *x) {
  const normal_model *m = w->model;
  const size_t p = m->p, stride = w->stride;
  clear(w, w->inverse);
  for (size_t i = 0; i < p; i++) {
    const double *entries = x + packed_size(i);
    w->diagonal[i] = exp(entries[i] * log_diagonal_unit(m));
    dense_scale(i, -entry_unit(m) / w->diagonal[i], entries, w->row);
    const product_shape earlier = {1, size_pad(i, SIMD_PAD), i, 0, 1, stride, stride};
    dense_product(&earlier, w->row, w->inverse, w->inverse + i * stride);
    w->inverse[i * stride + i] = 1 / w->diagonal[i];
  }
  clear(w, w->factor);
  for (size_t j = 0; j < p; j += SIMD_PAD) {
    const product_shape band = {p, SIMD_PAD, p - j, 1, p, stride, stride};
    dense_product(&band, m->root + j * p, w->inverse + j * stride + j, w->factor + j);
  }
}

static double variance_of(const workspace *w, size_t j) {
  return dense_dot(w->stride, w->factor + j * w->stride, w->factor + j * w->stride);
}

/* The prior's terms in the variances. Leaves the upper triangle of G L' W L in `slope`, which is
 * minus the transpose of their gradient in B. */
static double variance_prior(const workspace *w) {
  const normal_model *m = w->model;
  const size_t p = m->p, stride = w->stride;
  const double power = (double)p + 2 * (m->lkj_shape - 1);
  double total = 0;
  for (size_t j = 0; j < p; j++) {
    const double variance = variance_of(w, j), ratio = m->unit[j] / m->cauchy_scale;
    const double excess = variance * ratio * ratio;
    total -= power / 2 * log(variance) + log1p(excess);
    const double weight = -(power + 2 * excess / (1 + excess)) / variance;
    dense_scale(stride, weight, w->factor + j * stride, w->weighted + j * stride);
  }
  clear(w, w->inner);
  clear(w, w->slope);
  for (size_t i = 0; i < p; i += SIMD_PAD) {
    const size_t rows = size_min(SIMD_PAD, p - i), corner = i * stride + i;
    const product_shape inner = {rows, stride - i, p, 1, stride, stride, stride};
    dense_product(&inner, w->factor + i, w->weighted + i, w->inner + corner);
    const product_shape slope = {rows, stride - i, i + rows, stride, 1, stride, stride};
    dense_product(&slope, w->inverse + i * stride, w->inner + i, w->slope + corner);
  }
  return total;
}

static double log_density(size_t n, const double *x, double *gradient, void *data) {
  (void)n;
  const workspace *w = data;
  const normal_model *m = w->model;
  const double unit = entry_unit(m), log_unit = log_diagonal_unit(m);
  find_factor(w, x);
  double total = variance_prior(w);
  for (size_t i = 0; i < m->p; i++) {
    const double *entries = x + packed_size(i), *slope = w->slope + i;
    double *out = gradient + packed_size(i);
    for (size_t j = 0; j < i; j++) out[j] = -entries[j] - unit * slope[j * w->stride];
    /* The determinant's power, from the likelihood, the LKJ prior and the change of variables. */
    const double power = m->n_rows - 2 * ((double)m->p + m->lkj_shape) + (double)i + 2;
    const double b = w->diagonal[i], square = m->n_rows * b * b;
    total += power * log_unit * entries[i] - (square + dense_dot(i, entries, entries)) / 2;
    out[i] = log_unit * (power - square - b * slope[i * w->stride]);
  }
  return isfinite(total) ? total : -INFINITY;
}

static void report(const double *x, double *variables, void *data) {
  const workspace *w = data;
  const size_t p = w->model->p, stride = w->stride;
  find_factor(w, x);
  double *correlation = variables + p;
  for (size_t j = 0; j < p; j++) {
    const double sd = sqrt(variance_of(w, j));
    double *row = w->factor + j * stride;
    variables[j] = sd * w->model->unit[j];
    dense_scale(stride, 1 / sd, row, row);
    for (size_t i = 0; i < j; i++) *correlation++ = dense_dot(stride, w->factor + i * stride, row);
  }
}

target normal_model_target(const normal_model *model) {
  const size_t p = model->p, stride = size_pad(p, SIMD_PAD);
  workspace *w = NEW(workspace, 1);
  *w = (workspace){.model = model,
                   .stride = stride,
                   .inverse = NEW_TABLE(double, p, stride),
                   .factor = NEW_TABLE(double, p, stride),
                   .weighted = NEW_TABLE(double, p, stride),
                   .inner = NEW_TABLE(double, p, stride),
                   .slope = NEW_TABLE(double, p, stride),
                   .diagonal = NEW(double, p),
                   .row = NEW(double, p)};
  return (target){packed_size(p), log_density, report, w};
}
