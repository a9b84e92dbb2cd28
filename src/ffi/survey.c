#include "synth/survey.h"

#include "base/memory.h"
#include "ffi/columns.h"
#include "ffi/entries.h"
#include "synth/pairs.h"

#include <float.h>
#include <limits.h>

static grouped_values as_grouped(SEXP values, SEXP start) {
  grouped_values x;
  x.start = as_starts(start, &x.n_subjects);
  x.values = as_doubles(values, (size_t)x.start[x.n_subjects], "values");
  return x;
}

SEXP ffi_survey_ends(SEXP values, SEXP start) {
  const grouped_values x = as_grouped(values, start);
  SEXP out = PROTECT(NAMED_LIST("least", "greatest"));
  double *least = put_doubles(out, 0, x.n_subjects), *greatest = put_doubles(out, 1, x.n_subjects);
  survey_ends(&x, least, greatest);
  UNPROTECT(1);
  return out;
}

/* NULL if there is none. Unprotected. */
static SEXP from_precision(precision p) {
  if (p.decimals < 0) return R_NilValue;
  SEXP out = Rf_mkNamed(REALSXP, (const char *[]){"decimals", "step", ""});
  REAL(out)[0] = p.decimals;
  REAL(out)[1] = p.step;
  return out;
}

SEXP ffi_survey_precision(SEXP values) {
  const double *x = as_doubles(values, ANY_LENGTH, "values");
  return from_precision(survey_precision(length_of(values), x, -DBL_MAX, DBL_MAX));
}

static void put_tally(SEXP list, size_t at, const column_survey *s) {
  SEXP tally = SET_VECTOR_ELT(list, (R_xlen_t)at, NAMED_LIST("label", "rows", "subjects"));
  size_t n = 0;
  for (size_t k = 0; k < s->tally_size; k++) n += s->tally_rows[k] > 0;
  double *label = put_doubles(tally, 0, n), *rows = put_doubles(tally, 1, n);
  double *subjects = put_doubles(tally, 2, n);
  for (size_t k = 0; k < s->tally_size; k++) {
    if (s->tally_rows[k] == 0) continue;
    *label++ = s->lowest[0] + (double)k;
    *rows++ = s->tally_rows[k];
    *subjects++ = s->tally_subjects[k];
  }
}

static SEXP from_survey(const column_survey *s, size_t least) {
  SEXP out = PROTECT(NAMED_LIST("counts", "lowest", "highest", "precision", "tally"));
  const char *names[] = {"rows",      "all_subjects",     "subjects",         "first_values",
                         "n_missing", "subjects_missing", "subjects_varying", "subjects_patchy",
                         ""};
  double *counts = REAL(SET_VECTOR_ELT(out, 0, Rf_mkNamed(REALSXP, names)));
  for (size_t i = 0; i < N_SURVEY_COUNTS; i++) counts[i] = s->counts[i];
  const size_t n_ends = size_min(least, (size_t)s->counts[COUNT_SUBJECTS]);
  put_copy(out, 1, s->lowest, n_ends);
  put_copy(out, 2, s->highest, n_ends);
  SET_VECTOR_ELT(out, 3, from_precision(s->spacing));
  if (s->is_tallied) put_tally(out, 4, s);
  UNPROTECT(1);
  return out;
}

SEXP ffi_survey_columns(SEXP block, SEXP threads) {
  use_threads(threads);
  SEXP columns = as_list(field(block, "columns"), ANY_LENGTH, "columns");
  const size_t n_columns = length_of(columns), least = field_size(block, "least", 1, 1000);
  size_t n_subjects;
  const int *start = as_starts(field(block, "start"), &n_subjects);
  const int *trims = field_integers(block, "trims", n_columns, 0, 1);
  const int *rows = field(block, "rows") == R_NilValue
                        ? NULL
                        : field_integers(block, "rows", (size_t)start[n_subjects], 1, INT_MAX);
  column_survey *surveys = NEW(column_survey, n_columns);
  double *ends = NEW_TABLE(double, n_columns, 2 * least);
  for (size_t j = 0; j < n_columns; j++) {
    surveys[j].column = as_number_column(VECTOR_ELT(columns, (R_xlen_t)j), "columns");
    surveys[j].trims = trims[j];
    surveys[j].lowest = ends + 2 * j * least;
    surveys[j].highest = surveys[j].lowest + least;
  }
  survey_columns(n_columns, surveys, rows, start, n_subjects, least);
  SEXP out = PROTECT(Rf_allocVector(VECSXP, (R_xlen_t)n_columns));
  for (size_t j = 0; j < n_columns; j++)
    SET_VECTOR_ELT(out, (R_xlen_t)j, from_survey(surveys + j, least));
  UNPROTECT(1);
  return out;
}

SEXP ffi_survey_cells(SEXP values, SEXP start, SEXP lower, SEXP threads) {
  use_threads(threads);
  const grouped_values x = as_grouped(values, start);
  const size_t n_cells = length_of(lower);
  require(n_cells > 0, "lower");
  SEXP out = PROTECT(NAMED_LIST("rows", "subjects"));
  double *rows = put_doubles(out, 0, n_cells), *subjects = put_doubles(out, 1, n_cells);
  survey_cells(&x, n_cells, as_doubles(lower, n_cells, "lower"), rows, subjects);
  UNPROTECT(1);
  return out;
}

/* Without an `order`, only the gaps are screened. */
SEXP ffi_screen_pairs(SEXP table, SEXP threads) {
  use_threads(threads);
  pair_table t = {.n = field_size(table, "n", 1, INT_MAX), .p = field_size(table, "p", 0, INT_MAX)};
  t.values = field_doubles(table, "values", t.n * t.p);
  SEXP out = PROTECT(NAMED_LIST("covered", "ordered", "determines"));
  pairs_covered(&t, put_matrix(out, 0, t.p, t.p));
  if (field(table, "order") != R_NilValue) {
    t.order = field_integers(table, "order", t.n * t.p, 1, (int)t.n);
    t.max_runs = field_integers(table, "max_runs", t.p, 0, INT_MAX);
    double *ordered = put_matrix(out, 1, t.p, t.p), *determines = put_matrix(out, 2, t.p, t.p);
    pairs_related(&t, ordered, determines);
  }
  UNPROTECT(1);
  return out;
}
