#ifndef LONGSYNTH_TREES_GRID_H
#define LONGSYNTH_TREES_GRID_H

#include "trees/bins.h"

enum { GRID_STEPS = 64, GRID_BINS = GRID_STEPS + 1 };

/* Features cut at multiples of a power of two. Thresholds are then round numbers that belong to
 * no row, and comparing a value with one agrees exactly with comparing its bin. */
typedef struct {
  binned_rows bins;
  float *origin, *scale; /* per feature: the bin is floor(x scale) - origin */
} bin_grid;

/* Main thread only. */
bin_grid grid_new(size_t max_rows, size_t max_features);

/* Bins the first `n_features` of each row of x; rows are `stride` apart. None is missing. */
void grid_fill(bin_grid *grid, const float *x, size_t n_rows, size_t n_features, size_t stride);

#endif
