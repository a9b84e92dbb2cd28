#ifndef LONGSYNTH_TREES_HISTOGRAM_H
#define LONGSYNTH_TREES_HISTOGRAM_H

#include "trees/bins.h"

/* Up to three weighted targets, and a weight. */
typedef float row_targets __attribute__((vector_size(16)));
enum { TARGET_WEIGHT = 3 };

/* What a tree predicts. A row has a `single` target of any weight, or else three of weight 1. More
 * targets than that come in `width` blocks of three, of which each row is zero in all but one. */
typedef struct {
  bool single;
  size_t width;
  const row_targets *rows;
  const int *block; /* per row; unused at width 1 */
} tree_targets;

/* Sums of targets in fixed point. They are exact, so one histogram can be taken from another
 * without error. A single target is in lane 0 and its weight in LANE_WEIGHT. */
typedef int32_t tally __attribute__((vector_size(16)));
enum { LANE_WEIGHT = 2, LANE_COUNT = 3 };

typedef struct {
  tree_targets targets;
  tally *rows;
  double target_unit, weight_unit;
} row_tallies;

/* Converts these rows' targets, in the finest units at which no sum can overflow. */
void tallies_convert(row_tallies *tallies, row_list rows);

/* Adds a row to a bin's `width` tallies, or takes it out if `sign` is -1. */
static inline void tallies_add(const row_tallies *t, uint32_t row, int sign, tally *bin) {
  bin[t->targets.width > 1 ? t->targets.block[row] : 0] += t->rows[row] * sign;
}

/* The same for each row, in the bins of features `first` to `end` - 1. */
void histogram_add(const binned_rows *bins, const row_tallies *t, row_list rows, int sign,
                   size_t first, size_t end, tally *histogram);

/* One feature within a node: its tallies by bin, and the bins in use, in order. */
typedef struct {
  tally *tallies;
  uint16_t *order;
  size_t n;
} feature_view;

/* Lists the bins in use of a view whose tallies are given. */
void view_list(feature_view *view, size_t n_bins, size_t width);

/* For a node too small to pay for a histogram. The view's tallies must be zero, and view_clear()
 * leaves them so. `marks` has a zero bit for each bin, before and after. */
void view_gather(feature_view *view, const binned_rows *bins, const row_tallies *t, row_list rows,
                 size_t feature, uint64_t *marks);
void view_clear(const feature_view *view, size_t width);

#endif
