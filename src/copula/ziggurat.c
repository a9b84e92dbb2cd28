#include "copula/ziggurat.h"

#include <math.h>

/* Where the tail starts if 256 layers are to end exactly at the peak. */
static const double tail_start = 3.6541528853610088;

static double bell(double x) { return exp(-x * x / 2); }

void ziggurat_build(ziggurat *z) {
  const double area = tail_start * bell(tail_start) + sqrt(M_PI / 2) * erfc(tail_start / sqrt(2));
  z->width[0] = area / bell(tail_start);
  z->width[1] = tail_start;
  z->height[0] = 0;
  z->height[1] = bell(tail_start);
  for (size_t i = 2; i <= ZIGGURAT_LAYERS; i++) {
    z->height[i] = i < ZIGGURAT_LAYERS ? z->height[i - 1] + area / z->width[i - 1] : 1;
    z->width[i] = sqrt(-2 * log(z->height[i]));
  }
}

static inline double draw(const ziggurat *z, random_stream *stream) {
  for (;;) {
    const uint64_t bits = random_bits(stream);
    const size_t layer = bits % ZIGGURAT_LAYERS;
    const double x = ((double)(int64_t)(bits >> 11) * 0x1p-52 - 1) * z->width[layer];
    if (fabs(x) < z->width[layer + 1]) return x;
    const double u = random_uniform(stream), low = z->height[layer];
    if (layer == 0) return copysign(normal_quantile(u * erfc(tail_start / sqrt(2)) / 2), x);
    if (low + u * (z->height[layer + 1] - low) < bell(x)) return x;
  }
}

void ziggurat_fill(const ziggurat *z, random_stream *stream, size_t n, double *out) {
  random_stream local = *stream; /* so that it stays in registers */
  for (size_t i = 0; i < n; i++) out[i] = draw(z, &local);
  *stream = local;
}
