#include "assess/histories.h"
#include "assess/nearest.h"
#include "assess/pairs.h"
#include "base/memory.h"
#include "ffi/args.h"
#include "ffi/entries.h"

#include <limits.h>
#include <math.h>

static const double *const *as_equal_columns(SEXP list, size_t n_rows) {
  as_list(list, ANY_LENGTH, "columns");
  const double **columns = NEW(const double *, length_of(list));
  for (size_t j = 0; j < length_of(list); j++) {
    columns[j] = as_doubles(VECTOR_ELT(list, (R_xlen_t)j), n_rows, "columns");
  }
  return columns;
}

static column_pairs as_column_pairs(SEXP columns, SEXP pairs, size_t n_rows) {
  const size_t n = length_of(field(pairs, "first"));
  return (column_pairs){n_rows, n, as_equal_columns(columns, n_rows),
                        field_indices(pairs, "first", n, length_of(columns)),
                        field_indices(pairs, "second", n, length_of(columns))};
}

SEXP ffi_assess_pair_sums(SEXP columns, SEXP pairs_, SEXP rows, SEXP threads) {
  use_threads(threads);
  size_t n_groups = 0;
  const int *start = as_starts(field(rows, "start"), &n_groups);
  const column_pairs pairs = as_column_pairs(columns, pairs_, (size_t)start[n_groups]);
  const int *owner = field_integers(rows, "owner", pairs.n_rows, 0, INT_MAX);
  const size_t lag = field_size(rows, "lag", 0, INT_MAX);
  SEXP out = PROTECT(NAMED_LIST("sums"));
  pairs_sums(&pairs, n_groups, start, owner, lag,
             put_matrix(out, 0, n_groups, pairs.n_pairs * N_PAIR_SUMS));
  UNPROTECT(1);
  return VECTOR_ELT(out, 0);
}

SEXP ffi_assess_kendall(SEXP ranks, SEXP pairs_, SEXP n_rows, SEXP threads) {
  use_threads(threads);
  const column_pairs pairs = as_column_pairs(ranks, pairs_, as_size(n_rows, 0, 1 << 30, "n_rows"));
  double top = 1;
  for (size_t j = 0; j < length_of(ranks); j++) {
    for (size_t i = 0; i < pairs.n_rows; i++) {
      const double rank = pairs.columns[j][i];
      require(isnan(rank) || (rank >= 1 && rank <= (double)pairs.n_rows), "ranks");
      if (rank > top) top = rank;
    }
  }
  SEXP out = PROTECT(Rf_allocVector(REALSXP, (R_xlen_t)pairs.n_pairs));
  pairs_kendall(&pairs, (size_t)top, REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP ffi_assess_histories(SEXP values_, SEXP start_) {
  size_t n = 0;
  const int *start = as_starts(start_, &n);
  const double *values = as_doubles(values_, (size_t)start[n], "values");
  SEXP out = PROTECT(Rf_allocMatrix(REALSXP, (int)n, N_HISTORY_TRAITS));
  histories_describe(n, start, values, REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP ffi_assess_hash(SEXP columns_, SEXP start_) {
  size_t n = 0;
  const int *start = as_starts(start_, &n);
  const double *const *columns = as_equal_columns(columns_, (size_t)start[n]);
  SEXP out = PROTECT(Rf_allocVector(REALSXP, (R_xlen_t)n));
  histories_hash(n, start, length_of(columns_), columns, REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP ffi_assess_holders(SEXP entries, SEXP n_codes_) {
  const size_t n = length_of(field(entries, "code"));
  const size_t n_codes = as_size(n_codes_, 0, INT_MAX, "n_codes");
  const int *code = field_integers(entries, "code", n, 0, (int)n_codes);
  const int *owner = field_integers(entries, "owner", n, 1, INT_MAX);
  SEXP out = PROTECT(Rf_allocVector(INTSXP, (R_xlen_t)n_codes));
  histories_count_holders(n, code, owner, n_codes, INTEGER(out));
  UNPROTECT(1);
  return out;
}

static point_set as_point_set(SEXP x, const char *name) {
  require(Rf_isMatrix(x) && length_of(x) > 0, name);
  const double *values = as_doubles(x, ANY_LENGTH, name);
  for (size_t i = 0, n = length_of(x); i < n; i++) require(fabs(values[i]) < 1e6, name);
  return (point_set){(size_t)Rf_nrows(x), (size_t)Rf_ncols(x), values};
}

/* With no candidates, each query finds the nearest of the other queries. */
SEXP ffi_assess_nearest(SEXP queries_, SEXP candidates_, SEXP threads) {
  use_threads(threads);
  const bool among_own = Rf_isNull(candidates_);
  const point_set queries = as_point_set(queries_, "queries");
  const point_set candidates = among_own ? queries : as_point_set(candidates_, "candidates");
  require(queries.n_dimensions == candidates.n_dimensions && candidates.n > among_own,
          "candidates");
  SEXP out = PROTECT(NAMED_LIST("index", "distance"));
  double *index = put_doubles(out, 0, queries.n), *distance = put_doubles(out, 1, queries.n);
  nearest_points(&queries, &candidates, among_own, index, distance);
  UNPROTECT(1);
  return out;
}
