#include "ffi/args.h"
#include "ffi/entries.h"
#include "gcp/loss.h"
#include "gcp/shared.h"
#include "gcp/sweep.h"

#include <limits.h>

enum { MAX_RANK = 1000 };

static gcp_tensor as_tensor(SEXP x) {
  gcp_tensor tensor = {.n_slices = length_of(field(x, "loss")),
                       .n_slots = field_size(x, "n_slots", 1, INT_MAX)};
  tensor.start = as_starts(field(x, "start"), &tensor.n_subjects);
  tensor.n_rows = (size_t)tensor.start[tensor.n_subjects];
  tensor.slot = field_indices(x, "slot", tensor.n_rows, tensor.n_slots);
  tensor.value = field_doubles(x, "value", tensor.n_rows * tensor.n_slices);
  tensor.weight = field_doubles(x, "weight", tensor.n_rows * tensor.n_slices);
  tensor.loss = field_indices(x, "loss", tensor.n_slices, N_LOSSES);
  tensor.offset = field_finite(x, "offset", tensor.n_slices);
  return tensor;
}

SEXP ffi_gcp_sweep(SEXP tensor_, SEXP factors_, SEXP plan_, SEXP threads) {
  use_threads(threads);
  const gcp_tensor tensor = as_tensor(tensor_);
  const size_t rank = field_size(plan_, "rank", 0, MAX_RANK), size = rank * tensor.n_subjects;
  gcp_sweep_plan plan = {.ridge = *field_finite(plan_, "ridge", 1),
                         .steps = field_size(plan_, "steps", 0, INT_MAX),
                         .mode = (gcp_mode)field_size(plan_, "mode", MODE_NONE, MODE_SLOT)};
  require(plan.mode != MODE_SUBJECT, "mode");
  const size_t n_shared = gcp_mode_size(&tensor, plan.mode);

  SEXP out = PROTECT(NAMED_LIST("subjects", "objective", "gradient", "hessian", "draws"));
  const gcp_factors factors = {.rank = rank,
                               .subjects = put_matrix(out, 0, rank, tensor.n_subjects),
                               .slices = field_finite(factors_, "slices", rank * tensor.n_slices),
                               .slots = field_finite(factors_, "slots", rank * tensor.n_slots)};
  if (!Rf_isNull(field(factors_, "subjects"))) {
    const double *start = field_doubles(factors_, "subjects", size);
    for (size_t i = 0; i < size; i++) factors.subjects[i] = start[i];
  }
  if (!Rf_isNull(field(plan_, "seed"))) {
    plan.seed = as_seed(field(plan_, "seed"));
    plan.draws = put_matrix(out, 4, rank, tensor.n_subjects);
  }
  gcp_sums sums = {.gradient = put_matrix(out, 2, rank, n_shared),
                   .hessian = put_matrix(out, 3, rank * rank, n_shared)};
  gcp_sweep(&tensor, &factors, &plan, &sums);
  put_copy(out, 1, &sums.objective, 1);
  UNPROTECT(1);
  return out;
}

SEXP ffi_gcp_direction(SEXP rows, SEXP sums, SEXP penalty) {
  require(Rf_isMatrix(rows) && length_of(rows) > 0, "rows");
  const size_t rank = (size_t)Rf_nrows(rows), n = (size_t)Rf_ncols(rows);
  require(rank <= MAX_RANK && n * rank * (rank + 1) <= INT_MAX, "rows");
  const shared_factor factor = {.n = n,
                                .rank = rank,
                                .rows = as_doubles(rows, n * rank, "rows"),
                                .gradient = field_finite(sums, "gradient", n * rank),
                                .hessian = field_finite(sums, "hessian", n * rank * rank),
                                .ridge = *field_finite(penalty, "ridge", 1),
                                .smooth = *field_finite(penalty, "smooth", 1)};
  SEXP out = PROTECT(Rf_allocMatrix(REALSXP, (int)rank, (int)n));
  require(gcp_shared_direction(&factor, REAL(out)), "hessian");
  UNPROTECT(1);
  return out;
}
