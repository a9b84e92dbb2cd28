#ifndef LONGSYNTH_GCP_BOUNDS_H
#define LONGSYNTH_GCP_BOUNDS_H

#include "gcp/metric.h"

/* Non-negativity, by the two-metric projection (Bertsekas, 1982). These work on one bounded mode
 * of vectors with the factors' shape. A step is subtracted from the factors. */

/* An entry that a step along its own axis would take to its floor is held: `held` gets that step.
 * Other entries get NaN. */
void bounds_hold(const gcp_metric *metric, size_t mode, const double *factors,
                 const double *gradient, double *held);

/* Cuts the step short at the floors. If `held` is not NULL, also holds there each entry that was
 * cut. Returns whether any was. */
bool bounds_cut(const gcp_problem *problem, size_t mode, const double *factors, double *step,
                double *held);

#endif
