#ifndef LONGSYNTH_DIAGNOSTICS_H
#define LONGSYNTH_DIAGNOSTICS_H

#include <stddef.h>

/* The convergence diagnostics of Vehtari, Gelman, Simpson, Carpenter and Buerkner (2021). */

typedef enum {
  DIAGNOSTIC_MEAN,
  DIAGNOSTIC_SD,
  DIAGNOSTIC_RHAT,
  DIAGNOSTIC_ESS_BULK,
  DIAGNOSTIC_ESS_TAIL,
  DIAGNOSTIC_MCSE_MEAN,
  DIAGNOSTIC_MCSE_SD,
  DIAGNOSTIC_TIME,
  N_DIAGNOSTICS
} diagnostic;

typedef struct {
  size_t n_iterations, n_chains, n_variables;
  const double *values; /* iterations vary fastest */
} draws_array;

/* Fills one column of n_variables numbers per diagnostic, with NA where it is undefined. */
void diagnose_draws(const draws_array *draws, double *const *columns);

#endif
