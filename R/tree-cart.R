#' Classification and regression trees
#'
#' Grows a binary tree that predicts the response, and prunes it by cost-complexity.
#'
#' A factor or text response gives a classification tree, split by Gini impurity. Numbers and
#' logicals give a regression tree, split by least squares. A tree's risk is its number of
#' misclassified rows, or its sum of squared errors. Pruning keeps the subtree with the least
#' `risk / root risk + cp * splits`, so `cp` means what it does in the rpart package.
#'
#' With up to 1,000 rows, every cut of every number is tried. With more, the search is over 255 bins
#' per predictor, and the best cut is then placed exactly. Bins narrow as the tree does.
#'
#' @section Predictors:
#' * Numbers, logicals, dates and ordered factors are cut at a threshold. In new data, a date,
#'   date-time or duration must be one again; a duration can have other units.
#' * The levels of a factor or of text are sorted by their mean response and cut once, so the cost
#'   is nearly linear in their number. That finds the best subset for numbers and for two classes.
#'   With more classes, levels are sorted by the first principal component of their class shares.
#' * Each split sends missing values to the side that fits best, and can split them from all others.
#'   Where it saw none, they go with the larger side. New levels go where missing values do.
#' * Rows whose response is missing are dropped.
#'
#' @section Limits:
#' At most 50 million rows, 65,535 levels in a predictor and 1,000 classes. A numeric response must
#' be at most 1e70 in size. Splits do not see differences below a billionth of the sum of its
#' distances from the median.
#'
#' @param formula The response and the predictors, as in `y ~ x + log(z)` or `y ~ .`.
#' @param data A data frame.
#' @param min_leaf The fewest rows in a leaf.
#' @param cp The cost of a split, as a share of the root's risk, from 0 to 1. By default, the cost
#'   with the least cross-validated error.
#' @param depth The most splits between the root and a leaf, up to 100.
#' @param folds The number of folds for cross-validation, or 0 for none. [set.seed()] governs them.
#' @inheritParams gcp
#' @returns A list of class `longsynth_cart`, with [predict()][predict.longsynth_cart], [print()],
#'   [summary()] and [plot()][plot.longsynth_cart] methods. Among its elements:
#'   * `cp`: the cost at which the tree was pruned.
#'   * `cp_table`: a row for each subtree, with the least `cp` that gives it, its `splits`, its
#'     `error` relative to the root's, and if cross-validated, its `cv_error` and `cv_se`.
#'   * `n_leaves`.
#'   * `importance`: each predictor's share of the fall in risk.
#' @references
#' Breiman, L., Friedman, J. H., Olshen, R. A. and Stone, C. J. (1984). *Classification and
#' Regression Trees*. Wadsworth.
#' @seealso [boost()]
#' @examples
#' set.seed(1)
#' fit <- cart(Species ~ ., iris)
#' fit
#' table(predict(fit, iris), iris$Species)
#'
#' cart(Ozone ~ ., airquality, min_leaf = 10, cp = 0.02)
#' @export
cart <- function(
  formula,
  data,
  min_leaf = 5,
  cp = NULL,
  depth = 30,
  folds = if (is.null(cp)) 5 else 0,
  seed = NULL
) {
  call <- environment()
  check_whole_number(min_leaf, 1, tree_limits$rows)
  check_number(cp, 0, 1, allow_null = TRUE)
  check_whole_number(depth, 0, 100)
  check_whole_number(folds, 0, 1000)
  if (folds == 1 || (folds == 0 && is.null(cp))) {
    abort_input("{.arg folds} must be at least 2, or 0 if {.arg cp} is given.", call)
  }
  check_seed(seed)
  local_optional_seed(seed)
  learner <- learner_data(formula, data, call)
  data <- learner$data
  n <- learner$frame$n_rows
  settings <- list(min_leaf = min_leaf, depth = depth, cp = cp %||% 0, folds = min(folds, n))
  if (folds > 0) {
    settings$fold <- assign_folds(n, settings$folds, if (data$n_classes) data$y)
  }
  full <- .Call(ffi_cart, data, settings, thread_count())

  gains <- split_gains(full)
  cp_table <- pruning_table(full, gains, n)
  chosen <- if (is.null(cp)) which.min(cp_table$cv_error) else length(full$costs)
  kept <- full$complexity > full$costs[chosen]
  fit <- prune_cart(full, kept)
  fit$node <- .Call(ffi_tree_nodes, fit$tree, data$x)
  if (data$n_classes) {
    fit$counts <- leaf_class_counts(fit, data)
  }
  fit$frame <- learner$frame
  fit$has_missing <- vapply(data$x$columns, anyNA, TRUE)
  fit$cp <- cp %||% cp_table$cp[chosen]
  fit$cp_table <- cp_table
  fit$n_leaves <- sum(kept) + 1L
  fit$importance <- importance_shares(
    sum_by(gains[kept], fit$tree$feature + 1L, length(data$x$columns)),
    fit$frame
  )
  structure(fit, class = "longsynth_cart")
}

# In R, nodes count from 1: the root, then the two sides of each split (src/trees/tree.h).
side_nodes <- function(splits) c(rbind(2L * splits, 2L * splits + 1L))

divided_nodes <- function(tree) {
  inner <- which(tree$child > 0)
  replace(rep.int(1L, length(tree$feature)), tree$child[inner] + 1L, inner + 1L)
}

split_gains <- function(fit) {
  splits <- seq_along(fit$tree$feature)
  fit$risk[divided_nodes(fit$tree)] - fit$risk[2L * splits] - fit$risk[2L * splits + 1L]
}

sum_by <- function(x, group, n_groups) {
  totals <- c(0, cumsum(x[order(group, method = "radix")]))
  ends <- totals[cumsum(tabulate(group, n_groups)) + 1L]
  ends - c(0, ends)[seq_len(n_groups)]
}

importance_shares <- function(gains, frame) {
  rlang::set_names(if (any(gains > 0)) gains / sum(gains) else gains, names(frame$levels))
}

pruning_table <- function(full, gains, n) {
  root <- if (full$risk[1] > 0) full$risk[1] else 1
  in_order <- order(-full$complexity, method = "radix")
  splits <- findInterval(-full$costs, -full$complexity[in_order], left.open = TRUE)
  table <- list(
    # Rounded up, so that a refit at this `cp` prunes the split that set it.
    cp = pmin.int(full$costs / root * (1 + 1e-12), 1),
    splits = splits,
    error = pmax(full$risk[1] - c(0, cumsum(gains[in_order]))[splits + 1L], 0) / root
  )
  if (length(full$errors)) {
    table$cv_error <- full$errors / root
    table$cv_se <- sqrt(pmax(full$squares - full$errors^2 / n, 0)) / root
  }
  new_frame(table, "data.frame", length(splits))
}

# `kept` marks the splits to keep, among which is the parent of each.
prune_cart <- function(full, kept) {
  tree <- full$tree
  splits <- which(kept)
  nodes <- c(1L, side_nodes(splits))
  child <- tree$child[nodes[-1] - 1L]
  is_inner <- child > 0
  is_inner[is_inner] <- kept[child[is_inner] + 1L]
  child[is_inner] <- cumsum(kept)[child[is_inner] + 1L] - 1L
  child[!is_inner] <- 1L - seq_len(sum(!is_inner))
  n_levels <- tree$level_start[splits + 1L] - tree$level_start[splits]
  list(
    tree = list(
      feature = tree$feature[splits],
      threshold = tree$threshold[splits],
      child = child,
      usual = tree$usual[splits],
      level_start = run_starts(n_levels),
      levels = tree$levels[sequence(n_levels, tree$level_start[splits] + 1L)]
    ),
    rows = full$rows[nodes],
    value = full$value[nodes],
    risk = full$risk[nodes]
  )
}

leaf_at <- function(tree, node) if (length(tree$child)) 1L - tree$child[node - 1L] else node

leaf_class_counts <- function(fit, data) {
  n_leaves <- length(fit$tree$feature) + 1L
  cells <- leaf_at(fit$tree, fit$node) + n_leaves * data$y
  matrix(tabulate(cells, n_leaves * data$n_classes), n_leaves)
}

#' Predict from a tree or from boosted trees
#'
#' @param object A fit from [cart()] or [boost()].
#' @param newdata A data frame with the predictors. By default, the rows that were fitted.
#' @param type What to predict.
#'   * `"response"`: the class for a factor or text response, and otherwise the mean, which for a
#'     logical or 0/1 response is a probability.
#'   * `"prob"`: the probability of each class.
#'   * `"class"`: the most probable class.
#'   * `"leaf"`, for [cart()]: the number of the row's leaf.
#'   * `"link"`, for [boost()]: the sum of the trees, which for two classes is the log odds of the
#'     second.
#' @param ... Must be empty.
#' @returns A vector or factor with an element for each row. For `"prob"`, and for `"link"` with
#'   more than two classes, a matrix with a column for each class.
#' @inherit cart references
#' @examples
#' fit <- cart(Species ~ ., iris, cp = 0.01)
#' predict(fit, iris[c(1, 51, 101), ], type = "prob")
#' @export
predict.longsynth_cart <- function(
  object,
  newdata = NULL,
  type = c("response", "prob", "class", "leaf"),
  ...
) {
  rlang::check_dots_empty()
  type <- rlang::arg_match0(type, c("response", "prob", "class", "leaf"))
  call <- environment()
  node <- if (is.null(newdata)) {
    object$node
  } else {
    .Call(ffi_tree_nodes, object$tree, new_predictors(object$frame, newdata, call))
  }
  response <- object$frame$response
  if (type == "leaf") {
    leaf_at(object$tree, node)
  } else if (is.null(response$classes)) {
    present_prediction(response, object$value[node], type, call)
  } else if (type == "prob") {
    shares <- object$counts / rowSums(object$counts)
    present_prediction(response, shares[leaf_at(object$tree, node), , drop = FALSE], type, call)
  } else {
    as_classes(response, as.integer(object$value)[node] + 1L)
  }
}
