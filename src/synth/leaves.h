#ifndef LONGSYNTH_LEAVES_H
#define LONGSYNTH_LEAVES_H

#include "synth/conditional.h"

/* What the leaves of a step's tree hold, in place of CART's usual donor rows. For a yes-or-no step,
 * a shift of the log odds. Otherwise a histogram of where answers rank in the trend's distribution,
 * which is flat if the trend is right and restores skew, tails and spikes if it is not. */

enum { LEAF_SHIFT, LEAF_CERTAIN, YES_OR_NO_LEAF_SIZE };
enum { RANK_BINS = 40, RANK_LEAF_SIZE = RANK_BINS + 1 }; /* cumulative shares */

static inline size_t leaf_size(const conditional *c) {
  return conditional_is_yes_or_no(c) ? YES_OR_NO_LEAF_SIZE : RANK_LEAF_SIZE;
}

void leaves_init(void);

static inline double leaf_log_odds(const double *leaf, double log_odds) {
  return log_odds + leaf[LEAF_SHIFT] + 1e4 * leaf[LEAF_CERTAIN];
}

/* Turns a uniform number into a rank. */
double leaf_draw_rank(const double *leaf, double uniform);

/* Leaves that leave the trend as it is. */
void leaves_reset(const conditional *c);

/* Which subjects of the latest batch a leaf has seen. It starts as zeros. */
typedef struct {
  int batch;
  uint64_t members;
} leaf_visitors;

size_t leaf_statistics_size(const conditional *c);

static inline size_t leaves_statistics_size(const conditional *c) {
  return (c->tree.n_splits + 1) * leaf_statistics_size(c);
}

/* Fitting alternates the next two. The first adds to `statistics`, so blocks add up. `subjects` are
 * from walker_label(), batch after batch. */
void leaves_sum(const conditional *c, size_t n, const placed_answer *answers, const int *subjects,
                leaf_visitors *visitors, double *statistics);
void leaves_update(const conditional *c, const double *statistics, size_t min_subjects);

#endif
