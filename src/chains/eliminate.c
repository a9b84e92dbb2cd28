#include "chains/eliminate.h"

#include "base/dense.h"
#include "base/memory.h"
#include "base/scalar.h"

#include <R_ext/Utils.h>
#include <float.h>

/* Checks for an interrupt after every so much work. */
static void spend(size_t *spent, size_t work) {
  *spent += work + 1;
  if (*spent < 10000000) return;
  *spent = 0;
  R_CheckUserInterrupt();
}

/* Puts moves to earlier states in `inward`, and the others in `outward` unless it is NULL. */
static void scatter(const move_table *moves, const envelope *shape, double *inward,
                    double *outward) {
  for (size_t x = 0; x < moves->n; x++) {
    EACH_MOVE(e, moves, x) {
      const size_t i = (size_t)shape->position[x], j = (size_t)shape->position[moves->to[e]];
      if (i > j) inward[envelope_at(shape, i, j)] = moves->rate[e];
      if (i < j && outward) outward[envelope_at(shape, j, i)] = moves->rate[e];
    }
  }
}

elimination eliminate(const move_table *moves, const envelope *shape) {
  const size_t n = shape->n;
  double *inward = NEW(double, shape->offset[n]), *outward = NEW(double, shape->offset[n]);
  double *pivot = NEW(double, n);
  scatter(moves, shape, inward, outward);
  /* Rows are linked by their first column. Row 0 is in no list, so 0 ends one. */
  int *opening = NEW(int, n), *next = NEW(int, n), *rows = NEW(int, n);
  for (size_t i = n - 1; i > 0; i--) {
    next[i] = opening[shape->first[i]];
    opening[shape->first[i]] = (int)i;
  }
  for (size_t j = 0, n_rows = 0, spent = 0; j + 1 < n; j++) {
    for (int i = opening[j]; i; i = next[i]) rows[n_rows++] = i;
    size_t kept = 0;
    double leaving = 0;
    for (size_t r = 0; r < n_rows; r++) {
      const size_t i = (size_t)rows[r];
      if (i == j) continue;
      rows[kept++] = (int)i;
      const size_t at = envelope_at(shape, i, j);
      inward[at] += envelope_overlap(shape, inward, i, outward, j);
      outward[at] += envelope_overlap(shape, outward, i, inward, j);
      leaving += outward[at];
    }
    n_rows = kept;
    pivot[j] = at_least(leaving, DBL_MIN);
    for (size_t r = 0; r < n_rows; r++) outward[envelope_at(shape, (size_t)rows[r], j)] /= pivot[j];
    spend(&spent, n_rows * n_rows);
  }
  return (elimination){*shape, inward, outward, pivot};
}

void eliminate_stationary(const elimination *factors, wide *weight) {
  const envelope *shape = &factors->shape;
  wide *inflow = NEW(wide, shape->n);
  for (size_t i = shape->n; i-- > 0;) {
    const wide here = i + 1 == shape->n ? wide_make(1, 0) : wide_over(inflow[i], factors->pivot[i]);
    weight[shape->order[i]] = here;
    for (size_t j = shape->first[i]; j < i; j++) {
      inflow[j] = wide_plus(inflow[j], wide_times(here, factors->inward[envelope_at(shape, i, j)]));
    }
  }
}

green_operator green_from(elimination *factors, const double *root) {
  const envelope *shape = &factors->shape;
  double *factor = factors->inward;
  for (size_t i = 0; i < shape->n; i++) {
    for (size_t j = shape->first[i]; j < i; j++) {
      const size_t at = envelope_at(shape, i, j);
      factor[at] = sqrt(factor[at] / factors->pivot[j]) * sqrt(factors->outward[at]);
    }
  }
  return (green_operator){*shape, factor, factors->pivot, root, NEW(double, shape->n)};
}

void green_apply(const green_operator *green, const double *x, double *out) {
  const envelope *shape = &green->shape;
  const size_t n = shape->n, last = n - 1;
  const double along_root = dense_dot(n, x, green->root);
  double *z = green->work;
  for (size_t i = 0; i < last; i++) {
    const size_t first = shape->first[i], state = (size_t)shape->order[i];
    z[i] = x[state] - along_root * green->root[state] +
           envelope_dot(i - first, green->factor + shape->offset[i], z + first);
  }
  for (size_t i = 0; i < last; i++) z[i] /= green->pivot[i];
  out[shape->order[last]] = 0;
  for (size_t i = last; i-- > 0;) {
    const size_t first = shape->first[i];
    const double *row = green->factor + shape->offset[i], solved = out[shape->order[i]] = z[i];
    if (i - first >= 8) {
      dense_add_scaled(i - first, solved, row, z + first);
    } else {
      for (size_t j = first; j < i; j++) z[j] += solved * row[j - first];
    }
  }
  dense_add_scaled(n, -dense_dot(n, out, green->root), green->root, out);
}

size_t eliminate_count_below(const laplacian *matrix, const envelope *shape, double shift,
                             double *error) {
  double *factor = NEW(double, shape->offset[shape->n]), *pivot = NEW(double, shape->n);
  scatter(&matrix->links, shape, factor, NULL);
  size_t below = 0, spent = 0;
  *error = 0;
  for (size_t i = 0; i < shape->n; i++) {
    const size_t first = shape->first[i], width = i - first;
    double *row = factor + shape->offset[i];
    for (size_t j = first; j < i; j++)
      row[j - first] += envelope_overlap(shape, factor, i, factor, j);
    const double exit = matrix->exit[shape->order[i]];
    double remainder = exit - shift, growth = exit + fabs(shift);
    for (size_t k = 0; k < width; k++) {
      const double multiplier = row[k] / pivot[first + k];
      remainder -= multiplier * row[k];
      growth += fabs(multiplier * row[k]);
      row[k] = multiplier;
    }
    pivot[i] = remainder == 0 ? -DBL_EPSILON * growth : remainder;
    below += pivot[i] < 0;
    *error = isfinite(growth) ? at_least(4 * DBL_EPSILON * (double)(width + 2) * growth, *error)
                              : INFINITY;
    spend(&spent, width * width);
  }
  return below;
}
