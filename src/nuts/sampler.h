#ifndef LONGSYNTH_SAMPLER_H
#define LONGSYNTH_SAMPLER_H

#include "nuts/trajectory.h"

/* Several chains, each with its own warm-up. */

typedef struct {
  size_t n_chains, n_warmup, n_draws;
  size_t max_depth;
  size_t n_static_steps; /* 0 for NUTS */
  metric_kind metric;
  double acceptance; /* what the step size is tuned to reach */
  uint64_t seed;
} sampler_settings;

typedef enum {
  RECORD_LOG_DENSITY,
  RECORD_ENERGY,
  RECORD_ACCEPTANCE,
  RECORD_DEPTH,
  RECORD_STEPS,
  RECORD_DIVERGENT,
  N_RECORDS
} transition_record;

typedef struct {
  double *draws;              /* draws x chains x variables */
  double *records[N_RECORDS]; /* each draws x chains */
  double *step_sizes;         /* per chain */
  double *metrics;            /* per chain, as nuts_metric_export() writes it */
} sampler_output;

/* Called on the main thread now and then, with the share of the work that is done. */
typedef void (*progress_function)(double share, void *data);

/* Takes a target and a start per chain. Returns NULL, or stops at the first position after warm-up
 * where a target is undefined and returns that. */
const double *sampler_run(const target *targets, const double *starts,
                          const sampler_settings *settings, const sampler_output *out,
                          progress_function progress, void *progress_data);

static inline size_t sampler_metric_size(const sampler_settings *settings, size_t n) {
  return settings->metric == METRIC_DENSE ? n * n : n;
}

#endif
