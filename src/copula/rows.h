#ifndef LONGSYNTH_COPULA_ROWS_H
#define LONGSYNTH_COPULA_ROWS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Draws rows of a table from correlated normal variables. A column takes one variable for each of
 * its gates, and then one for its cells. The first gate whose variable is above its cut gives the
 * value. If none is, the last variable picks a cell, and a point in it. */
typedef struct {
  size_t n_gates;
  const double *gate_cut, *gate_value;
  size_t n_cells; /* with none, the value is the variable itself */
  const double *lower, *upper, *share;
  bool whole;
  double *values; /* the output */
} latent_column;

typedef struct {
  size_t n_columns, n_variables;
  const latent_column *columns;
  /* Packed. Runs of rows take them in turn. For a column with cells, the variables are first made
   * standard and independent of each other, so that its shares hold exactly. */
  size_t n_covariances;
  const double *covariances;
} latent_model;

/* False if a covariance matrix is not positive definite. */
bool latent_draw_rows(const latent_model *model, size_t n_rows, uint64_t seed);

#endif
