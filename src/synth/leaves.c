#include "synth/leaves.h"

#include "base/dense.h"
#include "base/memory.h"
#include "base/scalar.h"

#include <string.h>

/* A leaf's statistics. Counts by rank bin take the place of the yes-or-no sums. */
enum { SUM_SUBJECTS, SUM_ROWS, SUM_BINS };
enum { SUM_YES = SUM_BINS, SUM_EXPECTED, SUM_INFORMATION, YES_OR_NO_SUMS };

/* Rows' worth of a simpler histogram that each one starts from. */
#define BASE_ROWS 4.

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
  if (answer.rank_upper <= edges[first + 1]) {
    counts[first]++;
    return;
  }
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

static void add_yes_or_no(const conditional *c, size_t n, const placed_answer *answers,
                          double *statistics) {
  double chance[BATCH] = {0};
  for (size_t i = 0; i < n; i++) {
    chance[i] = answers[i].log_odds + c->leaves[answers[i].leaf * YES_OR_NO_LEAF_SIZE + LEAF_SHIFT];
  }
  dense_logistic(n, chance);
  for (size_t i = 0; i < n; i++) {
    double *sums = statistics + answers[i].leaf * YES_OR_NO_SUMS;
    sums[SUM_YES] += answers[i].yes;
    sums[SUM_EXPECTED] += chance[i];
    sums[SUM_INFORMATION] += chance[i] * (1 - chance[i]);
  }
}

void leaves_sum(const conditional *c, size_t n, const placed_answer *answers, const int *subjects,
                leaf_visitors *visitors, double *statistics) {
  const size_t size = leaf_statistics_size(c);
  const bool yes_or_no = conditional_is_yes_or_no(c);
  for (size_t i = 0; i < n; i++) {
    const size_t leaf = (size_t)answers[i].leaf;
    const int batch = subjects[i] / BATCH;
    const uint64_t member = (uint64_t)1 << subjects[i] % BATCH;
    const uint64_t seen = visitors[leaf].batch == batch ? visitors[leaf].members : 0;
    double *sums = statistics + leaf * size;
    visitors[leaf] = (leaf_visitors){batch, seen | member};
    sums[SUM_SUBJECTS] += !(seen & member);
    sums[SUM_ROWS]++;
    if (!yes_or_no) add_rank(c->leaves + leaf * RANK_LEAF_SIZE, answers[i], sums + SUM_BINS);
  }
  for (size_t i = 0; yes_or_no && i < n; i += BATCH) {
    add_yes_or_no(c, size_min(BATCH, n - i), answers + i, statistics);
  }
}

/* A Newton step when it is small; for rare answers, the log of observed over expected. */
static void update_shift(const double *sums, double *leaf) {
  const double excess = sums[SUM_YES] - sums[SUM_EXPECTED];
  leaf[LEAF_SHIFT] += copysign(log1p(fabs(excess) / (sums[SUM_INFORMATION] + 0.1)), excess);
  leaf[LEAF_CERTAIN] = (sums[SUM_YES] == sums[SUM_ROWS]) - (sums[SUM_YES] == 0);
}

/* Turns counts into shares that lean on those of `base`. The fewer the subjects, the further their
 * departure from it diffuses, so that none stands out. */
static void smooth_shares(const double *sums, const double *base, double *shares) {
  const double total = sums[SUM_ROWS] + BASE_ROWS, reach = 2 * RANK_BINS / sums[SUM_SUBJECTS];
  for (size_t bin = 0; bin < RANK_BINS; bin++) {
    shares[bin] = (sums[SUM_BINS + bin] + BASE_ROWS * base[bin]) / total;
  }
  for (size_t passes = (size_t)at_most(ceil(2 * reach * reach - 0.1), 50); passes > 0; passes--) {
    double ratio = shares[0] / base[0], inflow = 0;
    for (size_t bin = 0; bin + 1 < RANK_BINS; bin++) {
      const double next = shares[bin + 1] / base[bin + 1];
      const double outflow = (ratio - next) * at_most(base[bin], base[bin + 1]) / 4;
      shares[bin] += inflow - outflow;
      inflow = outflow;
      ratio = next;
    }
    shares[RANK_BINS - 1] += inflow;
  }
}

/* Each leaf leans on the histogram of all of them, and that one on a flat one. */
static void update_histograms(const conditional *c, const double *statistics, size_t min_subjects) {
  double all[SUM_BINS + RANK_BINS] = {0}, flat[RANK_BINS], pooled[RANK_BINS], own[RANK_BINS];
  const size_t n_leaves = c->tree.n_splits + 1, size = leaf_statistics_size(c);
  for (const double *sums = statistics; sums < statistics + n_leaves * size; sums += size) {
    all[SUM_SUBJECTS] = at_least(sums[SUM_SUBJECTS], all[SUM_SUBJECTS]);
    for (size_t i = SUM_ROWS; i < size; i++) all[i] += sums[i];
  }
  if (all[SUM_SUBJECTS] < (double)min_subjects) return;
  for (size_t bin = 0; bin < RANK_BINS; bin++) flat[bin] = bin_width(bin);
  smooth_shares(all, flat, pooled);
  for (size_t leaf = 0; leaf < n_leaves; leaf++) {
    const double *sums = statistics + leaf * size;
    const bool has_own = n_leaves > 1 && sums[SUM_SUBJECTS] >= (double)min_subjects;
    double *below = c->leaves + leaf * RANK_LEAF_SIZE;
    if (has_own) smooth_shares(sums, pooled, own);
    for (size_t bin = 0; bin < RANK_BINS; bin++)
      below[bin + 1] = below[bin] + (has_own ? own : pooled)[bin];
  }
}

void leaves_update(const conditional *c, const double *statistics, size_t min_subjects) {
  if (!conditional_is_yes_or_no(c)) {
    update_histograms(c, statistics, min_subjects);
    return;
  }
  for (size_t leaf = 0; leaf <= c->tree.n_splits; leaf++) {
    const double *sums = statistics + leaf * YES_OR_NO_SUMS;
    if (sums[SUM_SUBJECTS] >= (double)min_subjects)
      update_shift(sums, c->leaves + leaf * YES_OR_NO_LEAF_SIZE);
  }
}
