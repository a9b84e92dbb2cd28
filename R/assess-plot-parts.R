# The pieces that the assessments' plots share.

plotted_sources <- c("real", "synthetic")
status_colours <- c(pass = "#2c7a4b", warn = "#b07800", fail = "#b3261e")

source_scale <- function(aesthetics = "colour", labels = plotted_sources) {
  ggplot2::scale_colour_manual(
    NULL,
    values = c(real = ink$blue, synthetic = ink$red),
    limits = plotted_sources,
    labels = labels,
    aesthetics = aesthetics
  )
}

status_scale <- function() {
  ggplot2::scale_colour_manual(NULL, values = status_colours, limits = verdicts)
}

# Labels in the order given, cut to fit, and still distinct.
in_order <- function(labels, width = 40) {
  distinct <- unique(labels)
  short <- ifelse(nchar(distinct) > width, paste0(substr(distinct, 1, width - 3), "..."), distinct)
  factor(match(labels, distinct), labels = make.unique(short, " "))
}

top_down <- function(labels, width = 40) {
  labels <- in_order(labels, width)
  factor(labels, rev(levels(labels)))
}

# The columns `real` and `synthetic` as one `value`, with its source in `data`.
by_source <- function(table, columns = plotted_sources) {
  rest <- table[rep(seq_len(nrow(table)), 2), setdiff(names(table), columns), drop = FALSE]
  long <- data.frame(
    rest,
    data = rep(plotted_sources, each = nrow(table)),
    value = unlist(table[columns]),
    row.names = NULL
  )
  long[!is.na(long$value), ]
}

plot_estimates <- function(table, labels, axis) {
  rows <- largest_rows(abs(table$real - table$synthetic))
  table <- data.frame(table[rows, ], label = top_down(labels[rows]))
  ggplot2::ggplot(by_source(table), ggplot2::aes(y = .data$label)) +
    ggplot2::geom_linerange(
      ggplot2::aes(xmin = .data$lower, xmax = .data$upper),
      table,
      colour = "grey70",
      na.rm = TRUE
    ) +
    source_points(.data$value) +
    ggplot2::labs(x = axis, y = NULL)
}

source_points <- function(x, labels = plotted_sources) {
  list(
    ggplot2::geom_point(
      ggplot2::aes(x = {{ x }}, colour = .data$data, shape = .data$data),
      size = 2.4
    ),
    source_scale(labels = labels),
    ggplot2::scale_shape_manual(
      NULL,
      values = c(real = 16, synthetic = 4),
      limits = plotted_sources,
      labels = labels
    )
  )
}

plot_curves <- function(table, panel, x_axis, y_axis) {
  table$panel <- in_order(table[[panel]], 28)
  table <- table[as.integer(table$panel) <= 20, ]
  ggplot2::ggplot(by_source(table), ggplot2::aes(.data$time)) +
    (if (!is.null(table$lower)) {
      ggplot2::geom_ribbon(
        ggplot2::aes(ymin = .data$lower, ymax = .data$upper),
        table,
        fill = "grey88"
      )
    }) +
    ggplot2::geom_line(ggplot2::aes(y = .data$value, colour = .data$data)) +
    ggplot2::geom_point(ggplot2::aes(y = .data$value, colour = .data$data), size = 1) +
    ggplot2::facet_wrap("panel", scales = "free_y", ncol = 4) +
    ggplot2::scale_x_continuous(guide = ggplot2::guide_axis(check.overlap = TRUE)) +
    source_scale() +
    ggplot2::labs(x = x_axis, y = y_axis)
}

plot_agreement <- function(table) {
  ends <- range(table$real, table$synthetic, 0, na.rm = TRUE)
  ggplot2::ggplot(table, ggplot2::aes(.data$real, .data$synthetic)) +
    ggplot2::geom_abline(colour = "grey60") +
    ggplot2::geom_point(colour = ink$blue, alpha = 0.6, na.rm = TRUE) +
    ggplot2::coord_equal(xlim = ends, ylim = ends) +
    ggplot2::labs(x = "Real correlation", y = "Synthetic correlation")
}
