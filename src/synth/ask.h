#ifndef LONGSYNTH_ASK_H
#define LONGSYNTH_ASK_H

#include "synth/board.h"

/* Turns a column's value into questions. Fitting answers them from real subjects and records the
 * board; drawing answers them from the model. All arrays have a place per lane. */

enum { NO_CELL = -1 };

typedef struct {
  size_t step;
  const lane_list *lanes; /* that are asked */
  const margin *margin;   /* the answer is one of its cells; NULL for a yes-or-no question */
  const int *n_allowed;   /* only the first cells may be the answer... */
  const int *excluded;    /* ...less this one, or NO_CELL */
  int *answer;            /* comes in as the real subjects', and goes out as the drawn ones' */
} question;

typedef void (*answer_function)(void *context, const board *b, const question *q);

struct conditional;

typedef struct {
  board board;
  const struct conditional *steps; /* repeats need the later values' trends; may be NULL */
  answer_function answer;
  void *context;
  random_stream *stream; /* set when drawing */
} asker;

/* Values, and their cells in the column's margin. */
typedef struct {
  double value[BATCH];
  int cell[BATCH];
} cell_values;

void ask_whether(const asker *a, size_t step, const lane_list *lanes, int *answer);

/* Asks for one of the first `n_allowed` cells of a category, less the `excluded`. */
void ask_category(const asker *a, size_t j, step_kind kind, const lane_list *lanes,
                  const int *n_allowed, const int *excluded, int *cell);

/* Asks for values of at most `limit`, which may be NULL. */
void ask_value(const asker *a, size_t j, const lane_list *lanes, const double *limit,
               cell_values *values);

#endif
