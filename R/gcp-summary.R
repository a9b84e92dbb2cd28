#' Summarise and plot a tensor decomposition
#'
#' @param x,object A fit from [gcp()].
#' @param what `"factors"` shows each component's column in each mode: bars for a short mode, a line
#'   for a smooth or timed one, and otherwise points. `"convergence"` shows how far each iteration
#'   of the final solver was above the last.
#' @param components Which components to show. By default, up to the 8 largest.
#' @param modes Which modes to show, by number. By default, all.
#' @param ... Not used.
#' @returns `summary()` gives a list with the `fit_score` and a table of the `components`: each
#'   one's weight, its share of the sum of the squared weights, and its `overlap`, the product of
#'   cosines with the component most like it. An overlap near -1 shows two components that cancel,
#'   which a `ridge` or a lower rank cures. `plot()` gives a ggplot.
#' @inherit gcp references
#' @examples
#' fit <- gcp(HairEyeColor, rank = 2, loss = "poisson", seed = 1)
#' summary(fit)
#' plot(fit)
#' @export
summary.longsynth_gcp <- function(object, ...) {
  cosines <- Reduce(`*`, lapply(object$factors, crossprod))
  diag(cosines) <- 0
  rank <- length(object$weights)
  structure(
    list(
      heading = describe_gcp(object),
      fit_score = gcp_fit_score(object),
      components = data.frame(
        weight = object$weights,
        share = object$weights^2 / max(sum(object$weights^2), .Machine$double.xmin),
        overlap = cosines[cbind(seq_len(rank), max.col(abs(cosines), "first"))]
      )
    ),
    class = "longsynth_gcp_summary"
  )
}

describe_gcp <- function(fit) {
  by_mode <- function(label, values) {
    if (any(values > 0)) sprintf("%s: %s", label, toString(signif(values, 3)))
  }
  c(
    sprintf(
      "A rank-%d GCP decomposition of a %s tensor",
      length(fit$weights),
      format_dim(dim(fit$x))
    ),
    paste("Loss:", toString(vapply(fit$losses, format, ""))),
    if (any(fit$nonnegative)) paste("Non-negative modes:", toString(which(fit$nonnegative))),
    by_mode("Ridge by mode", fit$ridge),
    by_mode("Smoothness by mode", fit$smooth),
    sprintf(
      "%s after %s; objective %.7g",
      if (fit$converged) "Converged" else "Not converged",
      describe_stages(fit),
      fit$objective
    ),
    if (!fit$converged) "Allow more with gcp_control(iterations = ), or go on with init = ."
  )
}

# The search for a start often does nearly all of the work.
describe_stages <- function(fit) {
  steps <- fit$iterations
  units <- c(als = "sweep", lbfgs = "iteration", adam = "epoch")[names(steps)]
  als <- if (is_quadratic(fit)) "ALS" else "Newton steps"
  solvers <- c(als = als, lbfgs = "L-BFGS", adam = "Adam")[names(steps)]
  stages <- sprintf("%d %s%s of %s", steps, units, ifelse(steps == 1, "", "s"), solvers)
  paste(c(if (fit$searched) "a search for a start", stages), collapse = ", then ")
}

#' @export
print.longsynth_gcp <- function(x, ...) {
  writeLines(c(describe_gcp(x), paste("Weights:", toString(signif(x$weights, 3), width = 200))))
  invisible(x)
}

#' @export
print.longsynth_gcp_summary <- function(x, ...) {
  writeLines(c(x$heading, sprintf("Fit score: %.4f", x$fit_score), ""))
  print(x$components, digits = 3)
  invisible(x)
}

#' @rdname summary.longsynth_gcp
#' @export
plot.longsynth_gcp <- function(
  x,
  what = c("factors", "convergence"),
  components = NULL,
  modes = NULL,
  ...
) {
  call <- environment()
  if (rlang::arg_match(what) == "convergence") {
    return(plot_convergence(x))
  }
  among <- function(chosen, n, arg) {
    if (!is.numeric(chosen) || length(chosen) == 0 || !all(chosen %in% seq_len(n))) {
      abort_input("{.arg {arg}} must be numbers from 1 to {n}.", call)
    }
    unique(chosen)
  }
  rank <- length(x$weights)
  components <- among(components %||% seq_len(min(rank, 8)), rank, "components")
  plot_gcp_factors(
    x,
    components,
    among(modes %||% seq_along(x$factors), length(x$factors), "modes")
  )
}

# The modes share one axis, each with a stretch of its own, so that each can have its own labels.
plot_gcp_factors <- function(fit, components, modes) {
  axes <- lapply(modes, mode_axis, fit = fit)
  entries <- do.call(
    rbind,
    Map(axes, modes, f = function(axis, mode) {
      data.frame(
        mode = mode_names(fit$x)[mode],
        shape = axis$shape,
        component = rep(components, each = length(axis$rows)),
        position = axis$position,
        value = c(fit$factors[[mode]][axis$rows, components]) *
          axis$scale[rep(components, each = length(axis$rows))]
      )
    })
  )
  entries$mode <- factor(entries$mode, unique(entries$mode))
  titles <- sprintf("%d: weight %s", components, signif(fit$weights[components], 3))
  entries$component <- factor(entries$component, components, titles)
  shaped <- function(shape) entries[entries$shape == shape, ]
  ggplot2::ggplot(entries, ggplot2::aes(.data$position, .data$value)) +
    ggplot2::geom_hline(yintercept = 0, colour = "grey60") +
    ggplot2::geom_col(data = shaped("bars"), fill = ink$blue, width = 0.8) +
    ggplot2::geom_line(data = shaped("line"), colour = ink$blue) +
    ggplot2::geom_point(data = shaped("points"), colour = ink$blue, size = 0.5, alpha = 0.5) +
    ggplot2::facet_grid(component ~ mode, scales = "free_x") +
    ggplot2::scale_x_continuous(
      breaks = unlist(lapply(axes, `[[`, "breaks")),
      labels = unlist(lapply(axes, `[[`, "labels")),
      minor_breaks = NULL,
      guide = ggplot2::guide_axis(check.overlap = TRUE)
    ) +
    ggplot2::labs(x = NULL, y = "Entry, as a share of the column's largest") +
    ggplot2::theme_minimal() +
    ggplot2::theme(
      axis.text.x = ggplot2::element_text(angle = 90, hjust = 1, vjust = 0.5),
      strip.text.y = ggplot2::element_text(angle = 0)
    )
}

mode_axis <- function(mode, fit) {
  factor <- fit$factors[[mode]]
  n <- nrow(factor)
  is_timed <- mode == 3 && inherits(fit$x, c("longsynth_tensor", "longsynth_ragged"))
  shape <- if (n > 1 && (is_timed || fit$smooth[mode] > 0)) {
    "line"
  } else if (n <= 30) {
    "bars"
  } else {
    "points"
  }
  rows <- unique(round(seq(1, n, length.out = min(n, 5000))))
  marked <- if (shape == "bars") rows else unique(round(seq(1, n, length.out = 5)))
  start <- 4 * mode * max(dim(fit$x))
  list(
    shape = shape,
    rows = rows,
    position = start + rows,
    breaks = start + marked,
    labels = cli::ansi_strtrim(rownames(factor)[marked] %||% as.character(marked), 24),
    scale = 1 / apply(abs(factor), 2, max)
  )
}

plot_convergence <- function(fit) {
  trace <- data.frame(iteration = seq_along(fit$trace) - 1, above = fit$trace - fit$objective)
  ggplot2::ggplot(trace[trace$above > 0, ], ggplot2::aes(.data$iteration, .data$above)) +
    ggplot2::geom_path(colour = ink$blue) +
    ggplot2::geom_point(colour = ink$blue, size = 1) +
    ggplot2::scale_y_log10() +
    ggplot2::labs(
      x = "Iteration",
      y = "Objective above its last value",
      subtitle = if (fit$converged) "Converged" else "Not converged"
    ) +
    ggplot2::theme_minimal()
}
