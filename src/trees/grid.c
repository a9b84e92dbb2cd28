#include "trees/grid.h"

#include "base/memory.h"
#include "base/scalar.h"

/* Fixed-length inner loops are the ones that compilers vectorise at -O2. */
enum { RUN = 16 };

bin_grid grid_new(size_t max_rows, size_t max_features) {
  const bin_grid grid = {.bins = bins_new(max_rows, max_features, max_features * GRID_BINS),
                         .origin = NEW(float, max_features),
                         .scale = NEW(float, max_features)};
  for (size_t j = 0; j <= max_features; j++) grid.bins.offset[j] = j * GRID_BINS;
  return grid;
}

static inline void widen_range(size_t n, const float *restrict x, float *restrict least,
                               float *restrict most) {
  for (size_t j = 0; j < n; j++) {
    least[j] = x[j] < least[j] ? x[j] : least[j];
    most[j] = x[j] > most[j] ? x[j] : most[j];
  }
}

static inline void bin_values(size_t n, const float *restrict x, const float *restrict origin,
                              const float *restrict scale, uint16_t *restrict bin) {
  for (size_t j = 0; j < n; j++) {
    const float scaled = x[j] * scale[j];
    const int truncated = (int)scaled;
    bin[j] = (uint16_t)(truncated - (scaled < (float)truncated) - (int)origin[j]);
  }
}

static void place_feature(bin_grid *grid, size_t j, float least, float most) {
  /* The floor on the range keeps scaled values exact in a float and within an int. */
  const double size = at_least(fabs((double)least), 1e-20);
  const double range = at_least((double)most - least, size * 1e-5);
  const double step = exp2(-floor(log2((GRID_STEPS - 2) / range)));
  grid->scale[j] = (float)(1 / step);
  grid->origin[j] = floorf(least * grid->scale[j]) - 1;
  for (int bin = 0; bin < GRID_BINS; bin++) {
    const double edge = ((double)grid->origin[j] + bin) * step;
    grid->bins.lowest[j * GRID_BINS + bin] = edge;
    grid->bins.highest[j * GRID_BINS + bin] = edge + step;
  }
}

void grid_fill(bin_grid *grid, const float *x, size_t n_rows, size_t n_features, size_t stride) {
  const size_t whole = n_features / RUN * RUN;
  float *least = grid->origin, *most = grid->scale;
  grid->bins.n_rows = n_rows;
  grid->bins.n_features = n_features;
  for (size_t j = 0; j < n_features; j++) least[j] = most[j] = n_rows ? x[j] : 0;
  for (const float *row = x; row < x + n_rows * stride; row += stride) {
    for (size_t j = 0; j < whole; j += RUN) widen_range(RUN, row + j, least + j, most + j);
    widen_range(n_features - whole, row + whole, least + whole, most + whole);
  }
  for (size_t j = 0; j < n_features; j++) place_feature(grid, j, least[j], most[j]);
  for (size_t i = 0; i < n_rows; i++) {
    const float *row = x + i * stride;
    uint16_t *bin = grid->bins.bin + i * n_features;
    for (size_t j = 0; j < whole; j += RUN) {
      bin_values(RUN, row + j, grid->origin + j, grid->scale + j, bin + j);
    }
    bin_values(n_features - whole, row + whole, grid->origin + whole, grid->scale + whole,
               bin + whole);
  }
}
