# The utility plots that plot.longsynth_utility() lists.

plot_utility_measures <- function(x) {
  measures <- x$measures[!is.na(x$measures$status), ]
  # Two real samples score 0 on some measures, which leaves no ratio.
  measures$ratio <- ifelse(measures$reference > 1e-3, measures$value / measures$reference, NA)
  measures$label <- top_down(measures$label)
  scores <- sprintf("%s (%s)", format_score(measures$value), format_score(measures$reference))
  right <- max(2, measures$ratio, na.rm = TRUE)
  ggplot2::ggplot(measures, ggplot2::aes(.data$ratio, .data$label, colour = .data$status)) +
    ggplot2::geom_vline(xintercept = 1, colour = "grey60") +
    ggplot2::geom_point(size = 2.6, na.rm = TRUE) +
    ggplot2::geom_text(
      x = right * 1.3,
      label = scores,
      hjust = 1,
      size = 3.2,
      show.legend = FALSE
    ) +
    ggplot2::expand_limits(x = c(0, right * 1.3)) +
    status_scale() +
    ggplot2::labs(x = "Multiple of what two real samples score (their score in brackets)", y = NULL)
}

two_sample_labels <- c("two real samples", "synthetic")

plot_distance_boxes <- function(x) {
  boxes <- function(table, column, panel) {
    if (NROW(table)) {
      data.frame(by_source(table[c("reference", column)], c("reference", column)), panel)
    }
  }
  table <- rbind(
    boxes(
      x$correlations,
      "difference",
      sprintf(
        "Correlation difference (%s)",
        sub("(.)", "\\U\\1", x$correlations$method[1], perl = TRUE)
      )
    ),
    boxes(x$hellinger, "distance", "Hellinger distance")
  )
  ggplot2::ggplot(table, ggplot2::aes(.data$data, .data$value, colour = .data$data)) +
    ggplot2::geom_boxplot(width = 0.5, show.legend = FALSE) +
    ggplot2::facet_wrap("panel", scales = "free_y") +
    ggplot2::expand_limits(y = 0) +
    ggplot2::scale_x_discrete(limits = plotted_sources, labels = two_sample_labels) +
    source_scale() +
    ggplot2::labs(x = NULL, y = NULL)
}

plot_hellinger <- function(x) {
  table <- x$hellinger[largest_rows(x$hellinger$distance - x$hellinger$reference), ]
  table$column <- top_down(table$column)
  ggplot2::ggplot(by_source(table, c("reference", "distance")), ggplot2::aes(y = .data$column)) +
    source_points(.data$value, two_sample_labels) +
    ggplot2::expand_limits(x = 0) +
    ggplot2::labs(x = "Hellinger distance", y = NULL)
}

plot_categories <- function(x) {
  plot_estimates(x$categories, paste(x$categories$column, "=", x$categories$category), "Share")
}

plot_missing <- function(x) {
  is_complete <- x$missing$real + x$missing$synthetic == 0
  shares <- x$missing[!is_complete | all(is_complete), ]
  plot_estimates(shares, shares$column, "Share missing")
}

plot_modes <- function(x) {
  modes <- x$modes[x$modes$mode != "variables" | x$modes$position <= 20, ]
  modes <- modes[order(modes$mode, modes$position), ]
  modes$place <- in_order(paste0(as.integer(factor(modes$mode)), modes$label), 15)
  ggplot2::ggplot(modes, ggplot2::aes(.data$place, .data$median, colour = .data$data)) +
    ggplot2::geom_pointrange(
      ggplot2::aes(ymin = .data$q1, ymax = .data$q3),
      position = ggplot2::position_dodge(0.5),
      fatten = 2
    ) +
    ggplot2::facet_wrap("mode", ncol = 1, scales = "free") +
    ggplot2::scale_x_discrete(
      labels = function(place) substring(place, 2),
      guide = ggplot2::guide_axis(check.overlap = TRUE)
    ) +
    source_scale() +
    ggplot2::labs(x = NULL, y = "Real standard deviations from the real mean")
}

plot_visits <- function(x) {
  plot_curves(
    data.frame(x$visit_deciles, time = x$visit_deciles$share),
    "quantity",
    "Cumulative share",
    sprintf("Visits, or %s", x$time_unit)
  )
}

plot_over_time <- function(table, panel, unit, y_axis) {
  if (unit == "seconds" && max(table$time) > 3600) {
    table$time <- table$time / 86400
    unit <- "days"
  }
  plot_curves(table, panel, sprintf("Time since the first visit, in %s", unit), y_axis)
}

plot_trajectories <- function(x) {
  plot_over_time(x$trajectories, "variable", x$time_unit, "Mean")
}

plot_survival <- function(x) {
  plot_over_time(x$survival, "curve", x$time_unit, "Share of subjects")
}

plot_lagged <- function(x) {
  plot_agreement(x$lagged) + ggplot2::facet_wrap("lag", labeller = "label_both")
}

plot_variance <- function(x) {
  shares <- x$variance[x$variance$part == "share", ]
  plot_estimates(shares, shares$variable, "Share of the variance of ranks that is between subjects")
}

plot_spectral_gaps <- function(x) {
  gaps <- data.frame(real = x$transitions$gap_real, synthetic = x$transitions$gap_synthetic)
  gaps$lower <- pmax(gaps$real - 2 * x$transitions$gap_se, 0)
  gaps$upper <- gaps$real + 2 * x$transitions$gap_se
  plot_estimates(gaps, x$transitions$column, "Spectral gap")
}

plot_transitions <- function(x) {
  shown <- x$transition_matrices[largest_rows(x$transitions$distance - x$transitions$reference, 4)]
  cells <- bind_frames(Map(shown, seq_along(shown), f = function(matrices, k) {
    bind_frames(Map(matrices, names(matrices), f = function(matrix, data) {
      if (length(matrix)) {
        data.frame(
          k,
          data,
          as.data.frame.table(matrix, responseName = "share", stringsAsFactors = FALSE)
        )
      }
    }))
  }))
  states <- in_order(paste0(cells$k, c(cells$from, cells$to)), 13)
  cells$from <- factor(states[seq_len(nrow(cells))], rev(levels(states)))
  cells$to <- states[-seq_len(nrow(cells))]
  cells$panel <- in_order(paste0(in_order(names(shown), 24)[cells$k], ", ", cells$data))
  bare <- function(state) substring(state, 2)
  ggplot2::ggplot(cells, ggplot2::aes(.data$to, .data$from)) +
    ggplot2::geom_tile(ggplot2::aes(fill = .data$data, alpha = .data$share), show.legend = FALSE) +
    ggplot2::geom_text(ggplot2::aes(label = round(100 * .data$share)), size = 2.8) +
    ggplot2::facet_wrap("panel", ncol = 2, scales = "free") +
    ggplot2::scale_x_discrete(
      NULL,
      labels = bare,
      guide = ggplot2::guide_axis(check.overlap = TRUE)
    ) +
    ggplot2::scale_y_discrete(NULL, labels = bare) +
    ggplot2::scale_alpha(range = c(0, 0.7), limits = c(0, 1)) +
    source_scale("fill")
}

plot_models <- function(x) {
  terms <- x$models[largest_rows(abs(x$models$difference)), ]
  label <- top_down(paste0(terms$model, ": ", terms$term))
  intervals <- bind_frames(lapply(plotted_sources, function(data) {
    ends <- (terms[paste0(data, c("", "_lower", "_upper"))] - terms$real) / terms$real_se
    data.frame(label, data, rlang::set_names(ends, c("value", "lower", "upper")))
  }))
  ggplot2::ggplot(intervals, ggplot2::aes(.data$value, .data$label, colour = .data$data)) +
    ggplot2::geom_pointrange(
      ggplot2::aes(xmin = .data$lower, xmax = .data$upper),
      position = ggplot2::position_dodge(0.5),
      na.rm = TRUE
    ) +
    source_scale() +
    ggplot2::labs(x = "Real standard errors from the real estimate", y = NULL)
}
