# The pairs plot. Its squares share one panel, as 36 facets take five times as long to draw.

plot_pairs <- function(x) {
  cells <- x$densities
  axis <- pairs_axis(cells)
  is_joint <- cells$first != cells$second
  swapped <- is_joint & cells$data == "synthetic"
  sides <- c("first", "x", "width", "second", "y", "height")
  cells[swapped, sides] <- cells[swapped, sides[c(4:6, 1:3)]]
  column <- match(cells$first, axis$variables)
  row <- match(cells$second, axis$variables)
  cells <- data.frame(
    data = cells$data,
    row,
    density = cells$share / stats::ave(cells$share, paste(column, row), FUN = max),
    left = axis$across(cells$x - cells$width / 2, column),
    right = axis$across(cells$x + cells$width / 2, column),
    bottom = axis$up(cells$y - cells$height / 2, row),
    top = axis$up(cells$y + cells$height / 2, row)
  )
  squares <- expand.grid(x = seq_along(axis$variables), y = -seq_along(axis$variables))
  ggplot2::ggplot(cells[is_joint, ]) +
    ggplot2::geom_tile(
      ggplot2::aes(.data$x, .data$y),
      squares,
      width = axis$side,
      height = axis$side,
      fill = "grey96"
    ) +
    ggplot2::geom_rect(
      ggplot2::aes(
        xmin = .data$left,
        xmax = .data$right,
        ymin = .data$bottom,
        ymax = .data$top,
        fill = .data$data,
        alpha = .data$density
      ),
      show.legend = FALSE
    ) +
    ggplot2::geom_line(
      ggplot2::aes(
        (.data$left + .data$right) / 2,
        (.data$density - 0.5) * axis$side - .data$row,
        colour = .data$data,
        group = paste(.data$data, .data$row)
      ),
      cells[!is_joint, ]
    ) +
    pairs_scale(ggplot2::scale_x_continuous, axis, axis$across, 1) +
    pairs_scale(ggplot2::scale_y_continuous, axis, axis$up, -1) +
    ggplot2::scale_alpha(range = c(0.12, 1)) +
    source_scale(c("colour", "fill"))
}

# Variable k fills a square of this `side`, centred k across and -k up.
pairs_axis <- function(cells, side = 0.88) {
  variables <- unique(c(cells$first, cells$second))
  variable <- match(c(cells$first, cells$second), variables)
  centre <- c(cells$x, cells$y)
  reach <- c(cells$width, cells$height) / 2
  low <- c(tapply(centre - reach, variable, min))
  high <- c(tapply(centre + reach, variable, max))
  offset <- function(value, k) unname(((value - low[k]) / (high[k] - low[k]) - 0.5) * side)
  ticks <- Map(low, high, f = function(low, high) {
    Filter(function(tick) tick >= low && tick <= high, pretty(c(low, high), 3))
  })
  list(
    variables = variables,
    side = side,
    ticks = ticks,
    across = function(value, k) offset(value, k) + k,
    up = function(value, k) offset(value, k) - k
  )
}

# Values along one edge, and the variables' names along the opposite one.
pairs_scale <- function(scale, axis, place, direction) {
  k <- seq_along(axis$variables)
  scale(
    NULL,
    breaks = place(unlist(axis$ticks), rep(k, lengths(axis$ticks))),
    labels = unlist(lapply(axis$ticks, format, trim = TRUE), use.names = FALSE),
    expand = c(0, 0),
    guide = ggplot2::guide_axis(check.overlap = TRUE),
    sec.axis = ggplot2::dup_axis(
      breaks = direction * k,
      labels = levels(in_order(axis$variables, 14))
    )
  )
}
