#include "ffi/gcp_tensor.h"

#include "base/threads.h"
#include "ffi/entries.h"
#include "gcp/kernel.h"
#include "gcp/sample.h"

#include <float.h>
#include <limits.h>
#include <string.h>

enum { MAX_RANK = 2000, MAX_LOSSES = 255 };

static SEXP copy_of(const double *x, size_t n) {
  SEXP copy = Rf_allocVector(REALSXP, (R_xlen_t)n);
  memcpy(REAL(copy), x, n * sizeof(double));
  return copy;
}

static void call_loss(void *function, const loss_cells *cells) {
  SEXP x = PROTECT(copy_of(cells->x, cells->n)), m = PROTECT(copy_of(cells->model, cells->n));
  SEXP second = PROTECT(Rf_ScalarLogical(cells->curvature != NULL));
  SEXP terms = PROTECT(Rf_eval(PROTECT(Rf_lang4(function, x, m, second)), R_GlobalEnv));
  const size_t bytes = cells->n * sizeof(double);
  memcpy(cells->value, field_doubles(terms, "value", cells->n), bytes);
  memcpy(cells->slope, field_doubles(terms, "slope", cells->n), bytes);
  if (cells->curvature)
    memcpy(cells->curvature, field_doubles(terms, "curvature", cells->n), bytes);
  /* The function may itself have fitted a tensor on more threads. */
  threads_allow(1);
  UNPROTECT(5);
}

static void read_losses(SEXP x, gcp_tensor *tensor) {
  tensor->n_losses = length_of(as_list(x, ANY_LENGTH, "losses"));
  require(tensor->n_losses >= 1 && tensor->n_losses <= MAX_LOSSES, "losses");
  gcp_loss *losses = NEW(gcp_loss, tensor->n_losses);
  for (size_t k = 0; k < tensor->n_losses; k++) {
    SEXP loss = VECTOR_ELT(x, (R_xlen_t)k);
    losses[k] = (gcp_loss){.kind = (loss_kind)field_size(loss, "kernel", 0, N_LOSSES - 1),
                           .parameter = field_number(loss, "parameter", -DBL_MAX, DBL_MAX),
                           .epsilon = field_number(loss, "epsilon", 0, DBL_MAX),
                           .callback = call_loss,
                           .context = field(loss, "terms")};
    if (losses[k].kind != LOSS_GIVEN) continue;
    require(Rf_isFunction(losses[k].context), "terms");
    threads_allow(1);
  }
  tensor->losses = losses;
}

/* Without a branch per entry: an index is read again at every call. */
static const int *read_index(const int *index, size_t n, size_t size, bool *sorted) {
  unsigned outside = 0, falls = 0;
  for (size_t i = 0; i < n; i++) {
    outside |= (unsigned)index[i] - 1 >= size;
    falls |= index[i] < index[i - (i > 0)];
  }
  require(!outside, "index");
  *sorted = !falls;
  return index;
}

/* `index` is a matrix with a column for each mode of the tensor, of which the side's are used. */
static gcp_side read_side(SEXP x, const char *name, SEXP index, const gcp_tensor *tensor,
                          mode_set *taken) {
  gcp_side side = {.n_modes = length_of(field(x, name)), .length = 1, .sorted = true};
  require(side.n_modes <= tensor->n_modes, name);
  const int *modes = field_integers(x, name, side.n_modes, 1, (int)tensor->n_modes);
  if (!Rf_isNull(index)) {
    require(Rf_isMatrix(index) && TYPEOF(index) == INTSXP, "index");
    require((size_t)Rf_ncols(index) == side.n_modes, "index");
    side.length = (size_t)Rf_nrows(index);
  }
  for (size_t m = 0; m < side.n_modes; m++) {
    const size_t mode = side.mode[m] = (size_t)modes[m] - 1, size = tensor->size[mode];
    require(!mode_in(*taken, mode), name);
    if (Rf_isNull(index)) {
      require(side.length <= (size_t)R_XLEN_T_MAX / size, "dim");
      side.length *= size;
    } else {
      /* The columns are in the order of the modes. */
      size_t column = 0;
      for (size_t other = 0; other < side.n_modes; other++) column += modes[other] < modes[m];
      side.index[m] =
          read_index(INTEGER(index) + column * side.length, side.length, size, &side.sorted);
    }
    *taken |= mode_only(mode);
  }
  return side;
}

static void read_choice(SEXP x, gcp_tensor *tensor) {
  SEXP choice = field(x, "choice");
  if (tensor->n_losses == 1) return;
  gcp_side *outer = &tensor->outer, *inner = &tensor->inner;
  const bool by_outer = field_flag(x, "by_outer"), by_inner = field_flag(x, "by_inner");
  const size_t n = (by_outer ? outer->length : 1) * (by_inner ? inner->length : 1);
  require(TYPEOF(choice) == RAWSXP && length_of(choice) == n && !tensor->absent_zero, "choice");
  tensor->choice = RAW(choice);
  for (size_t i = 0; i < n; i++) require(tensor->choice[i] < tensor->n_losses, "choice");
  outer->choice_stride = by_outer && by_inner ? outer->stride : by_outer;
  inner->choice_stride = by_outer && by_inner ? inner->stride : by_inner;
}

/* The modes and sides alone. The side with the first mode runs fastest in memory. */
static gcp_tensor *as_layout(SEXP x) {
  gcp_tensor *tensor = NEW(gcp_tensor, 1);
  tensor->n_modes = length_of(field(x, "dim"));
  require(tensor->n_modes >= 2 && tensor->n_modes <= GCP_MAX_MODES, "dim");
  const int *size = field_integers(x, "dim", tensor->n_modes, 1, INT_MAX);
  for (size_t mode = 0; mode < tensor->n_modes; mode++) tensor->size[mode] = (size_t)size[mode];
  mode_set taken = 0;
  gcp_side *outer = &tensor->outer, *inner = &tensor->inner;
  *outer = read_side(x, "outer", field(x, "index"), tensor, &taken);
  const bool outer_first = mode_in(taken, 0);
  *inner = read_side(x, "inner", R_NilValue, tensor, &taken);
  require(outer->n_modes > 0 && outer->n_modes + inner->n_modes == tensor->n_modes, "outer");
  require(outer->length <= (size_t)R_XLEN_T_MAX / inner->length, "dim");
  outer->stride = outer_first ? 1 : inner->length;
  inner->stride = outer_first ? outer->length : 1;
  if (!Rf_isNull(field(x, "offset"))) tensor->offset = field_finite(x, "offset", inner->length);
  return tensor;
}

const gcp_tensor *as_tensor(SEXP x, SEXP threads) {
  use_threads(threads);
  gcp_tensor *tensor = as_layout(x);
  const size_t cells = tensor->outer.length * tensor->inner.length;
  SEXP value = field(x, "value");
  if (TYPEOF(value) == INTSXP || TYPEOF(value) == LGLSXP) {
    require(length_of(value) == cells, "value");
    tensor->whole = INTEGER_RO(value);
  } else {
    tensor->value = as_doubles(value, cells, "value");
  }
  if (!Rf_isNull(field(x, "weight"))) tensor->weight = field_doubles(x, "weight", cells);
  tensor->absent_zero = field_flag(x, "absent_zero");
  require(!tensor->absent_zero || (tensor_is_sparse(tensor) && tensor->outer.sorted), "index");
  read_losses(field(x, "losses"), tensor);
  read_choice(x, tensor);
  return tensor;
}

double *as_factors(SEXP x, const gcp_tensor *tensor, gcp_shape *shape) {
  SEXP first = VECTOR_ELT(as_list(x, tensor->n_modes, "factors"), 0);
  require(Rf_isMatrix(first) && Rf_ncols(first) >= 1 && Rf_ncols(first) <= MAX_RANK, "factors");
  *shape = shape_new(tensor->n_modes, tensor->size, (size_t)Rf_ncols(first));
  double *factors = NEW(double, shape_length(shape)), *row = factors;
  for (size_t mode = 0; mode < shape->n_modes; mode++) {
    const size_t n = mode_rows(shape, mode);
    const double *from = as_doubles(VECTOR_ELT(x, (R_xlen_t)mode), n * shape->rank, "factors");
    for (size_t i = 0; i < n; i++, row += shape->stride) {
      for (size_t r = 0; r < shape->rank; r++) row[r] = from[r * n + i];
    }
  }
  return factors;
}

SEXP wrap_factors(const gcp_shape *shape, const double *factors, mode_set modes) {
  SEXP out = PROTECT(Rf_allocVector(VECSXP, (R_xlen_t)shape->n_modes));
  for (size_t mode = 0; mode < shape->n_modes; mode++) {
    if (!mode_in(modes, mode)) continue;
    const size_t n = mode_rows(shape, mode);
    const double *row = factors + mode_start(shape, mode);
    double *to = put_matrix(out, mode, n, shape->rank);
    for (size_t i = 0; i < n; i++, row += shape->stride) {
      for (size_t r = 0; r < shape->rank; r++) to[r * n + i] = row[r];
    }
  }
  UNPROTECT(1);
  return out;
}

SEXP ffi_gcp_model(SEXP layout, SEXP factors_, SEXP threads) {
  use_threads(threads);
  const gcp_tensor *tensor = as_layout(layout);
  gcp_shape shape;
  const double *factors = as_factors(factors_, tensor, &shape);
  const size_t cells = tensor->outer.length * tensor->inner.length;
  SEXP out = PROTECT(Rf_allocVector(REALSXP, (R_xlen_t)cells));
  kernel_run(kernel_new(tensor, &shape), factors, &(gcp_pass){.model = REAL(out)});
  UNPROTECT(1);
  return out;
}

/* One column per loss, with the fields of loss_survey. */
SEXP ffi_gcp_survey(SEXP tensor_, SEXP threads) {
  const gcp_tensor *tensor = as_tensor(tensor_, threads);
  loss_survey *surveys = NEW(loss_survey, tensor->n_losses);
  tensor_survey(tensor, surveys);
  SEXP out = Rf_allocMatrix(REALSXP, sizeof(loss_survey) / sizeof(double), (int)tensor->n_losses);
  memcpy(REAL(out), surveys, tensor->n_losses * sizeof(loss_survey));
  return out;
}

SEXP ffi_gcp_sample(SEXP tensor_, SEXP plan, SEXP threads) {
  const gcp_tensor *tensor = as_tensor(tensor_, threads);
  const size_t n = field_size(plan, "cells", 2, INT_MAX);
  require(tensor->absent_zero || tensor->outer.length > 0, "index");
  gcp_sample sample = sample_new(tensor, n, field_flag(plan, "stratified"));
  sample_draw(&sample, as_seed(field(plan, "seed")));
  SEXP out = PROTECT(NAMED_LIST("index", "value", "weight"));
  SEXP index = SET_VECTOR_ELT(out, 0, Rf_allocMatrix(INTSXP, (int)n, (int)tensor->n_modes));
  for (size_t mode = 0; mode < tensor->n_modes; mode++) {
    memcpy(INTEGER(index) + mode * n, sample.index[mode], n * sizeof(int));
  }
  put_copy(out, 1, sample.value, n);
  put_copy(out, 2, sample.weight, n);
  UNPROTECT(1);
  return out;
}
