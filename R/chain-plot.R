#' Plot how a Markov chain mixes
#'
#' * A chain shows its distance from stationarity over time with the bounds marked, its profiles, or
#'   its bottleneck.
#' * A table from [mixing_bounds()] marks each bound on the distance curve. Other tables, and those
#'   for over 1,000 states or with `delta`, show the bounds alone.
#' * A profile shows its steps, with a band where it is only bracketed.
#' * A bottleneck shows the stationary law, in the order of the slowest mode, or on its space for a
#'   kernel.
#'
#' @param x A chain, or a result of [mixing_bounds()], [gap_bounds()], [distance_curve()],
#'   [spectral_profile()] or [conductance_profile()].
#' @param what What to show of a chain.
#' @param ... For a chain's `"distance"`, arguments for [mixing_bounds()].
#' @returns A ggplot.
#' @inherit mixing_theorems references
#' @examples
#' chain <- example_chain("barbell", 4)
#' plot(chain, distance = "l2")
#' plot(chain, "profile")
#' plot(chain, "bottleneck")
#' @export
plot.longsynth_chain <- function(x, what = c("distance", "profile", "bottleneck"), ...) {
  switch(
    rlang::arg_match(what),
    distance = plot(mixing_bounds(x, ...)),
    profile = plot_profiles(list(spectral_profile(x), conductance_profile(x))),
    bottleneck = plot(conductance(x))
  )
}

side_scale <- function(sides) {
  colours <- c(exact = "black", lower = ink$blue, upper = ink$red, estimate = "grey45")
  ggplot2::scale_colour_manual(values = colours[unique(sides)])
}

chain_plot <- function(data, mapping, ...) {
  ggplot2::ggplot(data, mapping) + list(...) + ggplot2::theme_minimal()
}

#' @rdname plot.longsynth_chain
#' @export
plot.longsynth_curve <- function(x, ...) {
  chain_plot(
    x,
    ggplot2::aes(.data$time, .data$distance),
    ggplot2::geom_line(colour = ink$blue),
    ggplot2::labs(x = "Time", y = paste("Distance:", attr(x, "label")))
  )
}

#' @rdname plot.longsynth_chain
#' @export
plot.longsynth_bounds <- function(x, ...) {
  marks <- as.data.frame(x)[is.finite(x$value) & x$value > 0, ]
  subject <- attr(x, "subject")
  if (!is.null(subject) && has_curve(subject)) {
    return(plot_marked_curve(subject, marks, attr(x, "quantity")))
  }
  plot_marks(marks, attr(x, "quantity"))
}

has_curve <- function(subject) {
  chain <- subject$chain
  has_distance <- !is.null(chain$law) && (subject$goal$p == 1 || min(chain$law) >= min_usable_law)
  chain$n <= 1000 && has_distance && is.null(subject$goal$delta)
}

plot_marks <- function(marks, title) {
  if (nrow(marks) == 0) {
    abort_input("There is nothing to plot: no value is positive and finite.", NULL)
  }
  chain_plot(
    marks,
    ggplot2::aes(.data$value, stats::reorder(.data$method, .data$value), colour = .data$side),
    ggplot2::geom_point(size = 2.5),
    ggplot2::scale_x_log10(),
    side_scale(marks$side),
    ggplot2::labs(x = title, y = NULL, colour = NULL)
  )
}

plot_marked_curve <- function(subject, marks, title) {
  chain <- subject$chain
  goal <- subject$goal
  unit <- time_unit(chain)
  time <- goal_time(chain, goal, NULL)
  last <- if (is.finite(time) && time > 0) ceiling(log2(max(time / unit, 4))) + 2 else 5
  levels <- max(0, last - 14):(last - 1)
  times <- unit * unique(floor(c(outer(1 + 0:3 / 4, 2^levels))))
  curve <- goal_curve(chain, goal, sort(c(times, time[is.finite(time) & time > 0])), NULL)
  curve <- curve[curve$distance > min(goal$eps / 100, max(curve$distance) / 2), ]
  marks <- marks[order(marks$value), ]
  # Labels are spread evenly and tied to their marks, since bounds often nearly coincide.
  span <- log(range(curve$time, marks$value, unit))
  marks$slot <- exp(span[1] + diff(span) * (seq_len(nrow(marks)) - 0.5) / nrow(marks))
  heights <- log(range(curve$distance, goal$eps))
  height <- function(share) exp(heights[2] + share * max(diff(heights), 1))
  coloured <- function(...) ggplot2::aes(..., colour = .data$side)
  chain_plot(
    marks,
    ggplot2::aes(),
    ggplot2::geom_hline(yintercept = goal$eps, linetype = "dashed", colour = "grey45"),
    ggplot2::geom_segment(
      coloured(.data$value, height(0.03), xend = .data$value, yend = exp(heights[1])),
      alpha = 0.5
    ),
    ggplot2::geom_segment(
      coloured(.data$value, height(0.03), xend = .data$slot, yend = height(0.14)),
      alpha = 0.5
    ),
    ggplot2::geom_text(
      coloured(.data$slot, height(0.16), label = .data$method),
      angle = 90,
      hjust = 0,
      size = 3,
      show.legend = FALSE
    ),
    ggplot2::geom_line(ggplot2::aes(.data$time, .data$distance), curve),
    ggplot2::expand_limits(y = height(0.65)),
    ggplot2::scale_x_log10(),
    ggplot2::scale_y_log10(),
    side_scale(c("exact", marks$side)),
    ggplot2::labs(x = "Time", y = paste("Distance:", goal$label), colour = NULL, subtitle = title)
  )
}

#' @rdname plot.longsynth_chain
#' @export
plot.longsynth_profile <- function(x, ...) plot_profiles(list(x))

plot_profiles <- function(profiles) {
  steps <- do.call(
    rbind,
    lapply(profiles, function(profile) {
      label <- attr(profile, "label") %||% "Profile"
      profile <- as.data.frame(profile)[is.finite(profile$upper) & profile$upper > 0, ]
      rows <- order(profile$mass)
      rows <- rows[unique(round(seq(1, length(rows), length.out = min(length(rows), 2000))))]
      ends <- rbind(profile$mass[rows], c(profile$mass[rows[-1]], max(1, profile$mass)))
      data.frame(mass = c(ends), profile[rep(rows, each = 2), c("lower", "upper")], label)
    })
  )
  steps$lower <- pmax(
    steps$lower,
    min(steps$upper, steps$lower[steps$lower > 0]) / 2 * (steps$lower == 0)
  )
  colours <- c(ink$blue, ink$red)
  chain_plot(
    steps,
    ggplot2::aes(.data$mass, .data$upper),
    ggplot2::geom_polygon(
      ggplot2::aes(y = .data$edge, fill = .data$label),
      rbind(
        cbind(steps, edge = steps$upper),
        cbind(steps, edge = steps$lower)[rev(seq_len(nrow(steps))), ]
      ),
      alpha = 0.2
    ),
    ggplot2::geom_path(ggplot2::aes(colour = .data$label)),
    ggplot2::scale_x_log10(),
    ggplot2::scale_y_log10(),
    ggplot2::scale_colour_manual(values = colours, aesthetics = c("colour", "fill")),
    ggplot2::labs(x = "Mass of the set", y = "Profile", colour = NULL, fill = NULL)
  )
}

#' @rdname longsynth_figure
#' @export
plot.longsynth_figure <- function(x, ...) {
  subject <- x$subject
  mark <- data.frame(method = x$side, side = x$side, value = x$value)
  mark <- mark[is.finite(mark$value) & mark$value > 0, ]
  switch(
    subject$plot,
    time = if (has_curve(subject)) {
      plot_marked_curve(subject, mark, x$quantity)
    } else {
      plot_marks(mark, x$quantity)
    },
    profile = plot(spectral_profile(subject$chain)),
    variables = {
      slowest <- utils::head(x$variables[order(x$variables$gap, na.last = NA), ], 30)
      marks <- data.frame(method = slowest$variable, side = x$side, value = slowest$relaxation_time)
      plot_marks(marks, "Relaxation time")
    },
    mode = plot_mode(subject$chain),
    bottleneck = plot_bottleneck(subject$chain, subject$set, x)
  )
}

plot_mode <- function(chain) {
  check_several_states(chain, NULL)
  check_irreducible(chain, NULL)
  mode <- chain_facts(chain, NULL)$mode
  plot_states(chain, seq_len(chain$n), mode, ifelse(mode > 0, "above 0", "below 0"), "Slowest mode")
}

plot_bottleneck <- function(chain, set, figure) {
  inside <- ifelse(seq_len(chain$n) %in% set, "bottleneck", "the rest")
  along <- if (!is_irreducible(chain)) {
    order(inside)
  } else if (is_birth_death(chain) || !is.null(chain$centres)) {
    seq_len(chain$n)
  } else {
    order(chain_facts(chain, NULL)$mode)
  }
  height <- if (is.null(chain$law)) "State" else "Stationary probability"
  plot_states(chain, along, chain$law %||% rep(1, chain$n), inside, height) +
    ggplot2::labs(
      subtitle = sprintf("Conductance %s (%s)", format_figure(figure$value), figure$side)
    )
}

# One value for each state, in the order `along`, or at its cell's place.
plot_states <- function(chain, along, value, group, title) {
  states <- data.frame(place = order(along), value, group)
  colours <- ggplot2::scale_colour_manual(values = c(ink$red, ink$blue), name = NULL)
  centres <- chain$centres
  if (is.matrix(centres)) {
    on_sphere <- ncol(centres) == 3
    states$x <- if (on_sphere) atan2(centres[, 2], centres[, 1]) else centres[, 1]
    states$y <- if (on_sphere) asin(centres[, 3]) else centres[, 2]
    return(chain_plot(
      states,
      ggplot2::aes(.data$x, .data$y, colour = .data$group, size = abs(.data$value)),
      ggplot2::geom_point(),
      colours,
      ggplot2::labs(
        x = if (on_sphere) "Longitude" else "x",
        y = if (on_sphere) "Latitude" else "y",
        size = title
      )
    ))
  }
  states$place <- centres %||% states$place
  shown <- along[unique(round(seq(1, chain$n, length.out = min(chain$n, 2000))))]
  chain_plot(
    states[shown, ],
    ggplot2::aes(.data$place, .data$value, colour = .data$group),
    ggplot2::geom_segment(ggplot2::aes(xend = .data$place, yend = 0)),
    ggplot2::geom_point(size = if (chain$n <= 100) 2 else 0.5),
    colours,
    if (chain$n <= 30 && is.null(centres)) {
      ggplot2::scale_x_continuous(
        breaks = seq_len(chain$n),
        labels = state_labels(chain, along),
        minor_breaks = NULL,
        guide = ggplot2::guide_axis(check.overlap = TRUE)
      )
    },
    ggplot2::labs(x = if (is.null(centres)) "States" else "Position", y = title)
  )
}
