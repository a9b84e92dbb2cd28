#' Plot what a synthesizer holds
#'
#' @param x A model from [synthesizer()].
#' @param what `"columns"` shows the distribution that the model keeps for each column: the
#'   cumulative share of a number's values, or the shares of the commonest categories. `"factors"`
#'   shows how strongly each GCP component moves each column's values and missing values.
#' @param ... Not used.
#' @returns A ggplot.
#' @references
#' Karimian Sichani, E. (2024). *Development and Analysis of Markov Chains on Manifolds*.
#' PhD thesis, University of Ottawa, chapter 4.
#'
#' Hong, D., Kolda, T. G. and Duersch, J. A. (2020). Generalized canonical polyadic tensor
#' decomposition. *SIAM Review*, 62(1), 133--163.
#' @examplesIf requireNamespace("survival", quietly = TRUE)
#' model <- synthesizer(survival::pbcseq, id = "id", time = "day", rank = 3, seed = 1)
#' plot(model, "factors")
#' @export
plot.longsynth_model <- function(x, what = c("columns", "factors"), ...) {
  check_model(x)
  plot <- switch(
    rlang::arg_match(what),
    columns = plot_columns(visible_schema(x)),
    factors = plot_factors(x)
  )
  plot + ggplot2::theme_minimal()
}

plot_columns <- function(schema) {
  drawn <- with_role(schema, "time", "baseline", "varying", "derived")
  shapes <- do.call(rbind, lapply(drawn, function(name) column_shape(name, schema[[name]])))
  shapes$column <- factor(shapes$column, unique(shapes$column))
  is_bar <- !is.na(shapes$label)
  ggplot2::ggplot(mapping = ggplot2::aes(.data$value, .data$share)) +
    ggplot2::geom_path(data = shapes[!is_bar, ], colour = ink$blue) +
    ggplot2::geom_col(data = shapes[is_bar, ], fill = ink$pale, width = 0.9) +
    ggplot2::geom_text(
      ggplot2::aes(y = 0.02, label = .data$label),
      shapes[is_bar, ],
      angle = 90,
      hjust = 0,
      size = 3
    ) +
    ggplot2::facet_wrap("column", scales = "free_x", drop = FALSE) +
    ggplot2::scale_x_continuous(n.breaks = 4) +
    ggplot2::labs(x = NULL, y = "Share (cumulative for numbers)")
}

column_shape <- function(name, entry) {
  margin <- entry$margin
  labels <- entry$codec$labels
  if (!is.null(labels)) {
    shown <- seq_len(min(length(labels), max_indicators))
    return(data.frame(
      column = name,
      value = shown,
      share = margin$share[shown],
      label = labels[shown]
    ))
  }
  above <- cumsum(margin$share)
  value <- from_ticks(entry$codec, c(rbind(margin$lower, margin$upper)))
  if (entry$type %in% c("date", "date-time")) {
    value <- 1970 + value / 365.2425 / if (entry$type == "date") 1 else 86400
  }
  data.frame(column = name, value, share = c(rbind(above - margin$share, above)), label = NA)
}

plot_factors <- function(model, call = caller_env()) {
  factors <- model$layout$factors
  if (is.null(factors)) {
    abort_input(
      c(
        "This model has no GCP factors.",
        i = "Fit it with a {.arg rank} of at least 1, or plot its {.val columns}."
      ),
      call
    )
  }
  labels <- slice_labels(model)
  # A component's size is arbitrary in any one mode, so the slots' share is moved to the slices.
  size <- sqrt(rowMeans(factors$slots^2)) * ifelse(rowMeans(factors$slots) < 0, -1, 1)
  loadings <- data.frame(
    component = factor(c(row(factors$slices))),
    slice = factor(c(col(factors$slices)), rev(seq_along(labels)), rev(make.unique(labels))),
    loading = c(factors$slices * size)
  )
  ggplot2::ggplot(loadings, ggplot2::aes(.data$component, .data$slice, fill = .data$loading)) +
    ggplot2::geom_tile() +
    ggplot2::scale_fill_gradient2(low = ink$blue, high = ink$red) +
    ggplot2::labs(x = "Component", y = NULL, fill = "Loading")
}

slice_labels <- function(model) {
  layout <- model$layout
  slices <- plan_slices(layout, model$schema)
  names <- c(model$declared$time, drawing_order(model$schema)$varying)
  position <- slices$column - layout$n_subject_columns + 1L
  unlist(Map(position, slices$kind, slices$cell, f = function(at, kind, cell) {
    label <- if (kind == "indicator") model$schema[[names[at]]]$codec$labels[cell + 1L]
    if (at == 1) {
      "gap between visits"
    } else {
      paste(c(names[at], label, kind[kind == "missing"]), collapse = ": ")
    }
  }))
}
