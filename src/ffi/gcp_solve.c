#include "base/cholesky.h"
#include "ffi/entries.h"
#include "ffi/gcp_tensor.h"
#include "gcp/adam.h"
#include "gcp/metric.h"

#include <float.h>
#include <limits.h>

/* In the order of `gcp_solvers` in R/gcp-solve.R. */
typedef enum { SOLVER_ALS, SOLVER_LBFGS, SOLVER_ADAM, N_SOLVERS } solver_kind;

/* Opens the list that R/gcp-problem.R describes, and returns the factors. */
static double *as_problem(SEXP x, SEXP factors_, SEXP threads, gcp_problem *problem) {
  *problem = (gcp_problem){.tensor = as_tensor(field(x, "tensor"), threads),
                           .barrier = field_flag(x, "barrier"),
                           .complete = field_flag(x, "complete"),
                           .squares = field_number(x, "squares", 0, DBL_MAX)};
  double *factors = as_factors(factors_, problem->tensor, &problem->shape);
  const size_t n_modes = problem->shape.n_modes;
  problem->penalty = (gcp_penalty){.ridge = field_finite(x, "ridge", n_modes * problem->shape.rank),
                                   .smooth = field_finite(x, "smooth", n_modes),
                                   .power = field_finite(x, "power", n_modes * n_modes)};
  const size_t n_free = length_of(field(x, "free"));
  const int *free_modes = field_integers(x, "free", n_free, 1, (int)n_modes);
  for (size_t k = 0; k < n_free; k++) problem->free |= mode_only((size_t)free_modes[k] - 1);
  for (size_t mode = 0; mode < n_modes; mode++) {
    SEXP rows = VECTOR_ELT(as_list(field(x, "bounded"), n_modes, "bounded"), (R_xlen_t)mode);
    if (Rf_isNull(rows)) continue;
    require(Rf_isLogical(rows) && length_of(rows) == problem->tensor->size[mode], "bounded");
    problem->bounded[mode] = LOGICAL(rows);
  }
  problem_open(problem, factors);
  return factors;
}

static void call_report(void *function) {
  Rf_eval(PROTECT(Rf_lang1(function)), R_GlobalEnv);
  UNPROTECT(1);
}

static solver_run as_run(SEXP plan) {
  SEXP report = field(plan, "report");
  const size_t limit = field_size(plan, "iterations", 1, INT_MAX);
  return (solver_run){.limit = limit,
                      .tolerance = field_number(plan, "tolerance", 0, DBL_MAX),
                      .least = field_number(plan, "least", -DBL_MAX, DBL_MAX),
                      .negligible = field_number(plan, "negligible", 0, DBL_MAX),
                      .blocks = (block_choice)field_size(plan, "blocks", BLOCKS_GRAM, BLOCKS_OWN),
                      .history = field_size(plan, "history", 1, INT_MAX),
                      .report = Rf_isFunction(report) ? call_report : NULL,
                      .context = report,
                      .trace = memory_take_unset(limit + 1, sizeof(double))};
}

static adam_plan as_adam_plan(SEXP plan) {
  return (adam_plan){.batch = field_size(plan, "batch", 2, INT_MAX),
                     .epoch = field_size(plan, "epoch", 1, INT_MAX),
                     .judges = field_size(plan, "judges", 2, INT_MAX),
                     .rate = field_number(plan, "rate", 0, DBL_MAX),
                     .stratified = field_flag(plan, "stratified"),
                     .seed = as_seed(field(plan, "seed"))};
}

/* Each mode's Gram matrix, and its local ridge as a column. */
static void put_grams(SEXP list, size_t at, gcp_problem *problem, const double *factors) {
  const gcp_shape *shape = &problem->shape;
  const size_t rank = shape->rank;
  grams_update(&problem->grams, factors, problem->free);
  penalty_price(&problem->penalty, shape, factors, problem->grams.norms);
  SEXP grams = SET_VECTOR_ELT(list, (R_xlen_t)at, Rf_allocVector(VECSXP, (R_xlen_t)shape->n_modes));
  double *ridge = put_matrix(list, at + 1, rank, shape->n_modes);
  for (size_t mode = 0; mode < shape->n_modes; mode++) {
    double *to = put_matrix(grams, mode, rank, rank);
    for (size_t r = 0; r < rank; r++) {
      const double *from = problem->grams.own + mode * gram_size(shape) + r * shape->stride;
      for (size_t s = 0; s < rank; s++) to[r * rank + s] = from[s];
      ridge[mode * rank + r] = problem->penalty.local_ridge[mode * shape->stride + r];
    }
  }
}

SEXP ffi_gcp_solve(SEXP problem_, SEXP factors_, SEXP plan, SEXP threads) {
  gcp_problem problem;
  double *factors = as_problem(problem_, factors_, threads, &problem);
  require(problem.free != 0 && (problem.tensor->absent_zero || problem.tensor->outer.length > 0),
          "free");
  solver_run run = as_run(plan);
  const solver_kind solver = (solver_kind)field_size(plan, "solver", 0, N_SOLVERS - 1);
  if (solver == SOLVER_ADAM) {
    const adam_plan adam = as_adam_plan(plan);
    adam_solve(&problem, factors, &adam, &run);
  } else {
    (solver == SOLVER_ALS ? als_solve : lbfgs_solve)(&problem, factors, &run);
  }
  SEXP out = PROTECT(NAMED_LIST("factors", "trace", "converged", "grams", "ridge", "curvature"));
  put_copy(out, 5, &run.curvature, 1);
  SET_VECTOR_ELT(out, 0, wrap_factors(&problem.shape, factors, ~(mode_set)0));
  put_copy(out, 1, run.trace, run.length);
  SET_VECTOR_ELT(out, 2, Rf_ScalarLogical(run.converged));
  put_grams(out, 3, &problem, factors);
  UNPROTECT(1);
  return out;
}

/* For each mode, a column per row: `width` numbers of a part, or the lower triangle row by row. */
static SEXP wrap_part(const gcp_problem *problem, gcp_part part, const double *from) {
  const gcp_shape *shape = &problem->shape;
  const size_t height = part == PART_TOTALS ? N_TOTALS : packed_size(shape->rank);
  SEXP out = PROTECT(Rf_allocVector(VECSXP, (R_xlen_t)shape->n_modes));
  for (size_t mode = 0; from && mode < shape->n_modes; mode++) {
    if (!mode_in(problem->free, mode)) continue;
    double *to = put_matrix(out, mode, height, mode_rows(shape, mode));
    for (size_t i = shape->first[mode]; i < shape->first[mode + 1]; i++) {
      for (size_t k = 0; part == PART_TOTALS && k < N_TOTALS; k++) *to++ = from[i * N_TOTALS + k];
      for (size_t r = 0; part == PART_HESSIAN && r < shape->rank; r++) {
        const double *row = from + i * shape->triangle + triangle_row(r, shape->lanes);
        for (size_t s = 0; s <= r; s++) *to++ = row[s];
      }
    }
  }
  UNPROTECT(1);
  return out;
}

/* The objective, with the free modes' derivatives up to `order`. */
SEXP ffi_gcp_evaluate(SEXP problem_, SEXP factors_, SEXP order, SEXP threads) {
  gcp_problem problem;
  const double *factors = as_problem(problem_, factors_, threads, &problem);
  const gcp_shape *shape = &problem.shape;
  const size_t highest = as_size(order, 0, 2, "order");
  gcp_pass pass = {.modes = problem.free};
  if (highest >= 1) pass.part[PART_GRADIENT] = NEW(double, shape_length(shape));
  pass.part[PART_TOTALS] = NEW_TABLE(double, shape_rows(shape), N_TOTALS);
  if (highest == 2) pass.part[PART_HESSIAN] = NEW_TABLE(double, shape_rows(shape), shape->triangle);
  const double objective = problem_evaluate(&problem, factors, 0, &pass);
  SEXP out = PROTECT(NAMED_LIST("objective", "loss", "gradient", "totals", "hessian"));
  put_copy(out, 0, &objective, 1);
  put_copy(out, 1, &pass.loss, 1);
  SET_VECTOR_ELT(out, 2, wrap_factors(shape, pass.part[PART_GRADIENT], highest ? pass.modes : 0));
  SET_VECTOR_ELT(out, 3, wrap_part(&problem, PART_TOTALS, pass.part[PART_TOTALS]));
  SET_VECTOR_ELT(out, 4, wrap_part(&problem, PART_HESSIAN, pass.part[PART_HESSIAN]));
  UNPROTECT(1);
  return out;
}
