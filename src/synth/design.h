#ifndef LONGSYNTH_DESIGN_H
#define LONGSYNTH_DESIGN_H

#include "synth/features.h"
#include "synth/walk.h"

/* A question and its answer, on the latent scale. A yes is (0, OPEN_END) and a no (-OPEN_END, 0).
 */
typedef struct {
  float lower, upper;                   /* the answer's cell */
  float limit;                          /* the top of the last allowed cell */
  float excluded_lower, excluded_upper; /* equal if no cell is excluded */
} outcome;

static inline outcome question_outcome(const question *q, size_t lane) {
  const int answer = q->answer[lane];
  if (!q->margin)
    return (outcome){(float)(answer - 1) * (float)OPEN_END, (float)answer * (float)OPEN_END,
                     OPEN_END, 0, 0};
  const double *cut = q->margin->cut;
  /* The first cell's lower bound is open, so no cell is one of no width there. */
  const int excluded = q->excluded[lane];
  return (outcome){(float)cut[answer], (float)cut[answer + 1], (float)cut[q->n_allowed[lane]],
                   (float)cut[excluded < 0 ? 0 : excluded], (float)cut[excluded + 1]};
}

/* Each row of features is followed by these, which only the step's tree sees. */
typedef enum { EXTRA_LOCATION, EXTRA_SCALE, EXTRA_ALLOWED, N_EXTRAS } extra_feature;

/* All that one step was asked in a block of subjects. A batch's rows are adjacent. */
typedef struct {
  size_t n_rows, n_features, stride;
  float *x;
  outcome *outcomes;
  int *subject; /* from walker_label() */
} design;

/* The rows in an order in which each subject's are adjacent. */
void design_order(const design *d, uint32_t *order);

size_t design_stride(size_t n_features);

/* Moves these features left, in place, and drops the others. */
void design_keep(design *d, size_t n_kept, const int *kept);

/* Every step's design can be far larger than the data, so only a batch of them exists at a time. */
typedef struct design_source design_source;

/* Counts each step's rows. `terms` has one list per step; a step with none is left out.
 * `steps` is for the walk. Main thread only. */
design_source *design_source_new(const layout *l, const cohort *people, const term_list *terms,
                                 const struct conditional *steps);
size_t design_rows(const design_source *source, size_t step);

/* Uses the source up. Calls `use` on worker threads with each step's design, which it may overwrite
 * and widen by MAX_PRODUCTS. */
typedef void (*design_function)(void *job, size_t step, design *d, size_t worker);
void design_each(design_source *source, design_function use, void *job);

#endif
