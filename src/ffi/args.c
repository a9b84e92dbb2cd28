#include "ffi/args.h"

#include "base/threads.h"

#include <limits.h>
#include <math.h>
#include <string.h>

void require(bool holds, const char *name) {
  if (!holds) Rf_error("The model or data is damaged (`%s` is not valid). Fit it again.", name);
}

static SEXP checked(SEXP x, SEXPTYPE type, size_t n, const char *name) {
  require((SEXPTYPE)TYPEOF(x) == type && (n == ANY_LENGTH || length_of(x) == n), name);
  return x;
}

double *as_doubles(SEXP x, size_t n, const char *name) {
  return REAL(checked(x, REALSXP, n, name));
}

SEXP as_list(SEXP x, size_t n, const char *name) { return checked(x, VECSXP, n, name); }

static double as_number(SEXP x, double least, double most, const char *name) {
  require(Rf_isNumeric(x) && length_of(x) == 1, name);
  const double value = Rf_asReal(x);
  require(value >= least && value <= most, name);
  return value;
}

size_t as_size(SEXP x, size_t least, size_t most, const char *name) {
  return (size_t)as_number(x, (double)least, (double)most, name);
}

SEXP field(SEXP list, const char *name) {
  SEXP names = Rf_getAttrib(as_list(list, ANY_LENGTH, name), R_NamesSymbol);
  for (R_xlen_t i = 0; i < Rf_xlength(names); i++) {
    if (strcmp(CHAR(STRING_ELT(names, i)), name) == 0) return VECTOR_ELT(list, i);
  }
  return R_NilValue;
}

double *field_doubles(SEXP list, const char *name, size_t n) {
  return as_doubles(field(list, name), n, name);
}

double *field_finite(SEXP list, const char *name, size_t n) {
  double *values = field_doubles(list, name, n);
  for (size_t i = 0; i < n; i++) require(isfinite(values[i]), name);
  return values;
}

int *field_integers(SEXP list, const char *name, size_t n, int least, int most) {
  int *values = INTEGER(checked(field(list, name), INTSXP, n, name));
  for (size_t i = 0; i < n; i++) require(values[i] >= least && values[i] <= most, name);
  return values;
}

int *field_indices(SEXP list, const char *name, size_t n, size_t bound) {
  return field_integers(list, name, n, 0, bound > INT_MAX ? INT_MAX : (int)bound - 1);
}

size_t field_size(SEXP list, const char *name, size_t least, size_t most) {
  return as_size(field(list, name), least, most, name);
}

double field_number(SEXP list, const char *name, double least, double most) {
  return as_number(field(list, name), least, most, name);
}

bool field_flag(SEXP list, const char *name) { return field_size(list, name, 0, 1) == 1; }

const int *as_starts(SEXP x, size_t *n_groups) {
  const int *start = INTEGER(checked(x, INTSXP, ANY_LENGTH, "start"));
  require(length_of(x) > 0 && start[0] == 0, "start");
  *n_groups = length_of(x) - 1;
  for (size_t i = 0; i < *n_groups; i++) require(start[i] <= start[i + 1], "start");
  return start;
}

uint64_t as_seed(SEXP x) {
  const int *halves = INTEGER(checked(x, INTSXP, 2, "seed"));
  return (uint64_t)(uint32_t)halves[0] << 32 | (uint32_t)halves[1];
}

void use_threads(SEXP threads) { threads_allow((int)as_size(threads, 1, INT_MAX, "threads")); }

static double *zeroed(SEXP x) {
  if (length_of(x)) memset(REAL(x), 0, length_of(x) * sizeof(double));
  return REAL(x);
}

double *put_doubles(SEXP list, size_t at, size_t n) {
  return zeroed(SET_VECTOR_ELT(list, (R_xlen_t)at, Rf_allocVector(REALSXP, (R_xlen_t)n)));
}

double *put_matrix(SEXP list, size_t at, size_t n_rows, size_t n_columns) {
  require(n_rows <= INT_MAX && n_columns <= INT_MAX, "size");
  SEXP matrix = Rf_allocMatrix(REALSXP, (int)n_rows, (int)n_columns);
  return zeroed(SET_VECTOR_ELT(list, (R_xlen_t)at, matrix));
}

void put_copy(SEXP list, size_t at, const double *from, size_t n) {
  double *to = put_doubles(list, at, n);
  for (size_t i = 0; i < n; i++) to[i] = from[i];
}

void put_integer_copy(SEXP list, size_t at, const int *from, size_t n) {
  int *to = INTEGER(SET_VECTOR_ELT(list, (R_xlen_t)at, Rf_allocVector(INTSXP, (R_xlen_t)n)));
  for (size_t i = 0; i < n; i++) to[i] = from[i];
}
