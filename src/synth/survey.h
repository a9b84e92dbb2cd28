#ifndef LONGSYNTH_SURVEY_H
#define LONGSYNTH_SURVEY_H

#include "synth/layout.h"

/* Facts about one column in a block of subjects, in a form that merges across blocks. */

typedef struct {
  const double *values;
  const int *start;
  size_t n_subjects;
} grouped_values;

typedef struct {
  size_t n_missing;
  size_t subjects_missing; /* with any missing value */
  size_t subjects_varying; /* with two different values */
  size_t subjects_patchy;  /* with both a value and a missing one */
  int decimals;            /* -1 if no number of decimals is enough */
  double step;             /* the values' greatest common divisor, in units of the last decimal */
} column_survey;

/* Also stores each subject's least and greatest value, or NaN. */
column_survey survey_column(const grouped_values *x, double *least, double *greatest);

/* Counts the rows and the distinct subjects in each of `n_cells` cells with these lower bounds. */
void survey_cells(const grouped_values *x, size_t n_cells, const double *lower, double *rows,
                  double *subjects);

#endif
