#ifndef LONGSYNTH_CHAINS_LANCZOS_H
#define LONGSYNTH_CHAINS_LANCZOS_H

#include "chains/eliminate.h"

#include <stdbool.h>

/* The gap of a reversible chain by the Lanczos method, which keeps three vectors and no basis.
 * A Ritz value lies inside the spectrum, so the gap can err only upward. */

typedef struct {
  double gap, top; /* the least eigenvalue of the Laplacian after 0, and the largest */
  bool gap_settled, top_settled;
} lanczos_result;

typedef struct {
  const double *root; /* of the stationary law */
  size_t max_steps;
  double *vector; /* gets the gap's eigenvector, at the price of a second run; or NULL */
} lanczos_request;

/* With `from_rates`, the links of `matrix` are the chain's own rates, and no root may be tiny.
 * `top_bound` is at least the largest eigenvalue. That is pursued only while 2 - top could be less
 * than the gap, so a bound of 0 ignores it. */
lanczos_result lanczos_direct(const laplacian *matrix, bool from_rates, double top_bound,
                              const lanczos_request *request);

/* Through the inverse, where a tiny gap is the dominant eigenvalue. Leaves `top` unsettled. */
lanczos_result lanczos_inverse(const green_operator *green, const lanczos_request *request);

#endif
