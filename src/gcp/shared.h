#ifndef LONGSYNTH_GCP_SHARED_H
#define LONGSYNTH_GCP_SHARED_H

#include <stdbool.h>
#include <stddef.h>

/* The Newton direction for a shared factor of `n` rows, from its summed derivatives and the
 * penalty ridge / 2 * |rows|^2 + smooth / 2 * |differences of adjacent rows|^2.
 * Calls LAPACK, so main thread only. False if the system is not positive definite. */
typedef struct {
  size_t n, rank;
  const double *rows, *gradient, *hessian;
  double ridge, smooth;
} shared_factor;

bool gcp_shared_direction(const shared_factor *factor, double *direction);

#endif
