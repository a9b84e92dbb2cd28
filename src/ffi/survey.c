#include "synth/survey.h"

#include "ffi/args.h"
#include "ffi/entries.h"

static grouped_values as_grouped(SEXP values, SEXP start) {
  grouped_values x;
  x.start = as_starts(start, &x.n_subjects);
  x.values = as_doubles(values, (size_t)x.start[x.n_subjects], "values");
  return x;
}

SEXP ffi_survey_column(SEXP values, SEXP start) {
  const grouped_values x = as_grouped(values, start);
  SEXP out = PROTECT(NAMED_LIST("least", "greatest", "n_missing", "subjects_missing",
                                "subjects_varying", "subjects_patchy", "decimals", "step"));
  double *least = put_doubles(out, 0, x.n_subjects), *greatest = put_doubles(out, 1, x.n_subjects);
  const column_survey s = survey_column(&x, least, greatest);
  const double numbers[] = {(double)s.n_missing,
                            (double)s.subjects_missing,
                            (double)s.subjects_varying,
                            (double)s.subjects_patchy,
                            s.decimals,
                            s.step};
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
    put_copy(out, 2 + i, numbers + i, 1);
  UNPROTECT(1);
  return out;
}

SEXP ffi_survey_cells(SEXP values, SEXP start, SEXP lower) {
  const grouped_values x = as_grouped(values, start);
  const size_t n_cells = length_of(lower);
  require(n_cells > 0, "lower");
  SEXP out = PROTECT(NAMED_LIST("rows", "subjects"));
  double *rows = put_doubles(out, 0, n_cells), *subjects = put_doubles(out, 1, n_cells);
  survey_cells(&x, n_cells, as_doubles(lower, n_cells, "lower"), rows, subjects);
  UNPROTECT(1);
  return out;
}
