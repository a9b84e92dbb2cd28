#include "chains/eliminate.h"

#include "base/dense.h"
#include "base/memory.h"
#include "base/scalar.h"

#include <R_ext/Utils.h>
#include <float.h>
#include <string.h>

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

/* Where many rows are open, a panel of columns takes all the earlier columns' terms at once, by
 * matrix products. One at a time, each column would read the whole factor from memory. */
enum { PANEL = 24, PANEL_DEPTH = 128, PANEL_ROWS = 4, LEAST_OPEN_ROWS = 2 * PANEL };

/* Copies the columns `from` to `to` - 1 of row i, `step` apart, with zeros before its first. */
static void copy_row(const envelope *shape, const double *a, size_t i, size_t from, size_t to,
                     size_t step, double *out) {
  const size_t first = size_min(size_max(shape->first[i], from), to);
  for (size_t k = from; k < first; k++) out[(k - from) * step] = 0;
  if (first == to) return;
  const double *row = a + envelope_at(shape, i, first);
  out += (first - from) * step;
  if (step == 1) {
    memcpy(out, row, (to - first) * sizeof(double));
  } else {
    for (size_t k = 0; k < to - first; k++) out[k * step] = row[k];
  }
}

/* To each entry (i, j) of `a`, for the open `rows` and the panel from column `left`, adds the
 * product of row i of `a` and row j of `b` over the columns before the panel. */
static void add_panel(const envelope *shape, const int *rows, size_t n_rows, size_t left, double *a,
                      const double *b) {
  const size_t width = size_min(PANEL, shape->n - left);
  double across[PANEL_DEPTH * PANEL] = {0}, down[PANEL_ROWS * PANEL_DEPTH];
  size_t from = left;
  for (size_t j = left; j < left + width; j++) from = size_min(from, shape->first[j]);
  for (; from < left; from += PANEL_DEPTH) {
    const size_t to = size_min(from + PANEL_DEPTH, left);
    for (size_t c = 0; c < width; c++) copy_row(shape, b, left + c, from, to, PANEL, across + c);
    /* Rows were opened in the order of their first columns. */
    for (size_t r = 0; r < n_rows && shape->first[rows[r]] < to; r += PANEL_ROWS) {
      const size_t count = size_min(PANEL_ROWS, n_rows - r);
      const size_t start = size_max(shape->first[rows[r]], from);
      for (size_t t = 0; t < count; t++) {
        copy_row(shape, a, (size_t)rows[r + t], start, to, 1, down + t * PANEL_DEPTH);
      }
      double sums[PANEL_ROWS * PANEL] = {0};
      const product_shape product = {count, PANEL, to - start, PANEL_DEPTH, 1, PANEL, PANEL};
      dense_product(&product, down, across + (start - from) * PANEL, sums);
      for (size_t t = 0; t < count; t++) {
        const size_t i = (size_t)rows[r + t];
        dense_add_scaled(size_min(width, i - left), 1, sums + t * PANEL,
                         a + envelope_at(shape, i, left));
      }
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
  for (size_t j = 0, n_rows = 0, spent = 0, summed = 0; j + 1 < n; j++) {
    if (j % PANEL == 0) summed = n_rows >= LEAST_OPEN_ROWS ? j : 0;
    if (summed == j) {
      add_panel(shape, rows, n_rows, j, inward, outward);
      add_panel(shape, rows, n_rows, j, outward, inward);
    }
    for (int i = opening[j]; i; i = next[i]) rows[n_rows++] = i;
    size_t kept = 0;
    double leaving = 0;
    for (size_t r = 0; r < n_rows; r++) {
      const size_t i = (size_t)rows[r];
      if (i == j) continue;
      rows[kept++] = (int)i;
      const size_t at = envelope_at(shape, i, j);
      inward[at] += envelope_overlap(shape, inward, i, outward, j, summed);
      outward[at] += envelope_overlap(shape, outward, i, inward, j, summed);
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
           dense_short_dot(i - first, green->factor + shape->offset[i], z + first);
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
      row[j - first] += envelope_overlap(shape, factor, i, factor, j, 0);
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
