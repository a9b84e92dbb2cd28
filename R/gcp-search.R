# Finding the basin of the optimum.
#
# A descent from a random start often ends with two components on one true one, and another missed.
# With a few spare components that is rare, so the search fits too many and merges or drops those
# that matter least. Doing so again rescues dead components. It starts on a sample of the longest
# mode's rows, and takes more only while the sample leaves doubt.

# Random components whose sum is near `level` before a barrier, and is 0 otherwise. The first step
# of ALS then fits the longest mode to the others.
random_components <- function(problem, rank, level) {
  factors <- Map(problem$tensor$dim, problem$bounded, f = function(n, bounded) {
    matrix(if (is.null(bounded)) stats::rnorm(n * rank) else stats::rexp(n * rank), n)
  })
  factors[[longest_mode(problem)]][] <- if (problem$barrier) level / rank else 0
  factors
}

# Before a barrier, entries are also lifted off zero, which they would be slow to leave.
within_bounds <- function(problem, factors) {
  Map(factors, problem$bounded, f = function(factor, bounded) {
    if (is.null(bounded)) {
      return(factor)
    }
    floor <- rep(0.01 * problem$barrier * colMeans(abs(factor)), each = nrow(factor))
    low <- which(factor < floor & bounded)
    replace(factor, low, floor[low])
  })
}

# The squared norm of a component that fits noise alone, going by a run of ALS.
noise_size <- function(problem, run) {
  dim <- problem$tensor$dim
  2 * sum(dim) * dispersion(problem, run) * prod(dim) / run$curvature
}

# A ridge that would just wipe out such a component. It keeps components from growing large and
# cancelling each other, which is what makes plain descents crawl.
with_search_ridge <- function(problem, run) {
  size <- noise_size(problem, run)
  if (problem$barrier || any(c(problem$ridge, problem$smooth) > 0) || !isTRUE(size > 0)) {
    return(problem)
  }
  n_modes <- length(problem$ridge)
  gain <- sum(problem$tensor$dim) * dispersion(problem, run)
  problem$ridge[] <- gain / size^(1 / n_modes)
  problem
}

add_components <- function(problem, factors, extra) {
  level <- if (is.null(factors)) problem$level else problem$level / 20
  spare <- random_components(problem, extra, level)
  if (is.null(factors)) spare else Map(cbind, factors, spare)
}

# Components that dwarf the rest, as the mean of uncentred data does, are fitted one at a time.
# From a joint start several would share such a one, and cling to it. NULL if there are none.
dominant_components <- function(problem, rank) {
  factors <- NULL
  zeros <- lapply(problem$tensor$dim, function(n) matrix(0, n, 1))
  left <- excess(problem, gcp_evaluate(problem, zeros))
  for (i in seq_len(if (problem$barrier) 0 else rank)) {
    run <- gcp_solve(problem, add_components(problem, factors, 1), "als", 8L, 0.01)
    if (!isTRUE(excess(problem, run) < left / 2)) {
      break
    }
    left <- excess(problem, run)
    factors <- run$factors
  }
  factors
}

# A rough fit of a few more than `rank` components, starting from `factors` if there are any.
widen <- function(problem, factors, rank, slack) {
  wide <- rank + max(2, ceiling(rank / 5))
  factors <- add_components(problem, factors, wide - factor_rank(factors))
  run <- gcp_solve(problem, factors, "als", if (problem$barrier) 5L else 2L)
  enough <- slack *
    search_tolerance(problem, rank) *
    excess(problem, run) +
    negligible_gain(problem)
  gcp_solve(with_search_ridge(problem, run), run$factors, "lbfgs", 200L, negligible = enough)
}

widen_and_prune <- function(problem, factors, rank, slack = 0.5) {
  pruned <- prune_components(problem, widen(problem, factors, rank, slack), rank)
  run <- gcp_descend(problem, pruned$factors, search_tolerance(problem, rank), 200L)
  # If the weakest component kept stands far above both the spare ones and noise, none is missing.
  # Nor is one if the fit is perfect.
  weakest <- cheapest_step(run$grams)$cost
  noise <- if (problem$barrier) 0 else noise_size(problem, run)
  run$settled <- isTRUE(weakest > 4 * max(pruned$cost, noise)) ||
    isTRUE(excess(problem, run) <= 100 * negligible_gain(problem))
  run
}

# Widens and prunes until that gains nothing worth having.
rescue <- function(problem, best, rank, rounds) {
  for (i in seq_len(rounds)) {
    if (isTRUE(best$settled)) {
      break
    }
    # A component that was missed shows within a few steps.
    run <- widen_and_prune(problem, live_components(best), rank, slack = 5)
    gain <- best$objective - run$objective
    if (isTRUE(gain > 0)) {
      best <- run
    }
    best$settled <- run$settled && isTRUE(gain > -worthwhile(problem, best, rank))
    if (!isTRUE(gain > worthwhile(problem, best, rank))) {
      break
    }
  }
  best
}

worthwhile <- function(problem, run, rank) {
  10 * search_tolerance(problem, rank) * excess(problem, run) + negligible_gain(problem)
}

live_components <- function(run) {
  sizes <- Reduce(`*`, lapply(run$grams, diag))
  live <- sizes > 1e-20 * max(sizes)
  if (any(live)) lapply(run$factors, function(factor) factor[, live, drop = FALSE])
}

# Nested samples of the longest mode's rows, each a few times the last, and then all of them.
search_samples <- function(problem, rank, weights) {
  mode <- longest_mode(problem)
  dim <- problem$tensor$dim
  seen <- which(weights[[mode]] > 0)
  share <- max(50 * rank * sum(dim[-mode]), 3e4) / problem$count
  sizes <- ceiling(max(share * length(seen), rank + 20)) * 5^(0:12)
  sizes <- sizes[2.5 * sizes < length(seen)]
  shuffled <- seen[sample.int(length(seen), max(0, sizes))]
  c(lapply(sizes, function(n) sort(shuffled[seq_len(n)])), list(seq_len(dim[mode])))
}

# Takes factors from a sample to a problem in which it is these `rows` of a mode.
extend_rows <- function(problem, factors, mode, rows) {
  found <- factors[[mode]]
  blank <- if (problem$barrier) colMeans(found) else 0
  factors[[mode]] <- matrix(blank, problem$tensor$dim[mode], ncol(found), byrow = TRUE)
  factors[[mode]][rows, ] <- found
  factors <- within_bounds(problem, factors)
  if (problem$complete) factors else gcp_solve(only_free(problem, mode), factors, "als", 1L)$factors
}

# The best of `starts` searches. If that is NULL, of up to `most`: until two are sure and agree.
best_of_starts <- function(problem, rank, starts, rescues, most) {
  best <- NULL
  agreed <- FALSE
  search <- function(start) {
    run <- widen_and_prune(problem, dominant_components(problem, rank), rank)
    rescue(problem, run, rank, rescues)
  }
  compare <- function(run, start) {
    gain <- (best$objective %||% Inf) - run$objective
    agreed <<- isTRUE(abs(gain) <= worthwhile(problem, run, rank) && run$settled && best$settled)
    if (is.null(best) || is.na(best$objective) || isTRUE(gain > 0)) best <<- run
  }
  run_tasks(starts %||% most, search, compare, is_done = function() agreed && is.null(starts))
  best
}

# Factors near the best optimum that `starts` searches find.
gcp_search <- function(problem, rank, weights, starts, rescues) {
  mode <- longest_mode(problem)
  samples <- search_samples(problem, rank, weights)
  last <- length(samples)
  problem_at <- function(level) {
    if (level == last) problem else problem_rows(problem, mode, samples[[level]])
  }
  part <- problem_at(1)
  most <- min(4, floor(1 / thoroughness(problem, rank)))
  best <- best_of_starts(part, rank, starts, rescues, most)
  level <- 1
  while (level < last) {
    rows <- samples[[level]]
    level <- if (best$settled) last else level + 1
    part <- problem_at(level)
    factors <- extend_rows(part, best$factors, mode, match(rows, samples[[level]]))
    if (best$settled) {
      return(if (problem$barrier) factors else gcp_solve(problem, factors, "als", 1L)$factors)
    }
    run <- gcp_descend(part, factors, search_tolerance(part, rank), 200L)
    best <- rescue(part, c(run, settled = FALSE), rank, rescues)
  }
  best$factors
}
