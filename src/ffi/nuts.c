#include "../inst/include/longsynth.h"
#include "base/memory.h"
#include "base/threads.h"
#include "ffi/args.h"
#include "ffi/entries.h"
#include "nuts/normal_model.h"
#include "nuts/sampler.h"

#include <limits.h>
#include <math.h>
#include <string.h>

/* A target written in R. `home` holds `log_density` and `refuse`, and may hold `gradient`. */
typedef struct {
  SEXP home, names;
  SEXP log_density, gradient; /* symbols */
  bool has_gradient;
} r_target;

static SEXP call_at(const r_target *t, SEXP function, SEXP x) {
  SEXP value = Rf_eval(PROTECT(Rf_lang2(function, x)), t->home);
  UNPROTECT(1);
  return value;
}

static void take_numbers(const r_target *t, SEXP function, SEXP value, size_t n, double *out) {
  PROTECT(value);
  if (Rf_isNumeric(value) && length_of(value) == n) {
    memcpy(out, REAL(Rf_coerceVector(value, REALSXP)), n * sizeof(double));
    UNPROTECT(1);
    return;
  }
  SEXP returned = PROTECT(NAMED_LIST(CHAR(PRINTNAME(function))));
  SET_VECTOR_ELT(returned, 0, value);
  call_at(t, Rf_install("refuse"), returned);
  require(false, "refuse");
}

static double r_log_density(size_t n, const double *x, double *gradient, void *data) {
  const r_target *t = data;
  /* A new vector each time, since the function may keep it. */
  SEXP position = PROTECT(Rf_allocVector(REALSXP, (R_xlen_t)n));
  memcpy(REAL(position), x, n * sizeof(double));
  if (!Rf_isNull(t->names)) Rf_setAttrib(position, R_NamesSymbol, t->names);
  MARK_NOT_MUTABLE(position);
  SEXP value = PROTECT(call_at(t, t->log_density, position));
  double log_density = NAN;
  take_numbers(t, t->log_density, value, 1, &log_density);
  if (isfinite(log_density)) {
    SEXP slope =
        t->has_gradient ? call_at(t, t->gradient, position) : Rf_getAttrib(value, t->gradient);
    take_numbers(t, t->gradient, slope, n, gradient);
  }
  UNPROTECT(2);
  return log_density;
}

static target as_r_target(SEXP x) {
  const size_t n = field_size(x, "n", 1, INT_MAX);
  r_target *t = NEW(r_target, 1);
  *t = (r_target){field(x, "home"), field(x, "names"), Rf_install("log_density"),
                  Rf_install("gradient"), field_flag(x, "has_gradient")};
  require(Rf_isEnvironment(t->home), "home");
  return (target){n, r_log_density, NULL, t};
}

/* NULL for another kind of pointer, or one that was saved and read back. */
static const longsynth_target *compiled_target(SEXP x) {
  const bool ours =
      TYPEOF(x) == EXTPTRSXP && R_ExternalPtrTag(x) == Rf_install(LONGSYNTH_TARGET_TAG);
  const longsynth_target *t = ours ? R_ExternalPtrAddr(x) : NULL;
  return t && t->log_density ? t : NULL;
}

static target as_normal_target(SEXP x) {
  const size_t p = length_of(field(x, "unit"));
  require(p > 0, "unit");
  normal_model *model = NEW(normal_model, 1);
  *model = (normal_model){.p = p,
                          .n_rows = field_number(x, "n_rows", 1, 1e15),
                          .root = field_finite(x, "root", p * p),
                          .unit = field_finite(x, "unit", p),
                          .lkj_shape = field_number(x, "lkj_shape", 0, INFINITY),
                          .cauchy_scale = field_number(x, "cauchy_scale", 0, INFINITY)};
  return normal_model_target(model);
}

/* Also keeps the work to the main thread, if the target needs that. */
static target as_target(SEXP x) {
  if (!Rf_isNull(field(x, "root"))) return as_normal_target(x);
  const longsynth_target *compiled = compiled_target(field(x, "pointer"));
  if (!compiled || !compiled->thread_safe) threads_allow(1);
  return compiled ? (target){compiled->n, compiled->log_density, NULL, compiled->data}
                  : as_r_target(x);
}

/* The number of variables that a pointer's target takes, or 0 if it has none. */
SEXP ffi_target_size(SEXP pointer) {
  const longsynth_target *t = compiled_target(pointer);
  return Rf_ScalarReal(t ? (double)t->n : 0);
}

SEXP ffi_target_evaluate(SEXP target_, SEXP position) {
  const target t = as_target(target_);
  const double *x = as_doubles(position, t.n, "position");
  SEXP out = PROTECT(NAMED_LIST("log_density", "gradient"));
  double *value = put_doubles(out, 0, 1), *gradient = put_doubles(out, 1, t.n);
  *value = t.log_density(t.n, x, gradient, t.data);
  UNPROTECT(1);
  return out;
}

static void report_progress(double share, void *function) {
  Rf_eval(PROTECT(Rf_lang2(function, PROTECT(Rf_ScalarReal(share)))), R_BaseEnv);
  UNPROTECT(2);
}

static sampler_settings as_settings(SEXP x, SEXP seed) {
  return (sampler_settings){.n_chains = field_size(x, "chains", 1, INT_MAX),
                            .n_warmup = field_size(x, "warmup", 0, INT_MAX),
                            .n_draws = field_size(x, "draws", 1, INT_MAX),
                            .max_depth = field_size(x, "max_depth", 1, MAX_TREE_DEPTH),
                            .n_static_steps = field_size(x, "static_steps", 0, INT_MAX),
                            .metric = (metric_kind)field_size(x, "metric_code", 0, METRIC_UNIT),
                            .acceptance = field_number(x, "acceptance", 0, 1),
                            .seed = as_seed(seed)};
}

/* `starts` has a column per chain. */
SEXP ffi_run_chains(SEXP target_, SEXP starts, SEXP settings_, SEXP progress, SEXP seed,
                    SEXP threads) {
  use_threads(threads);
  const sampler_settings settings = as_settings(settings_, seed);
  require(Rf_isFunction(progress), "progress");
  const size_t n_chains = settings.n_chains, n_rows = n_chains * settings.n_draws;
  target *targets = NEW(target, n_chains);
  for (size_t i = 0; i < n_chains; i++) targets[i] = as_target(target_);
  const size_t n = targets->n;
  const double *from = as_doubles(starts, n * n_chains, "starts");

  SEXP out = PROTECT(NAMED_LIST("draws", "transitions", "step_size", "metric", "undefined_at"));
  SEXP records = SET_VECTOR_ELT(
      out, 1, NAMED_LIST("log_density", "energy", "acceptance", "depth", "steps", "divergent"));
  sampler_output output = {.draws = put_matrix(out, 0, n_rows, n),
                           .step_sizes = put_doubles(out, 2, n_chains),
                           .metrics =
                               put_matrix(out, 3, sampler_metric_size(&settings, n), n_chains)};
  for (size_t i = 0; i < N_RECORDS; i++) output.records[i] = put_doubles(records, i, n_rows);
  const double *undefined =
      sampler_run(targets, from, &settings, &output, report_progress, progress);
  if (undefined) put_copy(out, 4, undefined, n);
  UNPROTECT(1);
  return out;
}
