#ifndef LONGSYNTH_ASSESS_NEAREST_H
#define LONGSYNTH_ASSESS_NEAREST_H

#include <stdbool.h>
#include <stddef.h>

/* Column-major points, with finite coordinates of about unit size. */
typedef struct {
  size_t n, n_dimensions;
  const double *x;
} point_set;

/* For each query, the nearest candidate (from 1) and its Euclidean distance. With `skip_own`,
 * query i does not take candidate i. The search runs in single precision, a tile at a time, so
 * memory is linear in the points. */
void nearest_points(const point_set *queries, const point_set *candidates, bool skip_own,
                    double *index, double *distance);

#endif
