#ifndef LONGSYNTH_SUMS_H
#define LONGSYNTH_SUMS_H

#include "synth/conditional.h"
#include "synth/prior.h"

/* One block's statistics for steps that already have their features and trees. Added over all
 * blocks, they bring every subject into the trends and the leaves. The sums come in as zeros. */

void sum_trends(const layout *l, const cohort *people, const conditional *steps, trend_sums *sums);
void sum_leaves(const layout *l, const cohort *people, const conditional *steps, double **sums);

/* A Newton step for each trend that has subjects. `priors` has N_PARTS per step. */
void update_trends(size_t n_steps, const conditional *steps, const trend_sums *sums, prior *priors);

#endif
