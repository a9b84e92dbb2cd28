# An experiment's figures. They draw on the aggregates in assess_utility()'s results alone.

# The thesis's two box plots, with every run in each. Whiskers span all pairs, or all variables.
plot_boxes <- function(x) {
  runs <- names(x$utility)
  panel <- function(values, title) data.frame(utils::stack(values), title)
  table <- rbind(
    panel(
      lapply(x$correlations, `[[`, "difference"),
      sprintf("(A) %s correlations: absolute difference", tools::toTitleCase(x$correlation))
    ),
    panel(x$distances, "(B) Hellinger distance")
  )
  table$kind <- ifelse(table$ind %in% x$variants, "Thesis method", as.character(table$ind))
  colours <- c(`Thesis method` = "#c8551b", Default = "#1b5e8c", Resampled = "grey45")
  ggplot2::ggplot(table, ggplot2::aes(!!quote(values), !!quote(ind), colour = !!quote(kind))) +
    ggplot2::geom_boxplot(coef = 1e6, outlier.shape = NA, width = 0.6) +
    ggplot2::facet_wrap("title", scales = "free_x") +
    ggplot2::expand_limits(x = 0) +
    ggplot2::scale_y_discrete(limits = rev(runs)) +
    ggplot2::scale_colour_manual(values = colours, breaks = names(colours)) +
    ggplot2::labs(x = NULL, y = NULL, colour = NULL) +
    ggplot2::theme_minimal() +
    ggplot2::theme(
      legend.position = "top",
      panel.grid.minor = ggplot2::element_blank(),
      panel.spacing = ggplot2::unit(2, "lines")
    )
}

# One of the package's own plots for each variant, and then for the default.
plot_runs <- function(x, what) {
  for (run in names(x$titles)) {
    print(
      plot(x$utility[[run]], what) +
        ggplot2::ggtitle(x$titles[[run]]) +
        ggplot2::theme(
          text = ggplot2::element_text(size = 10),
          axis.text = ggplot2::element_text(size = 7),
          legend.margin = ggplot2::margin(b = -8),
          panel.spacing = ggplot2::unit(0.6, "lines")
        )
    )
  }
}
