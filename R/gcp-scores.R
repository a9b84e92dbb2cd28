#' Scores for a tensor decomposition
#'
#' * `gcp_fit_score()` is `1 - |X - mean| / |X|` over the observed cells, with their weights: 1 for
#'   a perfect fit. For a large sparse tensor whose loss has a link, the zeros' part is estimated
#'   from a fixed sample.
#' * `gcp_factor_match()` pairs the components of two decompositions so as to maximise the mean,
#'   over pairs, of the product of their columns' cosines: 1 if they are the same up to order,
#'   scale and sign.
#' * `gcp_core_consistency()` is 100 if letting the components interact, in a Tucker model with the
#'   same factors, would not change the fit. A value far below it suggests too high a rank. The
#'   weights go with the first mode. Missing cells take their fitted values, and under a link the
#'   residuals are divided by its mean slope. Interactions that the factors cannot tell apart, as
#'   when the rank is above a dimension, count as absent. The core can have 100 million cells.
#'
#' @param fit A fit from [gcp()]. For `gcp_factor_match()`, it can also be a list with one matrix
#'   per mode.
#' @param other Another such fit or list, of any rank. The lower rank sets the number of pairs.
#' @param weights Whether a pair also loses the relative difference of its components' sizes.
#' @returns A number.
#' @references
#' Acar, E., Dunlavy, D. M., Kolda, T. G. and Morup, M. (2011). Scalable tensor factorizations for
#' incomplete data. *Chemometrics and Intelligent Laboratory Systems*, 106(1), 41--56.
#'
#' Bro, R. and Kiers, H. A. L. (2003). A new efficient method for determining the number of
#' components in PARAFAC models. *Journal of Chemometrics*, 17(5), 274--286.
#' @examples
#' fit <- gcp(iris3, rank = 2, seed = 1)
#' gcp_fit_score(fit)
#' gcp_core_consistency(fit)
#' gcp_factor_match(fit, gcp(iris3, rank = 2, seed = 2))
#' @export
gcp_fit_score <- function(fit) {
  check_gcp_fit(fit)
  fit_score(fit, read_tensor(fit$x, fit$entry_weights))
}

fit_score <- function(fit, tensor) {
  x <- as.double(tensor$value)
  mean <- fitted_at(fit, tensor)
  weight <- tensor$weight %||% 1
  error <- sum(weight * (x - mean)^2, na.rm = TRUE)
  if (tensor$absent_zero) {
    error <- error + squares_at_zeros(fit, tensor, mean)
  }
  score_of(error, sum(weight * x^2, na.rm = TRUE))
}

score_of <- function(error, squares) {
  if (squares > 0) 1 - sqrt(max(error, 0) / squares) else as.double(error < 1e-12)
}

check_gcp_fit <- function(fit, call = caller_env()) {
  if (!inherits(fit, "longsynth_gcp")) {
    abort_input("{.arg fit} must come from {.fn gcp}, not {describe_value(fit)}.", call)
  }
}

has_link <- function(fit) {
  !all(vapply(fit$losses, function(loss) identical(loss$mean, identity), TRUE))
}

squares_at_zeros <- function(fit, tensor, listed_means) {
  if (!has_link(fit)) {
    return(sum(Reduce(`*`, lapply(weighted_factors(fit), crossprod))) - sum(listed_means^2))
  }
  if (prod(tensor$dim) <= 1e7) {
    return(sum(stats::fitted(fit)^2) - sum(listed_means^2))
  }
  tensor$value[] <- NA
  sample <- withr::with_seed(1, sample_cells(with_losses(tensor, fit$losses), 1e6))
  sum((sample$weight * fitted_at(fit, sample)^2)[!is.na(sample$value)])
}

#' @rdname gcp_fit_score
#' @export
gcp_factor_match <- function(fit, other, weights = FALSE) {
  call <- environment()
  check_flag(weights)
  a <- factors_to_match(fit, "fit", call)
  b <- factors_to_match(other, "other", call)
  if (!identical(vapply(a, nrow, 1L), vapply(b, nrow, 1L))) {
    abort_input(
      "{.arg fit} is of a {format_dim(vapply(a, nrow, 1L))} tensor, but {.arg other} of a
       {format_dim(vapply(b, nrow, 1L))} one.",
      call
    )
  }
  sizes <- lapply(list(a, b), function(f) Reduce(`*`, lapply(f, function(m) sqrt(colSums(m^2)))))
  match <- abs(Reduce(`*`, Map(crossprod, a, b))) / outer(sizes[[1]], sizes[[2]])
  if (weights) {
    match <- match * outer(sizes[[1]], sizes[[2]], pmin) / outer(sizes[[1]], sizes[[2]], pmax)
  }
  match[is.na(match)] <- 0
  match <- if (nrow(match) > ncol(match)) t(match) else match
  mean(match[cbind(seq_len(nrow(match)), clue::solve_LSAP(match, maximum = TRUE))])
}

factors_to_match <- function(x, arg, call) {
  factors <- if (inherits(x, "longsynth_gcp")) weighted_factors(x) else x
  is_factor <- function(factor) is.matrix(factor) && is.numeric(factor) && all(is.finite(factor))
  fine <- is.list(factors) &&
    all(vapply(factors, is_factor, TRUE)) &&
    length(setdiff(vapply(factors, ncol, 1L), 0)) == 1
  if (!fine) {
    abort_input(
      "{.arg {arg}} must be a fit from {.fn gcp}, or a list of finite matrices with the same number
       of columns.",
      call
    )
  }
  unname(factors)
}

#' @rdname gcp_fit_score
#' @export
gcp_core_consistency <- function(fit) {
  check_gcp_fit(fit)
  rank <- length(fit$weights)
  factors <- weighted_factors(fit)
  if (rank^length(factors) > 1e8) {
    abort_input(
      "The core of {length(factors)} modes at rank {rank} is past the limit of 100 million cells.",
      environment()
    )
  }
  inverses <- lapply(factors, pseudo_inverse)
  tensor <- read_tensor(fit$x, fit$entry_weights)
  if (tensor$absent_zero && has_link(fit)) {
    tensor <- read_tensor(as.array(fit$x))
  }
  model <- fitted_at(fit, tensor, "model")
  residuals <- if (has_link(fit)) {
    (as.vector(tensor$value) - fitted_at(fit, tensor)) / link_slope(fit, tensor, model)
  } else {
    as.vector(tensor$value) - model
  }
  if (anyNA(residuals) || !is.null(tensor$weight)) {
    residuals[is.na(residuals) | (tensor$weight %||% 1) == 0] <- 0
  }
  if (!tensor$absent_zero) {
    return(100 * (1 - sum(tensor_times(tensor, residuals, inverses)^2) / rank))
  }
  # The residuals at the zeros are those of the whole model, less its values at the listed cells.
  diagonal <- list(dim = rep(rank, length(factors)), outer = seq_along(factors), inner = integer())
  diagonal$index <- matrix(seq_len(rank), rank, length(factors))
  core <- tensor_times(tensor, residuals + model, inverses) -
    tensor_times(diagonal, rep(1, rank), Map(`%*%`, inverses, factors))
  100 * (1 - sum(core^2) / rank)
}

pseudo_inverse <- function(x) {
  parts <- svd(x)
  kept <- parts$d > 1e-10 * parts$d[1]
  parts$v[, kept, drop = FALSE] %*% (t(parts$u[, kept, drop = FALSE]) / parts$d[kept])
}

# For each cell, the mean slope of its loss's inverse link.
link_slope <- function(fit, tensor, model) {
  codes <- rep_len(cell_losses(c(tensor, fit["assignment"])), length(model))
  slopes <- vapply(seq_along(fit$losses), FUN.VALUE = 0, function(k) {
    m <- model[codes == k]
    mean(fit$losses[[k]]$mean(m + 1e-6) - fit$losses[[k]]$mean(m)) / 1e-6
  })
  pmax(slopes, 1e-12)[codes]
}

# Multiplies each mode of a tensor, with these `values` at its listed cells, by a matrix.
tensor_times <- function(tensor, values, matrices) {
  modes <- seq_along(matrices)
  if (is.null(tensor$index)) {
    for (mode in modes) {
      dim(values) <- c(tensor$dim[mode], length(values) / tensor$dim[mode])
      values <- t(matrices[[mode]] %*% values)
    }
    return(as.vector(values))
  }
  # Cells that agree in the modes still to come are summed after each one.
  rows <- lapply(modes, cell_rows, tensor = tensor)
  values <- matrix(values)
  for (mode in modes) {
    group <- rep(1, nrow(values))
    for (later in rows[-seq_len(mode)]) {
      group <- group + max(group, 0) * (later - 1)
      group <- match(group, unique(group))
    }
    values <- do.call(
      cbind,
      lapply(seq_len(nrow(matrices[[mode]])), function(r) {
        rowsum(values * matrices[[mode]][r, rows[[mode]]], group, reorder = FALSE)
      })
    )
    rows <- lapply(rows, `[`, !duplicated(group))
  }
  colSums(values)
}
