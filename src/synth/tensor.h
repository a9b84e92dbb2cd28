#ifndef LONGSYNTH_TENSOR_H
#define LONGSYNTH_TENSOR_H

#include "synth/layout.h"

/* A block of subjects as a ragged subject x slice x slot tensor. A slot is a stretch of time since
 * entry; a cell holds the mean and the number of the subject's values in it. For each of the three
 * losses those are sufficient, so long histories cost no more than short ones. */

typedef struct {
  size_t n_slices, n_slots;
  const int *column, *kind, *cell; /* per slice; `cell` is the one that an indicator marks */
} slice_plan;

/* Gives each visit its row of the tensor, and fills in each subject's first row and each row's
 * slot (room for one per visit). Returns the number of rows. */
size_t tensor_rows(const layout *l, const cohort *people, size_t n_slots, int *row, int *start,
                   int *slot);

/* `mean` and `count` are n_rows x n_slices, column-major and zeroed. */
void tensor_fill(const layout *l, const cohort *people, const slice_plan *plan, const int *row,
                 size_t n_rows, double *mean, double *count);

#endif
