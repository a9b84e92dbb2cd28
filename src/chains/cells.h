#ifndef LONGSYNTH_CHAINS_CELLS_H
#define LONGSYNTH_CHAINS_CELLS_H

#include <stdbool.h>
#include <stddef.h>

/* The midpoint rule for a kernel on a space cut into cells, each with as many nodes. */

typedef struct {
  size_t n, dimension;
  const double *coordinates; /* a column per dimension */
  double period;             /* of each coordinate; infinite if they do not wrap */
  bool on_sphere;            /* distances are then angles */
} point_set;

/* Counts the ordered pairs of points within `reach`, and lists them, from 1, unless `from` is NULL.
 */
size_t cells_near(const point_set *centres, double reach, int *from, int *to);

typedef struct {
  point_set nodes; /* cell by cell */
  size_t per_cell, n_pairs;
  const int *from, *to; /* pairs of cells, from 1 */
  const double *volume, *law;
  /* The density of a move: by node reached and then node left, or else the one `height`. */
  const double *heights;
  double height;
  /* A pair of nodes stands for two boxes `spacing` wide, of which a share is within `radius`. */
  double radius, spacing;
  const double *target; /* for the Metropolis test; may be NULL */
} cell_rule;

/* Adds up the stationary `flow` between each pair of cells and each node's chance of `moving`.
 * Returns the squared norm of the density, relative to the law. */
double cells_integrate(const cell_rule *rule, double *flow, double *moving);

#endif
