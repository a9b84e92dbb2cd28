#ifndef LONGSYNTH_GCP_SWEEP_H
#define LONGSYNTH_GCP_SWEEP_H

#include "gcp/model.h"

#include <stdint.h>

/* One threaded pass over a block of subjects. Each subject's row takes damped Newton steps, in
 * place; then the loss and one shared mode's derivatives are summed. Sums from several blocks add
 * up to those of the whole cohort. */
typedef struct {
  double ridge; /* a subject's objective is its loss + ridge / 2 * |row|^2 */
  size_t steps;
  gcp_mode mode; /* MODE_SLICE, MODE_SLOT or MODE_NONE */
  double *draws; /* if not NULL, gets a draw from each row's Laplace posterior */
  uint64_t seed; /* for the draws */
} gcp_sweep_plan;

typedef struct {
  double objective; /* over all subjects, after their steps */
  double *gradient; /* rank numbers for each row of the mode, zeroed by the caller */
  double *hessian;  /* rank x rank for each row */
} gcp_sums;

void gcp_sweep(const gcp_tensor *tensor, const gcp_factors *factors, const gcp_sweep_plan *plan,
               gcp_sums *sums);

#endif
