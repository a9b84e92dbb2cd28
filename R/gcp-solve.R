# In the order of `solver_kind` in src/ffi/gcp_solve.c and `block_choice` in src/gcp/solver.h.
gcp_solvers <- c("als", "lbfgs", "adam")
block_choices <- c("gram", "as needed", "own")

# One run of a solver from `factors`. Returns them with the `objective`, its `trace`, whether it
# `converged`, and each mode's `grams` and local `ridge`. `...` is Adam's plan.
gcp_solve <- function(
  problem,
  factors,
  solver,
  iterations,
  tolerance = 0,
  blocks = NULL,
  negligible = negligible_gain(problem),
  ...
) {
  rank <- factor_rank(factors)
  n_rows <- sum(problem$tensor$dim)
  # In numbers. Work space stays near the size of the data, unless that is small anyway.
  room <- max(2e6, listed_cells(problem$tensor) + length(problem$tensor$index) / 2)
  blocks <- blocks %||% if (n_rows * rank * (rank + 4) / 2 <= 0.75 * room) "as needed" else "gram"
  plan <- list(
    solver = match(solver, gcp_solvers) - 1L,
    iterations = iterations,
    tolerance = tolerance,
    least = problem$least,
    negligible = negligible,
    blocks = match(blocks, block_choices) - 1L,
    history = max(3, min(8, room / (8 * n_rows * rank))),
    report = problem$report,
    ...
  )
  run <- .Call(ffi_gcp_solve, problem_at_rank(problem, rank), factors, plan, thread_count())
  if (n_rows * rank > 15000) {
    # Frees the work space now, as R would let that of several runs pile up.
    gc(full = FALSE)
  }
  run$objective <- run$trace[length(run$trace)]
  run$solver <- solver
  run$iterations <- stats::setNames(length(run$trace) - 1L, solver)
  run
}

# ALS gains fast at first and L-BFGS later. Before a barrier ALS gets longer, as it finds a step
# length for each row.
gcp_descend <- function(problem, factors, tolerance, iterations) {
  sweeps <- min(iterations, if (problem$barrier) 5L else 1L)
  first <- gcp_solve(problem, factors, "als", sweeps, if (problem$barrier) 3 * tolerance else 0)
  left <- iterations - first$iterations[[1]]
  if (left == 0 || (first$converged && problem$barrier)) {
    return(first)
  }
  run <- gcp_solve(problem, first$factors, "lbfgs", left, tolerance)
  run$trace <- c(first$trace, run$trace[-1])
  run$iterations <- c(first$iterations, run$iterations)
  run$curvature <- first$curvature
  run
}

# A gain that is lost in rounding, or is next to nothing beside the data.
negligible_gain <- function(problem) {
  1e-14 *
    abs(problem$least) +
    problem$null_loss * if (is_quadratic(problem$tensor)) 1e-18 else 1e-12
}

# The share of the loss that the model's parameters would take off pure noise. An iteration that
# gains a small part of that changes nothing that the data can tell apart.
noise_share <- function(problem, rank) min(rank * sum(problem$tensor$dim) / problem$count, 0.25)

# Small problems are cheap enough to take further.
thoroughness <- function(problem, rank) {
  work <- listed_cells(problem$tensor) * rank + length(problem$tensor$dim) * rank^3
  min(1, max(work / 4e5, 0.01))
}

search_tolerance <- function(problem, rank) {
  1e-2 * noise_share(problem, rank) * thoroughness(problem, rank)
}

default_tolerance <- function(problem, rank) {
  1e-3 * noise_share(problem, rank) * thoroughness(problem, rank)^2
}
