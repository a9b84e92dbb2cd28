#include "trees/bins.h"

#include "base/memory.h"
#include "base/scalar.h"

#include <R_ext/Utils.h>

enum { LEAST_SAMPLE = 1024, SAMPLE_PER_BIN = 4, ROWS_PER_BLOCK = 512 };

binned_rows bins_new(size_t max_rows, size_t max_features, size_t max_bins) {
  return (binned_rows){.n_rows = max_rows,
                       .n_features = max_features,
                       .bin = memory_take_unset(max_rows * max_features, sizeof(uint16_t)),
                       .offset = NEW(size_t, max_features + 1),
                       .kind = NEW(feature_kind, max_features),
                       .lowest = NEW(double, max_bins),
                       .highest = NEW(double, max_bins)};
}

/* A sorted sample of the values that are not missing. It holds the least, so that a rare low value
 * gets a bin of its own, as a rare high one does. */
static size_t sample_values(const double *column, row_list rows, size_t most, keyed *sample) {
  const size_t wanted = size_max(LEAST_SAMPLE, SAMPLE_PER_BIN * most);
  size_t n = 0;
  double least = INFINITY;
  for (size_t i = 0; i < rows.n; i++) {
    const double value = column[rows.at[i]];
    least = at_most(value, least);
    /* A hash of the place, since a stride could be in step with the rows' order. */
    const uint64_t lot = (uint32_t)(i * 2654435769U) * (uint64_t)rows.n >> 32;
    if (lot < wanted && !isnan(value)) sample[n++].key = value;
  }
  if (rows.n > wanted) sample[n++].key = least;
  keys_sort(sample, n);
  return n;
}

/* The share of values in the first `part` of the bins. Tails get narrower bins, since their values
 * lie further apart. */
static double share_below(double part) { return part * (0.2 + part * (2.4 - 1.6 * part)); }

/* Stores the top value of each bin but the last, which is open, and counts them. */
static size_t choose_cuts(const keyed *sample, size_t n, size_t most, double *cuts) {
  size_t distinct = n > 0, n_cuts = 0, next = 1;
  for (size_t i = 1; i < n; i++) distinct += sample[i].key > sample[i - 1].key;
  for (size_t start = 0, end = 0; start < n && n_cuts + 1 < most; start = end) {
    while (end < n && sample[end].key == sample[start].key) end++;
    size_t passed = 0;
    for (; distinct >= most && next <= most; next++, passed++) {
      if (share_below((double)next / (double)most) * (double)n > (double)end) break;
    }
    /* A value that fills several bins gets one to itself. */
    const bool is_open = start && (!n_cuts || cuts[n_cuts - 1] < sample[start - 1].key);
    if (passed > 1 && is_open && n_cuts + 2 < most) cuts[n_cuts++] = sample[start - 1].key;
    if (passed || distinct < most) cuts[n_cuts++] = sample[start].key;
  }
  return n_cuts;
}

/* Several binary searches go in step, to hide the wait for each load. */
static void assign_bins(const binned_rows *bins, size_t feature, const double *column,
                        row_list rows, const double *cuts, size_t n_cuts) {
  enum { AT_ONCE = 8 };
  for (size_t i = 0; i < rows.n; i += AT_ONCE) {
    uint32_t row[AT_ONCE];
    size_t below[AT_ONCE] = {0};
#pragma GCC unroll 8
    for (size_t k = 0; k < AT_ONCE; k++) row[k] = rows.at[size_min(i + k, rows.n - 1)];
    for (size_t n = n_cuts + 1, half = n / 2; half > 0; n -= half, half = n / 2) {
#pragma GCC unroll 8
      for (size_t k = 0; k < AT_ONCE; k++) {
        below[k] += half & -(size_t)(cuts[below[k] + half - 1] < column[row[k]]);
      }
    }
#pragma GCC unroll 8
    for (size_t k = 0; k < AT_ONCE; k++) {
      *bin_at(bins, row[k], feature) = (uint16_t)((below[k] + 1) * !isnan(column[row[k]]));
    }
  }
}

void bins_zoom(const binned_rows *bins, const predictors *x, size_t feature, row_list rows,
               keyed *items, double *cuts) {
  const size_t most = bins_of(bins, feature) - 1;
  const size_t n = sample_values(x->columns[feature], rows, most, items);
  assign_bins(bins, feature, x->columns[feature], rows, cuts, choose_cuts(items, n, most, cuts));
}

static void fill_feature(const binned_rows *bins, size_t feature, const double *column,
                         row_list rows, const double *cuts) {
  if (bins->kind[feature] == FEATURE_FACTOR) {
    for (size_t i = 0; i < rows.n; i++) {
      *bin_at(bins, rows.at[i], feature) = (uint16_t)at_least(column[rows.at[i]], MISSING_BIN);
    }
    return;
  }
  assign_bins(bins, feature, column, rows, cuts, bins_of(bins, feature) - 2);
  for (size_t i = 0; i < rows.n; i++) {
    const size_t place = bins->offset[feature] + *bin_at(bins, rows.at[i], feature);
    bins->lowest[place] = at_most(column[rows.at[i]], bins->lowest[place]);
    bins->highest[place] = at_least(column[rows.at[i]], bins->highest[place]);
  }
}

binned_rows bins_by_quantile(const predictors *x, size_t most) {
  const size_t n = x->n_rows, p = x->n_features;
  size_t max_bins = 0;
  for (size_t j = 0; j < p; j++) max_bins += 1 + size_max(most, (size_t)x->n_levels[j]);
  const binned_rows bins = bins_new(n, p, max_bins);
  const void *mark = memory_mark();
  const row_list all = {NEW(uint32_t, n), n};
  keyed *sample = memory_take_unset(2 * n + 2, sizeof(keyed));
  double *cuts = NEW_TABLE(double, p, most);
  for (size_t i = 0; i < n; i++) all.at[i] = (uint32_t)i;
  for (size_t j = 0; j < p; j++) {
    size_t n_bins = (size_t)x->n_levels[j];
    bins.kind[j] = n_bins ? FEATURE_FACTOR : FEATURE_ORDERED;
    if (n_bins == 0) {
      const size_t n_sampled = sample_values(x->columns[j], all, most, sample);
      n_bins = 1 + choose_cuts(sample, n_sampled, most, cuts + j * most);
    }
    bins.offset[j + 1] = bins.offset[j] + 1 + n_bins;
  }
  for (size_t i = 0; i < max_bins; i++) bins.lowest[i] = INFINITY, bins.highest[i] = -INFINITY;
  for (size_t first = 0; first < n; first += ROWS_PER_BLOCK) {
    R_CheckUserInterrupt();
    const row_list block = {all.at + first, size_min(ROWS_PER_BLOCK, n - first)};
    for (size_t j = 0; j < p; j++) fill_feature(&bins, j, x->columns[j], block, cuts + j * most);
  }
  for (size_t j = 0; j < p; j++) {
    for (size_t i = bins.offset[j]; i < bins.offset[j + 1]; i++) {
      if (bins.lowest[i] < bins.highest[i]) bins.kind[j] = FEATURE_COARSE;
    }
  }
  memory_release(mark);
  return bins;
}
