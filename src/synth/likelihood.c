#include "synth/likelihood.h"

#include "base/cholesky.h"
#include "base/dense.h"
#include "base/memory.h"

#define SIMD_TEMPLATE "synth/likelihood_template.h"
#include "base/simd_each.h"

/* Products run in single precision, and are moved to double after this many tiles. */
enum { TILES_PER_FLUSH = 8 };

likelihood_workspace likelihood_workspace_new(size_t max_stride) {
  return (likelihood_workspace){.weighted = NEW_TABLE(float, LIKELIHOOD_TILE, max_stride),
                                .partial = NEW_TABLE(float, max_stride + 1, max_stride * N_PARTS)};
}

/* One part's running sums: X'WX in the first `stride` rows, and X'y in the next. */
static float *partial_sums(const design *d, likelihood_workspace *work, size_t part) {
  return work->partial + part * (d->stride + 1) * d->stride;
}

static void add_moment(const design *d, const float *x, const float *y, size_t n, float *partial) {
  const product_shape shape = {1, size_pad(d->n_features, SIMD_PAD), n, 0, 1, d->stride, 0};
  dense_product_float(&shape, y, x, partial + d->stride * d->stride);
}

/* The lower triangle of weighted' x, four rows at a time. */
static void add_gram(const design *d, const float *x, const float *weighted, size_t n,
                     float *partial) {
  for (size_t i = 0; i < d->n_features; i += 4) {
    const product_shape shape = {4,        size_pad(i + 4, SIMD_PAD), n, 1, d->stride, d->stride,
                                 d->stride};
    dense_product_float(&shape, weighted + i, x, partial + i * d->stride);
  }
}

/* The first column and the diagonal of x' x, where the first feature is 1. */
static void add_gram_edges(const design *d, const float *x, size_t n, float *partial) {
  for (size_t first = 0; first < d->n_features; first += SIMD_PAD) {
    float sum[SIMD_PAD] = {0}, squares[SIMD_PAD] = {0};
    for (const float *row = x + first; row < x + n * d->stride; row += d->stride) {
      for (size_t k = 0; k < SIMD_PAD; k++) sum[k] += row[k], squares[k] += row[k] * row[k];
    }
    for (size_t k = 0, j = first; k < SIMD_PAD; k++, j++) {
      partial[j * d->stride] += j ? sum[k] : 0;
      partial[j * d->stride + j] += squares[k];
    }
  }
}

static void flush(const design *d, float *partial, double *gram, double *moment) {
  float *vector = partial + d->stride * d->stride;
  for (size_t j = 0; moment && j < d->n_features; j++) moment[j] += vector[j];
  memset(vector, 0, d->stride * sizeof(float));
  if (!gram) return;
  for (size_t i = 0; i < d->n_features; i++) {
    for (size_t j = 0; j <= i; j++) *gram++ += partial[i * d->stride + j];
  }
  memset(partial, 0, d->stride * d->stride * sizeof(float));
}

static bool flush_is_due(const design *d, size_t row, size_t skip) {
  const size_t tile = row / (skip * LIKELIHOOD_TILE);
  return (tile + 1) % TILES_PER_FLUSH == 0 || row + skip * LIKELIHOOD_TILE >= d->n_rows;
}

void design_moments(const design *d, const float *response, bool briefly,
                    likelihood_workspace *work, double *gram, double *moment) {
  for (size_t row = 0; row < d->n_rows; row += LIKELIHOOD_TILE) {
    const size_t n = size_min(LIKELIHOOD_TILE, d->n_rows - row);
    const float *x = d->x + row * d->stride;
    add_moment(d, x, response + row, n, work->partial);
    if (briefly) {
      add_gram_edges(d, x, n, work->partial);
    } else {
      add_gram(d, x, x, n, work->partial);
    }
    if (flush_is_due(d, row, 1)) flush(d, work->partial, gram, moment);
  }
}

static void add_derivatives(const design *d, const float *x, size_t n, const tile_terms *terms,
                            size_t part, const trend_sums *sums, likelihood_workspace *work) {
  float *partial = partial_sums(d, work, part), slope[LIKELIHOOD_TILE];
  for (size_t i = 0, row = (size_t)(x - d->x) / d->stride; sums->slopes[part] && i < n; i++) {
    sums->slopes[part][row + i] = (float)terms->slope[part][i];
  }
  if (sums->gradient[part]) {
    for (size_t i = 0; i < n; i++) slope[i] = (float)terms->slope[part][i];
    /* Denormal slopes would slow the product a hundredfold. */
    for (size_t i = 0; i < n; i++) slope[i] = slope[i] + 1e-12F - 1e-12F;
    add_moment(d, x, slope, n, partial);
  }
  if (!sums->hessian[part]) return;
  for (size_t i = 0; i < n; i++) {
    dense_scale_float(d->stride, (float)terms->curvature[part][i], x + i * d->stride,
                      work->weighted + i * d->stride);
  }
  add_gram(d, x, work->weighted, n, partial);
}

void likelihood_terms(const outcome *outcomes, size_t n, bool yes_or_no, tile_terms *terms) {
  bool is_restricted = false;
  for (size_t i = 0; i < n; i++) {
    terms->lower[i] = outcomes[i].lower;
    terms->upper[i] = outcomes[i].upper;
    terms->limit[i] = outcomes[i].limit;
    terms->excluded_lower[i] = outcomes[i].excluded_lower;
    terms->excluded_upper[i] = outcomes[i].excluded_upper;
    is_restricted |=
        (outcomes[i].limit < OPEN_END) | (outcomes[i].excluded_lower < outcomes[i].excluded_upper);
  }
  for (size_t i = n; i < size_pad(n, SIMD_PAD); i++) {
    terms->lower[i] = terms->value[LOCATION][i] = terms->value[SCALE][i] = 0;
    terms->excluded_lower[i] = terms->excluded_upper[i] = 0;
    terms->upper[i] = terms->limit[i] = 1;
  }
  (yes_or_no ? SIMD_PICK(yes_or_no_terms) : SIMD_PICK(interval_terms))(terms, n);
  if (is_restricted) SIMD_PICK(restriction_terms)(terms, n);
}

void likelihood_sum(const design *d, const trend *t, size_t skip, likelihood_workspace *work,
                    trend_sums *sums) {
  const size_t n_parts = t->part[SCALE] ? N_PARTS : 1, width = size_pad(d->n_features, SIMD_PAD);
  tile_terms terms;
  for (size_t row = 0; row < d->n_rows; row += skip * LIKELIHOOD_TILE) {
    const size_t n = size_min(LIKELIHOOD_TILE, d->n_rows - row);
    const float *x = d->x + row * d->stride;
    for (size_t part = 0; part < n_parts; part++) {
      for (size_t i = 0; i < n; i++) {
        terms.value[part][i] = dense_dot_float(width, x + i * d->stride, t->part[part]);
      }
    }
    likelihood_terms(d->outcomes + row, n, n_parts == 1, &terms);
    for (size_t i = 0; i < n; i++) sums->loss += terms.loss[i];
    for (size_t part = 0; part < n_parts; part++) {
      add_derivatives(d, x, n, &terms, part, sums, work);
      if (flush_is_due(d, row, skip)) {
        flush(d, partial_sums(d, work, part), sums->hessian[part], sums->gradient[part]);
      }
    }
  }
}
