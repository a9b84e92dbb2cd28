#' Choose the rank of a tensor decomposition
#'
#' Holds out a share of the cells, fits each rank to the rest, and applies two rules. Nearby
#' ranks share one search for a start, so a score can differ slightly from that of a separate
#' [gcp()] fit.
#'
#' * **Held-out error** takes the lowest rank whose loss on the held-out cells is within one
#'   standard error of the best.
#' * **The elbow rule** takes the rank beyond which a component adds at most `epsilon` to the
#'   [fit score][gcp_fit_score]. From `start`, it goes down while the last component added no more
#'   than that, or else up while the next one adds more. This is Algorithm 4.1 of the thesis, with
#'   the scores refreshed at each step, no rank below 1, and the same rank from either direction.
#'
#' @inheritParams gcp
#' @param ranks The ranks to try. By default they count up from 1 until both rules have an answer,
#'   but not past 60 or the most that the tensor can need.
#' @param method The rule that sets `rank`: `"holdout"` or `"elbow"`.
#' @param holdout The share of the observed cells to hold out.
#' @param epsilon,start The elbow rule's least gain, and the rank that it starts from.
#' @param ridge As in [gcp()]. `NULL` chooses one for each rank by the held-out error.
#' @returns A list of class `longsynth_gcp_rank`, with `print()`, `summary()` and `plot()` methods:
#'   the chosen `rank` and its `ridge`, the answers of both `rules`, and a data frame of `scores`.
#'   Those are each rank's `ridge`, `fit_score`, held-out `error` per cell beyond a perfect fit, and
#'   the standard error `se` of its difference from the best.
#' @references
#' Karimian Sichani, E. (2024). *Development and Analysis of Markov Chains on Manifolds*.
#' PhD thesis, University of Ottawa, section 4.3.
#' @examples
#' set.seed(1)
#' component <- function() rnorm(30) %o% rnorm(8) %o% rnorm(10)
#' x <- component() + component() + component() + rnorm(2400, sd = 0.3)
#' choice <- gcp_rank(x)
#' choice
#' plot(choice)
#' @export
gcp_rank <- function(
  x,
  ranks = NULL,
  loss = "gaussian",
  method = c("holdout", "elbow"),
  holdout = 0.1,
  epsilon = 0.01,
  start = 1,
  weights = NULL,
  nonnegative = FALSE,
  ridge = 0,
  smooth = 0,
  loss_by = 2,
  seed = NULL
) {
  call <- environment()
  check_tensor(if (!missing(x)) x, "x", call)
  candidates <- checked_ranks(ranks, dim(x), call)
  method <- rlang::arg_match(method)
  check_number(holdout, 0, 1, open = TRUE)
  check_number(epsilon, 0, 1)
  check_whole_number(start, 1, max(candidates))
  check_seed(seed)
  local_optional_seed(seed)
  spec <- mget(c("loss", "weights", "nonnegative", "ridge", "smooth", "loss_by"))
  choice <- choose_rank(
    x,
    candidates,
    spec,
    holdout,
    call,
    epsilon,
    start,
    try_all = !is.null(ranks)
  )
  rank <- choice$rules[[method]]
  ridge <- ridge %||% choice$scores$ridge[choice$scores$rank == rank]
  structure(c(list(rank = rank, ridge = ridge), choice), class = "longsynth_gcp_rank")
}

checked_ranks <- function(ranks, dim, call) {
  if (is.null(ranks)) {
    check_gcp_rank(1, dim, call)
    return(seq_len(min(60, prod(dim) / max(dim), gcp_limits$factor_entries / sum(as.double(dim)))))
  }
  for (rank in if (length(ranks)) ranks else list(ranks)) {
    check_gcp_rank(rank, dim, call, arg = "ranks")
  }
  sort(unique(as.integer(ranks)))
}

rank_scores <- function(trials, negligible) {
  column <- function(name) vapply(trials, `[[`, 0, name)
  best <- trials[[order(column("error"))[1]]]
  se <- vapply(trials, FUN.VALUE = 0, function(trial) {
    differences <- trial$parts - best$parts
    max(sqrt(sum((differences - mean(differences))^2)), 1e6 * negligible)
  })
  data.frame(
    rank = as.integer(column("rank")),
    ridge = column("ridge"),
    fit_score = column("fit_score"),
    error = column("error"),
    se = se
  )
}

holdout_rank <- function(scores) {
  # A wild fit has a wide standard error too, which should not let it pass.
  allowance <- pmin(scores$se, 0.1 * min(scores$error) + min(scores$se))
  scores$rank[which(scores$error <= min(scores$error) + allowance)[1]]
}

elbow_rank <- function(scores, epsilon, start) {
  gained <- c(TRUE, diff(scores$fit_score) / diff(scores$rank) > epsilon)
  at <- max(1L, findInterval(start, scores$rank))
  while (!gained[at]) {
    at <- at - 1L
  }
  while (isTRUE(gained[at + 1L])) {
    at <- at + 1L
  }
  scores$rank[at]
}

#' @export
print.longsynth_gcp_rank <- function(x, ...) {
  cat(sprintf(
    "Rank %d: held-out error chooses %d and the elbow rule %d, of %d ranks up to %d.\n",
    x$rank,
    x$rules[["holdout"]],
    x$rules[["elbow"]],
    nrow(x$scores),
    max(x$scores$rank)
  ))
  invisible(x)
}

#' @export
summary.longsynth_gcp_rank <- function(object, ...) object$scores

#' @export
plot.longsynth_gcp_rank <- function(x, ...) {
  scores <- x$scores
  measures <- c(holdout = "Held-out error", elbow = "Fit score (elbow rule)")
  points <- data.frame(
    measure = factor(rep(measures, each = nrow(scores)), measures),
    rank = scores$rank,
    value = c(scores$error, scores$fit_score),
    chosen = c(outer(scores$rank, x$rules[names(measures)], `==`))
  )
  ggplot2::ggplot(points, ggplot2::aes(.data$rank, .data$value)) +
    ggplot2::geom_line(colour = ink$blue) +
    ggplot2::geom_point(colour = ink$blue) +
    ggplot2::geom_point(data = points[points$chosen, ], colour = ink$red, shape = 1, size = 5) +
    ggplot2::facet_wrap("measure", scales = "free_y") +
    ggplot2::scale_x_continuous(breaks = function(limits) unique(round(pretty(limits)))) +
    ggplot2::labs(x = "Rank", y = NULL, caption = "A ring marks each rule's choice.") +
    ggplot2::theme_minimal()
}
