#ifndef LONGSYNTH_AUTOCOVARIANCE_H
#define LONGSYNTH_AUTOCOVARIANCE_H

#include <stdbool.h>
#include <stddef.h>

/* The mean autocovariance of several centred chains, lag by lag. Chains that mix need only a few
 * lags, which are cheapest as dot products. Past those, one Fourier transform gives all the rest.
 */
typedef struct {
  size_t n_chains, length;
  size_t size;  /* of the transform */
  double *turn; /* cosine and sine of size / 2 angles, once has_turns */
  bool has_turns;
  double *wave, *sums; /* the transform's workspace, and its result for each lag */
  const double *from;  /* the chains */
  size_t lag;
} autocovariance;

/* Main thread only. */
autocovariance autocovariance_new(size_t n_chains, size_t length);

/* After a start, the calls give lag 0, 1, and so on, up to length - 1. */
void autocovariance_start(autocovariance *a, const double *centred);
double autocovariance_next(autocovariance *a);

#endif
