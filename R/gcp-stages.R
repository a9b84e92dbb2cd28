# The stages of a fit: setting aside empty rows, finding a start, and the final descent.

fit_problem <- function(problem, rank, solver, starts, init, control) {
  weights <- row_weights(problem)
  used <- used_rows(problem, weights)
  whole <- problem
  for (mode in which(lengths(used) < problem$tensor$dim)) {
    problem <- problem_rows(problem, mode, used[[mode]], sampled = FALSE)
  }
  factors <- if (is.null(init)) {
    find_start(problem, rank, Map(`[`, weights, used), starts, control$rescues)
  } else {
    Map(init, used, problem$bounded, f = function(factor, rows, bounded) {
      factor <- factor[rows, , drop = FALSE]
      replace(factor, factor < 0 & (bounded %||% FALSE), 0)
    })
  }
  run <- finish_fit(problem, factors, solver, control)
  run$factors <- lapply(seq_along(used), function(mode) {
    all_rows(run$factors[[mode]], used[[mode]], whole, mode)
  })
  run
}

# Rows with no listed cell need no fitting, so the cost follows the data and not the dimensions.
used_rows <- function(problem, weights) {
  tensor <- problem$tensor
  lapply(seq_along(weights), function(mode) {
    rows <- which(weights[[mode]] > 0)
    is_settled <- problem$smooth[mode] == 0 &&
      length(rows) > 0 &&
      (!tensor$absent_zero || zeros_are_free(tensor) || problem$barrier)
    if (is_settled) rows else seq_len(tensor$dim[mode])
  })
}

all_rows <- function(factor, rows, problem, mode) {
  if (nrow(factor) == problem$tensor$dim[mode]) {
    return(factor)
  }
  is_zero <- problem$tensor$absent_zero || problem$ridge[mode] > 0
  blank <- if (is_zero) 0 else colMeans(factor)
  whole <- matrix(blank, problem$tensor$dim[mode], ncol(factor), byrow = TRUE)
  whole[rows, ] <- factor
  whole
}

find_start <- function(problem, rank, weights, starts, rescues) {
  if (needs_sampling(problem$tensor)) {
    sample <- sample_cells(problem$tensor, max(1e5, 2 * problem$count))
    report <- problem$report
    problem <- new_problem(sample, problem$ridge, problem$smooth, problem$bounded)
    problem$report <- report
    weights <- row_weights(problem)
  }
  starts <- starts %||% min(4, floor(1 / thoroughness(problem, rank)))
  gcp_search(problem, rank, weights, starts, rescues)
}

finish_fit <- function(problem, factors, solver, control) {
  rank <- factor_rank(factors)
  tolerance <- control$tolerance %||% default_tolerance(problem, rank)
  if (solver == "adam" || needs_sampling(problem$tensor)) {
    return(run_adam(problem, factors, tolerance, control))
  }
  switch(
    solver,
    auto = gcp_descend(problem, factors, tolerance, control$iterations),
    als = gcp_solve(problem, factors, "als", control$iterations, tolerance, blocks = "own"),
    lbfgs = gcp_solve(problem, factors, "lbfgs", control$iterations, tolerance)
  )
}

run_adam <- function(problem, factors, tolerance, control) {
  batch <- control$batch %||% max(2000, 4 * sum(problem$tensor$dim))
  gcp_solve(
    problem,
    factors,
    "adam",
    control$iterations,
    tolerance,
    batch = batch,
    epoch = control$epoch,
    judges = min(max(2e5, 20 * batch), 2e7),
    rate = control$rate,
    stratified = !identical(control$sampling, "uniform"),
    seed = draw_seed()
  )
}
