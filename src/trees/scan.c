#include "trees/scan.h"

#include "base/memory.h"
#include "base/scalar.h"

/* A cut's gain is computed from its contrast, |left - a mean|^2 / (a b) for sides of weight a and
 * b. Unlike a difference of scores, that loses no digits when the gain is small. */

node_scanner scanner_new(size_t width) {
  tally *tallies = NEW(tally, 2 * width);
  row_targets *vectors = NEW(row_targets, 3 * width);
  return (node_scanner){.width = width,
                        .total = tallies,
                        .left = tallies + width,
                        .means = vectors,
                        .axis = vectors + width};
}

static inline row_targets widen(tally t) {
  return (row_targets){(float)t[0], (float)t[1], (float)t[2], (float)t[3]};
}

static inline float dot(row_targets a, row_targets b) {
  const row_targets product = a * b;
  return product[0] + product[1] + product[2];
}

static inline int32_t count_of(const tally *t, size_t width) {
  int32_t count = 0;
  for (size_t k = 0; k < width; k++) count += t[k][LANE_COUNT];
  return count;
}

void scanner_start(node_scanner *s, const row_tallies *t, size_t min_rows, double ridge) {
  s->single = t->targets.single;
  s->n_rows = (size_t)count_of(s->total, s->width);
  s->least_left = s->least_right = min_rows;
  s->ridge = ridge / t->weight_unit;
  s->weight = (s->single ? s->total[0][LANE_WEIGHT] : (double)s->n_rows) + 2 * s->ridge;
  s->mean = s->total[0][0] / s->weight;
  s->unit = t->target_unit * t->target_unit / t->weight_unit * s->weight;
  double square = s->mean * s->mean;
  if (!s->single) {
    square = 0;
    for (size_t k = 0; k < s->width; k++) {
      s->means[k] = widen(s->total[k]) / (float)s->weight;
      square += dot(s->means[k], s->means[k]);
    }
  }
  /* The second term covers rounding, so that a node of equal targets is never cut. */
  s->shrinkage = s->unit * square * (s->ridge / (s->weight - s->ridge) + 1e-20);
}

typedef struct {
  double square, weights;
} contrast;

static inline contrast contrast_of(const node_scanner *s, const tally *left, bool single,
                                   size_t width) {
  const double a = (single ? left[0][LANE_WEIGHT] : count_of(left, width)) + s->ridge;
  const double weights = a * (s->weight - a);
  if (single) {
    const double excess = left[0][0] - a * s->mean;
    return (contrast){excess * excess, weights};
  }
  row_targets squares = {0};
  for (size_t k = 0; k < width; k++) {
    const row_targets excess = widen(left[k]) - (float)a * s->means[k];
    squares += excess * excess;
  }
  return (contrast){squares[0] + squares[1] + squares[2], weights};
}

static inline bool is_allowed(const node_scanner *s, contrast c, size_t n_left) {
  return n_left >= s->least_left && n_left + s->least_right <= s->n_rows && c.weights > 0;
}

double scanner_gain(const node_scanner *s) {
  const contrast c = contrast_of(s, s->left, s->single, s->width);
  if (!is_allowed(s, c, (size_t)count_of(s->left, s->width))) return -INFINITY;
  return s->unit * c.square / c.weights - s->shrinkage;
}

/* Moves the bins of `order` to the left one by one, and stores any cut that beats `best`. Few do,
 * so the test is one that needs no division. */
static inline __attribute__((always_inline)) bool scan_bins(const node_scanner *scanner,
                                                            feature_view view, tally *left,
                                                            tree_cut *best, bool single,
                                                            size_t width) {
  const node_scanner s = *scanner;
  double bar = (best->gain + s.shrinkage) / s.unit;
  bool found = false;
  for (size_t i = 0; i < view.n; i++) {
    for (size_t k = 0; k < width; k++) left[k] += view.tallies[view.order[i] * width + k];
    const contrast c = contrast_of(&s, left, single, width);
    if (__builtin_expect(c.square > bar * c.weights, 0) &&
        is_allowed(&s, c, (size_t)count_of(left, width))) {
      bar = c.square / c.weights;
      best->n_left = i + 1;
      found = true;
    }
  }
  if (found) best->gain = s.unit * bar - s.shrinkage;
  return found;
}

/* Starts from the scanner's `left`. */
static bool scan_view(const node_scanner *s, feature_view view, tree_cut *best) {
  if (s->width > 1) return scan_bins(s, view, s->left, best, false, s->width);
  tally left = *s->left;
  return s->single ? scan_bins(s, view, &left, best, true, 1)
                   : scan_bins(s, view, &left, best, false, 1);
}

static void set_left(const node_scanner *s, const tally *from) {
  s->left[0] = from ? from[0] : (tally){0};
  for (size_t k = 1; k < s->width; k++) s->left[k] = from ? from[k] : (tally){0};
}

tree_cut scan_ordered(const node_scanner *s, const feature_view *view, double least_gain) {
  const bool has_missing = view->order[0] == MISSING_BIN;
  const feature_view values = {view->tallies, view->order + has_missing, view->n - has_missing};
  tree_cut best = {.gain = least_gain};
  set_left(s, NULL);
  /* The last bin is left out: with it, the cut is of missing values from the rest, as below. */
  bool found =
      values.n && scan_view(s, (feature_view){values.tallies, values.order, values.n - 1}, &best);
  if (has_missing) {
    set_left(s, view->tallies);
    const double apart = scanner_gain(s);
    if (apart > best.gain) best = (tree_cut){apart, 0, true};
    best.missing_left |= scan_view(s, values, &best);
    found |= best.missing_left;
  }
  return found ? best : (tree_cut){.gain = -INFINITY};
}

/* How far a level's targets are from what the node's means would give it. */
static inline row_targets level_excess(const node_scanner *s, const tally *level, float n,
                                       size_t k) {
  return widen(level[k]) - n * s->means[k];
}

/* Projects each level's mean targets on the axis. `items` gets them, and `next` a step of the power
 * iteration towards their first principal component. */
static void project_levels(const node_scanner *s, const feature_view *view, keyed *items,
                           row_targets *next) {
  for (size_t k = 0; k < s->width; k++) next[k] = (row_targets){0};
  for (size_t i = 0; i < view->n; i++) {
    const tally *level = view->tallies + view->order[i] * s->width;
    const float n = (float)count_of(level, s->width);
    float along = 0;
    for (size_t k = 0; k < s->width; k++) along += dot(level_excess(s, level, n, k), s->axis[k]);
    along /= n;
    for (size_t k = 0; k < s->width; k++) next[k] += along * level_excess(s, level, n, k);
    items[i].key = along;
  }
}

static void principal_keys(const node_scanner *s, const feature_view *view, keyed *items) {
  enum { ITERATIONS = 10 };
  row_targets *next = s->axis + s->width;
  /* Any start will do that has no symmetry among the targets. */
  for (size_t k = 0; k < s->width; k++) {
    s->axis[k] = 1 / ((row_targets){1, 2, 3, 4} + 3 * (float)k);
  }
  for (int iteration = 0; iteration < ITERATIONS; iteration++) {
    project_levels(s, view, items, next);
    double size = 1e-30;
    for (size_t k = 0; k < s->width; k++) {
      for (int lane = 0; lane < 3; lane++) size += fabsf(next[k][lane]);
    }
    for (size_t k = 0; k < s->width; k++) s->axis[k] = next[k] / (float)size;
  }
}

tree_cut scan_factor(const node_scanner *s, const feature_view *view, double least_gain,
                     keyed *items) {
  if (view->n > 2) {
    if (!s->single) principal_keys(s, view, items);
    for (size_t i = 0; i < view->n; i++) {
      items[i].index = view->order[i];
      if (!s->single) continue;
      const tally level = view->tallies[view->order[i]];
      const double weight = level[LANE_WEIGHT];
      items[i].key = (level[0] - weight * s->mean) / at_least(weight + s->ridge, 1);
    }
    keys_sort(items, view->n);
    for (size_t i = 0; i < view->n; i++) view->order[i] = (uint16_t)items[i].index;
  }
  tree_cut best = {.gain = least_gain};
  set_left(s, NULL);
  return scan_view(s, *view, &best) ? best : (tree_cut){.gain = -INFINITY};
}
