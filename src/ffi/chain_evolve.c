/* Laws and walks over time. In R a law is a column. */

#include "chains/evolve.h"
#include "chains/kernels.h"
#include "chains/walks.h"
#include "ffi/chain.h"
#include "ffi/entries.h"

#include <limits.h>

static size_t count_columns(SEXP x, size_t n_rows, const char *name) {
  require(Rf_isMatrix(x) && TYPEOF(x) == REALSXP && (size_t)Rf_nrows(x) == n_rows, name);
  require(length_of(x) > 0, name);
  return (size_t)Rf_ncols(x);
}

SEXP ffi_chain_product(SEXP left, SEXP right, SEXP normalize, SEXP threads) {
  use_threads(threads);
  require(Rf_isMatrix(left), "left");
  const size_t n = (size_t)Rf_nrows(left), k = count_columns(left, n, "left");
  const size_t m = count_columns(right, k, "right");
  SEXP out = PROTECT(Rf_allocMatrix(REALSXP, (int)n, (int)m));
  evolve_product(m, k, n, REAL(right), REAL(left), REAL(out));
  if (as_size(normalize, 0, 1, "normalize")) evolve_normalize(m, n, REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP ffi_chain_steps(SEXP chain, SEXP laws, SEXP steps, SEXP threads) {
  use_threads(threads);
  const move_table moves = as_moves(chain);
  const size_t m = count_columns(laws, moves.n, "laws"), count = length_of(field(steps, "weight"));
  const step_mixture mixture = {field_size(steps, "skip", 0, INT_MAX), count,
                                field_masses(steps, "weight", count)};
  SEXP out = PROTECT(Rf_allocMatrix(REALSXP, (int)moves.n, (int)m));
  evolve_steps(&moves, field_masses(chain, "hold", moves.n), &mixture, m, REAL(laws), REAL(out));
  evolve_normalize(m, moves.n, REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP ffi_chain_distances(SEXP laws, SEXP law, SEXP power) {
  const size_t n = length_of(law), m = count_columns(laws, n, "laws");
  const double *target = as_doubles(law, n, "law"), p = *as_doubles(power, 1, "power");
  SEXP out = Rf_allocVector(REALSXP, (R_xlen_t)m);
  for (size_t j = 0; j < m; j++) REAL(out)[j] = kernel_distance(n, REAL(laws) + j * n, target, p);
  return out;
}

static walk_request as_walks(SEXP chain, SEXP walks) {
  use_threads(field(walks, "threads"));
  const move_table moves = as_moves(chain);
  const size_t n_walks = length_of(field(walks, "from"));
  return (walk_request){moves, field_masses(chain, "hold", moves.n), as_seed(field(walks, "seed")),
                        n_walks, field_integers(walks, "from", n_walks, 1, (int)moves.n)};
}

SEXP ffi_chain_trace(SEXP chain, SEXP walks) {
  const walk_request request = as_walks(chain, walks);
  const size_t steps = field_size(walks, "steps", 0, INT_MAX);
  require((double)(steps + 1) * (double)request.n_walks <= INT_MAX, "steps");
  SEXP out = PROTECT(Rf_allocVector(INTSXP, (R_xlen_t)((steps + 1) * request.n_walks)));
  walks_trace(&request, steps, INTEGER(out));
  UNPROTECT(1);
  return out;
}

SEXP ffi_chain_returns(SEXP chain, SEXP walks) {
  const walk_request request = as_walks(chain, walks);
  const double *steps = field_masses(walks, "steps", request.n_walks);
  for (size_t i = 0; i < request.n_walks; i++) require(steps[i] <= INT_MAX, "steps");
  SEXP out = PROTECT(Rf_allocVector(REALSXP, (R_xlen_t)request.n_walks));
  walks_return(&request, steps, REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP ffi_chain_couple(SEXP chain, SEXP walks) {
  const walk_request request = as_walks(chain, walks);
  const int *partner = field_integers(walks, "partner", request.n_walks, 1, (int)request.moves.n);
  SEXP out = PROTECT(Rf_allocVector(REALSXP, (R_xlen_t)request.n_walks));
  walks_couple(&request, partner, field_size(walks, "steps", 0, INT_MAX), REAL(out));
  UNPROTECT(1);
  return out;
}
