#ifndef LONGSYNTH_GCP_PENALTY_H
#define LONGSYNTH_GCP_PENALTY_H

#include "gcp/shape.h"

/* A factor column a costs ridge |a|^2 + smooth |differences of adjacent entries|^2, times powers of
 * the squared norms of its component's other columns. Those stop a component from escaping the
 * penalty by moving its scale to a mode that has none. */
typedef struct {
  const double *ridge;  /* rank x modes */
  const double *smooth; /* per mode */
  const double *power;  /* power[m + modes * n]: of mode m's squared norm, in mode n's cost */
  /* modes x stride: the plain penalty that has the same gradient at the point last priced */
  double *local_ridge, *local_smooth;
} gcp_penalty;

/* The whole penalty. `norms` is modes x stride, squared. */
double penalty_price(gcp_penalty *penalty, const gcp_shape *shape, const double *factors,
                     const double *norms);

/* The local penalty on row i of a mode, with its step from the row before. */
double penalty_of_row(const gcp_penalty *penalty, const gcp_shape *shape, const double *factors,
                      size_t mode, size_t i);

void penalty_add_gradient(const gcp_penalty *penalty, const gcp_shape *shape, const double *factors,
                          size_t mode, double *gradient);

/* Shares each component's scale among its modes in the cheapest way or, with no ridge, equally. */
void penalty_balance(const gcp_penalty *penalty, const gcp_shape *shape, const double *norms,
                     double *factors);

#endif
