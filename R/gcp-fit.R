#' Generalized CP tensor decomposition
#'
#' Approximates a tensor by a sum of `rank` components, each the outer product of one vector per
#' mode, under a loss that suits the data. Missing cells are left out.
#'
#' @section Starts:
#' A plain descent from a random start often ends in a poor local optimum. `gcp()` first fits a few
#' components too many, under a ridge, and merges or drops those that matter least. If the weakest
#' that is left does not stand out clearly, it rescues the fit by doing so again. This search runs
#' on a sample of the longest mode, and on more of it while doubt remains. Data that are far from
#' low rank have many optima of nearly equal loss; more `starts` compare more of them.
#'
#' @section Solvers:
#' * `"als"` takes Newton steps a mode at a time. For squared error that is alternating least
#'   squares, exact under missing cells and weights.
#' * `"lbfgs"` is a bound-constrained quasi-Newton method on all the modes at once, preconditioned
#'   by each row's curvature.
#' * `"adam"` takes stochastic steps on sampled cells; see [gcp_control()].
#' * `"auto"` runs ALS and then L-BFGS. It uses Adam for a large sparse tensor whose absent cells
#'   are zeros, unless the loss is `"gaussian"` or `"poisson"`: for those, the zeros cost nothing.
#'   Adam then starts from a Poisson fit or, if the model can be negative, from a flat one. It gets
#'   near the optimum, not to it.
#'
#' @section Penalties:
#' A factor column `a` adds `ridge * sum(a^2) + smooth * sum(diff(a)^2)` to the loss. A component
#' cannot escape by moving its scale to another mode: the modes that have a ridge share the scale,
#' and the others count as having unit columns. A mode that is smooth but has no ridge is charged
#' for the differences of the whole component along it, so that under squared error `smooth = 1`
#' weighs them as much as the data.
#'
#' A row with no observed cell is set to its mode's average, unless a penalty decides it.
#'
#' @section Limits:
#' At most 32 modes, rank 1,000 and 250 million numbers in the factors. The largest value must be
#' between 1e-30 and 1e30 in size, or 0. A dense array is not copied.
#'
#' @param x A numeric or logical matrix or array, with `NA` for missing cells, or a tensor from
#'   [sparse_tensor()] or [long_to_tensor()].
#' @param rank The number of components. [gcp_rank()] helps to choose it.
#' @param loss A name from [gcp_loss()], or its result. For several losses, a vector or list of
#'   those (see `loss_by`), or a character array with one name per cell.
#' @param weights A weight of 0 or more for each entry: an array like `x`, or like the `values` of a
#'   sparse or ragged tensor.
#' @param nonnegative Whether the factors must be non-negative: once, or for each mode. Some losses
#'   make them so anyway.
#' @param ridge A penalty of 0 or more on the factors' size: once, or for each mode.
#' @param smooth Likewise, on the differences between adjacent rows.
#' @param loss_by With several losses, the mode that has one per row; they are matched by name if
#'   both have names. Or, shaped like `weights`, the position in `loss` of each entry's loss.
#' @param solver `"auto"`, `"als"`, `"lbfgs"` or `"adam"`.
#' @param starts The number of random starts. By default 1; a small problem gets up to 4, until two
#'   clearly agree.
#' @param init Factors to start from, in place of the search: a fit, or one matrix per mode.
#' @param control Settings from [gcp_control()].
#' @param seed A whole number that makes the result repeatable and leaves your random stream as it
#'   was. By default the stream is used, so [set.seed()] works too.
#' @returns A fit of class `longsynth_gcp`, with [fitted()][fitted.longsynth_gcp],
#'   [predict()][predict.longsynth_gcp], [summary()][summary.longsynth_gcp] and
#'   [plot()][plot.longsynth_gcp] methods. It holds the data, and:
#'   * `factors`: one matrix per mode, with columns of length 1;
#'   * `weights`: the size of each component, largest first;
#'   * `objective`: the loss plus the penalties, and its `trace` over the iterations;
#'   * `iterations`: how many each solver took. The search for a start is not counted, and can
#'     leave them little to do;
#'   * `converged`: whether the solver stopped for lack of progress, rather than of iterations.
#' @seealso `vignette("gcp")`
#' @references
#' Hong, D., Kolda, T. G. and Duersch, J. A. (2020). Generalized canonical polyadic tensor
#' decomposition. *SIAM Review*, 62(1), 133--163.
#'
#' Kolda, T. G. and Hong, D. (2020). Stochastic gradients for large-scale tensor decomposition.
#' *SIAM Journal on Mathematics of Data Science*, 2(4), 1066--1095.
#' @examples
#' fit <- gcp(HairEyeColor, rank = 2, loss = "poisson", seed = 1)
#' fit
#' fit$factors$Hair
#' round(fitted(fit)[, , "Female"])
#' @export
gcp <- function(
  x,
  rank,
  loss = "gaussian",
  weights = NULL,
  nonnegative = FALSE,
  ridge = 0,
  smooth = 0,
  loss_by = 2,
  solver = c("auto", "als", "lbfgs", "adam"),
  starts = NULL,
  init = NULL,
  control = gcp_control(),
  seed = NULL
) {
  call <- environment()
  check_tensor(if (!missing(x)) x, "x", call)
  check_gcp_rank(if (!missing(rank)) rank, dim(x), call)
  solver <- rlang::arg_match(solver)
  check_whole_number(starts, 1, 10000, allow_null = TRUE)
  check_gcp_control(control, call)
  init <- checked_init(init, dim(x), rank, call)
  check_seed(seed)
  local_optional_seed(seed)
  spec <- mget(c("loss", "weights", "nonnegative", "ridge", "smooth", "loss_by"))
  problem <- read_problem(x, spec, call, keep_sparse = solver == "adam")
  check_solver(solver, control, problem, call)
  problem <- with_progress(problem, "Decomposing the tensor")
  new_gcp_fit(fit_problem(problem, rank, solver, starts, init, control), problem, x, spec)
}

# The solvers move the bar at each iteration.
with_progress <- function(problem, stage, envir = parent.frame()) {
  if (rlang::is_interactive()) {
    report <- local_progress(envir)$report
    problem$report <- function() report(stage)
  }
  problem
}

checked_init <- function(init, dim, rank, call) {
  if (inherits(init, "longsynth_gcp")) {
    init <- weighted_factors(init)
  }
  fits <- function(factor, n) {
    is.numeric(factor) && identical(dim(factor), as.integer(c(n, rank))) && all(is.finite(factor))
  }
  if (is.null(init)) {
    return(NULL)
  }
  if (!is.list(init) || length(init) != length(dim) || !all(mapply(fits, init, dim))) {
    abort_input(
      "{.arg init} must be a fit, or a list of finite matrices of sizes {paste(dim, 'x', rank)}.",
      call
    )
  }
  lapply(unname(init), function(factor) matrix(as.double(factor), nrow(factor)))
}

check_solver <- function(solver, control, problem, call) {
  if (needs_sampling(problem$tensor) && !solver %in% c("auto", "adam")) {
    abort_input(
      c(
        "{.arg solver} {.val {solver}} would have to visit every zero of {.arg x} for this loss.",
        i = "Use {.val adam}, or {.code as.array(x)}."
      ),
      call
    )
  }
  if (
    solver == "adam" && identical(control$sampling, "stratified") && !problem$tensor$absent_zero
  ) {
    abort_input(
      c(
        "Stratified {.arg sampling} needs a tensor whose absent cells are zeros.",
        i = "List the non-zero cells with {.fn sparse_tensor}, or use {.val uniform}."
      ),
      call
    )
  }
}

new_gcp_fit <- function(run, problem, x, spec) {
  norms <- vapply(run$factors, function(factor) sqrt(colSums(factor^2)), run$ridge[, 1])
  norms <- matrix(norms, nrow(run$ridge))
  weights <- apply(norms, 1, prod)
  ranked <- order(weights, decreasing = TRUE)
  signs <- component_signs(run$factors, problem$bounded)
  factors <- lapply(seq_along(run$factors), function(mode) {
    factor <- run$factors[[mode]]
    factor <- factor * rep(signs[, mode] / norms[, mode], each = nrow(factor))
    factor[, norms[, mode] == 0] <- 1 / sqrt(nrow(factor))
    factor <- factor[, ranked, drop = FALSE]
    rownames(factor) <- dimnames(x)[[mode]]
    factor
  })
  # The ridge that each mode's rows would have if they carried the weights.
  row_ridge <- run$ridge * (norms / pmax(weights, .Machine$double.xmin))^2
  row_ridge[weights == 0, ] <- 1
  structure(
    list(
      factors = stats::setNames(factors, names(dimnames(x))),
      weights = weights[ranked],
      objective = run$objective,
      trace = run$trace,
      least = problem$least,
      converged = run$converged,
      solver = run$solver,
      iterations = run$iterations,
      searched = isTRUE(run$searched),
      losses = problem$tensor$losses,
      assignment = problem$tensor$assignment,
      nonnegative = rep_len(spec$nonnegative, length(factors)),
      ridge = problem$ridge,
      smooth = problem$smooth,
      row_ridge = row_ridge[ranked, , drop = FALSE],
      x = x,
      entry_weights = spec$weights
    ),
    class = "longsynth_gcp"
  )
}

# Columns get a positive sum, but for the first mode that is free to make up the sign.
component_signs <- function(factors, bounded) {
  signs <- matrix(1, factor_rank(factors), length(factors))
  free <- which(vapply(bounded, is.null, TRUE))
  for (mode in free[-1]) {
    signs[, mode] <- ifelse(colSums(factors[[mode]]) < 0, -1, 1)
    signs[, free[1]] <- signs[, free[1]] * signs[, mode]
  }
  signs
}

# The factors with the weights put into one mode.
weighted_factors <- function(fit, mode = 1) {
  factors <- unname(fit$factors)
  factors[[mode]] <- factors[[mode]] * rep(fit$weights, each = nrow(factors[[mode]]))
  factors
}
