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

# The package's own plot for each variant, and then for the default.
plot_pairs <- function(x) {
  for (run in names(x$titles)) {
    print(
      plot(x$utility[[run]], "pairs") +
        ggplot2::ggtitle(x$titles[[run]]) +
        ggplot2::theme(
          text = ggplot2::element_text(size = 10),
          axis.text = ggplot2::element_text(size = 7),
          legend.margin = ggplot2::margin(b = -8)
        )
    )
  }
}

# A row for each run and a column for each mode of the tensor, all on one scale.
plot_modes <- function(x) {
  titles <- sub(": ", ":\n", x$titles)
  table <- do.call(
    rbind,
    Map(data.frame, lapply(x$utility[names(titles)], `[[`, "modes"), run = titles)
  )
  table$run <- factor(table$run, titles)
  modes <- c(
    subjects = "Patients, grouped by their mean",
    variables = "Variables",
    visits = "Visits"
  )
  is_line <- table$mode != "variables" & stats::ave(table$position, table$mode, FUN = max) > 1
  in_order <- function(labels) intersect(c(seq_len(max(table$position)), x$variables), labels)
  table$mode <- factor(table$mode, names(modes), modes)
  colours <- c(real = "#1b5e8c", synthetic = "#c8551b")
  breaks <- function(labels) if (length(labels) > 10) pretty(seq_along(labels)) else labels
  mapping <- c(x = "label", y = "median", ymin = "q1", ymax = "q3", colour = "data", group = "data")
  ggplot2::ggplot(table[is_line, ], ggplot2::aes(!!!rlang::syms(mapping))) +
    ggplot2::geom_ribbon(ggplot2::aes(fill = !!quote(data)), alpha = 0.2, colour = NA) +
    ggplot2::geom_line() +
    ggplot2::geom_pointrange(
      data = table[!is_line, ],
      position = ggplot2::position_dodge(0.5),
      shape = 20,
      show.legend = FALSE
    ) +
    ggplot2::facet_grid(run ~ mode, scales = "free_x") +
    ggplot2::scale_x_discrete(NULL, breaks = breaks, limits = in_order) +
    ggplot2::scale_colour_manual(NULL, values = colours, aesthetics = c("colour", "fill")) +
    ggplot2::labs(y = "Standardised value: median and quartiles") +
    ggplot2::theme_minimal(10) +
    ggplot2::theme(
      legend.position = "top",
      axis.text = ggplot2::element_text(size = 7),
      panel.grid.minor = ggplot2::element_blank()
    )
}
