#ifndef LONGSYNTH_SURVEY_H
#define LONGSYNTH_SURVEY_H

#include "synth/recode.h"

/* Facts about a column in a block of subjects, in a form that merges across blocks. */

typedef struct {
  const double *values;
  const int *start;
  size_t n_subjects;
} grouped_values;

typedef struct {
  int decimals; /* -1 if no number of decimals is enough */
  double step;  /* the values' greatest common divisor, in units of the last decimal */
} precision;

/* Of the values from `lower` to `upper`. */
precision survey_precision(size_t n, const double *values, double lower, double upper);

/* Stores each subject's least and greatest value, or NaN. */
void survey_ends(const grouped_values *x, double *least, double *greatest);

typedef enum {
  COUNT_ROWS,
  COUNT_ALL_SUBJECTS,
  COUNT_SUBJECTS,         /* with a value */
  COUNT_FIRST_VALUES,     /* with one on their first row */
  COUNT_MISSING,          /* rows */
  COUNT_SUBJECTS_MISSING, /* with any missing value */
  COUNT_SUBJECTS_VARYING, /* with two different values */
  COUNT_SUBJECTS_PATCHY,  /* with both a value and a missing one */
  N_SURVEY_COUNTS
} survey_count;

enum { MAX_TALLY = 256 };

/* The caller sets the first three fields. */
typedef struct {
  number_column column;
  bool trims; /* whether values beyond the range that `least` subjects reach have no say */
  double *lowest, *highest; /* the `least` most extreme subjects' ends, from the outside in */
  double counts[N_SURVEY_COUNTS];
  precision spacing;
  /* Whole numbers in a short range are tallied: the rows and subjects with lowest[0] + k. */
  bool is_tallied;
  size_t tally_size;
  double tally_rows[MAX_TALLY], tally_subjects[MAX_TALLY];
} column_survey;

/* The subjects' values stand in these `rows` of each column, as recode_values() takes them. */
void survey_columns(size_t n_columns, column_survey *surveys, const int *rows, const int *start,
                    size_t n_subjects, size_t least);

/* Counts the rows and the distinct subjects in each of `n_cells` cells with these lower bounds. */
void survey_cells(const grouped_values *x, size_t n_cells, const double *lower, double *rows,
                  double *subjects);

#endif
