#include "trees/histogram.h"

#include "base/scalar.h"

/* A power of two, so that whole targets stay exact. Half of the range is left for rounding. */
static double unit_for(double total) {
  int exponent;
  frexp(at_least(total, 1e-20), &exponent);
  return ldexp(1, exponent - 30);
}

void tallies_convert(row_tallies *tallies, row_list rows) {
  const row_targets *from = tallies->targets.rows;
  const tally sign_bit = {INT32_MIN, INT32_MIN, INT32_MIN, INT32_MIN};
  double size = 0, weight = 0;
  for (size_t i = 0; i < rows.n; i++) {
    const row_targets sizes = (row_targets)((tally)from[rows.at[i]] & ~sign_bit);
    size += sizes[0] + sizes[1] + sizes[2];
    weight += sizes[TARGET_WEIGHT];
  }
  const bool single = tallies->targets.single;
  tallies->target_unit = unit_for(size);
  tallies->weight_unit = single ? unit_for(weight) : 1;
  const float scale = (float)(1 / tallies->target_unit);
  const row_targets scales = {scale, scale, scale, (float)(1 / tallies->weight_unit)};
  const row_targets half = {0.5F, 0.5F, 0.5F, 0.5F};
  for (size_t i = 0; i < rows.n; i++) {
    row_targets x = from[rows.at[i]] * scales;
    x += (row_targets)(((tally)x & sign_bit) | (tally)half);
    tallies->rows[rows.at[i]] =
        single ? (tally){(int32_t)x[0], 0, (int32_t)x[TARGET_WEIGHT], 1}
               : (tally){(int32_t)x[0], (int32_t)x[1], (int32_t)x[2], (int32_t)x[TARGET_WEIGHT]};
  }
}

void histogram_add(const binned_rows *bins, const row_tallies *t, row_list rows, int sign,
                   size_t first, size_t end, tally *histogram) {
  enum { AHEAD = 12 };
  const size_t width = t->targets.width, *offset = bins->offset;
  size_t i = 0;
  /* Two rows at a time share the loads of the offsets. */
  for (; width == 1 && i + 1 < rows.n; i += 2) {
    if (i + AHEAD + 1 < rows.n) {
      __builtin_prefetch(bin_at(bins, rows.at[i + AHEAD], first));
      __builtin_prefetch(bin_at(bins, rows.at[i + AHEAD + 1], first));
    }
    const uint16_t *bin = bin_at(bins, rows.at[i], 0), *next = bin_at(bins, rows.at[i + 1], 0);
    const tally amount = t->rows[rows.at[i]] * sign, next_amount = t->rows[rows.at[i + 1]] * sign;
#pragma GCC unroll 2
    for (size_t j = first; j < end; j++) {
      tally *own = histogram + offset[j];
      const size_t a = bin[j], b = next[j];
      own[a] += amount;
      own[b] += next_amount;
    }
  }
  for (; i < rows.n; i++) {
    const uint16_t *bin = bin_at(bins, rows.at[i], 0);
    const tally amount = t->rows[rows.at[i]] * sign;
    tally *block = histogram + (width > 1 ? t->targets.block[rows.at[i]] : 0);
    for (size_t j = first; j < end; j++) block[(offset[j] + bin[j]) * width] += amount;
  }
}

void view_list(feature_view *view, size_t n_bins, size_t width) {
  const tally *tallies = view->tallies;
  uint16_t *order = view->order;
  size_t n = 0;
  if (width == 1) {
#pragma GCC unroll 4
    for (size_t bin = 0; bin < n_bins; bin++) {
      order[n] = (uint16_t)bin;
      n += tallies[bin][LANE_COUNT] != 0;
    }
  } else {
    for (size_t bin = 0; bin < n_bins; bin++) {
      int32_t count = 0;
      for (size_t k = 0; k < width; k++) count += tallies[bin * width + k][LANE_COUNT];
      order[n] = (uint16_t)bin;
      n += count != 0;
    }
  }
  view->n = n;
}

void view_gather(feature_view *view, const binned_rows *bins, const row_tallies *t, row_list rows,
                 size_t feature, uint64_t *marks) {
  const row_tallies own = *t;
  const uint16_t *column = bins->bin + feature;
  const size_t p = bins->n_features, n_bins = bins_of(bins, feature);
  tally *tallies = view->tallies;
  for (size_t i = 0; i < rows.n; i++) {
    const size_t bin = column[rows.at[i] * p];
    marks[bin / 64] |= (uint64_t)1 << bin % 64;
    tallies_add(&own, rows.at[i], 1, tallies + bin * own.targets.width);
  }
  uint16_t *order = view->order;
  for (size_t word = 0; word * 64 < n_bins; word++) {
    for (uint64_t bits = marks[word]; bits; bits &= bits - 1) {
      *order++ = (uint16_t)(word * 64 + (size_t)__builtin_ctzll(bits));
    }
    marks[word] = 0;
  }
  view->n = (size_t)(order - view->order);
}

void view_clear(const feature_view *view, size_t width) {
  const feature_view own = *view;
  for (size_t k = 0; k < width; k++) {
    for (size_t i = 0; i < own.n; i++) own.tallies[own.order[i] * width + k] = (tally){0};
  }
}
