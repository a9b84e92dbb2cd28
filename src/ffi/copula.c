#include "base/cholesky.h"
#include "base/memory.h"
#include "copula/pairs.h"
#include "copula/rows.h"
#include "ffi/args.h"
#include "ffi/entries.h"

#include <limits.h>

SEXP ffi_pair_sums(SEXP columns_, SEXP threads) {
  use_threads(threads);
  const size_t p = length_of(as_list(columns_, ANY_LENGTH, "columns"));
  const size_t n = p ? length_of(VECTOR_ELT(columns_, 0)) : 0;
  const double **columns = NEW(const double *, p);
  for (size_t j = 0; j < p; j++) {
    columns[j] = as_doubles(VECTOR_ELT(columns_, (R_xlen_t)j), n, "columns");
  }
  SEXP out = PROTECT(NAMED_LIST("count", "sum", "squares", "products"));
  double *sums[N_PAIR_SUMS];
  for (size_t i = 0; i < N_PAIR_SUMS; i++) sums[i] = put_matrix(out, i, p, p);
  pairs_sum(n, p, columns, sums);
  UNPROTECT(1);
  return out;
}

/* `hermite` has a column per variable. */
SEXP ffi_latent_correlations(SEXP observed, SEXP hermite, SEXP threads) {
  use_threads(threads);
  require(Rf_isMatrix(hermite), "hermite");
  const size_t n_terms = (size_t)Rf_nrows(hermite), p = (size_t)Rf_ncols(hermite);
  SEXP out = PROTECT(Rf_allocMatrix(REALSXP, (int)p, (int)p));
  pairs_latent_correlations(p, n_terms, as_doubles(hermite, n_terms * p, "hermite"),
                            as_doubles(observed, p * p, "observed"), REAL(out));
  UNPROTECT(1);
  return out;
}

static latent_column as_latent_column(SEXP x) {
  latent_column c = {.n_gates = length_of(field(x, "gate_cut"))};
  c.gate_cut = field_finite(x, "gate_cut", c.n_gates);
  c.gate_value = field_doubles(x, "gate_value", c.n_gates);
  SEXP cells = field(x, "margin");
  if (Rf_isNull(cells)) return c;
  c.n_cells = length_of(field(cells, "share"));
  require(c.n_cells > 0 && c.n_cells <= INT_MAX / 16, "share");
  c.lower = field_finite(cells, "lower", c.n_cells);
  c.upper = field_finite(cells, "upper", c.n_cells);
  c.share = field_finite(cells, "share", c.n_cells);
  c.whole = field_flag(cells, "whole");
  for (size_t i = 0; i < c.n_cells; i++) {
    require(c.share[i] > 0 && c.share[i] <= 1 && c.lower[i] <= c.upper[i], "margin");
  }
  return c;
}

/* `covariances` has packed matrices, one after another. */
SEXP ffi_latent_rows(SEXP columns_, SEXP covariances, SEXP n_, SEXP seed, SEXP threads) {
  use_threads(threads);
  const size_t n = as_size(n_, 1, INT_MAX, "n");
  latent_model model = {.n_columns = length_of(as_list(columns_, ANY_LENGTH, "columns")),
                        .covariances = as_doubles(covariances, ANY_LENGTH, "correlation")};
  latent_column *columns = NEW(latent_column, model.n_columns);
  model.columns = columns;
  SEXP out = PROTECT(Rf_allocVector(VECSXP, (R_xlen_t)model.n_columns));
  for (size_t j = 0; j < model.n_columns; j++) {
    columns[j] = as_latent_column(VECTOR_ELT(columns_, (R_xlen_t)j));
    columns[j].values =
        REAL(SET_VECTOR_ELT(out, (R_xlen_t)j, Rf_allocVector(REALSXP, (R_xlen_t)n)));
    model.n_variables += columns[j].n_gates + 1;
  }
  const size_t size = packed_size(model.n_variables), given = length_of(covariances);
  model.n_covariances = size ? given / size : 0;
  require(model.n_covariances > 0 && model.n_covariances * size == given &&
              latent_draw_rows(&model, n, as_seed(seed)),
          "correlation");
  UNPROTECT(1);
  return out;
}
