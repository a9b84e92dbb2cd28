#ifndef LONGSYNTH_NUTS_METRIC_H
#define LONGSYNTH_NUTS_METRIC_H

#include <stdbool.h>
#include <stddef.h>

/* The inverse mass matrix L L'. Momenta live in the space that L whitens, where kinetic energy and
 * U-turns are plain dot products. */

typedef enum { METRIC_DIAGONAL, METRIC_DENSE, METRIC_UNIT } metric_kind;

/* Running moments of vectors. */
typedef struct {
  double *mean, *squares;
  double *products; /* packed; only for a dense metric */
} moments;

typedef struct {
  size_t n;
  metric_kind kind;
  double *scale;             /* L, while it is diagonal */
  bool is_full;              /* whether L is in `root` instead */
  double *root, *transposed; /* n x n, by rows */
  size_t n_seen;
  moments positions, gradients;
  double *work;
} metric;

/* Starts as the identity. Main thread only. */
metric nuts_metric_new(size_t n, metric_kind kind);

/* force = L' gradient. */
void nuts_metric_force(const metric *m, const double *gradient, double *force);

/* position += time L momentum. */
void nuts_metric_drift(const metric *m, double time, const double *momentum, double *position);

void nuts_metric_observe(metric *m, const double *position, const double *gradient);

/* Refits L to what was observed, and forgets that. `is_last` asks for a dense fit even from few. */
void nuts_metric_update(metric *m, bool is_last);

/* Writes L L': n x n numbers for a dense metric, and otherwise the diagonal. */
void nuts_metric_export(const metric *m, double *out);

#endif
