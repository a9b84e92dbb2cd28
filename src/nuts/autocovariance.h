#ifndef LONGSYNTH_AUTOCOVARIANCE_H
#define LONGSYNTH_AUTOCOVARIANCE_H

#include <stddef.h>

/* The mean autocovariance of several centred chains, lag by lag. Chains that mix need only a few
 * lags, which are cheapest as dot products. Past those, one Fourier transform gives all the rest.
 */
typedef struct {
  size_t n_chains, length;
  size_t n_direct;    /* lags that cost less than the transform */
  size_t size;        /* of the transform; 0 if every lag is direct */
  double *turn;       /* cosine and sine of size / 2 angles */
  double *wave;       /* size complex numbers */
  double *transform;  /* the power spectrum, and then the sum at each lag */
  const double *from; /* the chains */
  size_t lag;
} autocovariance;

/* Main thread only. */
autocovariance autocovariance_new(size_t n_chains, size_t length);

/* After a start, the calls give lag 0, 1, and so on, up to length - 1. */
void autocovariance_start(autocovariance *a, const double *centred);
double autocovariance_next(autocovariance *a);

#endif
