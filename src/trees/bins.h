#ifndef LONGSYNTH_TREES_BINS_H
#define LONGSYNTH_TREES_BINS_H

#include <stddef.h>
#include <stdint.h>

enum { N_BINS = 64 };

/* Features cut at multiples of a power of two. Thresholds are then round numbers that belong to
 * no row, and comparing a value with one agrees exactly with comparing its bin. */
typedef struct {
  size_t n_rows, n_features;
  uint8_t *bin;          /* row-major */
  float *origin, *scale; /* per feature: the bin is floor(x scale) - origin */
} binned_rows;

/* Main thread only. */
binned_rows bins_new(size_t max_rows, size_t max_features);

/* Bins the first `n_features` of each row of x; rows are `stride` apart. */
void bins_fill(binned_rows *bins, const float *x, size_t n_rows, size_t n_features, size_t stride);

/* The least value that falls in `bin`. */
double bins_threshold(const binned_rows *bins, size_t feature, size_t bin);

#endif
