#include "synth/filter.h"

#define SIMD_TEMPLATE "synth/filter_template.h"
#include "base/simd_each.h"

static const float *loadings_of(const board *b, size_t slice) {
  return b->layout->factors.slices + slice * b->layout->factors.rank;
}

void filter_arrive(const board *b) {
  if (b->layout->factors.rank > 0) SIMD_PICK(set_time_factors)(b);
}

void filter_expect(const board *b, size_t slice) {
  if (slice != NONE) SIMD_PICK(expect)(b, loadings_of(b, slice));
}

void filter_learn(const board *b, size_t slice, size_t cell) {
  if (slice != NONE && !b->only_counts) SIMD_PICK(learn)(b, loadings_of(b, slice), slice, cell);
}
