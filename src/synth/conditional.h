#ifndef LONGSYNTH_CONDITIONAL_H
#define LONGSYNTH_CONDITIONAL_H

#include "synth/likelihood.h"
#include "trees/tree.h"

enum { STEP_DEPTH = 10 }; /* of the deepest tree */

/* One step's fitted distribution: a trend, and a CART that corrects it (see synth/leaves.h). */
typedef struct conditional {
  index_list features;
  trend trend;
  tree tree;
  double *leaves;
} conditional;

static inline bool conditional_is_yes_or_no(const conditional *c) { return !c->trend.part[SCALE]; }

/* Where a real answer fell: for a yes-or-no step, the trend's log odds and the answer; otherwise
 * the interval of its rank, from 0 to 1, among the answers that the trend would give. */
typedef struct {
  union {
    struct {
      float log_odds, yes;
    };
    struct {
      float rank_lower, rank_upper;
    };
  };
  int leaf;
} placed_answer;

/* Also fills in the extra features of row `x`. The leaf is left for the caller. */
placed_answer conditional_place(const conditional *c, float *x, outcome o);

/* Fills the board's SLOT_STAY terms for `cell`. Through them, whatever moves a value also makes it
 * less likely to repeat; without them, coarse columns lose their correlations. */
void conditional_note_stay(const conditional *c, const margin *m, size_t cell, float *slots);

/* Draws an answer. `x` is room for one row of features. */
size_t conditional_draw(const conditional *c, const float *slots, const question *q, float *x,
                        double uniform);

#endif
