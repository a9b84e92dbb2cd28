#include "base/random.h"

#include <Rmath.h>

static uint64_t splitmix(uint64_t *counter) {
  uint64_t z = (*counter += 0x9e3779b97f4a7c15U);
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
  z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
  return z ^ (z >> 31);
}

/* Streams take disjoint runs of one SplitMix64 sequence as their states. Unlike jumping ahead,
 * that opens the millionth subject's stream as quickly as the first. */
random_stream random_open(uint64_t seed, uint64_t index) {
  uint64_t counter = seed + 4 * index * 0x9e3779b97f4a7c15U;
  random_stream stream;
  for (int i = 0; i < 4; i++) stream.state[i] = splitmix(&counter);
  return stream;
}

double normal_quantile(double p) { return qnorm(p, 0, 1, 1, 0); }

double random_normal(random_stream *stream) { return normal_quantile(random_uniform(stream)); }
