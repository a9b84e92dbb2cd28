#' Plot a tree or boosted trees
#'
#' @param x A fit from [cart()] or [boost()].
#' @param what What to show.
#'   * `"tree"`: the top splits, with each node's prediction and rows.
#'   * `"pruning"`: each subtree's error relative to the root's, on the fitted rows and
#'     cross-validated, with a line at the chosen one.
#'   * `"importance"`: the 20 predictors that gain most.
#'   * `"deviance"`: the loss on the fitted rows after each round.
#' @param depth How many levels of splits to show.
#' @param ... Not used.
#' @returns A ggplot.
#' @inherit cart references
#' @examples
#' fit <- cart(Species ~ ., iris)
#' plot(fit)
#' plot(fit, "pruning")
#' @export
plot.longsynth_cart <- function(x, what = c("tree", "pruning", "importance"), depth = 3, ...) {
  check_whole_number(depth, 0, 100)
  switch(
    rlang::arg_match(what),
    tree = plot_nodes(list_nodes(x, depth)),
    pruning = plot_pruning(x$cp_table, x$n_leaves),
    importance = plot_importance(x$importance)
  )
}

#' @rdname plot.longsynth_cart
#' @export
plot.longsynth_boost <- function(x, what = c("importance", "deviance"), ...) {
  if (rlang::arg_match(what) == "importance") {
    return(plot_importance(x$importance))
  }
  rounds <- data.frame(round = seq_along(x$deviance) - 1, loss = x$deviance)
  ggplot2::ggplot(rounds, ggplot2::aes(.data$round, .data$loss)) +
    ggplot2::geom_line(colour = ink$blue) +
    ggplot2::labs(x = "Round", y = paste(loss_name(x), "on the fitted rows")) +
    ggplot2::theme_minimal()
}

# The tree grows to the right, where long rules have room.
plot_nodes <- function(nodes) {
  is_end <- !seq_len(nrow(nodes)) %in% nodes$above
  nodes$y <- -cumsum(is_end)
  for (i in rev(which(!is_end))) {
    nodes$y[i] <- mean(nodes$y[nodes$above %in% i])
  }
  nodes$label <- sprintf(
    "%s\n%s (%s rows)%s",
    vapply(strwrap(nodes$rule, 26, simplify = FALSE), paste, "", collapse = "\n"),
    format_values(nodes$value),
    format_count(nodes$rows),
    ifelse(is_end & is.na(nodes$leaf), " ...", "")
  )
  nodes$from <- nodes$y[nodes$above]
  ggplot2::ggplot(nodes, ggplot2::aes(.data$depth, .data$y)) +
    ggplot2::geom_segment(
      ggplot2::aes(xend = .data$depth - 1, yend = .data$from),
      nodes[-1, ],
      colour = "grey60"
    ) +
    ggplot2::geom_label(
      ggplot2::aes(label = .data$label),
      fill = ifelse(is.na(nodes$leaf), "white", ink$pale),
      size = 3
    ) +
    ggplot2::scale_x_continuous(expand = ggplot2::expansion(add = 0.5)) +
    ggplot2::scale_y_continuous(expand = ggplot2::expansion(add = 0.6)) +
    ggplot2::theme_void()
}

plot_pruning <- function(table, n_leaves) {
  curve <- function(name, error, se) data.frame(name, leaves = table$splits + 1, error, se)
  curves <- rbind(
    curve("Fitted rows", table$error, 0),
    if (!is.null(table$cv_error)) curve("Cross-validated", table$cv_error, table$cv_se)
  )
  ggplot2::ggplot(curves, ggplot2::aes(.data$leaves, .data$error, group = .data$name)) +
    ggplot2::geom_ribbon(
      ggplot2::aes(ymin = .data$error - .data$se, ymax = .data$error + .data$se),
      fill = ink$pale
    ) +
    ggplot2::geom_line(ggplot2::aes(colour = .data$name)) +
    ggplot2::geom_vline(xintercept = n_leaves, linetype = "dashed") +
    ggplot2::scale_x_log10() +
    ggplot2::scale_colour_manual(values = c(ink$blue, ink$red)) +
    ggplot2::labs(x = "Leaves", y = "Error relative to the root's", colour = NULL) +
    ggplot2::theme_minimal()
}

plot_importance <- function(importance) {
  top <- utils::head(sort(importance, decreasing = TRUE), 20)
  bars <- data.frame(predictor = factor(names(top), rev(names(top))), share = unname(top))
  ggplot2::ggplot(bars, ggplot2::aes(.data$share, .data$predictor)) +
    ggplot2::geom_col(fill = ink$blue) +
    ggplot2::labs(x = "Share of the gain", y = NULL) +
    ggplot2::theme_minimal()
}
