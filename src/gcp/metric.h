#ifndef LONGSYNTH_GCP_METRIC_H
#define LONGSYNTH_GCP_METRIC_H

#include "gcp/problem.h"

/* The objective's curvature within one mode. It gives ALS its steps and preconditions L-BFGS.
 *
 * Each row has a block: its own Hessian or, at a fraction of the cost, the Gram matrix of the other
 * modes times the row's mean curvature. The second is exact when curvature is the same everywhere.
 */
typedef struct {
  const gcp_problem *problem;
  double *totals;   /* as in a pass; not used for a complete problem */
  double *hessians; /* likewise; NULL until own blocks are asked for */
  bool own;         /* whether to use them */
  double damping;   /* the share of the Gram block's diagonal that is added to a block */
  double *scratch, *inverse;
} gcp_metric;

gcp_metric metric_new(const gcp_problem *problem, double damping);

/* Makes `pass` gather what the metric needs, with or without each row's own Hessian. */
void metric_request(gcp_metric *metric, bool own, gcp_pass *pass);

/* Whether a pass with totals found the curvature too uneven for the Gram blocks. */
bool metric_needs_own(const gcp_problem *problem, const gcp_pass *pass);

/* Row i's part of the diagonal, without the smoothing. */
void metric_diagonal(const gcp_metric *metric, size_t mode, size_t i, double *diagonal);

/* All are of the factors' shape, and only the mode's rows are used. */
typedef struct {
  const double *right;
  double *solution;   /* not `right` */
  const double *held; /* if not NULL, entries that are not NaN fix the solution there */
} metric_system;

void metric_solve(const gcp_metric *metric, size_t mode, const metric_system *system);

#endif
