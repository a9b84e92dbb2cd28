#include "trees/bins.h"

#include "base/memory.h"
#include "base/scalar.h"

/* Fixed-length inner loops are the ones that compilers vectorise at -O2. */
enum { RUN = 16 };

binned_rows bins_new(size_t max_rows, size_t max_features) {
  return (binned_rows){.bin = NEW_TABLE(uint8_t, max_rows, max_features),
                       .origin = NEW(float, max_features),
                       .scale = NEW(float, max_features)};
}

static inline void widen_range(size_t n, const float *restrict x, float *restrict least,
                               float *restrict most) {
  for (size_t j = 0; j < n; j++) {
    least[j] = x[j] < least[j] ? x[j] : least[j];
    most[j] = x[j] > most[j] ? x[j] : most[j];
  }
}

static inline void bin_values(size_t n, const float *restrict x, const float *restrict origin,
                              const float *restrict scale, uint8_t *restrict bin) {
  for (size_t j = 0; j < n; j++) {
    const float scaled = x[j] * scale[j];
    const int truncated = (int)scaled;
    bin[j] = (uint8_t)(truncated - (scaled < (float)truncated) - (int)origin[j]);
  }
}

void bins_fill(binned_rows *bins, const float *x, size_t n_rows, size_t n_features, size_t stride) {
  const size_t whole = n_features / RUN * RUN;
  float *least = bins->origin, *most = bins->scale;
  bins->n_rows = n_rows;
  bins->n_features = n_features;
  for (size_t j = 0; j < n_features; j++) least[j] = most[j] = n_rows ? x[j] : 0;
  for (const float *row = x; row < x + n_rows * stride; row += stride) {
    for (size_t j = 0; j < whole; j += RUN) widen_range(RUN, row + j, least + j, most + j);
    widen_range(n_features - whole, row + whole, least + whole, most + whole);
  }
  for (size_t j = 0; j < n_features; j++) {
    /* The floor on the range keeps scaled values exact in a float and within an int. */
    const double size = at_least(fabs((double)least[j]), 1e-20);
    const double range = at_least((double)most[j] - least[j], size * 1e-5);
    bins->scale[j] = (float)exp2(floor(log2((N_BINS - 2) / range)));
    bins->origin[j] = floorf(least[j] * bins->scale[j]);
  }
  for (size_t i = 0; i < n_rows; i++) {
    const float *row = x + i * stride;
    uint8_t *bin = bins->bin + i * n_features;
    for (size_t j = 0; j < whole; j += RUN) {
      bin_values(RUN, row + j, bins->origin + j, bins->scale + j, bin + j);
    }
    bin_values(n_features - whole, row + whole, bins->origin + whole, bins->scale + whole,
               bin + whole);
  }
}

double bins_threshold(const binned_rows *bins, size_t feature, size_t bin) {
  return ((double)bins->origin[feature] + (double)bin) / bins->scale[feature];
}
