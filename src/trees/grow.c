#include "trees/grow.h"

#include "base/memory.h"

#include <stdbool.h>
#include <string.h>

typedef struct {
  const binned_rows *bins;
  const row_targets *targets;
  const int *group;
  const tree_rules *rules;
  tree_workspace *work;
  tree *out;
  size_t n_leaves;
} grower;

/* A run of the row order. Partitions are stable, so groups stay adjacent within it. */
typedef struct {
  uint32_t *rows;
  size_t n, depth;
} node;

tree_workspace tree_workspace_new(size_t max_rows, size_t max_features) {
  return (tree_workspace){.histograms = NEW(row_targets, (MAX_DEPTH + 1) * max_features * N_BINS),
                          .rows = NEW(uint32_t, max_rows),
                          .spare = NEW(uint32_t, max_rows),
                          .cuts = NEW(tree_cut, max_features)};
}

size_t tree_max_leaves(size_t n_rows, const tree_rules *rules) {
  return size_min((size_t)1 << rules->max_depth, n_rows / rules->min_rows + 1);
}

tree tree_new(size_t max_leaves) {
  return (tree){.feature = NEW(int, max_leaves),
                .child = NEW(int, 2 * max_leaves),
                .threshold = NEW(double, max_leaves)};
}

static void fill_histogram(const grower *g, node at, row_targets *histogram) {
  const size_t p = g->bins->n_features;
  memset(histogram, 0, p * N_BINS * sizeof(row_targets));
  for (size_t i = 0; i < at.n; i++) {
    const uint8_t *bin = g->bins->bin + at.rows[i] * p;
    const row_targets targets = g->targets[at.rows[i]];
#pragma GCC unroll 4
    for (size_t j = 0; j < p; j++) histogram[j * N_BINS + bin[j]] += targets;
  }
}

static inline float node_score(row_targets sum, float ridge) {
  const row_targets square = sum * sum;
  const float weight = sum[TARGET_WEIGHT] + ridge;
  return weight > 1e-6F ? (square[0] + square[1] + square[2]) / weight : 0;
}

/* The best cut of one feature whose right side starts between bins `first` and `last`. */
static tree_cut best_cut(const grower *g, const row_targets *histogram, size_t first, size_t last) {
  const float ridge = (float)g->rules->ridge;
  row_targets right[N_BINS], total = {0}, left = {0};
  for (size_t bin = N_BINS; bin-- > 0;) right[bin] = total += histogram[bin];
  const float unsplit = node_score(total, ridge);
  float best = unsplit;
  size_t best_bin = 0;
  for (size_t bin = 1; bin <= last; bin++) {
    if (histogram[bin - 1][TARGET_WEIGHT] == 0) continue;
    left += histogram[bin - 1];
    if (bin < first) continue;
    const float score = node_score(left, ridge) + node_score(right[bin], ridge);
    if (score > best) best = score, best_bin = bin;
  }
  return (tree_cut){best - unsplit, best_bin};
}

/* The range of cuts that leave enough rows and enough distinct groups on both sides. */
static void allowed_cuts(const grower *g, node at, size_t feature, size_t *first, size_t *last) {
  size_t rows[N_BINS] = {0}, group_least[N_BINS] = {0}, group_most[N_BINS] = {0};
  for (size_t i = 0; i < at.n;) {
    const int group = g->group[at.rows[i]];
    size_t least = N_BINS - 1, most = 0;
    for (; i < at.n && g->group[at.rows[i]] == group; i++) {
      const size_t bin = g->bins->bin[at.rows[i] * g->bins->n_features + feature];
      rows[bin]++;
      least = size_min(least, bin);
      most = size_max(most, bin);
    }
    group_least[least]++;
    group_most[most]++;
  }
  const tree_rules *rules = g->rules;
  size_t bin = 0;
  for (size_t n = 0, k = 0; bin < N_BINS && (n < rules->min_rows || k < rules->min_groups); bin++) {
    n += rows[bin];
    k += group_least[bin];
  }
  *first = bin;
  bin = N_BINS;
  for (size_t n = 0, k = 0; bin > 0 && (n < rules->min_rows || k < rules->min_groups);) {
    n += rows[--bin];
    k += group_most[bin];
  }
  *last = bin;
}

/* Counting groups takes a pass over the rows, so only a feature in the lead is checked.
 * Returns n_features if no allowed cut gains more than `least_gain`. */
static size_t choose_feature(const grower *g, node at, const row_targets *histogram,
                             double least_gain) {
  const size_t p = g->bins->n_features;
  tree_cut *cuts = g->work->cuts;
  for (size_t j = 0; j < p; j++) cuts[j] = best_cut(g, histogram + j * N_BINS, 1, N_BINS - 1);
  for (;;) {
    size_t leader = 0, first, last;
    for (size_t j = 1; j < p; j++) leader = cuts[j].gain > cuts[leader].gain ? j : leader;
    if (!(cuts[leader].gain > least_gain)) return p;
    allowed_cuts(g, at, leader, &first, &last);
    if (cuts[leader].bin >= first && cuts[leader].bin <= last) return leader;
    cuts[leader] = best_cut(g, histogram + leader * N_BINS, first, last);
  }
}

static size_t partition(const grower *g, node at, size_t feature, size_t bin) {
  size_t n_left = 0, n_right = 0;
  for (size_t i = 0; i < at.n; i++) {
    const uint32_t row = at.rows[i];
    const bool right = g->bins->bin[row * g->bins->n_features + feature] >= bin;
    at.rows[n_left] = g->work->spare[n_right] = row;
    n_left += !right;
    n_right += right;
  }
  memcpy(at.rows + n_left, g->work->spare, n_right * sizeof(uint32_t));
  return n_left;
}

/* Grows the subtree of a node whose histogram is given, and may overwrite that. Stores the
 * subtree's child code, and returns its gain net of the cost of its splits. */
static double grow_node(grower *g, node at, row_targets *histogram, int *code) {
  const tree_rules *rules = g->rules;
  const size_t p = g->bins->n_features, split = g->out->n_splits, leaf = g->n_leaves;
  const bool divisible = at.depth < rules->max_depth && at.n >= 2 * rules->min_rows && p > 0;
  /* A split that falls a little short may open up good ones below it. */
  const size_t feature = divisible ? choose_feature(g, at, histogram, rules->split_cost * 0.75) : p;
  if (feature < p) {
    const tree_cut cut = g->work->cuts[feature];
    const size_t n_left = partition(g, at, feature, cut.bin);
    const node sides[2] = {{at.rows, n_left, at.depth + 1},
                           {at.rows + n_left, at.n - n_left, at.depth + 1}};
    const size_t small = sides[1].n < sides[0].n, large = 1 - small;
    row_targets *spare = g->work->histograms + (at.depth + 1) * p * N_BINS;
    fill_histogram(g, sides[small], spare);
    for (size_t i = 0; i < p * N_BINS; i++) histogram[i] -= spare[i];

    g->out->n_splits++;
    g->out->feature[split] = (int)feature;
    g->out->threshold[split] = bins_threshold(g->bins, feature, cut.bin);
    double net = cut.gain - rules->split_cost;
    net += grow_node(g, sides[small], spare, g->out->child + 2 * split + small);
    net += grow_node(g, sides[large], histogram, g->out->child + 2 * split + large);
    *code = (int)split;
    if (net > 0) return net;
  }
  g->out->n_splits = split;
  g->n_leaves = leaf + 1;
  *code = -(int)leaf;
  return 0;
}

void tree_grow(const binned_rows *bins, const row_targets *targets, const int *group,
               const tree_rules *rules, tree_workspace *work, tree *out) {
  grower g = {bins, targets, group, rules, work, out, 0};
  const node root = {work->rows, bins->n_rows, 0};
  for (size_t i = 0; i < root.n; i++) root.rows[i] = (uint32_t)i;
  out->n_splits = 0;
  fill_histogram(&g, root, work->histograms);
  int code;
  grow_node(&g, root, work->histograms, &code);
}
