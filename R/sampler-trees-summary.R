#' Describe sequential trees
#'
#' @param x,object A fit from [sequential_trees()].
#' @param what `"columns"` shows the distribution of each column, and `"search"` the
#'   distinguishability of each order that a search tried.
#' @param ... Not used.
#' @returns `summary()` returns a data frame with a row per drawn column, in drawing order: its name
#'   (`column`), `type`, the number of columns that it is drawn `given`, its trees' `splits`, the
#'   `missing` share, and its `values`. `plot()` returns a ggplot, and `print()` returns `x`,
#'   invisibly.
#' @inherit sequential_trees references
#' @examples
#' fit <- sequential_trees(quakes, seed = 1)
#' fit
#' summary(fit)
#' plot(fit)
#' @export
summary.longsynth_trees <- function(object, ...) {
  check_model(object)
  schema <- object$table$schema[object$order]
  layout <- object$trees$layout
  splits <- vapply(object$trees$steps, function(step) length(step$tree$feature), 0L)
  owners <- if (length(schema)) .Call(ffi_step_columns, layout) else double()
  data.frame(
    column = as.character(object$order),
    type = vapply(schema, `[[`, "", "type"),
    given = vapply(layout$columns, function(column) length(column$value_sources), 0L),
    splits = sum_by(splits, owners, length(schema)),
    missing = vapply(schema, `[[`, 0, "missing"),
    values = vapply(schema, describe_values, ""),
    row.names = NULL
  )
}

#' @rdname summary.longsynth_trees
#' @export
print.longsynth_trees <- function(x, ...) {
  check_model(x)
  table <- x$table
  table$schema <- table$schema[union(x$order, names(table$schema))]
  scores <- x$search$distinguishability
  cat_wrapped(c(
    sprintf("Sequential trees fitted to %s rows.", format_count(table$n_rows)),
    if (length(scores) == 1) {
      sprintf("The first order was good enough, with distinguishability %.4f.", scores)
    } else if (length(scores)) {
      sprintf(
        "Trying %d orders took distinguishability from %.4f to %.4f.",
        length(scores),
        scores[1],
        min(scores)
      )
    },
    table_lines(table)
  ))
  invisible(x)
}

#' @rdname summary.longsynth_trees
#' @export
plot.longsynth_trees <- function(x, what = c("columns", "search"), ...) {
  check_model(x)
  call <- environment()
  if (rlang::arg_match(what) == "columns") {
    if (!length(x$order)) {
      abort_input("There is nothing to plot, because no column varies.", call)
    }
    return(plot_columns(x$table$schema[x$order]) + ggplot2::theme_minimal())
  }
  if (is.null(x$search)) {
    abort_input(c("No orders were tried.", i = "Fit with {.code search = TRUE}."), call)
  }
  trials <- data.frame(trial = seq_len(nrow(x$search)), score = x$search$distinguishability)
  ggplot2::ggplot(trials, ggplot2::aes(.data$trial, .data$score)) +
    ggplot2::geom_step(ggplot2::aes(y = cummin(.data$score), group = 1), colour = ink$red) +
    ggplot2::geom_point(colour = ink$blue) +
    ggplot2::expand_limits(y = 0) +
    ggplot2::labs(x = "Order tried", y = "Distinguishability, and the least so far") +
    ggplot2::theme_minimal()
}
