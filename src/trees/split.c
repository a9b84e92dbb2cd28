#include "trees/split.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "trees/grid.h"

#include <string.h>

static feature_view open_view(const grower *g, node_rows at, size_t feature) {
  const binned_rows *bins = g->problem->bins;
  const size_t width = g->tallies.targets.width;
  feature_view view = {g->work->gathered, g->work->order, 0};
  if (at.histogram) {
    view.tallies = at.histogram + bins->offset[feature] * width;
    view_list(&view, bins_of(bins, feature), width);
  } else {
    view_gather(&view, bins, &g->tallies, at.rows, feature, g->work->marks);
  }
  return view;
}

static void close_view(const grower *g, node_rows at, const feature_view *view) {
  if (!at.histogram) view_clear(view, g->tallies.targets.width);
}

static void add_bins(const feature_view *view, size_t first, size_t end, size_t width, tally *sum) {
  for (size_t k = 0; k < width; k++) {
    tally part = sum[k];
    for (size_t i = first; i < end; i++) part += view->tallies[view->order[i] * width + k];
    sum[k] = part;
  }
}

static void start_node(const grower *g, node_rows at) {
  node_scanner *s = &g->work->scanner;
  memset(s->total, 0, s->width * sizeof(tally));
  if (at.histogram) {
    const feature_view view = open_view(g, at, 0);
    add_bins(&view, 0, view.n, s->width, s->total);
  } else {
    for (size_t i = 0; i < at.rows.n; i++) tallies_add(&g->tallies, at.rows.at[i], 1, s->total);
  }
  scanner_start(s, &g->tallies, g->rules->min_rows, g->rules->ridge);
}

static tree_cut scan_feature(const grower *g, const feature_view *view, size_t feature,
                             double least_gain) {
  const node_scanner *s = &g->work->scanner;
  if (g->problem->bins->kind[feature] != FEATURE_FACTOR) return scan_ordered(s, view, least_gain);
  const double cost = g->rules->level_cost * at_least((double)view->n - 2, 0);
  tree_cut cut = scan_factor(s, view, least_gain + cost, g->work->items);
  cut.gain -= cost;
  return cut;
}

static double best_gain(const grower *g, node_rows at, size_t feature, double least_gain) {
  const feature_view view = open_view(g, at, feature);
  const double gain = scan_feature(g, &view, feature, least_gain).gain;
  close_view(g, at, &view);
  return gain;
}

/* Raises the rows that the scanner wants on each side, until they hold enough distinct groups. */
static void demand_groups(const grower *g, row_list rows, size_t feature) {
  const int *group = g->problem->group;
  size_t counts[GRID_BINS] = {0}, group_least[GRID_BINS] = {0}, group_most[GRID_BINS] = {0};
  for (size_t i = 0; i < rows.n;) {
    const int current = group[rows.at[i]];
    size_t least = GRID_BINS - 1, most = 0;
    for (; i < rows.n && group[rows.at[i]] == current; i++) {
      const size_t bin = *bin_at(g->problem->bins, rows.at[i], feature);
      counts[bin]++;
      least = size_min(least, bin);
      most = size_max(most, bin);
    }
    group_least[least]++;
    group_most[most]++;
  }
  size_t left = 0, right = 0;
  for (size_t bin = 0, k = 0; bin < GRID_BINS && k < g->rules->min_groups; bin++) {
    left += counts[bin];
    k += group_least[bin];
  }
  for (size_t bin = GRID_BINS, k = 0; bin > 0 && k < g->rules->min_groups;) {
    right += counts[--bin];
    k += group_most[bin];
  }
  g->work->scanner.least_left = size_max(g->rules->min_rows, left);
  g->work->scanner.least_right = size_max(g->rules->min_rows, right);
}

/* Returns n_features if no allowed cut gains enough. */
static size_t choose_feature(const grower *g, node_rows at, double least_gain) {
  const size_t p = g->problem->bins->n_features;
  double *gains = g->work->numbers, best = least_gain;
  size_t leader = p;
  for (size_t j = 0; j < p; j++) {
    /* Ties go to the first feature, whatever the rounding. */
    gains[j] = best_gain(g, at, j, g->problem->group ? least_gain : best * (1 + 1e-9));
    if (gains[j] > best) best = gains[j], leader = j;
  }
  /* Counting groups takes a pass over the rows, so only a feature in the lead is checked. */
  while (g->problem->group && leader < p) {
    demand_groups(g, at.rows, leader);
    const double allowed = best_gain(g, at, leader, least_gain);
    if (allowed == gains[leader]) break;
    gains[leader] = allowed;
    for (size_t j = 0; j < p; j++) leader = gains[j] > gains[leader] ? j : leader;
    if (!(gains[leader] > least_gain)) return p;
  }
  return leader;
}

/* Above `below` and at most `above`, even if they are neighbours or infinite. */
static double between(double below, double above) {
  const double middle = below / 2 + above / 2;
  return middle > below ? middle : above;
}

/* Finds the best cut among the rows of the two bins that meet at `cut`, and moves those rows
 * between the bins so that it falls where they meet. `values` is the view less its missing bin. */
static double sharpen(const grower *g, node_rows at, size_t feature, feature_view values,
                      tree_cut *cut) {
  const node_scanner *s = &g->work->scanner;
  const binned_rows *bins = g->problem->bins;
  const uint16_t pair[2] = {values.order[cut->n_left - 1], values.order[cut->n_left]};
  keyed *items = g->work->items;
  size_t n = 0, n_left = 0;
  for (size_t i = 0; i < at.rows.n; i++) {
    const uint16_t bin = *bin_at(bins, at.rows.at[i], feature);
    if ((uint16_t)(bin - pair[0]) > pair[1] - pair[0]) continue;
    items[n++].index = at.rows.at[i];
    n_left += bin == pair[0];
  }
  for (size_t i = 0; i < n; i++) items[i].key = g->problem->exact->columns[feature][items[i].index];
  keys_sort(items, n);

  for (size_t k = 0; k < s->width; k++) s->left[k] = values.tallies[k] * (int)cut->missing_left;
  add_bins(&values, 0, cut->n_left - 1, s->width, s->left);
  const size_t n_before = n_left;
  for (size_t i = 0; i + 1 < n; i++) {
    tallies_add(&g->tallies, items[i].index, 1, s->left);
    const double gain = items[i].key < items[i + 1].key ? scanner_gain(s) : -INFINITY;
    if (gain > cut->gain) cut->gain = gain, n_left = i + 1;
  }
  const size_t to = n_left < n_before;
  for (size_t i = size_min(n_left, n_before); i < size_max(n_left, n_before); i++) {
    *bin_at(bins, items[i].index, feature) = pair[to];
    tallies_add(&g->tallies, items[i].index, -1, values.tallies + pair[1 - to] * s->width);
    tallies_add(&g->tallies, items[i].index, 1, values.tallies + pair[to] * s->width);
  }
  return between(items[n_left - 1].key, items[n_left].key);
}

static double threshold_of(const grower *g, node_rows at, size_t feature, feature_view values,
                           tree_cut *cut) {
  const binned_rows *bins = g->problem->bins;
  if (cut->n_left == 0) return -INFINITY;
  if (g->problem->exact && bins->kind[feature] == FEATURE_COARSE) {
    return sharpen(g, at, feature, values, cut);
  }
  return between(bins->highest[bins->offset[feature] + values.order[cut->n_left - 1]],
                 bins->lowest[bins->offset[feature] + values.order[cut->n_left]]);
}

/* Lists the levels that do not go the usual way, in order. */
static size_t list_levels(const grower *g, node_rows at, size_t feature, bool usual, int *levels) {
  const feature_view view = open_view(g, at, feature);
  size_t n = 0;
  for (size_t i = 0; i < view.n; i++) {
    if (g->work->goes_right[view.order[i]] != usual) levels[n++] = view.order[i];
  }
  close_view(g, at, &view);
  return n;
}

bool split_node(grower *g, node_rows at, double least_gain, chosen_split *chosen) {
  const node_scanner *s = &g->work->scanner;
  start_node(g, at);
  const size_t feature = choose_feature(g, at, least_gain);
  if (feature == g->problem->bins->n_features) return false;

  const bool is_factor = g->problem->bins->kind[feature] == FEATURE_FACTOR;
  const feature_view view = open_view(g, at, feature);
  const bool has_missing = view.order[0] == MISSING_BIN, apart = has_missing && !is_factor;
  const feature_view values = {view.tallies, view.order + apart, view.n - apart};
  tree_cut cut = scan_feature(g, &view, feature, least_gain);
  tree *out = g->out;
  const size_t split = out->n_splits++;
  out->feature[split] = (int)feature;
  out->threshold[split] = is_factor ? 0 : threshold_of(g, at, feature, values, &cut);
  out->gain[split] = cut.gain;

  uint8_t *goes_right = g->work->goes_right;
  size_t rows_right = 0;
  goes_right[MISSING_BIN] = !cut.missing_left;
  for (size_t i = 0; i < values.n; i++) goes_right[values.order[i]] = i >= cut.n_left;
  memset(s->left, 0, s->width * sizeof(tally));
  add_bins(&values, cut.n_left, values.n, s->width, s->left);
  for (size_t k = 0; k < s->width; k++) rows_right += (size_t)s->left[k][LANE_COUNT];
  close_view(g, at, &view);

  /* What the node has not seen goes with the larger side. */
  const bool usual = has_missing ? goes_right[MISSING_BIN] : 2 * rows_right > at.rows.n;
  int *levels = out->levels + out->level_start[split];
  out->usual[split] = usual;
  out->level_start[split + 1] =
      out->level_start[split] + (is_factor ? (int)list_levels(g, at, feature, usual, levels) : 0);
  *chosen = (chosen_split){feature, {cut.n_left, values.n - cut.n_left}};
  return true;
}
