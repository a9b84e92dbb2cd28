#ifndef LONGSYNTH_SCREEN_H
#define LONGSYNTH_SCREEN_H

#include "synth/design.h"

typedef struct {
  float *rows;
  int *kept;
} screen_workspace;

/* Main thread only. */
screen_workspace screen_workspace_new(size_t max_stride);

/* Takes out of a design whatever would let a coefficient describe fewer than `min_subjects`:
 * a feature that so few have on one side of its mean; every feature, if so few give one of a
 * yes-or-no step's answers; every row, if so few were asked. `terms` is shortened along with the
 * features. Returns the number of subjects asked. */
size_t screen_design(design *d, const uint32_t *order, bool yes_or_no, size_t min_subjects,
                     term_list *terms, const screen_workspace *work);

#endif
