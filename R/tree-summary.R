#' Describe a tree or boosted trees
#'
#' For a tree, `print()` lists the top splits and `summary()` has a row for every node. For boosted
#' trees, `summary()` ranks the predictors.
#'
#' @param x,object A fit from [cart()] or [boost()].
#' @param depth How many levels of splits to show.
#' @param ... Not used.
#' @returns `print()` returns `x`, invisibly. `summary()` returns a data frame.
#'   * For [cart()], the nodes come each before its subtree, with their `depth`, the `rule` that
#'     leads there from the node above, their `rows`, predicted `value` and `risk`, and for leaves
#'     the `leaf` number that [predict()][predict.longsynth_cart] gives.
#'   * For [boost()], each `predictor` has its `importance` and its number of `splits`.
#' @inherit cart references
#' @examples
#' fit <- cart(Ozone ~ ., airquality, cp = 0.02)
#' fit
#' summary(fit)
#' @export
summary.longsynth_cart <- function(object, ...) {
  nodes <- list_nodes(object, Inf)
  nodes[c("depth", "rule", "rows", "value", "risk", "leaf")]
}

#' @rdname summary.longsynth_cart
#' @export
print.longsynth_cart <- function(x, depth = 4, ...) {
  check_whole_number(depth, 0, 100)
  nodes <- list_nodes(x, depth)
  cat_wrapped(sprintf(
    "A %s tree %s, with %s lea%s at cp = %s.",
    if (is.null(x$frame$response$classes)) "regression" else "classification",
    describe_fitted_rows(x$frame),
    format_count(x$n_leaves),
    if (x$n_leaves == 1) "f" else "ves",
    signif(x$cp, 3)
  ))
  cli::cat_line(sprintf(
    "%s%s: %s (%s rows)%s",
    strrep("  ", nodes$depth),
    nodes$rule,
    format_values(nodes$value),
    format_count(nodes$rows),
    ifelse(nodes$depth == depth & is.na(nodes$leaf), " ...", "")
  ))
  invisible(x)
}

#' @rdname summary.longsynth_cart
#' @export
summary.longsynth_boost <- function(object, ...) {
  features <- as.integer(unlist(lapply(object$forest$trees, `[[`, "feature")))
  in_order <- order(-object$importance)
  data.frame(
    predictor = as.character(names(object$importance))[in_order],
    importance = unname(object$importance)[in_order],
    splits = tabulate(features + 1L, length(in_order))[in_order]
  )
}

#' @rdname summary.longsynth_cart
#' @export
print.longsynth_boost <- function(x, ...) {
  settings <- x$settings
  leading <- utils::head(sort(x$importance[x$importance > 0], decreasing = TRUE), 5)
  cat_wrapped(c(
    sprintf(
      "Boosted trees %s: %s round%s of depth %d at rate %s.",
      describe_fitted_rows(x$frame),
      format_count(settings$trees),
      if (settings$trees == 1) "" else "s",
      settings$depth,
      settings$rate
    ),
    sprintf(
      "%s on those rows went from %s to %s.",
      loss_name(x),
      signif(x$deviance[1], 3),
      signif(x$deviance[length(x$deviance)], 3)
    ),
    if (length(leading)) {
      paste("Most important:", toString(sprintf("%s (%.0f%%)", names(leading), 100 * leading)))
    }
  ))
  invisible(x)
}

loss_name <- function(fit) {
  response <- fit$frame$response
  if (response$binary || length(response$classes)) "Mean deviance" else "Mean squared error"
}

describe_fitted_rows <- function(frame) {
  dropped <- sprintf(" (%s more lack it)", format_count(frame$n_dropped))
  paste0(
    sprintf("for %s on %s rows", frame$response$name, format_count(frame$n_rows)),
    if (frame$n_dropped) dropped
  )
}

format_values <- function(x) as.character(if (is.numeric(x)) signif(x, 4) else x)

# The nodes down to `depth`, each before its subtree. `above` is the row of a node's parent.
list_nodes <- function(fit, depth) {
  tree <- fit$tree
  split_at <- c(length(tree$child) > 0, ifelse(tree$child > 0, tree$child + 1L, 0L))
  node <- 1L
  level <- 0L
  repeat {
    opens <- level == max(level) & level < depth & split_at[node] > 0
    if (!any(opens)) {
      break
    }
    splits <- split_at[node[opens]]
    from <- rep(seq_along(node), 1 + 2 * opens)
    is_new <- duplicated(from)
    node <- replace(node[from], is_new, side_nodes(splits))
    level <- level[from] + is_new
  }
  response <- fit$frame$response
  value <- fit$value[node]
  data.frame(
    depth = level,
    rule = c("all", vapply(node[-1], node_rule, "", fit)),
    rows = fit$rows[node],
    value = if (is.null(response$classes)) value else as_classes(response, as.integer(value) + 1L),
    risk = fit$risk[node],
    leaf = ifelse(split_at[node] > 0, NA, c(1L, leaf_at(tree, node[-1]))),
    above = c(NA, match(divided_nodes(tree)[node[-1] %/% 2L], node))
  )
}

node_rule <- function(node, fit) {
  tree <- fit$tree
  split <- node %/% 2L
  is_right <- node %% 2L == 1L
  is_usual <- tree$usual[split] == is_right
  feature <- tree$feature[split] + 1L
  name <- names(fit$frame$levels)[feature]
  levels <- fit$frame$levels[[feature]]
  threshold <- tree$threshold[split]
  n_listed <- tree$level_start[split + 1L] - tree$level_start[split]
  if (n_listed > 0) {
    shown <- levels[tree$levels[tree$level_start[split] + seq_len(min(n_listed, 4))]]
    more <- if (n_listed > 4) sprintf("%d more", n_listed - 4L)
    return(paste(name, if (is_usual) "is not" else "is", toString(c(shown, more))))
  }
  if (threshold == -Inf) {
    return(paste(name, if (is_right) "is not missing" else "is missing"))
  }
  bound <- if (is.null(levels)) {
    format(restore_type(threshold, fit$frame$dates[[name]] %||% double()), digits = 7)
  } else {
    levels[ceiling(threshold)]
  }
  or_missing <- if (is_usual && fit$has_missing[feature]) "or missing"
  paste(c(name, if (is_right) ">=" else "<", bound, or_missing), collapse = " ")
}
