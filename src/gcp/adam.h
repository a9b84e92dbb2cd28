#ifndef LONGSYNTH_GCP_ADAM_H
#define LONGSYNTH_GCP_ADAM_H

#include "gcp/solver.h"

/* Adam on sampled cells (Kolda and Hong, 2020). An iteration is an epoch, judged on one fixed
 * sample; a bad one is undone and the rate cut. The trace holds estimates of the objective. */
typedef struct {
  size_t batch, epoch; /* cells in a step, and steps in an epoch */
  size_t judges;       /* cells in the fixed sample */
  double rate;         /* as a share of a column's root mean square */
  bool stratified;
  uint64_t seed;
} adam_plan;

void adam_solve(gcp_problem *problem, double *factors, const adam_plan *plan, solver_run *run);

#endif
