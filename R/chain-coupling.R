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
#' @inheritParams gcp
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
#' coupling_time(chain, seed = 1)
#' power_sums(chain, c(4, 16))
#' power_sums(chain, c(4, 16), runs = 1e5, seed = 1)
#' @export
coupling_time <- function(
  chain,
  eps = 0.25,
  start = NULL,
  runs = 1000,
  level = 0.95,
  horizon = NULL,
  seed = NULL
) {
  chain <- as_chain(chain)
  check_number(eps, 0, 1, open = TRUE)
  check_whole_number(runs, 10, 1e6)
  check_number(level, 0, 1, open = TRUE)
  check_whole_number(horizon, 1, 1e9, allow_null = TRUE)
  check_seed(seed)
  local_optional_seed(seed)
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
