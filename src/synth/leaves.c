#include "synth/leaves.h"

#include "base/memory.h"
#include "base/scalar.h"

#include <string.h>

/* A leaf's statistics. Counts by rank bin take the place of the yes-or-no sums. */
enum { SUM_SUBJECTS, SUM_ROWS, SUM_BINS };
enum { SUM_YES = SUM_BINS, SUM_EXPECTED, SUM_INFORMATION, YES_OR_NO_SUMS };

/* Rows' worth of the flat histogram that every leaf starts from. */
#define FLAT_ROWS 4.

/* Bins narrow towards both ends, to follow the tails. */
static double edges[RANK_BINS + 1];

void leaves_init(void) {
  for (int bin = 0; bin <= RANK_BINS; bin++) edges[bin] = (1 - cos(acos(-1) * bin / RANK_BINS)) / 2;
}

static double bin_width(size_t bin) { return edges[bin + 1] - edges[bin]; }

size_t leaf_statistics_size(const conditional *c) {
  return conditional_is_yes_or_no(c) ? YES_OR_NO_SUMS : SUM_BINS + RANK_BINS;
}

double leaf_draw_rank(const double *leaf, double uniform) {
  const size_t bin = last_at_most(RANK_BINS, leaf, uniform);
  return edges[bin] +
         clamp((uniform - leaf[bin]) / (leaf[bin + 1] - leaf[bin]), 0, 1) * bin_width(bin);
}

void leaves_reset(const conditional *c) {
  const double zeros[YES_OR_NO_LEAF_SIZE] = {0},
               *start = conditional_is_yes_or_no(c) ? zeros : edges;
  for (size_t leaf = 0; leaf <= c->tree.n_splits; leaf++) {
    memcpy(c->leaves + leaf * leaf_size(c), start, leaf_size(c) * sizeof(double));
  }
}

/* An answer that spans several bins is shared out as the current histogram would: an EM step. */
static void add_rank(const double *leaf, placed_answer answer, double *counts) {
  const size_t first = last_at_most(RANK_BINS, edges, answer.rank_lower);
  double shares[RANK_BINS], total = 0;
  size_t end = first;
  for (; end < RANK_BINS && edges[end] < answer.rank_upper; end++) {
    const double overlap =
        at_most(edges[end + 1], answer.rank_upper) - at_least(edges[end], answer.rank_lower);
    total += shares[end] = overlap * (leaf[end + 1] - leaf[end]) / bin_width(end);
  }
  if (!(total > 0)) {
    counts[first]++;
    return;
  }
  for (size_t bin = first; bin < end; bin++) counts[bin] += shares[bin] / total;
}

void leaves_sum(const conditional *c, const design *d, const uint32_t *order,
                const placed_answer *answers, double *statistics) {
  int last_subject[1 << STEP_DEPTH];
  for (size_t leaf = 0; leaf <= c->tree.n_splits; leaf++) last_subject[leaf] = -1;
  for (size_t k = 0; k < d->n_rows; k++) {
    const size_t i = order[k];
    const placed_answer answer = answers[i];
    const double *leaf = c->leaves + (size_t)answer.leaf * leaf_size(c);
    double *sums = statistics + (size_t)answer.leaf * leaf_statistics_size(c);
    sums[SUM_SUBJECTS] += last_subject[answer.leaf] != d->subject[i];
    last_subject[answer.leaf] = d->subject[i];
    sums[SUM_ROWS]++;
    if (conditional_is_yes_or_no(c)) {
      const double p = logistic(answer.log_odds + leaf[LEAF_SHIFT]);
      sums[SUM_YES] += answer.yes;
      sums[SUM_EXPECTED] += p;
      sums[SUM_INFORMATION] += p * (1 - p);
    } else {
      add_rank(leaf, answer, sums + SUM_BINS);
    }
  }
}

/* A Newton step when it is small; for rare answers, the log of observed over expected. */
static void update_shift(const double *sums, double *leaf) {
  const double excess = sums[SUM_YES] - sums[SUM_EXPECTED];
  leaf[LEAF_SHIFT] += copysign(log1p(fabs(excess) / (sums[SUM_INFORMATION] + 0.1)), excess);
  leaf[LEAF_CERTAIN] = (sums[SUM_YES] == sums[SUM_ROWS]) - (sums[SUM_YES] == 0);
}

/* The fewer the subjects, the further counts diffuse, so that none stands out. */
static void update_histogram(const double *sums, double *leaf) {
  double counts[RANK_BINS];
  for (size_t bin = 0; bin < RANK_BINS; bin++) {
    counts[bin] = sums[SUM_BINS + bin] + FLAT_ROWS * bin_width(bin);
  }
  const double reach = 2 * RANK_BINS / sums[SUM_SUBJECTS];
  for (size_t passes = (size_t)at_most(ceil(2 * reach * reach - 0.1), 50); passes > 0; passes--) {
    double density = counts[0] / bin_width(0), inflow = 0;
    for (size_t bin = 0; bin + 1 < RANK_BINS; bin++) {
      const double next = counts[bin + 1] / bin_width(bin + 1);
      const double outflow = (density - next) * at_most(bin_width(bin), bin_width(bin + 1)) / 4;
      counts[bin] += inflow - outflow;
      inflow = outflow;
      density = next;
    }
    counts[RANK_BINS - 1] += inflow;
  }
  const double total = sums[SUM_ROWS] + FLAT_ROWS;
  for (size_t bin = 0; bin < RANK_BINS; bin++) leaf[bin + 1] = leaf[bin] + counts[bin] / total;
}

void leaves_update(const conditional *c, const double *statistics, size_t min_subjects) {
  for (size_t leaf = 0; leaf <= c->tree.n_splits; leaf++) {
    const double *sums = statistics + leaf * leaf_statistics_size(c);
    if (sums[SUM_SUBJECTS] < (double)min_subjects) continue;
    (conditional_is_yes_or_no(c) ? update_shift
                                 : update_histogram)(sums, c->leaves + leaf * leaf_size(c));
  }
}
