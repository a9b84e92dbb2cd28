#ifndef LONGSYNTH_DYNAMICS_H
#define LONGSYNTH_DYNAMICS_H

#include "synth/layout.h"

/* How one numeric column moves within a subject, taken alone: a random level and slope, a wander
 * that fades with time, and noise. Its Kalman filter (Jones, 1993) sums up any history in a
 * forecast and a spread, so a small cohort need not learn how to weigh earlier values. */

typedef enum {
  DYNAMICS_LEVEL, /* this and the next three are log variances */
  DYNAMICS_SLOPE,
  DYNAMICS_WANDER,
  DYNAMICS_NOISE,
  DYNAMICS_CORRELATION, /* of level and slope, as log odds */
  DYNAMICS_HALF_LIFE,   /* of the wander, as a log */
  DYNAMICS_SHARPNESS,   /* of its fading, as a log */
  DYNAMICS_BEND,        /* of the slope's time axis, from time itself to its rank, as log odds */
  DYNAMICS_MEAN_LEVEL,
  DYNAMICS_MEAN_SLOPE,
  N_DYNAMICS
} dynamics_parameter;

extern const double dynamics_default[N_DYNAMICS];

/* Fills N_DYNAMICS numbers per column; those without any keep the default. */
void dynamics_fit(const layout *l, const cohort *people, double *parameters);

#endif
