/* Kernels on cells. */

#include "chains/cells.h"
#include "ffi/chain.h"
#include "ffi/entries.h"

#include <float.h>
#include <limits.h>
#include <math.h>

static point_set as_points(SEXP nodes) {
  SEXP points = field(nodes, "points");
  require(Rf_isVector(points) && length_of(points) > 0, "points");
  const size_t n = (size_t)Rf_nrows(points), dimension = (size_t)Rf_ncols(points);
  return (point_set){n, dimension, field_finite(nodes, "points", n * dimension),
                     field_number(nodes, "period", 0, INFINITY), field_flag(nodes, "on_sphere")};
}

static const double *optional_numbers(SEXP list, const char *name, size_t n) {
  return Rf_isNull(field(list, name)) ? NULL : field_finite(list, name, n);
}

SEXP ffi_chain_near_cells(SEXP centres, SEXP reach_) {
  const point_set points = as_points(centres);
  const double reach = *as_doubles(reach_, 1, "reach");
  const size_t count = cells_near(&points, reach, NULL, NULL);
  SEXP out = PROTECT(NAMED_LIST("from", "to"));
  int *from = put_integers(out, 0, count);
  cells_near(&points, reach, from, put_integers(out, 1, count));
  UNPROTECT(1);
  return out;
}

SEXP ffi_chain_integrate_cells(SEXP nodes, SEXP pairs, SEXP kernel) {
  cell_rule rule = {.nodes = as_points(nodes), .n_pairs = length_of(field(pairs, "from"))};
  const size_t n = rule.nodes.n;
  rule.per_cell = field_size(nodes, "per_cell", 1, n);
  rule.from = field_integers(pairs, "from", rule.n_pairs, 1, (int)(n / rule.per_cell));
  rule.to = field_integers(pairs, "to", rule.n_pairs, 1, (int)(n / rule.per_cell));
  rule.volume = field_masses(nodes, "volume", n);
  rule.law = field_masses(kernel, "law", n);
  rule.heights = optional_numbers(kernel, "heights", n * n);
  rule.height = rule.heights ? 0 : field_number(kernel, "height", 0, DBL_MAX);
  rule.radius = field_number(kernel, "radius", 0, INFINITY);
  rule.spacing = field_number(nodes, "spacing", 0, DBL_MAX);
  rule.target = optional_numbers(kernel, "target", n);
  SEXP out = PROTECT(NAMED_LIST("flow", "moving", "square_norm"));
  double *flow = put_doubles(out, 0, rule.n_pairs), *moving = put_doubles(out, 1, n);
  const double square_norm = cells_integrate(&rule, flow, moving);
  put_copy(out, 2, &square_norm, 1);
  UNPROTECT(1);
  return out;
}
