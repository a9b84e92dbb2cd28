#ifndef LONGSYNTH_TREES_BINS_H
#define LONGSYNTH_TREES_BINS_H

#include "trees/keys.h"
#include "trees/tree.h"

enum { MISSING_BIN = 0, MAX_BINS = 65536 };

typedef enum {
  FEATURE_ORDERED,
  FEATURE_COARSE, /* ordered, and some bin holds several values */
  FEATURE_FACTOR  /* a bin per level */
} feature_kind;

/* Rows with each feature cut into bins. Feature j owns places offset[j] to offset[j + 1] - 1 of a
 * histogram, and of the bounds that enclose each bin's values. */
typedef struct {
  size_t n_rows, n_features;
  uint16_t *bin; /* row-major */
  size_t *offset;
  feature_kind *kind;
  double *lowest, *highest;
} binned_rows;

/* Main thread only. */
binned_rows bins_new(size_t max_rows, size_t max_features, size_t max_bins);

static inline size_t bins_of(const binned_rows *bins, size_t feature) {
  return bins->offset[feature + 1] - bins->offset[feature];
}

static inline uint16_t *bin_at(const binned_rows *bins, uint32_t row, size_t feature) {
  return bins->bin + row * bins->n_features + feature;
}

/* Cuts each number into at most `most` bins, near quantiles. Main thread only. */
binned_rows bins_by_quantile(const predictors *x, size_t most);

/* Spreads these rows over all the bins of one feature again, by their own quantiles. The bounds are
 * not updated. `items` has room for 2 rows.n + 2, and `cuts` for the feature's bins. */
void bins_zoom(const binned_rows *bins, const predictors *x, size_t feature, row_list rows,
               keyed *items, double *cuts);

#endif
