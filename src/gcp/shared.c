#include "gcp/shared.h"

#include "base/memory.h"

#include <R_ext/Lapack.h>

/* Smoothness ties each entry only to the one a row later, so the Hessian is a band matrix. */
bool gcp_shared_direction(const shared_factor *factor, double *direction) {
  const size_t rank = factor->rank, size = factor->n * rank, height = rank + 1;
  double *band = NEW_TABLE(double, size, height);
  for (size_t at = 0, r = 0; at < size; at++, r = r + 1 < rank ? r + 1 : 0) {
    double *column = band + at * height;
    for (size_t s = r; s < rank; s++) column[s - r] = factor->hessian[at * rank + s];
    column[0] += factor->ridge;
    direction[at] = -factor->gradient[at] - factor->ridge * factor->rows[at];
  }
  for (size_t at = 0; at + rank < size; at++) {
    const double pull = factor->smooth * (factor->rows[at + rank] - factor->rows[at]);
    direction[at] += pull;
    direction[at + rank] -= pull;
    band[at * height] += factor->smooth;
    band[(at + rank) * height] += factor->smooth;
    band[at * height + rank] = -factor->smooth;
  }
  const int n = (int)size, bandwidth = (int)rank, leading = (int)height, one = 1;
  int info = 0;
  F77_CALL(dpbsv)("L", &n, &bandwidth, &one, band, &leading, direction, &n, &info FCONE);
  return info == 0;
}
