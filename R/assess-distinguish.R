#' How well a classifier tells synthetic rows from real ones
#'
#' Pools two tables and predicts which rows are synthetic, by cross-validated gradient boosting. The
#' score is the mean of `(p - share)^2` over all rows, where `p` is a row's out-of-fold propensity
#' and `share` is the share of rows that are synthetic. It is 0 if the tables cannot be told apart,
#' and `share * (1 - share)` if they always can, which is 0.25 for tables of one size.
#'
#' Boosting stops at the round with the least held-out deviance, so two samples from one population
#' score nearly 0. Rows are taken as independent: give one per subject, and leave out ids and names.
#' A copy of the real rows scores well, so the score says nothing about privacy.
#'
#' The thesis averages over the synthetic rows and centres at one half. That would hold a difference
#' in size against a perfect synthesis.
#'
#' @param synthetic,real Data frames with the same columns, in any order. They can hold what
#'   [boost()] takes as predictors, including missing values.
#' @param folds The number of folds. Each table needs at least as many rows.
#' @inheritParams synthesizer
#' @param x,object A result of `distinguishability()`.
#' @param ... Not used.
#' @returns A list of class `longsynth_distinguishability`:
#'   * `score`, and `most`, the largest that it could be.
#'   * `auc`: the chance that a synthetic row has a higher propensity than a real one. It is
#'     exactly 0.5 if no round of boosting beats guessing, when `trees` is 0.
#'   * `propensity`: a list with the `synthetic` and the `real` rows' propensities.
#'   * `trees`: the number of rounds of boosting.
#'
#'   `summary()` gives the quartiles of the propensities, and `plot()` a ggplot of their histograms.
#' @references
#' Karimian Sichani, E. (2024). *Development and Analysis of Markov Chains on Manifolds*.
#' PhD thesis, University of Ottawa, appendix A.
#' @examples
#' fake <- simulate(sequential_trees(quakes), seed = 1)[[1]]
#' distinguishability(fake, quakes, seed = 1)
#'
#' shuffled <- as.data.frame(lapply(quakes, sample))
#' distinguishability(shuffled, quakes, seed = 1)
#' @export
distinguishability <- function(synthetic, real, folds = 10, seed = NULL) {
  call <- environment()
  check_whole_number(folds, 2, 100)
  check_seed(seed)
  check_comparable(synthetic, real, folds, call)
  local_optional_seed(seed)
  pooled <- lapply(rlang::set_names(names(real)), function(name) {
    pool_column(synthetic[[name]], real[[name]], name, call)
  })
  y <- rep(c(1, 0), c(nrow(synthetic), nrow(real)))
  n <- length(y)
  x <- encode_predictors(pooled, lapply(pooled, predictor_levels), n, call)
  data <- list(x = x, y = y, n_classes = 2L)
  settings <- list(
    trees = 100,
    patience = 15,
    depth = 6,
    rate = 0.3,
    min_leaf = 5,
    subsample = 0.5,
    ridge = default_ridge(data, 0.5),
    penalty = 2,
    bins = min(default_bins(n), 128),
    folds = folds,
    fold = assign_folds(n, folds, y)
  )
  fit <- .Call(ffi_boost_cross_validate, data, settings, draw_seed(), thread_count())
  share <- mean(y)
  # With no trees, propensities would differ only by the folds' sizes.
  p <- if (fit$trees > 0) fit$means else rep(share, n)
  structure(
    list(
      score = mean((p - share)^2),
      most = share * (1 - share),
      auc = rank_auc(p, y == 1),
      propensity = list(synthetic = p[y == 1], real = p[y == 0]),
      trees = fit$trees
    ),
    class = "longsynth_distinguishability"
  )
}

check_comparable <- function(synthetic, real, folds, call) {
  tables <- list(synthetic = synthetic, real = real)
  for (arg in names(tables)) {
    table <- tables[[arg]]
    check_learner_rows(table, arg, call)
    check_unique_names(table, arg, call)
    if (nrow(table) < folds || length(table) == 0) {
      abort_input("{.arg {arg}} must have a column, and a row for each of the {folds} folds.", call)
    }
  }
  check_same_columns(synthetic, real, "synthetic", call)
}

pool_column <- function(synthetic, real, name, call) {
  is_text <- function(x) is.factor(x) || is.character(x)
  both <- list(synthetic, real)
  kinds <- vapply(Filter(function(x) !all(is.na(x)), both), is_text, TRUE)
  if (length(unique(kinds)) > 1 || is.matrix(synthetic) || is.matrix(real)) {
    abort_input(
      "Column {.val {name}} must be numbers in both tables, or categories in both.",
      call
    )
  }
  unlist(lapply(both, function(x) {
    if (any(kinds)) as.character(x) else encode_predictor(x, NULL, name, call)
  }))
}

#' @rdname distinguishability
#' @export
print.longsynth_distinguishability <- function(x, ...) {
  cat_wrapped(sprintf(
    "Distinguishability %.4f, from 0 (alike) to %.4f; AUC %.3f; %s synthetic and %s real rows.",
    x$score,
    x$most,
    x$auc,
    format_count(length(x$propensity$synthetic)),
    format_count(length(x$propensity$real))
  ))
  invisible(x)
}

#' @rdname distinguishability
#' @export
summary.longsynth_distinguishability <- function(object, ...) {
  as.data.frame(do.call(rbind, lapply(object$propensity, stats::quantile)))
}

#' @rdname distinguishability
#' @export
plot.longsynth_distinguishability <- function(x, ...) {
  ggplot2::ggplot(utils::stack(x$propensity), ggplot2::aes(.data$values, fill = .data$ind)) +
    ggplot2::geom_histogram(breaks = seq(0, 1, by = 0.025), position = "identity", alpha = 0.6) +
    source_scale("fill") +
    ggplot2::labs(x = "Out-of-fold probability of being synthetic", y = "Rows") +
    ggplot2::theme_minimal()
}
