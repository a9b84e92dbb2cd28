#ifndef LONGSYNTH_TARGET_H
#define LONGSYNTH_TARGET_H

#include <stddef.h>

/* A distribution on n real numbers, as one chain sees it. */
typedef struct {
  size_t n;
  /* Also fills the gradient, unless it returns minus infinity. */
  double (*log_density)(size_t n, const double *x, double *gradient, void *data);
  /* Optional: turns a position into the n variables that are reported. */
  void (*report)(const double *x, double *variables, void *data);
  void *data;
} target;

#endif
