#ifndef LONGSYNTH_DESIGN_H
#define LONGSYNTH_DESIGN_H

#include "synth/walk.h"

/* A question and its answer, on the latent scale. A yes is (0, OPEN_END) and a no (-OPEN_END, 0).
 */
typedef struct {
  float lower, upper;                   /* the answer's cell */
  float limit;                          /* the top of the last allowed cell */
  float excluded_lower, excluded_upper; /* equal if no cell is excluded */
} outcome;

outcome question_outcome(const question *q);

/* Each row of features is followed by these, which only the step's tree sees. */
typedef enum { EXTRA_LOCATION, EXTRA_SCALE, EXTRA_ALLOWED, N_EXTRAS } extra_feature;

/* All that one step was asked in a block of subjects. A subject's rows are adjacent. */
typedef struct {
  size_t n_rows, n_features, stride;
  float *x;
  outcome *outcomes;
  int *subject;
} design;

size_t design_stride(size_t n_features);

/* Every step's design can be far larger than the data, so only a batch of them exists at a time. */
typedef struct design_source design_source;

/* Counts each step's rows. `features` has one list per step; a step with none is left out.
 * `steps` is for the walk. Main thread only. */
design_source *design_source_new(const layout *l, const cohort *people, const index_list *features,
                                 const struct conditional *steps);
size_t design_rows(const design_source *source, size_t step);

/* Uses the source up. Calls `use` on worker threads for each step: once with its whole design, or
 * in turn for parts that hold whole subjects. It may overwrite the design. */
typedef enum { DESIGN_WHOLE, DESIGN_IN_PARTS } design_parts;
typedef void (*design_function)(void *job, size_t step, design *d, size_t worker);
void design_each(design_source *source, design_parts parts, design_function use, void *job);

#endif
