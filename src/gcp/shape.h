#ifndef LONGSYNTH_GCP_SHAPE_H
#define LONGSYNTH_GCP_SHAPE_H

#include "base/memory.h"
#include "base/simd.h"
#include "gcp/tensor.h"

/* All the factors lie in one vector: mode after mode, row after row, each row padded with zeros to
 * `stride`, a whole number of vectors. A gradient has the same shape.
 *
 * A row's Hessian is a lower triangle of `triangle` numbers, whose rows are padded likewise. */
typedef struct {
  size_t n_modes, rank, stride, triangle, lanes;
  size_t first[GCP_MAX_MODES + 1]; /* each mode's first row, and the number of rows */
} gcp_shape;

typedef uint32_t mode_set;
static inline mode_set mode_only(size_t mode) { return (mode_set)1 << mode; }
static inline bool mode_in(mode_set set, size_t mode) { return (set >> mode) & 1; }

/* Where row r of a triangle starts. */
static inline size_t triangle_row(size_t r, size_t lanes) {
  const size_t full = r / lanes;
  return lanes * (full + 1) * (lanes * full / 2 + r % lanes);
}

static inline gcp_shape shape_new(size_t n_modes, const size_t *size, size_t rank) {
  const size_t lanes = simd_lanes();
  gcp_shape shape = {n_modes, rank, size_pad(rank, lanes), triangle_row(rank, lanes), lanes, {0}};
  for (size_t mode = 0; mode < n_modes; mode++) {
    shape.first[mode + 1] = shape.first[mode] + size[mode];
  }
  return shape;
}

static inline size_t shape_rows(const gcp_shape *shape) { return shape->first[shape->n_modes]; }
static inline size_t shape_length(const gcp_shape *shape) {
  return shape_rows(shape) * shape->stride;
}
static inline size_t mode_rows(const gcp_shape *shape, size_t mode) {
  return shape->first[mode + 1] - shape->first[mode];
}
static inline size_t mode_start(const gcp_shape *shape, size_t mode) {
  return shape->first[mode] * shape->stride;
}

#endif
