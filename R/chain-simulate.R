#' Simulate a Markov chain
#'
#' @param object A chain from [markov_chain()].
#' @param nsim The number of paths.
#' @param seed A seed for this call alone, or `NULL` to use the session's random numbers.
#' @param steps The number of steps or, in continuous time, of jumps. All paths together may have up
#'   to 100 million.
#' @param start A state, by name or position, or a probability for each state. `NULL` takes the
#'   stationary law.
#' @param ... Must be empty.
#' @returns A data frame with the `path`, the `time` and the `state`: a factor if the states have
#'   names, and otherwise a position. A path in continuous time ends if it is absorbed.
#' @examples
#' paths <- simulate(example_chain("cycle", 4), nsim = 20, seed = 1, steps = 500)
#' round(as.matrix(markov_chain(paths, state = "state", id = "path")), 2)
#' @export
simulate.longsynth_chain <- function(
  object,
  nsim = 1,
  seed = NULL,
  steps = 100,
  start = NULL,
  ...
) {
  rlang::check_dots_empty()
  chain <- as_chain(object)
  check_whole_number(nsim, 1, 1e8)
  check_whole_number(steps, 0, 1e8 %/% nsim)
  check_seed(seed)
  local_optional_seed(seed)
  if (is.null(start) && is.null(chain$law)) {
    abort_input(
      "The chain has no single stationary law, so give a {.arg start}.",
      rlang::current_env()
    )
  }
  law <- start_law(chain, start) %||% chain$law
  jumps <- if (chain$continuous) scale_moves(chain, 1 / pmax(chain$exit, 1e-300)) else chain
  state <- .Call(ffi_chain_trace, completed_moves(jumps), walks_from(draw_states(law, nsim), steps))
  time <- rep(0:steps, nsim)
  if (chain$continuous) {
    waits <- matrix(stats::rexp(length(state)) / chain$exit[state], steps + 1)
    time <- c(apply(rbind(0, waits[-(steps + 1), , drop = FALSE]), 2, cumsum))
  }
  if (!is.null(chain$states)) {
    state <- structure(state, levels = as.character(chain$states), class = "factor")
  }
  columns <- list(path = rep(seq_len(nsim), each = steps + 1), time = time, state = state)
  list2DF(if (chain$continuous) lapply(columns, `[`, is.finite(time)) else columns)
}

draw_states <- function(law, count) {
  findInterval(stats::runif(count) * sum(law), cumsum(law)[-length(law)]) + 1L
}

walks_from <- function(from, steps, ...) {
  list(from = from, steps = steps, seed = draw_seed(), threads = thread_count(), ...)
}

#' Estimate mixing by simulation
#'
#' `coupling_time()` runs the chain from a state beside a stationary copy. At each step the two are
#' as likely as possible to move to the same state, and otherwise move independently. The time by
#' which they have met with probability `1 - eps` is at least the total variation [mixing_time()].
#' So the upper confidence limit is also one for the mixing time; the lower limit is not.
#'
#' `power_sums()` gives \eqn{s_k = tr(P^k) - 1}, the sum of the \eqn{k}th powers of the eigenvalues
#' other than 1. With `runs`, it is estimated from walks of \eqn{k - 1} steps from uniform starts,
#' each scored by its chance of stepping back to its start (after Qin, Hobert and Khare, 2019). For
#' a reversible chain and even \eqn{k}, \eqn{\sqrt{s_{k + 2} / s_k} \le \lambda_* \le s_k^{1/k}}. If
#' the chain is half-lazy or in continuous time, then for every \eqn{k},
#' \eqn{s_{k + 1} / s_k \le \lambda_2 \le s_k^{1/k}}.
#'
#' @inheritParams mixing_time
#' @param eps The total variation distance.
#' @param start A state, or a probability for each state. `NULL` takes the slowest of all states or,
#'   past 200 states, of 20 extreme ones; the limits then cover only those.
#' @param runs The number of runs from each start, or for each power. For `power_sums()`, `NULL`
#'   gives exact sums, for up to 1,000 states.
#' @param level The confidence level of the limits.
#' @param horizon The steps after which a run is given up, and counts as infinite. `NULL` allows 2e8
#'   steps in all.
#' @param k Powers or, in continuous time, times.
#' @returns `coupling_time()` gives a [labelled number][longsynth_figure] with the details `limits`
#'   (distribution-free, from order statistics) and `level`.
#'
#'   `power_sums()` gives a data frame with `k`, the sum's `value`, its `lower` and `upper` limits
#'   (from the normal approximation), the bounds `gap_lower` and `gap_upper` on the absolute gap
#'   that follow from those limits (`NA` where the inequalities do not apply), and
#'   [`side`][longsynth_figure].
#' @inherit mixing_theorems references
#' @examples
#' chain <- example_chain("cycle", 10)
#' set.seed(1)
#' coupling_time(chain)
#' power_sums(chain, c(4, 16))
#' power_sums(chain, c(4, 16), runs = 1e5)
#' @export
coupling_time <- function(
  chain,
  eps = 0.25,
  start = NULL,
  runs = 1000,
  level = 0.95,
  horizon = NULL
) {
  chain <- as_chain(chain)
  check_number(eps, 0, 1, open = TRUE)
  check_whole_number(runs, 10, 1e6)
  check_number(level, 0, 1, open = TRUE)
  check_whole_number(horizon, 1, 1e9, allow_null = TRUE)
  goal <- mixing_goal(chain, eps, "tv", start)
  check_law(chain)
  starts <- if (is.null(start)) likely_worst_states(chain) else list(NULL)
  horizon <- horizon %||% ceiling(2e8 / (runs * length(starts)))
  tail <- (1 - level) / 2
  # Only the slowest start's upper limit has to hold, but any start could set the lower one.
  ranks <- c(
    ceiling(runs * (1 - eps)),
    stats::qbinom(tail / length(starts), runs, 1 - eps),
    stats::qbinom(1 - tail, runs, 1 - eps) + 1
  )
  found <- c(0, 0, 0)
  for (state in starts) {
    from <- if (is.null(state)) draw_states(goal$start, runs) else rep(state, runs)
    met <- meeting_times(chain, from, horizon)
    found <- pmax(found, c(0, sort(met), Inf)[ranks + 1])
    if (found[1] == Inf) break
  }
  new_figure(
    found[1],
    sprintf("Time to couple with probability %g", 1 - eps),
    "estimate",
    list(plot = "time", chain = chain, goal = goal),
    limits = c(if (is.finite(found[2])) found[2] else 0, found[3]),
    level = level,
    note = if (found[1] == Inf) sprintf("Too few runs met in %s steps.", format_count(horizon))
  )
}

likely_worst_states <- function(chain) {
  if (chain$n <= 200) {
    return(seq_len(chain$n))
  }
  along <- if (is_irreducible(chain)) order(chain_facts(chain, NULL)$mode) else seq_len(chain$n)
  unique(c(order(chain$log_law)[1:10], utils::head(along, 5), utils::tail(along, 5)))
}

# A continuous chain is coupled at the ticks of a clock fast enough to make it half-lazy.
lazy_clock <- function(chain) 2 * fastest_exit(chain)

ticking_moves <- function(chain) {
  if (chain$continuous) uniformized_moves(chain, lazy_clock(chain)) else chain
}

meeting_times <- function(chain, from, horizon) {
  walks <- walks_from(from, horizon, partner = draw_states(chain$law, length(from)))
  met <- .Call(ffi_chain_couple, ticking_moves(chain), walks)
  if (chain$continuous) {
    met[is.finite(met)] <- stats::rgamma(
      sum(is.finite(met)),
      met[is.finite(met)],
      lazy_clock(chain)
    )
  }
  met
}

#' @rdname coupling_time
#' @export
power_sums <- function(chain, k = c(2, 4, 8, 16), runs = NULL, level = 0.95) {
  chain <- as_chain(chain)
  check_times(k, chain, if (chain$continuous) 0 else 1)
  check_whole_number(runs, 10, 1e7, allow_null = TRUE)
  check_number(level, 0, 1, open = TRUE)
  is_positive <- chain$continuous || is_half_lazy(chain)
  stride <- if (chain$continuous) 1 / fastest_exit(chain) else 2 - is_positive
  sums <- if (is.null(runs)) {
    exact_power_sums(chain, c(k, k + stride))
  } else {
    estimated_power_sums(chain, c(k, k + stride), runs, level)
  }
  here <- lapply(sums, `[`, seq_along(k))
  applies <- ifelse(chain$reversible & (is_positive | k %% 2 == 0), 1, NA)
  as_gap <- function(log_value) {
    applies * pmax(if (chain$continuous) -log_value else -expm1(log_value), 0)
  }
  log_upper <- log(pmax(here$upper, 1e-300))
  log_next <- log(pmax(sums$lower[-seq_along(k)], 0))
  table_of(
    k = k,
    value = here$value,
    lower = here$lower,
    upper = here$upper,
    gap_lower = as_gap(ifelse(k > 0, log_upper / k, 0)),
    gap_upper = as_gap((log_next - log_upper) / stride),
    side = if (is.null(runs) && !on_cells(chain)) "exact" else "estimate"
  )
}

exact_power_sums <- function(chain, k, call = caller_env()) {
  if (chain$n > max_spectrum_states) {
    abort_input(
      "Exact power sums are limited to {max_spectrum_states} states: give {.arg runs}.",
      call
    )
  }
  shift <- if (chain$reversible && chain$n > 1) {
    -dense_spectrum(chain)$reduction$values
  } else {
    shifted_eigenvalues(chain)
  }
  shift <- shift[-which.min(Mod(shift))]
  value <- vapply(
    k,
    function(k) Re(sum(if (chain$continuous) exp(k * shift) else (1 + shift)^k)),
    1
  )
  error <- eigenvalue_error(chain$n, 2 * fastest_exit(chain))
  moved <- function(by) {
    vapply(k, FUN.VALUE = 1, function(k) {
      sum(if (chain$continuous) exp(k * (Re(shift) + by)) else pmax(Mod(1 + shift) + by, 0)^k)
    })
  }
  list(
    value = value,
    lower = value - (moved(0) - moved(-error)),
    upper = value + (moved(error) - moved(0))
  )
}

estimated_power_sums <- function(chain, k, runs, level, call = caller_env()) {
  ticks <- if (chain$continuous) lazy_clock(chain) * k else k
  if (sum(ticks) * runs > 1e10) {
    abort_input("{.arg k} and {.arg runs} ask for over 1e10 steps. Lower one of them.", call)
  }
  moves <- ticking_moves(chain)
  width <- stats::qnorm((1 + level) / 2)
  sums <- vapply(ticks, FUN.VALUE = numeric(3), function(ticks) {
    steps <- if (chain$continuous) stats::rpois(runs, ticks) else rep(ticks, runs)
    walks <- walks_from(sample.int(chain$n, runs, replace = TRUE), pmax(steps - 1, 0))
    chance <- ifelse(steps == 0, 1, .Call(ffi_chain_returns, moves, walks))
    # The second term keeps the limits honest when returns are too rare to show their spread.
    error <- width * stats::sd(chance) / sqrt(runs) + width^2 * max(moves$hold, moves$rate) / runs
    chain$n * (mean(chance) + c(0, -error, error)) - 1
  })
  list(value = sums[1, ], lower = sums[2, ], upper = sums[3, ])
}
