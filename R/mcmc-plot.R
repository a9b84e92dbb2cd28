#' Plot Markov chains
#'
#' @param x A fit from [nuts()] or [bayesian_normal()], or the result of [mcmc_diagnostics()].
#' @param what `"trace"` shows each chain's path. `"rank"` shows how its draws rank among all the
#'   chains', which is flat if they have mixed. `"autocorrelation"` shows how fast it forgets.
#' @param variables The names or numbers of the variables to show. By default, the 6 with the
#'   largest R-hat.
#' @param ... Must be empty.
#' @returns A ggplot.
#' @inherit mcmc_diagnostics references
#' @examples
#' chains <- replicate(4, arima.sim(list(ar = 0.8), 500))
#' chains[, 4] <- chains[, 4] + 2
#' plot(mcmc_diagnostics(chains), "rank")
#' @export
plot.longsynth_mcmc <- function(
  x,
  what = c("trace", "rank", "autocorrelation"),
  variables = NULL,
  ...
) {
  rlang::check_dots_empty()
  what <- rlang::arg_match(what)
  draws <- draws_array_of(x)
  shown <- shown_variables(draws, variables)
  draws <- pick_variables(draws, shown)
  plot <- switch(what, trace = plot_traces, rank = plot_ranks, plot_autocorrelations)(draws)
  plot +
    ggplot2::facet_wrap("variable", scales = if (what == "trace") "free_y" else "fixed") +
    ggplot2::scale_colour_viridis_d("Chain", end = 0.85) +
    ggplot2::theme_minimal()
}

#' @rdname plot.longsynth_mcmc
#' @export
plot.longsynth_diagnostics <- plot.longsynth_mcmc

shown_variables <- function(draws, variables, call = caller_env()) {
  if (is.null(variables)) {
    return(sort(utils::head(order(-mcmc_diagnostics(draws)$rhat), 6)))
  }
  names <- variable_names(draws)
  shown <- match(variables, if (is.numeric(variables)) seq_along(names) else names)
  if (!length(shown) || anyNA(shown)) {
    abort_input(
      c(
        "{.arg variables} must give the names or numbers of variables in the draws.",
        i = "They are {.val {names}}."
      ),
      call
    )
  }
  unique(shown)
}

# A plot of `y`, which is positions by chains by variables, against the positions `x`.
chains_plot <- function(x, y, draws) {
  points <- expand.grid(
    x = x,
    chain = factor(seq_len(ncol(draws))),
    variable = variable_names(draws)
  )
  points$y <- c(y)
  ggplot2::ggplot(points, ggplot2::aes(.data$x, .data$y, colour = .data$chain))
}

plot_traces <- function(draws) {
  kept <- seq(1, nrow(draws), by = ceiling(nrow(draws) / 5000))
  chains_plot(kept, draws[kept, , ], draws) +
    ggplot2::geom_line(alpha = 0.6, na.rm = TRUE) +
    ggplot2::labs(x = "Iteration", y = NULL)
}

plot_ranks <- function(draws) {
  n_bins <- max(2, min(20, nrow(draws) %/% 10))
  shares <- apply(draws, 3, function(x) {
    bins <- matrix(ceiling(rank(x, na.last = "keep") / length(x) * n_bins), nrow(x))
    apply(bins, 2, tabulate, n_bins) / nrow(x)
  })
  chains_plot((seq_len(n_bins) - 0.5) / n_bins, shares, draws) +
    ggplot2::geom_hline(yintercept = 1 / n_bins, colour = "grey50", linetype = 2) +
    ggplot2::geom_step(direction = "mid") +
    ggplot2::expand_limits(y = 0) +
    ggplot2::scale_x_continuous(breaks = c(0.25, 0.5, 0.75)) +
    ggplot2::labs(x = "Rank among all draws, from 0 to 1", y = "Share of the chain's draws")
}

plot_autocorrelations <- function(draws) {
  time <- max(mcmc_diagnostics(draws)$autocorrelation_time, 7, na.rm = TRUE)
  last_lag <- min(ceiling(3 * time), nrow(draws) %/% 4, 1000)
  correlations <- apply(draws, 2:3, function(x) {
    stats::acf(x, last_lag, plot = FALSE, na.action = stats::na.pass)$acf
  })
  chains_plot(0:last_lag, correlations, draws) +
    ggplot2::geom_hline(yintercept = 0, colour = "grey50") +
    ggplot2::geom_line(na.rm = TRUE) +
    ggplot2::labs(x = "Lag", y = "Autocorrelation")
}
