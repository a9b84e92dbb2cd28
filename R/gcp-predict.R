#' Fitted values and residuals of a tensor decomposition
#'
#' @param object A fit from [gcp()].
#' @param type `"mean"` is on the scale of the data. `"model"` is the sum of the components, before
#'   the loss's inverse link.
#' @param index A matrix with one row per cell wanted and one column per mode. By default, all cells
#'   are given, up to 500 million.
#' @param ... Not used.
#' @returns `fitted()` gives an array like the data, with a value in missing cells too, or a vector
#'   for `index`. `residuals()` gives the data less the mean, in the data's own form: for a sparse
#'   or ragged tensor, at its entries only.
#' @inherit gcp references
#' @examples
#' fit <- gcp(HairEyeColor, rank = 2, loss = "poisson_log", seed = 1)
#' fitted(fit, index = rbind(c(1, 1, 1), c(4, 2, 2)))
#' round(residuals(fit), 1)
#' @export
fitted.longsynth_gcp <- function(object, type = c("mean", "model"), index = NULL, ...) {
  call <- environment()
  rlang::check_dots_empty()
  type <- rlang::arg_match(type)
  dim <- dim(object$x)
  if (is.null(index)) {
    check_array_size(dim, "Name the cells that you want with {.arg index}.")
    return(array_like(fitted_at(object, dense_layout(dim), type, call), object$x))
  }
  if (!is.matrix(index) || ncol(index) != length(dim)) {
    abort_input(
      "{.arg index} must be a matrix with a column for each of {length(dim)} modes.",
      call
    )
  }
  for (mode in seq_along(dim)) {
    check_positions(index[, mode], dim[mode], mode, call)
  }
  fitted_at(object, sparse_layout(dim, matrix(as.integer(index), ncol = length(dim))), type, call)
}

#' @rdname fitted.longsynth_gcp
#' @export
residuals.longsynth_gcp <- function(object, ...) {
  rlang::check_dots_empty()
  x <- object$x
  tensor <- read_tensor(x)
  residuals <- as.vector(tensor$value) - fitted_at(object, tensor)
  if (!is_listed(x)) {
    return(array_like(residuals, x))
  }
  x$values[] <- residuals
  if (inherits(x, "longsynth_sparse")) {
    x$absent <- "missing"
  }
  x
}

# Model values or means at a layout's listed cells.
fitted_at <- function(fit, layout, type = "mean", call = caller_env()) {
  values <- model_values(layout, weighted_factors(fit))
  if (type == "model") {
    return(values)
  }
  if (length(fit$losses) == 1) {
    return(as.vector(fit$losses[[1]]$mean(values)))
  }
  layout$assignment <- fit$assignment
  if (is.null(fit$assignment$mode)) {
    layout$assignment$codes <- entry_codes(fit, layout, call)
  }
  codes <- cell_losses(layout)
  for (k in seq_along(fit$losses)) {
    values[codes == k] <- fit$losses[[k]]$mean(values[codes == k])
  }
  values
}

# The losses that a fit gave entry by entry, at a layout's cells.
entry_codes <- function(fit, layout, call) {
  cell_numbers <- function(layout) {
    steps <- cumprod(c(1, layout$dim))
    Reduce(`+`, lapply(seq_along(layout$dim), function(m) steps[m] * cell_rows(layout, m)))
  }
  codes <- fit$assignment$codes[match(cell_numbers(layout), cell_numbers(read_tensor(fit$x)))]
  if (anyNA(codes)) {
    abort_input(
      c(
        "The fit has a loss for each entry, so other cells have no mean.",
        i = "Use {.code type = \"model\"}."
      ),
      call
    )
  }
  codes
}

#' Factor rows for new subjects
#'
#' Fits the rows of one mode to new data, with the other modes fixed. The fit's losses, bounds and
#' ridge apply; its smoothness does not.
#'
#' @inheritParams fitted.longsynth_gcp
#' @param newdata A tensor with any number of rows in `mode`. Its other modes are matched to the
#'   fit's by name if both have names, and must otherwise be of the same size.
#' @param mode The mode that the new rows belong to.
#' @param type `"factors"` or `"mean"`.
#' @param weights Weights for the entries of `newdata`, as in [gcp()].
#' @returns A matrix on the scale of `object$factors[[mode]]`, or an array of means like `newdata`.
#'   A row with no data gets the average row or, under a ridge, zeros.
#' @inherit gcp references
#' @examples
#' fit <- gcp(iris3[1:45, , ], rank = 2, seed = 1)
#' predict(fit, iris3[46:50, , ])
#' @export
predict.longsynth_gcp <- function(
  object,
  newdata = NULL,
  mode = 1,
  type = c("factors", "mean"),
  weights = NULL,
  ...
) {
  call <- environment()
  rlang::check_dots_empty()
  type <- rlang::arg_match(type)
  check_whole_number(mode, 1, length(object$factors))
  if (!is.null(newdata)) {
    check_tensor(newdata, "newdata", call)
    object <- align_fit(object, newdata, mode, call)
    rows <- fit_new_rows(object, newdata, mode, weights, call)
    rownames(rows) <- dimnames(newdata)[[mode]]
    object$factors[[mode]] <- rows
    object$x <- newdata
  }
  if (type == "mean") stats::fitted(object) else object$factors[[mode]]
}

# Puts the fit's other modes in the order of the new data's.
align_fit <- function(fit, newdata, mode, call) {
  n_modes <- length(fit$factors)
  if (length(dim(newdata)) != n_modes) {
    abort_input(
      c(
        "{.arg newdata} has {length(dim(newdata))} modes, but the fit has {n_modes}.",
        i = "Subset an array with {.code drop = FALSE}."
      ),
      call
    )
  }
  if (!is.null(fit$assignment) && (fit$assignment$mode %||% mode) == mode) {
    abort_input("The fit's losses vary along mode {mode}, so new rows have no loss.", call)
  }
  for (other in seq_len(n_modes)[-mode]) {
    rows <- matching_rows(fit$factors[[other]], newdata, other, call)
    fit$factors[[other]] <- fit$factors[[other]][rows, , drop = FALSE]
    if (identical(fit$assignment$mode, other)) {
      fit$assignment$codes <- fit$assignment$codes[rows]
    }
  }
  fit
}

matching_rows <- function(factor, newdata, mode, call) {
  labels <- dimnames(newdata)[[mode]]
  if (!is.null(labels) && !is.null(rownames(factor)) && !identical(labels, rownames(factor))) {
    for (label in setdiff(labels, rownames(factor))) {
      abort_input("{.arg newdata} has {.val {label}} in mode {mode}, which the fit lacks.", call)
    }
    return(match(labels, rownames(factor)))
  }
  if (dim(newdata)[mode] != nrow(factor)) {
    abort_input(
      "Mode {mode} of {.arg newdata} has {dim(newdata)[mode]} row{?s}, but the fit's has
       {nrow(factor)}.",
      call
    )
  }
  seq_len(nrow(factor))
}

fit_new_rows <- function(fit, newdata, mode, weights, call) {
  tensor <- with_losses(read_tensor(newdata, weights, call), fit$losses, fit$assignment)
  checked <- check_cells(best_storage(tensor, FALSE, call), dimnames(newdata), call, "newdata")
  bounded <- bounded_rows(checked$tensor, fit$nonnegative)
  problem <- only_free(
    new_problem(checked$tensor, bounded = bounded, surveys = checked$surveys),
    mode
  )
  unseen <- row_weights(problem)[[mode]] == 0 & !tensor$absent_zero
  problem$ridge <- fit$row_ridge * (col(fit$row_ridge) == mode)
  factors <- weighted_factors(fit, mode)
  average <- colMeans(factors[[mode]])
  factors[[mode]] <- matrix(average, dim(newdata)[mode], length(average), byrow = TRUE)
  control <- gcp_control(tolerance = 1e-10, iterations = 200)
  rows <- finish_fit(problem, factors, "als", control)$factors[[mode]]
  rows[unseen, ] <- rep(average * (fit$ridge[mode] == 0), each = sum(unseen))
  rows * rep(ifelse(fit$weights > 0, 1 / fit$weights, 0), each = nrow(rows))
}
