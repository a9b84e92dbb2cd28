#ifndef LONGSYNTH_RANDOM_H
#define LONGSYNTH_RANDOM_H

#include <stdint.h>

/* A xoshiro256++ stream (Blackman and Vigna, 2021). Each unit of work gets its own, never each
 * thread, so that results do not depend on the thread count. */
typedef struct {
  uint64_t state[4];
} random_stream;

/* Stream number `index` of the family that `seed` names. */
random_stream random_open(uint64_t seed, uint64_t index);

static inline uint64_t random_rotate(uint64_t x, int by) { return (x << by) | (x >> (64 - by)); }

static inline uint64_t random_bits(random_stream *stream) {
  uint64_t *s = stream->state;
  const uint64_t result = random_rotate(s[0] + s[3], 23) + s[0];
  const uint64_t shifted = s[1] << 17;
  s[2] ^= s[0];
  s[3] ^= s[1];
  s[1] ^= s[2];
  s[0] ^= s[3];
  s[2] ^= shifted;
  s[3] = random_rotate(s[3], 45);
  return result;
}

/* Strictly between 0 and 1. */
static inline double random_uniform(random_stream *stream) {
  return ((double)(int64_t)(random_bits(stream) >> 12) + 0.5) * 0x1p-52;
}

double random_normal(random_stream *stream);

/* The standard normal quantile; safe on any thread. */
double normal_quantile(double p);

#endif
