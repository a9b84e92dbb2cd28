#include "trees/grow.h"

#include "base/memory.h"
#include "trees/split.h"

#include <string.h>

/* An exact tree bins a feature again when a node's rows are down to this many of its bins. */
enum { FEW_BINS = 16 };

/* A histogram costs by the bin, and gathering each feature apart by the row. */
static bool pays_for_histogram(size_t n_rows, size_t n_features, size_t n_tallies) {
  return 3 * n_rows * n_features >= n_tallies;
}

tree_sizes tree_sizes_for(const binned_rows *bins, size_t width, bool exact) {
  tree_sizes sizes = {.max_rows = bins->n_rows,
                      .max_features = bins->n_features,
                      .max_bins = bins->offset[bins->n_features],
                      .width = width,
                      .exact = exact};
  for (size_t j = 0; j < bins->n_features; j++) {
    sizes.feature_bins = size_max(sizes.feature_bins, bins_of(bins, j));
  }
  return sizes;
}

size_t tree_max_leaves(size_t n_rows, const tree_rules *rules) {
  return size_min((size_t)1 << size_min(rules->max_depth, 30), n_rows / rules->min_rows + 1);
}

tree tree_for(const binned_rows *bins, const tree_rules *rules) {
  const size_t leaves = tree_max_leaves(bins->n_rows, rules);
  size_t levels = 0;
  for (size_t j = 0; j < bins->n_features; j++) {
    if (bins->kind[j] == FEATURE_FACTOR) levels = size_max(levels, bins_of(bins, j));
  }
  return tree_new(leaves, size_min(levels * leaves, bins->n_rows * rules->max_depth));
}

tree_workspace tree_workspace_new(const tree_sizes *sizes) {
  /* Only the smaller side of a split takes a new histogram. */
  const size_t n_tallies = sizes->max_bins * sizes->width;
  size_t n_histograms = 0;
  while (n_tallies &&
         pays_for_histogram(sizes->max_rows >> n_histograms, sizes->max_features, n_tallies)) {
    n_histograms++;
  }
  const size_t n_items = size_max(sizes->exact ? sizes->max_rows + 1 : 0, sizes->feature_bins);
  return (tree_workspace){.scanner = scanner_new(sizes->width),
                          .row_tallies = memory_take_unset(sizes->max_rows, sizeof(tally)),
                          .histograms = memory_take_unset(n_histograms * n_tallies, sizeof(tally)),
                          .gathered = NEW_TABLE(tally, sizes->feature_bins, sizes->width),
                          .order = NEW(uint16_t, sizes->feature_bins),
                          .marks = NEW(uint64_t, size_ceil(sizes->feature_bins, 64)),
                          .goes_right = NEW(uint8_t, sizes->feature_bins),
                          .spare = memory_take_unset(sizes->max_rows, sizeof(uint32_t)),
                          .items = memory_take_unset(2 * n_items, sizeof(keyed)),
                          .numbers =
                              NEW(double, size_max(sizes->max_features, sizes->feature_bins))};
}

static size_t histogram_size(const grower *g) {
  const binned_rows *bins = g->problem->bins;
  return bins->offset[bins->n_features] * g->tallies.targets.width;
}

/* Gives a node its own histogram of features `first` to `end` - 1. */
static void fill_histogram(const grower *g, node_rows at, size_t first, size_t end) {
  const size_t *offset = g->problem->bins->offset, width = g->tallies.targets.width;
  memset(at.histogram + offset[first] * width, 0,
         (offset[end] - offset[first]) * width * sizeof(tally));
  histogram_add(g->problem->bins, &g->tallies, at.rows, 1, first, end, at.histogram);
}

static bool needs_histogram(const grower *g, row_list rows) {
  return pays_for_histogram(rows.n, g->problem->bins->n_features, histogram_size(g));
}

/* The larger side inherits its parent's histogram, less the smaller side's rows. */
static void share_histogram(const grower *g, tally *parent, node_rows *small, bool small_is_open,
                            node_rows *large, bool large_is_open) {
  const size_t p = g->problem->bins->n_features, size = histogram_size(g);
  if (!parent) return;
  if (small_is_open && needs_histogram(g, small->rows)) {
    small->histogram = parent + size;
    fill_histogram(g, *small, 0, p);
  }
  if (!large_is_open || !needs_histogram(g, large->rows)) return;
  large->histogram = parent;
  if (small->histogram) {
#pragma GCC unroll 4
    for (size_t i = 0; i < size; i++) parent[i] -= parent[size + i];
  } else {
    histogram_add(g->problem->bins, &g->tallies, small->rows, -1, 0, p, parent);
  }
}

static size_t partition(const grower *g, row_list rows, size_t feature) {
  const uint16_t *column = g->problem->bins->bin + feature;
  const uint8_t *goes_right = g->work->goes_right;
  const size_t p = g->problem->bins->n_features;
  uint32_t *spare = g->work->spare;
  size_t n_right = 0;
  for (size_t i = 0; i < rows.n; i++) {
    const uint32_t row = rows.at[i];
    rows.at[i - n_right] = spare[n_right] = row;
    n_right += goes_right[column[row * p]];
  }
  memcpy(rows.at + rows.n - n_right, spare, n_right * sizeof *spare);
  return rows.n - n_right;
}

/* Shows a new node to the visitor, and says whether it may be split. */
static bool open_node(const grower *g, size_t node, row_list rows, size_t depth) {
  const node_visitor visitor = g->problem->visitor;
  const bool wanted = !visitor.visit || visitor.visit(visitor.context, node, rows);
  return wanted && depth < g->rules->max_depth && rows.n >= 2 * g->rules->min_rows;
}

static void zoom(const grower *g, node_rows at, size_t feature, size_t bins_in_use) {
  const binned_rows *bins = g->problem->bins;
  if (!g->problem->exact || bins->kind[feature] != FEATURE_COARSE) return;
  if (bins_in_use > FEW_BINS || at.rows.n <= 2 * bins_in_use) return;
  bins_zoom(bins, g->problem->exact, feature, at.rows, g->work->items, g->work->numbers);
  if (at.histogram) fill_histogram(g, at, feature, feature + 1);
}

/* Grows the subtree of a node, and may overwrite its histogram. Stores the subtree's child code,
 * and returns its gain net of the cost of its splits. */
static double grow_node(grower *g, node_rows at, bool is_open, size_t depth, int *n_leaves,
                        int *code) {
  const size_t split = g->out->n_splits;
  const int leaf = *n_leaves;
  chosen_split chosen;
  /* A split that falls a little short may open up good ones below it. */
  if (is_open && split_node(g, at, g->rules->split_cost * 0.75, &chosen)) {
    const size_t n_left = partition(g, at.rows, chosen.feature);
    node_rows sides[2] = {{{at.rows.at, n_left}, NULL},
                          {{at.rows.at + n_left, at.rows.n - n_left}, NULL}};
    const bool opens[2] = {open_node(g, 2 * split + 1, sides[0].rows, depth + 1),
                           open_node(g, 2 * split + 2, sides[1].rows, depth + 1)};
    const size_t small = sides[1].rows.n < n_left, large = 1 - small;
    share_histogram(g, at.histogram, sides + small, opens[small], sides + large, opens[large]);
    double net = g->out->gain[split] - g->rules->split_cost;
    for (size_t turn = 0; turn < 2; turn++) {
      const size_t side = turn ? large : small;
      if (opens[side]) zoom(g, sides[side], chosen.feature, chosen.bins[side]);
      net += grow_node(g, sides[side], opens[side], depth + 1, n_leaves,
                       g->out->child + 2 * split + side);
    }
    *code = (int)split;
    if (net > 0) return net;
  }
  g->out->n_splits = split;
  *n_leaves = leaf + 1;
  *code = -leaf;
  return 0;
}

void tree_grow(const tree_problem *problem, const tree_rules *rules, tree_workspace *work,
               tree *out) {
  grower g = {problem, rules, work, {.targets = problem->targets, .rows = work->row_tallies}, out};
  const size_t p = problem->bins->n_features;
  out->n_splits = 0;
  if (!open_node(&g, 0, problem->rows, 0) || p == 0) return;
  tallies_convert(&g.tallies, problem->rows);
  const node_rows root = {problem->rows,
                          needs_histogram(&g, problem->rows) ? work->histograms : NULL};
  if (root.histogram) fill_histogram(&g, root, 0, p);
  int n_leaves = 0, code;
  grow_node(&g, root, true, 0, &n_leaves, &code);
}
