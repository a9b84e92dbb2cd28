#ifndef LONGSYNTH_GCP_PROBLEM_H
#define LONGSYNTH_GCP_PROBLEM_H

#include "gcp/gram.h"
#include "gcp/kernel.h"
#include "gcp/penalty.h"

/* What the solvers minimise: the loss over every cell that counts, plus the penalty. */
typedef struct {
  const gcp_tensor *tensor;
  gcp_shape shape;
  gcp_penalty penalty;
  mode_set free;                     /* the modes to fit */
  const int *bounded[GCP_MAX_MODES]; /* which rows cannot be negative, or NULL for none */
  bool barrier;                      /* some loss is infinite at a model value of 0 */
  bool complete;                     /* squared error, with a weight of 1 on every cell */
  double squares;                    /* of the data, if so */

  /* Set by problem_open(). */
  gcp_kernel *kernel;
  gcp_grams grams; /* at the point last evaluated */
  double *doubled;
  bool precise;
} gcp_problem;

/* The problem may not move afterwards. Main thread only, as is all that follows. */
void problem_open(gcp_problem *problem, const double *factors);

/* Runs a pass over every cell that counts, after the modes in `changed` have moved. */
void problem_losses(gcp_problem *problem, const double *factors, mode_set changed, gcp_pass *pass);

/* Does that, adds the penalty to the gradient, and returns the objective. */
double problem_evaluate(gcp_problem *problem, const double *factors, mode_set changed,
                        gcp_pass *pass);

/* Rescales the components without changing the model, if every mode is free. */
void problem_balance(gcp_problem *problem, double *factors);

/* Whether the objective is quadratic in each mode. */
bool problem_is_quadratic(const gcp_problem *problem);

/* The least that one step may leave of a bounded entry. Before a barrier it only shrinks by a
 * factor, or a cell's model value could fall to 0 and take dozens of steps to climb back. */
static inline double problem_floor(const gcp_problem *problem, size_t mode, size_t r, double x) {
  const double norm = problem->grams.norms[mode * problem->shape.stride + r];
  return problem->barrier && x * x > 1e-24 * norm ? 0.1 * x : 0;
}

#endif
