# A problem is a tensor with its penalties and bounds, as src/gcp/problem.h describes, and the sums
# over its cells that set the scale of starts and tolerances. Factors are a list of matrices.

# `ridge`, `smooth` and `bounded` have an element per mode. That of `bounded` says which rows cannot
# be negative, or is NULL.
new_problem <- function(
  tensor,
  ridge = numeric(length(tensor$dim)),
  smooth = numeric(length(tensor$dim)),
  bounded = vector("list", length(tensor$dim)),
  surveys = survey_tensor(tensor)
) {
  total <- function(field) sum(vapply(surveys, `[[`, 0, field))
  unlisted <- unlisted_zeros(tensor)
  all_seen <- total("count") + unlisted == prod(tensor$dim)
  list(
    tensor = tensor,
    ridge = ridge,
    smooth = smooth,
    power = penalty_powers(ridge, smooth),
    bounded = bounded,
    free = seq_along(tensor$dim),
    barrier = any(vapply(tensor$losses, `[[`, TRUE, "bounded")),
    complete = is_quadratic(tensor) && all_seen && is.null(tensor$weight) && is.null(tensor$offset),
    all_seen = all_seen,
    squares = total("squares"),
    least = total("least") + sum(vapply(seq_along(surveys), own_least, 0, tensor)),
    count = max(total("count"), 1),
    weight = total("weight") + unlisted,
    level = model_level(tensor$losses, surveys, unlisted),
    null_loss = sum(mapply(null_loss, tensor$losses, surveys))
  )
}

is_quadratic <- function(tensor) {
  length(tensor$losses) == 1 && has_kernel(tensor$losses[[1]], "gaussian")
}

# The order of magnitude of the loss that explains nothing.
null_loss <- function(loss, survey) {
  size <- survey$absolute / survey$weight
  power <- if (has_kernel(loss, "beta")) loss$parameter else 0
  if (has_kernel(loss, c("gaussian", "huber", "given"))) {
    min(survey$squares, if (has_kernel(loss, "given")) survey$weight)
  } else if (isTRUE(size > 0)) {
    survey$weight * size^power
  } else {
    survey$weight
  }
}

# The typical size of a model value, for a start that must be positive.
model_level <- function(losses, surveys, unlisted) {
  levels <- mapply(losses, surveys, FUN = function(loss, survey) {
    mean <- survey$absolute / (survey$weight + unlisted)
    abs(loss$link(if (loss$domain == "binary") min(mean, 0.99) else mean))
  })
  levels <- levels[is.finite(levels) & levels > 0]
  if (length(levels)) exp(mean(log(levels))) else 1
}

# See src/gcp/penalty.h. Modes with a ridge share a component's scale, as if the others had unit
# columns. A smooth mode without a ridge is charged for the roughness of the whole component.
penalty_powers <- function(ridge, smooth) {
  vapply(seq_along(ridge), FUN.VALUE = ridge, function(mode) {
    if (ridge[mode] > 0) {
      (ridge == 0) / sum(ridge > 0)
    } else {
      (smooth[mode] > 0) * (seq_along(ridge) != mode)
    }
  })
}

# The problem on some rows of a mode. If they are `sampled`, rather than all that have data, the
# other modes' penalties shrink with the data, and this mode's rows are no longer neighbours.
problem_rows <- function(problem, mode, rows, sampled = TRUE) {
  share <- if (sampled && all(problem$ridge > 0)) length(rows) / problem$tensor$dim[mode] else 1
  shares <- replace(rep(share, length(problem$ridge)), mode, 1)
  bounded <- replace(problem$bounded, mode, list(problem$bounded[[mode]][rows]))
  smooth <- replace(problem$smooth * shares, mode, 0)
  part <- new_problem(
    tensor_rows(problem$tensor, mode, rows),
    problem$ridge * shares,
    smooth,
    bounded
  )
  c(part, report = problem$report)
}

factor_rank <- function(factors) ncol(factors[[1]]) %||% 0L

# C takes a ridge for each component.
problem_at_rank <- function(problem, rank) {
  if (!is.matrix(problem$ridge)) {
    problem$ridge <- rep(problem$ridge, each = rank)
  }
  problem
}

only_free <- function(problem, modes) replace(problem, "free", list(as.integer(modes)))

# The `objective` and its `loss`, and for each free mode its rows' `totals` (loss and curvature),
# `gradient` (from order 1) and `hessian` (order 2).
gcp_evaluate <- function(problem, factors, order = 0L) {
  problem <- problem_at_rank(problem, factor_rank(factors))
  .Call(ffi_gcp_evaluate, problem, factors, order, thread_count())
}

# The weight of the observed cells in each row of each mode.
row_weights <- function(problem) {
  tensor <- problem$tensor
  if (problem$all_seen && is.null(tensor$weight) && !tensor$absent_zero) {
    return(lapply(tensor$dim, function(n) rep(prod(tensor$dim) / n, n)))
  }
  # Beside zeros, a listed cell counts even if it is missing.
  if (tensor$absent_zero) {
    return(Map(
      function(mode, n) tabulate(tensor$index[, mode], n),
      seq_along(tensor$dim),
      tensor$dim
    ))
  }
  problem$tensor <- with_losses(tensor, list(loss_makers$gaussian()))
  zeros <- lapply(tensor$dim, function(n) matrix(0, n, 1))
  lapply(gcp_evaluate(problem, zeros)$totals, function(totals) totals[2, ] / 2)
}

longest_mode <- function(problem) which.max(problem$tensor$dim)

# How far a run's objective is above that of a perfect fit.
excess <- function(problem, run) max(run$objective - problem$least, 0)

# About what one parameter gains by fitting noise alone.
dispersion <- function(problem, run) excess(problem, run) / problem$count
