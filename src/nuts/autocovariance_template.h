/* Template: circular autocovariances by the Fourier transform, one complex series per lane. An
 * element is a vector of real parts and then one of imaginary parts. The forward transform leaves
 * its result in bit-reversed order and the backward one starts from that, so nothing is reordered.
 * `turn` has the cosine and sine for each element, `stride` numbers apart. */

TARGET static void FN(forward)(size_t n, const double *turn, size_t stride, double *wave) {
  double *low = wave, *high = wave + n * LANES;
  for (size_t k = 0; k < n / 2; k++, low += 2 * LANES, high += 2 * LANES) {
    const double cosine = turn[k * stride], sine = turn[k * stride + 1];
    const VEC low_re = FN(load)(low), low_im = FN(load)(low + LANES);
    const VEC high_re = FN(load)(high), high_im = FN(load)(high + LANES);
    const VEC re = low_re - high_re, im = low_im - high_im;
    FN(store)(low, low_re + high_re);
    FN(store)(low + LANES, low_im + high_im);
    FN(store)(high, re * cosine + im * sine);
    FN(store)(high + LANES, im * cosine - re * sine);
  }
  if (n == 2) return;
  FN(forward)(n / 2, turn, 2 * stride, wave);
  FN(forward)(n / 2, turn, 2 * stride, wave + n * LANES);
}

TARGET static void FN(backward)(size_t n, const double *turn, size_t stride, double *wave) {
  double *low = wave, *high = wave + n * LANES;
  if (n > 2) {
    FN(backward)(n / 2, turn, 2 * stride, low);
    FN(backward)(n / 2, turn, 2 * stride, high);
  }
  for (size_t k = 0; k < n / 2; k++, low += 2 * LANES, high += 2 * LANES) {
    const double cosine = turn[k * stride], sine = turn[k * stride + 1];
    const VEC low_re = FN(load)(low), low_im = FN(load)(low + LANES);
    const VEC high_re = FN(load)(high), high_im = FN(load)(high + LANES);
    const VEC re = high_re * cosine - high_im * sine, im = high_im * cosine + high_re * sine;
    FN(store)(low, low_re + re);
    FN(store)(low + LANES, low_im + im);
    FN(store)(high, low_re - re);
    FN(store)(high + LANES, low_im - im);
  }
}

/* Two chains share a lane, as its real and imaginary parts: the real part of that series'
 * autocovariance is the sum of theirs. */
TARGET static void FN(sum_all_lags)(const autocovariance *a) {
  const size_t width = 2 * LANES;
  memset(a->sums, 0, a->length * sizeof(double));
  for (size_t first = 0; first < a->n_chains; first += width) {
    const size_t n_chains = size_min(width, a->n_chains - first);
    const double *x = a->from + first * a->length;
    memset(a->wave, 0, a->size * width * sizeof(double));
    for (size_t i = 0; i < a->length; i++) {
      for (size_t c = 0; c < n_chains; c++) a->wave[i * width + c] = x[c * a->length + i];
    }
    FN(forward)(a->size, a->turn, 2, a->wave);
    for (double *at = a->wave; at < a->wave + a->size * width; at += width) {
      const VEC re = FN(load)(at), im = FN(load)(at + LANES);
      FN(store)(at, re * re + im * im);
      FN(store)(at + LANES, FN(fill)(0));
    }
    FN(backward)(a->size, a->turn, 2, a->wave);
    for (size_t i = 0; i < a->length; i++) {
      a->sums[i] += FN(sum)(FN(load)(a->wave + i * width)) / (double)a->size;
    }
  }
}
