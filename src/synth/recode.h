#ifndef LONGSYNTH_SYNTH_RECODE_H
#define LONGSYNTH_SYNTH_RECODE_H

#include <stdbool.h>
#include <stddef.h>

/* Moves values between a user's columns and the plain numbers of a model, in one pass. */

/* One of the two pointers is set. Missing integers are R's. */
typedef struct {
  double *doubles;
  int *integers;
  size_t n;
} number_column;

/* With a `table`, the value `first + k` becomes table[k], and any other goes missing. Without, a
 * value is multiplied by `times`, perhaps rounded, divided by `over` and held inside `range`. */
typedef struct {
  const double *table;
  size_t table_size;
  double first, times, over;
  bool rounds;
  const double *range;
} recoding;

/* Fills `to` from these `rows` of `from`, counted from 1, or from all of them if that is NULL. A
 * row that `from` lacks gives a missing value. */
void recode_values(const recoding *how, number_column from, const int *rows, number_column to);

/* Reads `n` of those rows as they are, from place `begin` on. */
void load_values(number_column from, const int *rows, size_t begin, size_t n, double *to);

/* Copies `n_parts` arrays of these `sizes` in bytes to `to`, one after another. */
void join_values(size_t n_parts, const void *const *parts, const size_t *sizes, void *to);

#endif
