#include "base/dense.h"
#include "base/scalar.h"
#include "gcp/bounds.h"
#include "gcp/solver.h"

#include <string.h>

enum { BOUND_ROUNDS = 3, MAX_SHRINKS = 40 };

typedef struct {
  gcp_problem *problem;
  gcp_metric metric;
  double *factors, *gradient, *step, *held, *origin;
  /* For each group of rows that moves as one: a row or, with smoothing, the whole mode. */
  double *before, *after, *promise;
  double *totals;
  double curvature;
  bool own, uneven;
} als_state;

/* The Newton step, with more entries held at their floors in each round. */
static void find_step(als_state *state, size_t mode) {
  const gcp_problem *problem = state->problem;
  const bool bounded = problem->bounded[mode];
  const metric_system system = {state->gradient, state->step, bounded ? state->held : NULL};
  if (bounded) bounds_hold(&state->metric, mode, state->factors, state->gradient, state->held);
  for (size_t round = 0; round < BOUND_ROUNDS; round++) {
    metric_solve(&state->metric, mode, &system);
    if (!bounded || !bounds_cut(problem, mode, state->factors, state->step, state->held)) break;
  }
}

static size_t group_rows(const gcp_problem *problem, size_t mode) {
  return problem->penalty.smooth[mode] > 0 ? mode_rows(&problem->shape, mode) : 1;
}

/* Stores each group's gain to first order. Where holding entries has turned a step uphill, a scaled
 * gradient takes its place. */
static void check_steps(als_state *state, size_t mode) {
  const gcp_problem *problem = state->problem;
  const gcp_shape *shape = &problem->shape;
  const size_t rows = group_rows(problem, mode), size = rows * shape->stride;
  const size_t start = mode_start(shape, mode), n_groups = mode_rows(shape, mode) / rows;
  bool replaced = false;
  for (size_t group = 0; problem->bounded[mode] && group < n_groups; group++) {
    const size_t first = start + group * size;
    if (dense_dot(size, state->gradient + first, state->step + first) >= 0) continue;
    replaced = true;
    for (size_t i = 0, at = first; i < rows; i++, at += shape->stride) {
      double *step = state->step + at;
      metric_diagonal(&state->metric, mode, group * rows + i, step);
      for (size_t r = 0; r < shape->rank; r++) {
        step[r] = step[r] > 0 ? state->gradient[at + r] / step[r] / (double)shape->rank : 0;
      }
    }
  }
  if (replaced) bounds_cut(problem, mode, state->factors, state->step, NULL);
  for (size_t group = 0, at = start; group < n_groups; group++, at += size) {
    state->promise[group] = dense_dot(size, state->gradient + at, state->step + at);
  }
}

static void group_objectives(const als_state *state, size_t mode, const double *totals,
                             double *objectives) {
  const gcp_problem *problem = state->problem;
  const gcp_shape *shape = &problem->shape;
  const size_t rows = group_rows(problem, mode), n = mode_rows(shape, mode);
  for (size_t group = 0, i = 0; i < n; group++) {
    objectives[group] = 0;
    for (const size_t end = i + rows; i < end; i++) {
      objectives[group] += totals[(shape->first[mode] + i) * N_TOTALS + TOTAL_LOSS] +
                           penalty_of_row(&problem->penalty, shape, state->factors, mode, i);
    }
  }
}

/* Takes the steps, shortening those that make their group worse. Returns the gain. */
static double take_steps(als_state *state, size_t mode) {
  gcp_problem *problem = state->problem;
  const gcp_shape *shape = &problem->shape;
  const size_t rows = group_rows(problem, mode), size = rows * shape->stride;
  const size_t start = mode_start(shape, mode), n_groups = mode_rows(shape, mode) / rows;
  const size_t length = n_groups * size;
  double *factors = state->factors + start, *step = state->step + start, gain = 0;
  memcpy(state->origin, factors, length * sizeof(double));
  group_objectives(state, mode, state->metric.totals, state->before);
  for (size_t shrinks = 0; shrinks < MAX_SHRINKS; shrinks++) {
    memcpy(factors, state->origin, length * sizeof(double));
    dense_add_scaled(length, -1, step, factors);
    gcp_pass pass = {.modes = mode_only(mode), .part[PART_TOTALS] = state->totals};
    problem_losses(problem, state->factors, mode_only(mode), &pass);
    group_objectives(state, mode, state->totals, state->after);
    double promised = 0, rounding = 0;
    gain = 0;
    for (size_t group = 0; group < n_groups; group++) {
      const double change = state->before[group] - state->after[group];
      rounding += 1e-13 * fabs(state->before[group]);
      if (change >= 0) {
        gain += change;
        continue;
      }
      memcpy(factors + group * size, state->origin + group * size, size * sizeof(double));
      dense_scale(size, 0.25, step + group * size, step + group * size);
      promised += state->promise[group] *= 0.25;
    }
    /* The last few groups are not worth another pass; they wait for the next sweep. */
    if (promised <= 0.02 * gain + rounding) break;
  }
  return gain;
}

/* Returns the objective after the update, and stores the one before it. */
static double update_mode(als_state *state, size_t mode, double *before) {
  gcp_problem *problem = state->problem;
  const gcp_shape *shape = &problem->shape;
  gcp_pass pass = {.modes = mode_only(mode), .part[PART_GRADIENT] = state->gradient};
  metric_request(&state->metric, state->own, &pass);
  const bool exact =
      problem_is_quadratic(problem) && !problem->bounded[mode] && (state->own || problem->complete);
  if (!exact) pass.part[PART_TOTALS] = state->metric.totals;
  *before = problem_evaluate(problem, state->factors, 0, &pass);
  state->curvature = problem->complete ? 2 * tensor_cells(problem->tensor) : pass.curvature;
  state->uneven = metric_needs_own(problem, &pass);
  find_step(state, mode);
  double gain;
  if (exact) {
    const size_t start = mode_start(shape, mode), length = mode_rows(shape, mode) * shape->stride;
    gain = dense_dot(length, state->gradient + start, state->step + start) / 2;
    dense_add_scaled(length, -1, state->step + start, state->factors + start);
  } else {
    check_steps(state, mode);
    gain = take_steps(state, mode);
  }
  grams_update(&problem->grams, state->factors, mode_only(mode));
  return *before - gain;
}

/* The longest mode goes first: a start may leave its rows empty. */
static size_t longest_free(const gcp_problem *problem) {
  size_t longest = 0;
  for (size_t mode = 0, most = 0; mode < problem->shape.n_modes; mode++) {
    if (!mode_in(problem->free, mode) || mode_rows(&problem->shape, mode) <= most) continue;
    most = mode_rows(&problem->shape, mode);
    longest = mode;
  }
  return longest;
}

void als_solve(gcp_problem *problem, double *factors, solver_run *run) {
  const gcp_shape *shape = &problem->shape;
  const size_t length = shape_length(shape), first = longest_free(problem);
  const size_t most = mode_rows(shape, first);
  als_state state = {.problem = problem,
                     .metric = metric_new(problem, 1e-9),
                     .factors = factors,
                     .gradient = memory_take_unset(length, sizeof(double)),
                     .step = NEW(double, length),
                     .held = memory_take_unset(length, sizeof(double)),
                     .origin = memory_take_unset(most * shape->stride, sizeof(double)),
                     .before = NEW(double, most),
                     .after = NEW(double, most),
                     .promise = NEW(double, most),
                     .totals = NEW_TABLE(double, shape_rows(shape), N_TOTALS),
                     .own = run->blocks == BLOCKS_OWN};
  if (run->blocks == BLOCKS_AS_NEEDED && !problem->complete) {
    gcp_pass pass = {.part[PART_TOTALS] = state.totals};
    problem_losses(problem, factors, 0, &pass);
    state.own = metric_needs_own(problem, &pass);
  }
  for (bool going = true; going;) {
    double objective = 0, before;
    for (size_t turn = 0; turn < shape->n_modes; turn++) {
      const size_t mode = (first + turn) % shape->n_modes;
      if (!mode_in(problem->free, mode)) continue;
      objective = update_mode(&state, mode, &before);
      if (run->length == 0) run_record(run, before, 1);
      if (run->blocks == BLOCKS_AS_NEEDED) state.own = state.uneven;
    }
    problem_balance(problem, factors);
    run->curvature = state.curvature;
    going = run_record(run, objective, 1);
  }
}
