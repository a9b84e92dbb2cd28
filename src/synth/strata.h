#ifndef LONGSYNTH_STRATA_H
#define LONGSYNTH_STRATA_H

#include "base/random.h"

/* Latin hypercube sampling (McKay, Beckman and Conover, 1979). When a group of subjects is asked
 * the same question at the same visit, each takes its uniform from a different stratum. A subject's
 * own draws stay independent and uniform, but a copy strays less from the model by chance. */

enum { STRATA_BITS = 6, STRATA = 1 << STRATA_BITS };

/* The stratum of a group's `member`, in the shuffle that `key` names. */
static inline uint32_t stratum_of(uint32_t member, uint64_t key) {
  key = (key ^ (key >> 31)) * 0xbf58476d1ce4e5b9U;
  key = (key ^ (key >> 29)) * 0x94d049bb133111ebU;
  key ^= key >> 32;
  for (int round = 0; round < 3; round++, key >>= 2 * STRATA_BITS) {
    member = (member * ((uint32_t)key | 1) + (uint32_t)(key >> STRATA_BITS)) % STRATA;
    member ^= member >> (STRATA_BITS / 2);
  }
  return member;
}

static inline double stratified_uniform(uint32_t member, uint64_t key, random_stream *stream) {
  return (stratum_of(member, key) + random_uniform(stream) * (1 - 0x1p-44)) / STRATA;
}

#endif
