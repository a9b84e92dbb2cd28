#ifndef LONGSYNTH_MARGIN_H
#define LONGSYNTH_MARGIN_H

#include "base/random.h"

#include <stdbool.h>
#include <stddef.h>

/* A column's distribution, as ordered cells. A cell is one value or a range of them, and owns the
 * interval of a standard normal "latent" scale that has the same probability. */
typedef struct {
  size_t n_cells;
  bool whole; /* values are whole numbers */
  const double *lower, *upper;
  double *below;         /* n_cells + 1 cumulative shares */
  double *cut;           /* n_cells + 1 latent bounds; the ends are -/+ OPEN_END */
  float *score, *rarity; /* per cell: the latent mean, and -log(share) */
} margin;

#define OPEN_END 1e3

/* Main thread only. Shares must be positive. */
margin margin_new(size_t n_cells, const double *lower, const double *upper, const double *share,
                  bool whole);

/* Bends the latent scale smoothly towards that of the values or their logs, whichever is nearer, if
 * either is near. Trends that are straight there stay straight, and heaps of values stay heaps.
 * First it moves by `shifts` at N_SHIFTS points (R/synth-calibrate.R), unless that is NULL. */
enum { N_SHIFTS = 11 };
void margin_bend(const margin *m, const double *shifts);

/* The last of n sorted starts that is at most x, or the first. */
static inline size_t last_at_most(size_t n, const double *starts, double x) {
  size_t at = 0;
  for (size_t half = n / 2; half > 0; n -= half, half = n / 2) {
    at += starts[at + half] <= x ? half : 0;
  }
  return at;
}

/* The same for each of `count` numbers. The searches overlap, which makes them much faster. */
static inline void each_last_at_most(size_t n, const double *starts, size_t count, const double *x,
                                     int *at) {
  for (size_t i = 0; i < count; i++) at[i] = 0;
  for (size_t half = n / 2; half > 0; n -= half, half = n / 2) {
    const double *probe = starts + half;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) at[i] += -(int)(probe[at[i]] <= x[i]) & (int)half;
  }
}

static inline size_t margin_cell(const margin *m, double value) {
  return last_at_most(m->n_cells, m->lower, value);
}

static inline double margin_share(const margin *m, size_t cell) {
  return m->below[cell + 1] - m->below[cell];
}

static inline bool margin_is_single(const margin *m, size_t cell) {
  return m->lower[cell] == m->upper[cell];
}

/* Uniform over the part of the cell that is at most `limit`. */
double margin_draw(const margin *m, size_t cell, double limit, random_stream *stream);

/* Where to divide cells first to end - 1 into two runs of about equal share. */
size_t margin_divide(const margin *m, size_t first, size_t end);

#endif
