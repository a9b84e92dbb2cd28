#include "ffi/columns.h"

#include "base/memory.h"
#include "ffi/entries.h"

#include <limits.h>
#include <math.h>

number_column as_number_column(SEXP x, const char *name) {
  const int type = TYPEOF(x);
  require(type == REALSXP || type == INTSXP || type == LGLSXP, name);
  return type == REALSXP ? (number_column){.doubles = REAL(x), .n = length_of(x)}
                         : (number_column){.integers = INTEGER(x), .n = length_of(x)};
}

static recoding as_recoding(SEXP how) {
  if (field(how, "table") != R_NilValue) {
    const size_t size = length_of(field(how, "table"));
    require(size <= INT_MAX, "table");
    return (recoding){.table = field_doubles(how, "table", size),
                      .table_size = size,
                      .first = field_number(how, "first", 0, 1)};
  }
  return (recoding){.times = field_number(how, "times", 0, INFINITY),
                    .over = field_number(how, "over", 0, INFINITY),
                    .rounds = field_flag(how, "rounds"),
                    .range = field_doubles(how, "range", 2)};
}

/* An unset vector with the type and attributes of `prototype`, but for its names. Unprotected. */
static SEXP vector_like(SEXP prototype, size_t n) {
  SEXP out = PROTECT(Rf_allocVector((SEXPTYPE)TYPEOF(prototype), (R_xlen_t)n));
  Rf_copyMostAttrib(prototype, out);
  UNPROTECT(1);
  return out;
}

SEXP ffi_recode(SEXP x, SEXP rows, SEXP how, SEXP prototype, SEXP threads) {
  use_threads(threads);
  const number_column from = as_number_column(x, "values");
  const recoding plan = as_recoding(how);
  const bool picks = rows != R_NilValue;
  require(!picks || TYPEOF(rows) == INTSXP, "rows");
  as_number_column(prototype, "prototype");
  SEXP out = PROTECT(vector_like(prototype, picks ? length_of(rows) : from.n));
  recode_values(&plan, from, picks ? INTEGER(rows) : NULL, as_number_column(out, "prototype"));
  UNPROTECT(1);
  return out;
}

static void join_strings(SEXP parts, SEXP out) {
  R_xlen_t at = 0;
  for (R_xlen_t i = 0; i < Rf_xlength(parts); i++) {
    SEXP part = VECTOR_ELT(parts, i);
    for (R_xlen_t row = 0; row < Rf_xlength(part); row++)
      SET_STRING_ELT(out, at++, STRING_ELT(part, row));
  }
}

static void *storage_of(number_column x) { return x.doubles ? (void *)x.doubles : x.integers; }

static void join_numbers(SEXP parts, SEXP out) {
  const size_t n_parts = length_of(parts);
  const void **from = NEW(const void *, n_parts);
  size_t *sizes = NEW(size_t, n_parts);
  for (size_t i = 0; i < n_parts; i++) {
    const number_column part = as_number_column(VECTOR_ELT(parts, (R_xlen_t)i), "parts");
    from[i] = storage_of(part);
    sizes[i] = part.n * (part.doubles ? sizeof(double) : sizeof(int));
  }
  join_values(n_parts, from, sizes, storage_of(as_number_column(out, "parts")));
}

SEXP ffi_join_values(SEXP parts, SEXP threads) {
  use_threads(threads);
  require(length_of(as_list(parts, ANY_LENGTH, "parts")) > 0, "parts");
  SEXP first = VECTOR_ELT(parts, 0);
  size_t n = 0;
  for (R_xlen_t i = 0; i < Rf_xlength(parts); i++) {
    require(Rf_isVectorAtomic(first) && TYPEOF(VECTOR_ELT(parts, i)) == TYPEOF(first), "parts");
    n += length_of(VECTOR_ELT(parts, i));
  }
  SEXP out = PROTECT(vector_like(first, n));
  (TYPEOF(first) == STRSXP ? join_strings : join_numbers)(parts, out);
  UNPROTECT(1);
  return out;
}

/* Strings that have been through enc2utf8() are equal only if they are one object. */
static bool are_equal(SEXP x, number_column numbers, int a, int b) {
  if (numbers.doubles) return numbers.doubles[a] == numbers.doubles[b];
  if (numbers.integers) return numbers.integers[a] == numbers.integers[b];
  return STRING_ELT(x, a) == STRING_ELT(x, b);
}

static number_column as_key(SEXP x, size_t n, const char *name) {
  require(length_of(x) == n, name);
  return TYPEOF(x) == STRSXP ? (number_column){.n = n} : as_number_column(x, name);
}

/* The lengths of the runs of `id` along `rows`, and whether a time repeats inside one. */
SEXP ffi_find_runs(SEXP id, SEXP time, SEXP rows) {
  require(TYPEOF(rows) == INTSXP, "rows");
  const size_t n = length_of(rows);
  const number_column ids = as_key(id, n, "id"), times = as_key(time, n, "time");
  const int *row = INTEGER(rows);
  int *counts = memory_take_unset(n + 1, sizeof(int));
  size_t n_runs = 0;
  bool has_ties = false;
  for (size_t i = 0; i < n; i++) {
    require(row[i] >= 1 && (size_t)row[i] <= n, "rows");
    if (i == 0 || !are_equal(id, ids, row[i] - 1, row[i - 1] - 1)) {
      counts[n_runs++] = 1;
    } else {
      counts[n_runs - 1]++;
      has_ties = has_ties || are_equal(time, times, row[i] - 1, row[i - 1] - 1);
    }
  }
  SEXP out = PROTECT(NAMED_LIST("counts", "has_ties"));
  put_integer_copy(out, 0, counts, n_runs);
  SET_VECTOR_ELT(out, 1, Rf_ScalarLogical(has_ties));
  UNPROTECT(1);
  return out;
}
