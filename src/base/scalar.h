#ifndef LONGSYNTH_SCALAR_H
#define LONGSYNTH_SCALAR_H

#include <math.h>

/* Unlike fmin() and fmax(), these compile to one instruction. A NaN `x` gives the bound. */
static inline double at_least(double x, double bound) { return x > bound ? x : bound; }
static inline double at_most(double x, double bound) { return x < bound ? x : bound; }
static inline double clamp(double x, double lower, double upper) {
  return at_most(at_least(x, lower), upper);
}

static inline double logistic(double x) { return 1 / (1 + exp(-clamp(x, -700, 700))); }
static inline double logit(double p) { return log(p / (1 - p)); }

#endif
