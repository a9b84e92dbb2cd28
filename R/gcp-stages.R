# The stages of a fit: setting aside empty rows, finding a start, and the final descent.

fit_problem <- function(problem, rank, solver, starts, init, control) {
  on_used_rows(problem, init, function(problem, init, weights) {
    factors <- init %||% find_start(problem, rank, weights, starts, control$rescues)
    # The search has taken ALS as far as it pays, except before a barrier.
    is_warm <- solver == "auto" && is.null(init) && !problem$barrier
    run <- finish_fit(problem, factors, if (is_warm) "lbfgs" else solver, control)
    c(run, searched = is.null(init) && !needs_sampling(problem$tensor))
  })
}

# The run that `fit(problem, init, weights)` makes without the empty rows, with those put back.
on_used_rows <- function(problem, init, fit) {
  weights <- row_weights(problem)
  modes <- seq_along(weights)
  used <- lapply(modes, used_rows, problem, weights)
  kept <- lapply(modes, kept_rows, problem, used)
  whole <- problem
  for (mode in which(lengths(kept) < problem$tensor$dim)) {
    problem <- problem_rows(problem, mode, kept[[mode]], sampled = FALSE)
  }
  if (!is.null(init)) {
    init <- Map(init, kept, problem$bounded, f = function(factor, rows, bounded) {
      factor <- factor[rows, , drop = FALSE]
      replace(factor, factor < 0 & (bounded %||% FALSE), 0)
    })
  }
  run <- fit(problem, init, Map(`[`, weights, kept))
  run$factors <- Map(all_rows, run$factors, kept, used, modes, MoreArgs = list(whole))
  run
}

# The rows that need fitting: those with a listed cell, unless the others' values matter too.
used_rows <- function(mode, problem, weights) {
  tensor <- problem$tensor
  rows <- which(weights[[mode]] > 0)
  is_settled <- problem$smooth[mode] == 0 &&
    length(rows) > 0 &&
    (!tensor$absent_zero || zeros_are_free(tensor) || problem$barrier)
  if (is_settled) rows else seq_len(tensor$dim[mode])
}

# Dropping the rest makes the cost follow the data and not the dimensions, but copies the data. A
# few can stay where the solver keeps them near zero anyway.
kept_rows <- function(mode, problem, used) {
  n <- problem$tensor$dim[mode]
  harmless <- problem$tensor$absent_zero || mode == longest_mode(problem)
  if (harmless && length(used[[mode]]) > n / 2) seq_len(n) else used[[mode]]
}

all_rows <- function(factor, kept, used, mode, problem) {
  n <- problem$tensor$dim[mode]
  if (length(used) == n) {
    return(factor)
  }
  factor <- factor[match(used, kept), , drop = FALSE]
  is_zero <- problem$tensor$absent_zero || problem$ridge[mode] > 0
  whole <- matrix(if (is_zero) 0 else colMeans(factor), n, ncol(factor), byrow = TRUE)
  whole[used, ] <- factor
  whole
}

find_start <- function(problem, rank, weights, starts, rescues) {
  if (!needs_sampling(problem$tensor)) {
    return(gcp_search(problem, rank, weights, starts, rescues))
  }
  if (!problem$barrier || min(problem$tensor$value, 0, na.rm = TRUE) < 0) {
    return(flat_start(problem, rank))
  }
  # Where nearly all cells are 0, a non-negative model is nearly a Poisson one, whose zeros are
  # free.
  poisson <- replace(loss_makers$poisson(), "epsilon", 1e-10 * problem$level)
  tensor <- with_losses(problem$tensor, list(poisson))
  easier <- new_problem(tensor, problem$ridge, problem$smooth, problem$bounded)
  easier$report <- problem$report
  factors <- find_start(easier, rank, weights, starts, rescues)
  factors <- gcp_descend(easier, factors, default_tolerance(easier, rank), 200L)$factors
  factors[[1]] <- factors[[1]] * problem$level / easier$level
  factors
}

# One flat component at the data's mean, and small random ones. A search on any one sample of cells
# would grow wild between them.
flat_start <- function(problem, rank) {
  factors <- random_components(problem, rank, 0)
  longest <- longest_mode(problem)
  factors[[longest]][] <- 0.01 * problem$level * stats::rexp(length(factors[[longest]])) / rank
  mean <- sum(problem$tensor$value, na.rm = TRUE) / problem$weight
  flat <- problem$tensor$losses[[1]]$link(if (mean == 0) 0.5 / problem$weight else mean)
  factors <- lapply(factors, function(factor) replace(factor, col(factor) == 1, 1))
  factors[[longest]][, 1] <- flat
  within_bounds(problem, factors)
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
  batch <- control$batch %||% max(min(4000, prod(problem$tensor$dim)), 2 * sum(problem$tensor$dim))
  gcp_solve(
    problem,
    factors,
    "adam",
    control$iterations,
    tolerance,
    batch = batch,
    epoch = control$epoch,
    judges = min(200 * batch, 4e6),
    rate = control$rate,
    stratified = !identical(control$sampling, "uniform"),
    seed = draw_seed()
  )
}
