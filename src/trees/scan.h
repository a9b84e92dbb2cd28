#ifndef LONGSYNTH_TREES_SCAN_H
#define LONGSYNTH_TREES_SCAN_H

#include "trees/histogram.h"

/* Scores the ways to cut one node. A node scores sum(target)^2 / (sum(weight) + ridge), added over
 * the targets, and a cut gains its sides' scores less the node's. With plain responses that is
 * least squares, with class indicators Gini, and with gradients a Newton step. */
typedef struct {
  bool single;
  size_t width;
  tally *total, *left; /* `width` each */
  row_targets *means, *axis;
  size_t n_rows, least_left, least_right;
  double ridge, weight, mean; /* in the tallies' units; the weight has both sides' ridge */
  double unit, shrinkage;     /* a gain is unit x contrast - shrinkage */
} node_scanner;

/* Main thread only. */
node_scanner scanner_new(size_t width);

/* Starts on the node whose tallies are in `total`. */
void scanner_start(node_scanner *s, const row_tallies *t, size_t min_rows, double ridge);

/* The gain if the tallies in `left` go left, or -Inf if that leaves a side too few rows. */
double scanner_gain(const node_scanner *s);

/* The first `n_left` bins of a view go left. In an ordered feature these do not include the missing
 * bin, whose side is given apart. */
typedef struct {
  double gain;
  size_t n_left;
  bool missing_left;
} tree_cut;

/* The best cut that gains more than `least_gain`; its gain is -Inf if there is none. */
tree_cut scan_ordered(const node_scanner *s, const feature_view *view, double least_gain);

/* The same for a factor, whose view is first sorted by the levels' mean targets, or by their first
 * principal component if there are several. `items` has room for twice the view's bins. */
tree_cut scan_factor(const node_scanner *s, const feature_view *view, double least_gain,
                     keyed *items);

#endif
