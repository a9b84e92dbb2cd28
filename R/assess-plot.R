#' Plot a utility assessment
#'
#' Every plot shows aggregates only. Those with a panel or row per variable show a limited number:
#' the first, or those that differ most.
#'
#' @param x A result of [assess_utility()].
#' @param what The plot:
#'   * `"measures"`: each judged measure as a multiple of what two real samples score.
#'   * `"box"`: box plots of the Hellinger distances and the absolute correlation differences.
#'   * `"pairs"`: the joint distributions of up to six numbers, real below the diagonal and
#'     synthetic above it.
#'   * `"modes"`: quartiles of the standardised values along subjects, variables and visits.
#'   * `"correlations"`, `"lagged"`, `"baseline"`: synthetic against real correlations.
#'   * `"hellinger"`, `"categories"`, `"missing"`, `"patterns"`, `"visits"`, `"variance"`,
#'     `"transitions"`, `"gaps"` (spectral), `"trajectories"`, `"survival"`, `"models"`: the table
#'     of that name.
#' @param method The correlation for `"box"` and `"correlations"`.
#' @param ... Not used.
#' @returns A ggplot.
#' @inherit assess_utility references
#' @examples
#' real <- as.data.frame(ChickWeight)
#' fake <- synthesize(real, id = "Chick", time = "Time", seed = 1)
#' utility <- assess_utility(fake, real, "Chick", "Time", seed = 1)
#' plot(utility, "trajectories")
#' @export
plot.longsynth_utility <- function(
  x,
  what = "measures",
  method = c("pearson", "kendall", "spearman"),
  ...
) {
  method <- rlang::arg_match(method)
  x$correlations <- x$correlations[x$correlations$method == method, ]
  draw_assessment(x, what, utility_plots())
}

#' Plot a privacy assessment
#'
#' @param x A result of [assess_privacy()].
#' @param what `"measures"` shows each attack's excess success on members, and `"attributes"` that
#'   for each sensitive column. `"roc"` shows the membership attacks' ROC curves, and `"distances"`
#'   how far members and non-members are from the nearest synthetic subject.
#' @param ... Not used.
#' @returns A ggplot.
#' @inherit assess_privacy references
#' @examples
#' plot(assess_privacy(real = quakes, seed = 1))
#' @export
plot.longsynth_privacy <- function(x, what = "measures", ...) {
  draw_assessment(x, what, privacy_plots())
}

draw_assessment <- function(x, what, plots, call = caller_env()) {
  what <- rlang::arg_match0(what, names(plots), error_call = call)
  possible <- possible_plots(x, plots)
  if (!what %in% possible) {
    abort_input(
      c("These data have no {.val {what}} plot.", i = "They have {.val {possible}}."),
      call
    )
  }
  plots[[what]]$draw(x) +
    ggplot2::theme_minimal() +
    ggplot2::theme(
      legend.position = "top",
      panel.grid.minor = ggplot2::element_blank(),
      panel.spacing = ggplot2::unit(1, "lines")
    )
}

possible_plots <- function(x, plots) names(Filter(function(plot) NROW(x[[plot$table]]) > 0, plots))

# `table` is the part of the result that a plot needs. The report shows the `title` and `caption`.
plot_entry <- function(table, draw, title, ...) {
  list(table = table, draw = draw, title = title, caption = paste(...))
}

utility_plots <- function() {
  diagonal <- "Each point is a pair of variables. Points on the line are kept exactly."
  band <- "Grey marks where 95% of real samples would fall."
  list(
    measures = plot_entry(
      "measures",
      plot_utility_measures,
      "Overview",
      "At 1, the synthetic data are as close to the real data as another real sample would be."
    ),
    box = plot_entry(
      "hellinger",
      plot_distance_boxes,
      "Distances",
      "The spread over columns and over pairs of columns, beside what each would score on average",
      "between two real samples. Lower is better."
    ),
    hellinger = plot_entry(
      "hellinger",
      plot_hellinger,
      "Columns",
      "How far each column's distribution is from the real one."
    ),
    categories = plot_entry("categories", plot_categories, "Categories", band),
    pairs = plot_entry(
      "densities",
      plot_pairs,
      "Pairs of variables",
      "Real data are below the diagonal and synthetic data above it, with the axes swapped. Darker",
      "cells hold more rows. Cells of under three subjects are blank."
    ),
    correlations = plot_entry(
      "correlations",
      function(x) plot_agreement(x$correlations),
      "Correlations",
      diagonal
    ),
    modes = plot_entry(
      "modes",
      plot_modes,
      "Subjects, variables and visits",
      "Medians and quartiles of all standardised values. Subjects are grouped from the lowest",
      "mean to the highest."
    ),
    missing = plot_entry(
      "missing",
      plot_missing,
      "Missing values",
      band
    ),
    patterns = plot_entry(
      "patterns",
      function(x) plot_estimates(x$patterns, x$patterns$missing, "Share of rows"),
      "What is missing together",
      band
    ),
    visits = plot_entry(
      "visit_deciles",
      plot_visits,
      "Visit counts and gaps",
      "The value below which each tenth falls."
    ),
    trajectories = plot_entry(
      "trajectories",
      plot_trajectories,
      "Trajectories",
      "Each variable's mean in each period.",
      band
    ),
    lagged = plot_entry("lagged", plot_lagged, "Lagged correlations", diagonal),
    variance = plot_entry(
      "variance",
      plot_variance,
      "Variance between subjects",
      "The rest of each variable's variance lies within subjects.",
      band
    ),
    transitions = plot_entry(
      "transitions",
      plot_transitions,
      "Transitions",
      "The percentage of moves from each state (row) to the next (column)."
    ),
    gaps = plot_entry(
      "transitions",
      plot_spectral_gaps,
      "Spectral gaps",
      "How fast each variable forgets its past: 0 is never, and 1 is at the next visit.",
      band
    ),
    baseline = plot_entry(
      "baseline",
      function(x) plot_agreement(x$baseline),
      "Baseline and history",
      "Each point is a baseline column with one trait of the history. Points on the line are",
      "kept exactly."
    ),
    survival = plot_entry("survival", plot_survival, "Kaplan-Meier curves", band),
    models = plot_entry(
      "models",
      plot_models,
      "Your models",
      "Estimates and 95% intervals, measured from the real estimate."
    )
  )
}

privacy_plots <- function() {
  zero <- "Bars are 95% intervals. At 0, the attack does no better on members than on the holdout."
  list(
    measures = plot_entry(
      "measures",
      function(x) plot_excess(x$measures, x$measures$label),
      "Overview",
      zero
    ),
    roc = plot_entry(
      "roc",
      plot_roc,
      "Membership attacks",
      "A curve along the diagonal is guessing. The axes are stretched near 0, where an attacker is",
      "surest. An attack looks for a synthetic subject at a small distance, or one that is near",
      "relative to other real people, or for a person's own values or whole visits."
    ),
    distances = plot_entry(
      "distances",
      plot_distances,
      "Distance to the nearest synthetic subject",
      "If members were nearer than the holdout, their curve would lie to the left."
    ),
    attributes = plot_entry(
      "attributes",
      function(x) plot_excess(x$attributes, x$attributes$column),
      "Attribute disclosure",
      zero
    )
  )
}
