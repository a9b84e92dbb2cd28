#ifndef LONGSYNTH_ASSESS_HISTORIES_H
#define LONGSYNTH_ASSESS_HISTORIES_H

#include <stddef.h>

typedef enum {
  HISTORY_COUNT,     /* of the values that are not NaN */
  HISTORY_LEVEL,     /* their mean */
  HISTORY_DRIFT,     /* their coefficient on a rising half cosine */
  HISTORY_BEND,      /* and on a whole cosine */
  HISTORY_SCATTER,   /* their root mean square about the level */
  HISTORY_ROUGHNESS, /* the distance travelled from one to the next, per value */
  HISTORY_REPEATS,   /* the share that equal the one before */
  HISTORY_LATEST,
  N_HISTORY_TRAITS
} history_trait;

/* Subject i owns values start[i] to start[i + 1] - 1. `out` is subjects x N_HISTORY_TRAITS,
 * column-major. A subject with no value has a count of 0, and NaN for the rest. */
void histories_describe(size_t n_subjects, const int *start, const double *values, double *out);

/* A 53-bit hash of each group of rows, whatever their order. All NaNs are alike. */
void histories_hash(size_t n_groups, const int *start, size_t n_columns,
                    const double *const *columns, double *out);

/* Sets out[c - 1] to the number of owners that have the code c; 0 is no code. An owner's entries
 * are together, and owners are positive. */
void histories_count_holders(size_t n, const int *code, const int *owner, size_t n_codes, int *out);

#endif
