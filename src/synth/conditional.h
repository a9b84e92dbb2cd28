#ifndef LONGSYNTH_CONDITIONAL_H
#define LONGSYNTH_CONDITIONAL_H

#include "synth/likelihood.h"
#include "synth/route.h"

/* One step's fitted distribution: a trend, and a CART that corrects it (see synth/leaves.h). */
typedef struct conditional {
  term_list terms;
  trend trend;
  tree tree;
  double *leaves;
  node_test *tests; /* for the board, when drawing */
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

/* Also fills in the design's extra features. The leaves are left for the next function. */
void conditional_place(const conditional *c, const design *d, placed_answer *answers);
void conditional_route(const conditional *c, const design *d, placed_answer *answers);

/* Both of those, for real answers in the question's lanes. */
void conditional_place_lanes(const conditional *c, const board *b, const question *q,
                             placed_answer *answers);

/* Adds their loss, its curvature in the intercept, and its gradient, part after part. */
enum { SUM_LOSS, SUM_CURVATURE, SUM_GRADIENT };
void conditional_add_gradient(const conditional *c, const board *b, const question *q,
                              double *sums);

/* Fills the board's ASK_STAY terms for column j's last value. Through them, whatever moves a value
 * also makes it less likely to repeat; without them, coarse columns lose their correlations. */
void conditional_note_stay(const conditional *c, const board *b, size_t j, const lane_list *lanes);

void conditional_draw(const conditional *c, const board *b, const question *q,
                      random_stream *stream);

#endif
