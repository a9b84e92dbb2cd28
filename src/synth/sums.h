#ifndef LONGSYNTH_SUMS_H
#define LONGSYNTH_SUMS_H

#include "synth/conditional.h"
#include "synth/prior.h"

/* What one block adds to steps whose shapes are fixed. Each sum has an array per step. */

/* As conditional_add_gradient() says. */
static inline size_t gradient_size(const conditional *c) {
  return SUM_GRADIENT + N_PARTS * c->terms.n;
}
void sum_gradients(const layout *l, const cohort *people, const conditional *steps, double **sums);

/* The same for other trends, the `probes`, on visits that `steps` draw for the cohort's subjects.
 */
typedef struct {
  const conditional *probes;
  uint64_t seed;
} trial_draw;
void sum_trial_gradients(const layout *l, const cohort *people, const conditional *steps,
                         const trial_draw *trial, double **sums);

/* The packed Hessian of each part. */
size_t curvature_size(const conditional *c);
void sum_curvatures(const layout *l, const cohort *people, const conditional *steps, double **sums);

/* As synth/leaves.h says. */
void sum_leaves(const layout *l, const cohort *people, const conditional *steps, double **sums);

/* A Newton step for each trend that has subjects. `priors` has N_PARTS per step. */
void update_trends(size_t n_steps, const conditional *steps, double *const *gradients,
                   double *const *curvatures, prior *priors);

#endif
