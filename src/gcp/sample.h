#ifndef LONGSYNTH_GCP_SAMPLE_H
#define LONGSYNTH_GCP_SAMPLE_H

#include "gcp/tensor.h"

/* Random cells of a tensor, weighted so that their loss estimates the whole tensor's. Stratified
 * sampling, for a sparse tensor of zeros, takes half from the listed cells (Kolda and Hong, 2020).
 */
typedef struct {
  const gcp_tensor *source;
  bool stratified;
  const size_t *row_start; /* of a sparse source's cells, by the mode it is sorted by */

  gcp_tensor tensor; /* sparse, and made of the following */
  int *index[GCP_MAX_MODES];
  double *value, *weight;
  uint8_t *choice;
} gcp_sample;

/* A sparse source must be sorted by its last outer mode, then the one before, and so on. */
gcp_sample sample_new(const gcp_tensor *source, size_t n, bool stratified);
void sample_draw(gcp_sample *sample, uint64_t seed);

#endif
