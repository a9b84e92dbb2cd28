#include "synth/survey.h"

#include "base/memory.h"
#include "base/scalar.h"

#include <R_ext/Arith.h>

/* The fewest decimals that reproduce every value to within the noise of floating-point sums, while
 * leaving that noise well below the last decimal. */
static int count_decimals(const double *values, size_t n, double largest) {
  int decimals = 0;
  double power = 1;
  for (size_t i = 0; i < n; i++) {
    if (!isfinite(values[i])) continue;
    const double tolerance = at_most(1e-14 * largest, 1e-7 * fabs(values[i]) + 1e-16 * largest);
    while (fabs(values[i] * power - rint(values[i] * power)) > at_most(tolerance * power, 0.01)) {
      power *= 10;
      if (++decimals > 22 || largest * power > 1e12) return -1;
    }
  }
  return largest < 0x1p52 ? decimals : -1;
}

static double common_step(const double *values, size_t n, int decimals) {
  const double power = pow(10, decimals);
  uint64_t step = 0;
  for (size_t i = 0; i < n && step != 1; i++) {
    if (!isfinite(values[i])) continue;
    for (uint64_t other = (uint64_t)rint(fabs(values[i]) * power); other != 0;) {
      const uint64_t remainder = step % other;
      step = other;
      other = remainder;
    }
  }
  return (double)step;
}

column_survey survey_column(const grouped_values *x, double *least, double *greatest) {
  column_survey survey = {0};
  double largest = 0;
  for (size_t i = 0; i < x->n_subjects; i++) {
    double low = INFINITY, high = -INFINITY;
    size_t missing = 0;
    for (int row = x->start[i]; row < x->start[i + 1]; row++) {
      const double value = x->values[row];
      missing += isnan(value) != 0;
      low = at_most(value, low);
      high = at_least(value, high);
    }
    const bool observed = low <= high;
    least[i] = observed ? low : NA_REAL;
    greatest[i] = observed ? high : NA_REAL;
    if (observed) largest = at_least(at_least(-low, high), largest);
    survey.n_missing += missing;
    survey.subjects_missing += missing > 0;
    survey.subjects_varying += low < high;
    survey.subjects_patchy += missing > 0 && observed;
  }
  const size_t n = (size_t)x->start[x->n_subjects];
  survey.decimals = count_decimals(x->values, n, largest);
  if (survey.decimals >= 0) survey.step = common_step(x->values, n, survey.decimals);
  return survey;
}

void survey_cells(const grouped_values *x, size_t n_cells, const double *lower, double *rows,
                  double *subjects) {
  size_t *counted = NEW(size_t, n_cells);
  for (size_t i = 0; i < x->n_subjects; i++) {
    for (int row = x->start[i]; row < x->start[i + 1]; row++) {
      if (isnan(x->values[row])) continue;
      const size_t cell = last_at_most(n_cells, lower, x->values[row]);
      rows[cell]++;
      subjects[cell] += counted[cell] != i + 1;
      counted[cell] = i + 1;
    }
  }
}
