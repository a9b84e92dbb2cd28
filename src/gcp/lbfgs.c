#include "base/dense.h"
#include "base/scalar.h"
#include "gcp/bounds.h"
#include "gcp/solver.h"
#include "gcp/vector.h"

#include <string.h>

enum { MAX_HISTORY = 20, MAX_TRIALS = 30 };

/* A step and the change in the gradient along it. */
typedef struct {
  double *step, *change, curvature;
} secant;

typedef struct {
  gcp_problem *problem;
  gcp_metric metric;
  size_t n;
  double *factors, *gradient, objective;
  double *origin, *direction;      /* a trial point is origin - length x direction */
  double *held;                    /* see gcp/bounds.h; NULL without bounds */
  secant secants[MAX_HISTORY + 1]; /* newest first; the one after the last is spare */
  size_t n_secants, history;
} lbfgs_state;

static bool is_bounded(const gcp_problem *problem, size_t mode) {
  return mode_in(problem->free, mode) && problem->bounded[mode];
}

/* Gives each held entry of `x` its step, times `scale`. */
static void set_held(const lbfgs_state *state, double scale, double *x) {
  const double *held = state->held;
  for (size_t at = 0; held && at < state->n; at++) {
    const double choice[2] = {scale * held[at], x[at]};
    x[at] = choice[isnan(held[at]) != 0];
  }
}

static void precondition(const lbfgs_state *state, const double *right, double *solution) {
  const gcp_problem *problem = state->problem;
  for (size_t mode = 0; mode < problem->shape.n_modes; mode++) {
    if (!mode_in(problem->free, mode)) continue;
    const metric_system system = {right, solution, problem->bounded[mode] ? state->held : NULL};
    metric_solve(&state->metric, mode, &system);
  }
}

/* The two-loop recursion (Nocedal, 1980), over the entries that are not held. */
static void find_direction(lbfgs_state *state) {
  const gcp_problem *problem = state->problem;
  const size_t n = state->n, count = state->n_secants;
  const secant *secants = state->secants;
  for (size_t mode = 0; mode < problem->shape.n_modes; mode++) {
    if (!is_bounded(problem, mode)) continue;
    bounds_hold(&state->metric, mode, state->factors, state->gradient, state->held);
  }
  double *right = state->origin, *direction = state->direction, weight[MAX_HISTORY];
  vector_update(n, right, state->gradient, 0, NULL, NULL);
  set_held(state, 0, right);
  double dot = count ? vector_update(n, right, right, 0, NULL, secants->step) : 0;
  for (size_t k = 0; k < count; k++) {
    weight[k] = dot / secants[k].curvature;
    dot = vector_update(n, right, right, -weight[k], secants[k].change,
                        k + 1 < count ? secants[k + 1].step : NULL);
  }
  precondition(state, right, direction);
  /* Every mode's step aims to make up the same error, which the secants soon learn. */
  if (!count) dense_scale(n, 0.5, direction, direction);
  if (count) dot = vector_update(n, direction, direction, 0, NULL, secants[count - 1].change);
  for (size_t k = count; k-- > 0;) {
    dot = vector_update(n, direction, direction, weight[k] - dot / secants[k].curvature,
                        secants[k].step, k > 0 ? secants[k - 1].change : NULL);
  }
  set_held(state, 1, direction);
}

static double evaluate(lbfgs_state *state, gcp_pass *pass) {
  pass->modes = state->problem->free;
  pass->part[PART_GRADIENT] = state->gradient;
  return problem_evaluate(state->problem, state->factors, pass->modes, pass);
}

/* Backtracks along the projected path until the objective falls enough. Leaves the step, negated,
 * in the spare secant with the old gradient. */
static bool search_line(lbfgs_state *state, gcp_pass *pass) {
  const gcp_problem *problem = state->problem;
  const size_t n = state->n;
  secant *spare = state->secants + state->n_secants;
  vector_update(n, state->origin, state->factors, 0, NULL, NULL);
  vector_update(n, spare->change, state->gradient, 0, NULL, NULL);
  double length = 1;
  for (size_t trial = 0; trial < MAX_TRIALS; trial++) {
    dense_scale(n, length, state->direction, spare->step);
    for (size_t mode = 0; mode < problem->shape.n_modes; mode++) {
      if (is_bounded(problem, mode)) bounds_cut(problem, mode, state->origin, spare->step, NULL);
    }
    const double promise = vector_update(n, spare->step, spare->step, 0, NULL, spare->change);
    if (!(promise > 0)) {
      length /= 4;
      continue;
    }
    vector_update(n, state->factors, state->origin, -1, spare->step, NULL);
    const double objective = evaluate(state, pass), gain = state->objective - objective;
    if (gain >= 1e-4 * promise) {
      state->objective = objective;
      return true;
    }
    if (promise < 1e-14 * fabs(state->objective)) break;
    length *= clamp(promise / (2 * (promise - gain)), 0.1, 0.5);
  }
  vector_update(n, state->factors, state->origin, 0, NULL, NULL);
  state->objective = evaluate(state, pass);
  return false;
}

static void remember(lbfgs_state *state) {
  secant newest = state->secants[state->n_secants];
  set_held(state, 0, newest.step);
  newest.curvature =
      vector_update(state->n, newest.change, newest.change, -1, state->gradient, newest.step);
  if (!(newest.curvature > 0)) return;
  set_held(state, 0, newest.change);
  memmove(state->secants + 1, state->secants, state->n_secants * sizeof(secant));
  state->secants[0] = newest;
  state->n_secants = size_min(state->n_secants + 1, state->history);
}

static double *new_held(const gcp_problem *problem) {
  bool any = false;
  for (size_t mode = 0; mode < problem->shape.n_modes; mode++) any |= is_bounded(problem, mode);
  if (!any) return NULL;
  double *held = memory_take_unset(shape_length(&problem->shape), sizeof(double));
  for (size_t at = 0; at < shape_length(&problem->shape); at++) held[at] = NAN;
  return held;
}

void lbfgs_solve(gcp_problem *problem, double *factors, solver_run *run) {
  const size_t n = shape_length(&problem->shape);
  problem_balance(problem, factors);
  lbfgs_state state = {.problem = problem,
                       .metric = metric_new(problem, 1e-3),
                       .n = n,
                       .factors = factors,
                       .gradient = NEW(double, n),
                       .origin = memory_take_unset(n, sizeof(double)),
                       .direction = NEW(double, n),
                       .held = new_held(problem),
                       .history = size_min(run->history, MAX_HISTORY)};
  gcp_pass pass = {0};
  metric_request(&state.metric, false, &pass);
  state.objective = evaluate(&state, &pass);
  bool own = run->blocks != BLOCKS_GRAM && metric_needs_own(problem, &pass);
  if (own) {
    metric_request(&state.metric, true, &pass);
    evaluate(&state, &pass);
  }
  size_t age = 0;
  for (bool going = run_record(run, state.objective, 1); going;) {
    secant *spare = state.secants + state.n_secants;
    if (!spare->step) {
      spare->step = memory_take_unset(n, sizeof(double));
      spare->change = memory_take_unset(n, sizeof(double));
    }
    find_direction(&state);
    /* Own blocks cost about rank / 3 gradients. */
    const bool refresh = ++age >= (own ? 1 + problem->shape.rank / 3 : 6);
    gcp_pass next = {0};
    if (refresh) metric_request(&state.metric, own, &next);
    const bool moved = search_line(&state, &next);
    if (refresh) {
      age = 0;
      own = run->blocks != BLOCKS_GRAM && metric_needs_own(problem, &next);
    }
    if (moved) {
      remember(&state);
    } else if (state.n_secants > 0) {
      state.n_secants = 0;
      continue;
    }
    going = run_record(run, state.objective, size_min(2 + run->length / 4, 8));
    if (!moved) {
      /* Not even the preconditioned gradient gains anything. */
      run->converged = true;
      break;
    }
  }
}
