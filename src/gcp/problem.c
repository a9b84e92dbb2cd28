#include "gcp/problem.h"

#include "base/dense.h"

static mode_set all_modes(const gcp_shape *shape) {
  return (mode_set)(((uint64_t)1 << shape->n_modes) - 1);
}

void problem_open(gcp_problem *problem, const double *factors) {
  const gcp_shape *shape = &problem->shape;
  problem->kernel = kernel_new(problem->tensor, shape);
  problem->grams = grams_new(shape);
  problem->doubled = NEW(double, gram_size(shape));
  problem->penalty.local_ridge = NEW_TABLE(double, shape->n_modes, shape->stride);
  problem->penalty.local_smooth = NEW_TABLE(double, shape->n_modes, shape->stride);
  grams_update(&problem->grams, factors, all_modes(shape));
}

bool problem_is_quadratic(const gcp_problem *problem) {
  return problem->tensor->n_losses == 1 && problem->tensor->losses->kind == LOSS_GAUSSIAN;
}

void problem_balance(gcp_problem *problem, double *factors) {
  if (problem->free != all_modes(&problem->shape)) return;
  penalty_balance(&problem->penalty, &problem->shape, problem->grams.norms, factors);
  grams_update(&problem->grams, factors, problem->free);
}

/* Were every cell zero, squared error would be the sum of the model's squares, and the Poisson
 * loss the sum of its values. Both follow from the Gram matrices. These add the derivatives in one
 * mode; the first multiplies the gradient so far by `keep`. */
static void add_model_squares(gcp_problem *problem, const double *factors, size_t mode, double keep,
                              const gcp_pass *pass) {
  const gcp_shape *shape = &problem->shape;
  const size_t n = mode_rows(shape, mode), stride = shape->stride, first = shape->first[mode];
  double *twice = problem->doubled;
  dense_scale(gram_size(shape), 2, problem->grams.others + mode * gram_size(shape), twice);
  if (pass->part[PART_GRADIENT]) {
    rows_times(shape, n, factors + first * stride, twice, keep,
               pass->part[PART_GRADIENT] + first * stride);
  }
  for (size_t i = first; pass->part[PART_TOTALS] && i < first + n; i++) {
    const double *row = factors + i * stride;
    double *totals = pass->part[PART_TOTALS] + i * N_TOTALS;
    for (size_t r = 0; r < shape->rank; r++) {
      totals[TOTAL_LOSS] += row[r] * dense_dot(stride, row, twice + r * stride) / 2;
    }
    totals[TOTAL_CURVATURE] += 2 * tensor_cells(problem->tensor) / (double)n;
  }
  for (size_t i = first; pass->part[PART_HESSIAN] && i < first + n; i++) {
    double *triangle = pass->part[PART_HESSIAN] + i * shape->triangle;
    for (size_t r = 0; r < shape->rank; r++) {
      dense_add_scaled(r + 1, 1, twice + r * stride, triangle + triangle_row(r, shape->lanes));
    }
  }
}

static void add_model_sum(const gcp_problem *problem, const double *factors, size_t mode,
                          const gcp_pass *pass) {
  const gcp_shape *shape = &problem->shape;
  const size_t stride = shape->stride;
  const double *sums = problem->grams.others + mode * gram_size(shape) + shape->rank * stride;
  double *gradient = pass->part[PART_GRADIENT], *totals = pass->part[PART_TOTALS];
  for (size_t i = shape->first[mode]; i < shape->first[mode + 1]; i++) {
    if (gradient) dense_add_scaled(stride, 1, sums, gradient + i * stride);
    if (totals) totals[i * N_TOTALS + TOTAL_LOSS] += dense_dot(stride, factors + i * stride, sums);
  }
}

static double add_zeros(gcp_problem *problem, const double *factors, double keep, gcp_pass *pass) {
  const gcp_shape *shape = &problem->shape;
  const bool quadratic = problem_is_quadratic(problem);
  if (quadratic) pass->curvature += 2 * tensor_cells(problem->tensor);
  for (size_t mode = 0; mode < shape->n_modes; mode++) {
    if (!mode_in(pass->modes, mode)) continue;
    if (quadratic) {
      add_model_squares(problem, factors, mode, keep, pass);
    } else {
      add_model_sum(problem, factors, mode, pass);
    }
  }
  const size_t square = shape->rank * shape->stride, skip = quadratic ? 0 : square;
  return dense_dot(quadratic ? square : shape->stride, problem->grams.own + skip,
                   problem->grams.others + skip);
}

/* Expanding the square saves a third of the work: |X|^2 - 2 <X, M> + |M|^2. */
static double expanded_loss(gcp_problem *problem, const double *factors, gcp_pass *pass) {
  const gcp_shape *shape = &problem->shape;
  pass->linear = true;
  kernel_run(problem->kernel, factors, pass);
  pass->linear = false;
  size_t mode = shape->n_modes - 1;
  while (!mode_in(pass->modes, mode)) mode--;
  const size_t first = mode_start(shape, mode);
  const double product = dense_dot(mode_rows(shape, mode) * shape->stride, factors + first,
                                   pass->part[PART_GRADIENT] + first);
  return problem->squares - 2 * product + add_zeros(problem, factors, -2, pass);
}

void problem_losses(gcp_problem *problem, const double *factors, mode_set changed, gcp_pass *pass) {
  grams_update(&problem->grams, factors, changed);
  bool expanded = problem->complete && !problem->precise && !tensor_is_sparse(problem->tensor) &&
                  pass->part[PART_GRADIENT] && !pass->part[PART_TOTALS] &&
                  !pass->part[PART_HESSIAN];
  if (expanded) {
    pass->loss = expanded_loss(problem, factors, pass);
    /* Near a perfect fit, the expansion's terms cancel and leave only rounding. */
    expanded = pass->loss > 1e-6 * problem->squares;
    problem->precise = !expanded;
  }
  if (!expanded) {
    kernel_run(problem->kernel, factors, pass);
    if (problem->tensor->absent_zero) pass->loss += add_zeros(problem, factors, 1, pass);
  }
}

double problem_evaluate(gcp_problem *problem, const double *factors, mode_set changed,
                        gcp_pass *pass) {
  const gcp_shape *shape = &problem->shape;
  problem_losses(problem, factors, changed, pass);
  const double price = penalty_price(&problem->penalty, shape, factors, problem->grams.norms);
  for (size_t mode = 0; price > 0 && pass->part[PART_GRADIENT] && mode < shape->n_modes; mode++) {
    if (!mode_in(pass->modes, mode)) continue;
    penalty_add_gradient(&problem->penalty, shape, factors, mode, pass->part[PART_GRADIENT]);
  }
  return pass->loss + price;
}
