# The privacy plots that plot.longsynth_privacy() lists.

plot_excess <- function(risks, labels) {
  rows <- largest_rows(risks$z)
  risks <- data.frame(risks[rows, ], item = top_down(labels[rows]))
  ggplot2::ggplot(risks, ggplot2::aes(.data$excess, .data$item, colour = .data$status)) +
    ggplot2::geom_vline(xintercept = 0, colour = "grey60") +
    ggplot2::geom_pointrange(ggplot2::aes(xmin = .data$excess_lower, xmax = .data$excess_upper)) +
    status_scale() +
    ggplot2::labs(x = "Success on members, beyond the holdout", y = NULL)
}

plot_roc <- function(x) {
  breaks <- c(0, 0.01, 0.1, 0.25, 0.5, 1)
  ggplot2::ggplot(
    x$roc,
    ggplot2::aes(.data$false_positive, .data$true_positive, colour = .data$attack)
  ) +
    ggplot2::geom_abline(colour = "grey60", linetype = 2) +
    ggplot2::geom_path() +
    ggplot2::scale_x_sqrt("Share of non-members named", breaks = breaks, labels = breaks) +
    ggplot2::scale_y_sqrt("Share of members named", breaks = breaks, labels = breaks) +
    ggplot2::scale_colour_brewer("Attack", palette = "Dark2") +
    ggplot2::coord_equal()
}

plot_distances <- function(x) {
  ggplot2::ggplot(
    by_source(x$distances, c("holdout", "members")),
    ggplot2::aes(.data$value, .data$share, colour = .data$data)
  ) +
    ggplot2::geom_path() +
    source_scale(labels = c("holdout", "members")) +
    ggplot2::labs(
      x = "Distance to the nearest synthetic subject",
      y = "Share of subjects within it"
    )
}
