/* Eigenvalues of a reversible chain. */

#include "base/memory.h"
#include "chains/eigen.h"
#include "chains/lanczos.h"
#include "ffi/chain.h"
#include "ffi/entries.h"

#include <float.h>
#include <limits.h>
#include <math.h>

static laplacian as_laplacian(SEXP chain) {
  const move_table moves = as_moves(chain);
  const laplacian matrix = moves_laplacian(&moves);
  require(matrix.links.rate != NULL, "reversible");
  return matrix;
}

static green_operator as_green(SEXP chain, SEXP plan, SEXP root) {
  const move_table moves = as_moves(chain);
  const envelope shape = as_envelope(&moves, plan);
  elimination factors = eliminate(&moves, &shape);
  return green_from(&factors, as_doubles(root, moves.n, "root"));
}

static SEXP open_reduction(size_t n, double **matrix) {
  SEXP out = PROTECT(NAMED_LIST("reflectors", "diagonal", "off", "values"));
  *matrix = put_matrix(out, 0, n, n);
  UNPROTECT(1);
  return out;
}

/* Reduces the matrix in a protected list from open_reduction(). NULL if it has overflowed. */
static SEXP reduce(SEXP out, size_t n, double *matrix) {
  double scale = 0;
  for (size_t i = 0; i < n; i++) scale += fabs(matrix[i * n + i]);
  if (!(scale < 1e300 && scale > 1e-300)) return R_NilValue;
  const tridiagonal reduced = {n, put_doubles(out, 1, n), put_doubles(out, 2, n)};
  double *values = put_doubles(out, 3, n);
  dense_scale(n * n, 1 / scale, matrix, matrix);
  eigen_reduce(matrix, &reduced);
  eigen_values(&reduced, values);
  dense_scale(n, scale, values, values);
  return out;
}

SEXP ffi_chain_spectrum(SEXP chain) {
  const laplacian sparse = as_laplacian(chain);
  const size_t n = sparse.links.n;
  double *matrix = NULL;
  SEXP out = PROTECT(open_reduction(n, &matrix));
  for (size_t x = 0; x < n; x++) {
    matrix[x * n + x] = sparse.exit[x];
    EACH_MOVE(e, &sparse.links, x)
    matrix[x * n + (size_t)sparse.links.to[e]] = -sparse.links.rate[e];
  }
  out = reduce(out, n, matrix);
  UNPROTECT(1);
  return out;
}

SEXP ffi_chain_inverse_spectrum(SEXP chain, SEXP plan, SEXP root) {
  const green_operator green = as_green(chain, plan, root);
  const size_t n = green.shape.n;
  double *matrix = NULL, *unit = NEW(double, n);
  SEXP out = PROTECT(open_reduction(n, &matrix));
  for (size_t x = 0; x < n; x++) {
    unit[x] = 1;
    green_apply(&green, unit, matrix + x * n);
    unit[x] = 0;
  }
  out = reduce(out, n, matrix);
  UNPROTECT(1);
  return out;
}

/* Eigenvectors `first` to `last` of a reduction, counted from 1 in rising order. */
SEXP ffi_chain_eigenvectors(SEXP reduction, SEXP first, SEXP last) {
  const size_t n = length_of(field(reduction, "diagonal"));
  const tridiagonal reduced = {n, field_finite(reduction, "diagonal", n),
                               field_finite(reduction, "off", n)};
  const double *reflectors = field_doubles(reduction, "reflectors", n * n);
  const size_t from = as_size(first, 1, n, "first"),
               count = as_size(last, from, n, "last") - from + 1;
  SEXP out = PROTECT(Rf_allocMatrix(REALSXP, (int)n, (int)count));
  eigen_pairs(&reduced, from - 1, count, NEW(double, count), REAL(out));
  for (size_t j = 0; j < count; j++) eigen_reflect_back(n, reflectors, REAL(out) + j * n);
  UNPROTECT(1);
  return out;
}

/* Works through the inverse if `plan` is not NULL. */
SEXP ffi_chain_lanczos(SEXP chain, SEXP plan, SEXP options) {
  SEXP root = field(options, "root");
  const size_t n = length_of(root);
  require(n > 1, "root");
  SEXP out = PROTECT(NAMED_LIST("gap", "top", "gap_settled", "top_settled", "vector"));
  const lanczos_request request = {field_masses(options, "root", n),
                                   field_size(options, "max_steps", 1, INT_MAX / 8),
                                   field_flag(options, "vector") ? put_doubles(out, 4, n) : NULL};
  lanczos_result found;
  if (Rf_isNull(plan)) {
    const bool from_rates = field_flag(options, "from_rates");
    const laplacian matrix = from_rates
                                 ? (laplacian){as_moves(chain), field_masses(chain, "exit", n)}
                                 : as_laplacian(chain);
    require(matrix.links.n == n, "root");
    found = lanczos_direct(&matrix, from_rates, field_number(options, "top_bound", 0, DBL_MAX),
                           &request);
  } else {
    const green_operator green = as_green(chain, plan, root);
    found = lanczos_inverse(&green, &request);
  }
  put_copy(out, 0, &found.gap, 1);
  put_copy(out, 1, &found.top, 1);
  SET_VECTOR_ELT(out, 2, Rf_ScalarLogical(found.gap_settled));
  SET_VECTOR_ELT(out, 3, Rf_ScalarLogical(found.top_settled));
  UNPROTECT(1);
  return out;
}

/* Narrows a bracket of eigenvalue `index` by counting those below a point in it, first `guess`,
 * until it is `width` wide. `proved` is a lower bound that allows for rounding. */
SEXP ffi_chain_bisect(SEXP chain, SEXP plan, SEXP search) {
  const laplacian matrix = as_laplacian(chain);
  const envelope shape = as_envelope(&matrix.links, plan);
  const size_t index = field_size(search, "index", 1, shape.n);
  const double width = field_number(search, "width", 0, DBL_MAX);
  double low = 0, high = field_number(search, "high", 0, DBL_MAX), proved = 0;
  double shift = field_number(search, "guess", 0, DBL_MAX);
  for (int step = 0; step < 64 && high - low > width; step++) {
    const void *mark = memory_mark();
    double error = 0;
    if (eliminate_count_below(&matrix, &shape, shift, &error) >= index) {
      high = shift;
    } else {
      low = shift;
      proved = fmax(proved, shift - error);
    }
    memory_release(mark);
    shift = (low + high) / 2;
  }
  SEXP out = PROTECT(NAMED_LIST("high", "proved"));
  put_copy(out, 0, &high, 1);
  put_copy(out, 1, &proved, 1);
  UNPROTECT(1);
  return out;
}
