#ifndef LONGSYNTH_GCP_SOLVER_H
#define LONGSYNTH_GCP_SOLVER_H

#include "gcp/problem.h"

/* Each solver improves `factors` in place. All its state is its own, so solvers can nest. */

typedef enum { BLOCKS_GRAM, BLOCKS_AS_NEEDED, BLOCKS_OWN } block_choice;

/* When to stop, and what happened. */
typedef struct {
  size_t limit;        /* on iterations */
  double tolerance;    /* on an iteration's gain, as a share of the objective's excess over... */
  double least;        /* ...this, the loss of a perfect fit */
  double negligible;   /* a gain that never counts */
  block_choice blocks; /* see gcp/metric.h */
  size_t history;      /* the steps that L-BFGS remembers */
  void (*report)(void *context); /* called at each iteration, or NULL */
  void *context;

  double *trace; /* the objective at the start and after each iteration: limit + 1 numbers */
  size_t length;
  bool converged;
  double curvature; /* the loss's, summed over the cells; from ALS only */
} solver_run;

/* Adds to the trace. Returns whether to go on, judging by the mean gain of the last `window`
 * iterations. */
bool run_record(solver_run *run, double objective, size_t window);

/* Alternating Newton steps, a mode at a time: for squared error, alternating least squares. */
void als_solve(gcp_problem *problem, double *factors, solver_run *run);

/* Preconditioned, projected L-BFGS on all the free modes at once. */
void lbfgs_solve(gcp_problem *problem, double *factors, solver_run *run);

#endif
