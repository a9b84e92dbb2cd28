#' Describe a Gaussian copula
#'
#' @param x,object A fit from [gaussian_copula()].
#' @param what `"correlation"` shows the correlations of the normal variables, and `"columns"` the
#'   distribution of each column.
#' @param ... Not used.
#' @returns `summary()` returns a data frame with a row per drawn column: its name (`column`),
#'   `type`, `marginal`, the marginal's `parameters`, the `missing` share, and its `values`.
#'   `plot()` returns a ggplot, and `print()` returns `x`, invisibly.
#' @inherit gaussian_copula references
#' @examples
#' fit <- gaussian_copula(iris, marginals = "best")
#' fit
#' summary(fit)
#' plot(fit)
#' @export
summary.longsynth_copula <- function(object, ...) {
  check_model(object)
  schema <- object$table$schema[names(object$marginals)]
  data.frame(
    column = names(schema),
    type = vapply(schema, `[[`, "", "type"),
    marginal = vapply(object$marginals, `[[`, "", "family"),
    parameters = vapply(object$marginals, FUN.VALUE = "", function(marginal) {
      toString(paste(names(marginal$parameters), signif(as.double(marginal$parameters), 3)))
    }),
    missing = vapply(schema, `[[`, 0, "missing"),
    values = vapply(schema, describe_values, ""),
    row.names = NULL
  )
}

#' @rdname summary.longsynth_copula
#' @export
print.longsynth_copula <- function(x, ...) {
  check_model(x)
  families <- vapply(x$marginals, `[[`, "", "family")
  counts <- table(families)
  lines <- table_lines(x$table)
  if (any(families == "ecdf")) {
    lines[length(lines)] <- paste(
      "It holds real values of:",
      toString(names(families)[families == "ecdf"])
    )
  }
  cat_wrapped(c(
    sprintf("A Gaussian copula fitted to %s rows.", format_count(x$table$n_rows)),
    if (length(counts)) sprintf("Marginals: %s.", toString(paste(counts, names(counts)))),
    sprintf(
      "A copy is drawn up to %s times, until its correlations are within %s of the data's.",
      format_count(x$acceptance$max_tries),
      x$acceptance$tolerance
    ),
    lines
  ))
  invisible(x)
}

#' @rdname summary.longsynth_copula
#' @export
plot.longsynth_copula <- function(x, what = c("correlation", "columns"), ...) {
  check_model(x)
  what <- rlang::arg_match(what)
  if (!length(x$latent)) {
    abort_input("There is nothing to plot, because no column varies.", environment())
  }
  if (what == "correlation") {
    return(plot_correlation(x$correlation))
  }
  plot_columns(x$table$schema) + ggplot2::theme_minimal()
}

plot_correlation <- function(correlation) {
  names <- rownames(correlation)
  cells <- expand.grid(across = names, down = rev(names))
  cells$correlation <- c(correlation[, rev(seq_along(names))])
  labelled <- names[seq(1, length(names), by = ceiling(length(names) / 40))]
  ggplot2::ggplot(cells, ggplot2::aes(.data$across, .data$down, fill = .data$correlation)) +
    ggplot2::geom_raster() +
    ggplot2::scale_x_discrete(NULL, breaks = labelled, guide = ggplot2::guide_axis(angle = 90)) +
    ggplot2::scale_y_discrete(NULL, breaks = labelled) +
    ggplot2::scale_fill_gradient2(
      "Correlation",
      low = ink$blue,
      high = ink$red,
      limits = c(-1, 1)
    ) +
    ggplot2::coord_fixed() +
    ggplot2::theme_minimal()
}
