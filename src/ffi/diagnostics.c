#include "nuts/diagnostics.h"

#include "ffi/args.h"
#include "ffi/entries.h"

SEXP ffi_diagnose_draws(SEXP draws_, SEXP threads) {
  use_threads(threads);
  SEXP dim = Rf_getAttrib(draws_, R_DimSymbol);
  require(Rf_isInteger(dim) && length_of(dim) == 3 && length_of(draws_) > 0, "draws");
  const draws_array draws = {(size_t)INTEGER(dim)[0], (size_t)INTEGER(dim)[1],
                             (size_t)INTEGER(dim)[2], as_doubles(draws_, ANY_LENGTH, "draws")};
  SEXP out = PROTECT(NAMED_LIST("mean", "sd", "rhat", "ess_bulk", "ess_tail", "mcse_mean",
                                "mcse_sd", "autocorrelation_time"));
  double *columns[N_DIAGNOSTICS];
  for (size_t i = 0; i < N_DIAGNOSTICS; i++) columns[i] = put_doubles(out, i, draws.n_variables);
  diagnose_draws(&draws, columns);
  UNPROTECT(1);
  return out;
}
