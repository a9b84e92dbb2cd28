#' Gradient boosting
#'
#' Fits a sum of small trees, each a Newton step on what the earlier ones left unexplained.
#'
#' A numeric response is fitted by least squares. A logical, a 0/1 number or a factor with two
#' levels takes the logistic loss. A factor with more levels takes the multinomial loss, with a tree
#' per class in each round. Numbers are cut between bins, which lie near their quantiles.
#'
#' @inheritParams cart
#' @inheritSection cart Predictors
#' @inheritSection cart Limits
#' @param trees The number of rounds.
#' @param depth The most splits between the root and a leaf, up to 30.
#' @param rate The share of each Newton step that is taken.
#' @param subsample The share of the rows that each round learns from. [set.seed()] governs which.
#' @param ridge Added to the curvature in each leaf, which shrinks the leaves with few rows. By
#'   default 2 for numbers; for classes it grows as the square root of the number of rows.
#' @param penalty What a split must gain, as a multiple of what a useless split gains on average.
#' @param bins The most bins per predictor, up to 4,096. By default it grows with the number of
#'   rows, from 32 to 255.
#' @returns A list of class `longsynth_boost`, with [predict()][predict.longsynth_boost], [print()],
#'   [summary()] and [plot()][plot.longsynth_boost] methods. Among its elements:
#'   * `deviance`: the mean deviance or squared error on the fitted rows, at the start and after
#'     each round.
#'   * `importance`: each predictor's share of the splits' gains.
#' @references
#' Friedman, J. H. (2001). Greedy function approximation: a gradient boosting machine.
#' *The Annals of Statistics*, 29(5), 1189-1232.
#' @seealso [cart()], [distinguishability()]
#' @examples
#' set.seed(1)
#' fit <- boost(Ozone ~ ., airquality, trees = 50, depth = 2)
#' summary(fit)
#' predict(fit, head(airquality))
#' @export
boost <- function(
  formula,
  data,
  trees = 100,
  depth = 4,
  rate = 0.1,
  min_leaf = 5,
  subsample = 0.5,
  ridge = NULL,
  penalty = 2,
  bins = NULL,
  seed = NULL
) {
  call <- environment()
  check_whole_number(trees, 1, 1e6)
  check_whole_number(depth, 1, 30)
  check_number(rate, 0, 1, open = c(TRUE, FALSE))
  check_whole_number(min_leaf, 1, tree_limits$rows)
  check_number(subsample, 0, 1, open = c(TRUE, FALSE))
  check_number(ridge, 0, 1e12, allow_null = TRUE)
  check_number(penalty, 0)
  check_whole_number(bins, 2, 4096, allow_null = TRUE)
  check_seed(seed)
  local_optional_seed(seed)
  learner <- learner_data(formula, data, call)
  frame <- learner$frame
  data <- learner$data
  if (frame$response$binary || data$n_classes == 1) {
    data$n_classes <- 2L
  }
  # C sees a numeric response at unit size.
  centre <- if (data$n_classes) 0 else mean(data$y)
  scale <- if (data$n_classes) 1 else max(abs(data$y - centre), 1e-300)
  data$y <- (data$y - centre) / scale
  settings <- list(
    trees = trees,
    depth = depth,
    rate = rate,
    min_leaf = min_leaf,
    subsample = subsample,
    ridge = ridge %||% default_ridge(data, subsample),
    penalty = penalty,
    bins = bins %||% default_bins(frame$n_rows)
  )
  progress <- NULL
  # Small fits never report, and so do not pay for a progress bar.
  report <- function(round) {
    progress <<- progress %||% local_progress(call)
    progress$report(sprintf("Boosting, round %d of %d", round, trees))
  }
  fit <- .Call(ffi_boost, data, settings, draw_seed(), report)
  structure(
    list(
      forest = c(fit[c("start", "trees", "values")], centre = centre, scale = scale),
      frame = frame,
      settings = settings,
      scores = matrix(fit$scores, frame$n_rows),
      deviance = fit$deviance * scale^2,
      importance = importance_shares(fit$gain, frame)
    ),
    class = "longsynth_boost"
  )
}

default_bins <- function(n) min(255, max(32, n %/% 16))

# One row says little about a probability. The ridge follows the root's curvature, since a fixed one
# would either swamp a rare class or do nothing for a large sample.
default_ridge <- function(data, subsample) {
  if (data$n_classes == 0) {
    return(2)
  }
  shares <- tabulate(data$y + 1, data$n_classes) / length(data$y)
  curvature <- subsample * length(data$y) * mean(shares * (1 - shares))
  min(curvature / 8, 1.5 * sqrt(curvature))
}

#' @rdname predict.longsynth_cart
#' @param trees The number of rounds to use. By default, all. Needs `newdata`.
#' @export
predict.longsynth_boost <- function(
  object,
  newdata = NULL,
  type = c("response", "prob", "class", "link"),
  ...,
  trees = NULL
) {
  rlang::check_dots_empty()
  type <- rlang::arg_match0(type, c("response", "prob", "class", "link"))
  check_whole_number(trees, 0, object$settings$trees, allow_null = TRUE)
  call <- environment()
  forest <- object$forest
  scores <- if (is.null(newdata) && is.null(trees)) {
    object$scores
  } else {
    x <- new_predictors(object$frame, newdata, call)
    .Call(ffi_boost_scores, forest, trees %||% object$settings$trees, x, thread_count())
  }
  response <- object$frame$response
  if (ncol(scores) == 1) {
    scores <- forest$centre + forest$scale * c(scores)
  } else {
    colnames(scores) <- response$classes
  }
  if (type == "link") {
    scores
  } else {
    present_prediction(response, boost_means(response, scores), type, call)
  }
}

boost_means <- function(response, scores) {
  n_classes <- length(response$classes)
  if (n_classes > 2) {
    odds <- exp(scores - scores[cbind(seq_len(nrow(scores)), max.col(scores, "first"))])
    odds / rowSums(odds)
  } else if (n_classes == 2) {
    cbind(stats::plogis(-scores), stats::plogis(scores))
  } else if (n_classes == 1) {
    matrix(1, length(scores))
  } else if (response$binary) {
    stats::plogis(scores)
  } else {
    scores
  }
}
