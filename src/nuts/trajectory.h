#ifndef LONGSYNTH_TRAJECTORY_H
#define LONGSYNTH_TRAJECTORY_H

#include "base/random.h"
#include "nuts/metric.h"
#include "nuts/target.h"

/* One transition of Hamiltonian Monte Carlo: multinomial NUTS (Betancourt, 2017), or a fixed number
 * of leapfrog steps. */

enum { MAX_TREE_DEPTH = 20 };

/* The four vectors share one block, in this order. */
typedef struct {
  double *position, *gradient, *force, *momentum;
  double log_density, energy;
} phase_point;

/* The momenta at both ends of a run of steps, and the sum of all of them. */
typedef struct {
  double *first, *last, *sum;
} span;

typedef struct {
  size_t depth, n_steps;
  double acceptance;
  bool divergent;
  bool undefined; /* the target gave NaN or an infinity, where overflow does not explain it */
} transition;

typedef struct {
  target target;
  metric metric;
  random_stream stream;
  phase_point current;
  double *undefined_at;

  phase_point ends[2], candidate;
  span whole, *spans; /* one span per depth */
  double start_energy, log_weight;
  transition made;
} trajectory;

/* Evaluates the target at the start. Main thread only. */
trajectory trajectory_new(target t, metric_kind kind, size_t max_depth, const double *start,
                          random_stream stream);

/* Both move `current`. */
transition trajectory_nuts(trajectory *t, double step_size, size_t max_depth);
transition trajectory_static(trajectory *t, double step_size, size_t n_steps);

/* Halves or doubles the step size until about half of single steps would be accepted. */
double trajectory_find_step(trajectory *t, double step_size);

#endif
