#' Spectral and conductance profiles
#'
#' A profile shows how easily the chain leaves sets of each size. At mass \eqn{v} it is a minimum
#' over the sets \eqn{A} with \eqn{0 < \pi(A) \le v}, so it falls in steps as \eqn{v} grows.
#'
#' * The spectral profile \eqn{\Gamma(v)} minimises \eqn{E(f) / Var(f)} over \eqn{f \ge 0} that
#'   vanish outside \eqn{A}. It ends at the gap.
#' * The Dirichlet profile \eqn{\Lambda(v)} minimises the least eigenvalue of \eqn{I - P} on
#'   \eqn{A}. It satisfies \eqn{\Lambda \le \Gamma \le \Lambda / (1 - v)}.
#' * The conductance profile \eqn{\Phi(v)} minimises \eqn{Q(A, A^c) / \pi(A)}. It is held constant
#'   from \eqn{v = 1/2}, where it is the [conductance()].
#'
#' A chain that is not reversible has the profiles of \eqn{(P + P^*) / 2}. The chain must be
#' irreducible, with every stationary probability at least 1e-290.
#'
#' | Exact up to | In general | Birth-death chains |
#' |---|---|---|
#' | `spectral_profile()` | 20 states | 2,000 states |
#' | `conductance_profile()` | 24 states | 20,000 states |
#'
#' Larger chains get a proved bracket. Its top comes from single states and the level sets of the
#' slowest mode. Its bottom is the best of the proved gap, the log-Sobolev inequality that the gap
#' implies, each state's chance of escape and, up to 1,000 states, the slowest eigenvectors and the
#' chances of return.
#'
#' @inheritParams conductance
#' @param type `"variance"` for \eqn{\Gamma}, or `"dirichlet"` for \eqn{\Lambda}.
#' @param at Masses at which to read the profile. `NULL` gives every step. Below the least mass of a
#'   state there is no set, and the profile is `Inf`.
#' @param within States \eqn{\Omega} by which to measure sets: the profile then minimises
#'   \eqn{Q(A, A^c) / \pi(A \cap \Omega)} over all \eqn{A} with
#'   \eqn{\pi(A \cap \Omega) \le \min(v, \pi(\Omega) / 2)}. It must be exact.
#' @returns A data frame of class `longsynth_profile`. From each `mass` up to the next, the profile
#'   lies between `lower` and `upper`. `value` repeats `upper`, and [`side`][longsynth_figure]
#'   labels it. It has a [plot()][plot.longsynth_chain] method.
#' @inherit mixing_theorems references
#' @examples
#' chain <- example_chain("barbell", 4)
#' spectral_profile(chain)
#' conductance_profile(chain, at = c(0.25, 0.5))
#' plot(spectral_profile(example_chain("cube", 6)))
#' @export
spectral_profile <- function(
  chain,
  at = NULL,
  type = c("variance", "dirichlet"),
  method = c("auto", "exact", "bracket")
) {
  type <- rlang::arg_match(type)
  method <- rlang::arg_match(method)
  facts <- profile_facts(chain, at)
  label <- if (type == "variance") "Spectral profile" else "Dirichlet profile"
  profile_table(find_spectral_profile(facts, type, method), facts$chain, at, label)
}

#' @rdname spectral_profile
#' @export
conductance_profile <- function(
  chain,
  at = NULL,
  within = NULL,
  method = c("auto", "exact", "bracket")
) {
  method <- rlang::arg_match(method)
  facts <- profile_facts(chain, at)
  within <- if (!is.null(within)) state_index(facts$chain, within)
  steps <- find_conductance_profile(facts, method, within)
  profile_table(steps, facts$chain, at, "Conductance profile")
}

profile_facts <- function(chain, at, call = caller_env()) {
  chain <- as_chain(chain, call = call)
  if (!is.null(at) && !(is.numeric(at) && length(at) > 0 && isTRUE(all(at > 0)))) {
    abort_input("{.arg at} must hold positive masses, not {describe_value(at)}.", call)
  }
  check_several_states(chain, call)
  check_positive_law(chain, call)
  chain_facts(chain, call)
}

# Inside the package a profile is `steps`: a list of `mass`, `lower`, `upper` and `exact`.
profile_table <- function(steps, chain, at, label) {
  mass <- at %||% steps$mass
  upper <- if (is.null(at)) steps$upper else step_value(steps$mass, steps$upper, at)
  lower <- if (is.null(at)) steps$lower else step_value(steps$mass, steps$lower, at)
  side <- if (on_cells(chain)) {
    "estimate"
  } else if (steps$exact) {
    "exact"
  } else {
    "upper"
  }
  table <- table_of(mass = mass, value = upper, lower = lower, upper = upper, side = side)
  structure(table, label = label, class = c("longsynth_profile", "data.frame"))
}

step_value <- function(mass, value, at) c(Inf, value)[findInterval(at * mass_tolerance, mass) + 1]

# The steps of the least value among sets up to each mass.
record_steps <- function(mass, value) {
  rising <- order(mass)
  mass <- mass[rising]
  value <- cummin(value[rising])
  falls <- value < c(Inf, value[-length(value)]) / mass_tolerance
  mass <- mass[falls]
  is_last <- c(mass[-1], Inf)[seq_along(mass)] > mass * (1 + 1e-14)
  value <- value[falls][is_last]
  list(mass = mass[is_last], lower = value, upper = value, exact = TRUE)
}

find_conductance_profile <- function(facts, method, within = NULL) {
  if (!use_exact(facts, if (is.null(within)) method else "exact", "conductance_profile")) {
    return(facts$bracket$conductance)
  }
  cuts <- enumerate_cuts(facts, whole_profile = TRUE, within)
  record_steps(cuts$mass, cuts$value)
}

find_spectral_profile <- function(facts, type, method) {
  chain <- facts$chain
  check_positive_law(chain, facts$call)
  if (!use_exact(facts, method, "spectral_profile")) {
    return(facts$bracket[[type]])
  }
  sets <- if (facts$is_line) proper_intervals(chain$law) else proper_subsets(chain$law)
  rising <- order(sets$mass)
  options <- list(
    code = sets$code[rising],
    law = chain$law,
    intervals = facts$is_line,
    by_variance = type == "variance",
    ceiling = 4 * max(chain$exit)
  )
  gaps <- .Call(ffi_chain_set_gaps, facts$flows, options)
  whole <- if (type == "variance") facts$spectrum$gap else 0
  kept <- is.finite(gaps)
  # Where a set's gap is a repeated eigenvalue, as the chain's often is, it has only 8 digits.
  gaps <- ifelse(gaps[kept] < whole * (1 + 3e-8), whole, gaps[kept])
  record_steps(c(sets$mass[rising][kept], 1), c(gaps, whole))
}

proper_subsets <- function(law) {
  mass <- Reduce(function(sums, one) c(sums, sums + one), law, 0)
  code <- seq_len(length(mass) - 2)
  list(code = code, mass = mass[code + 1])
}

proper_intervals <- function(law) {
  n <- length(law)
  first <- rep(seq_len(n), n:1)
  mass <- unlist(lapply(seq_len(n), function(from) cumsum(law[from:n])))
  code <- (first - 1L) * n + sequence(n:1, seq_len(n)) - 1L
  list(code = code[-n], mass = mass[-n])
}

# The integral of 1 / (v * profile(v)) from `from` to `to`, for a profile in steps.
profile_integral <- function(mass, value, from, to) {
  width <- log(pmin(c(mass[-1], Inf), to)) - log(pmax(mass, from))
  sum((width / value)[width > 0])
}
