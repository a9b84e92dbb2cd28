#ifndef LONGSYNTH_GCP_MODEL_H
#define LONGSYNTH_GCP_MODEL_H

#include <stddef.h>

/* A ragged subject x slice x slot tensor, stored as one row of slices per subject and slot that
 * occur together. Subject i owns rows start[i] to start[i + 1] - 1. */
typedef struct {
  size_t n_subjects, n_rows, n_slices, n_slots;
  const int *start, *slot;
  const double *value, *weight; /* n_rows x n_slices, column-major; weight 0 is missing */
  const int *loss;              /* a gcp_loss per slice */
  const double *offset;         /* per slice */
} gcp_tensor;

/* Cell (i, j, k) is modelled as offset[j] + sum over r of subjects[i, r] slices[j, r] slots[k, r].
 * Each factor row is `rank` adjacent numbers. */
typedef struct {
  size_t rank;
  double *subjects;
  const double *slices, *slots;
} gcp_factors;

typedef enum { MODE_NONE, MODE_SUBJECT, MODE_SLICE, MODE_SLOT } gcp_mode;

/* The number of rows in a shared mode's factor. */
static inline size_t gcp_mode_size(const gcp_tensor *tensor, gcp_mode mode) {
  return mode == MODE_SLICE ? tensor->n_slices : mode == MODE_SLOT ? tensor->n_slots : 0;
}

#endif
