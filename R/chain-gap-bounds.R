#' Bounds on the spectral gap
#'
#' Each gives a table of bounds on the gap of `chain`, beside the gap itself. [mixing_theorems]
#' states the theorems.
#'
#' * `gap_bounds()` uses the chain alone: Cheeger's and Lawler and Sokal's inequalities, canonical
#'   paths, power sums and, for a [lazy_chain()], the gap of the chain that was made lazy.
#' * `compare_chains()` uses the gap of a `reference` chain.
#' * `decomposition_bounds()` uses the gaps of the chain's pieces and of their
#'   [projection][projected_chain].
#'
#' `chain` must be irreducible. For the last two, it and `reference` must also be reversible. Paths
#' are those with the fewest moves. Where the states times the moves exceed 1e9, they start from
#' only some states: fewer as the moves grow.
#'
#' @inheritParams lazy_chain
#' @param exponent The number \eqn{a} for which a move of flow \eqn{Q} has length \eqn{Q^{-2a}}.
#'   `NULL` takes the better of 0 and 1/2.
#' @param reference Another chain. It must have the same states in the same order, unless `map` is
#'   given.
#' @param map A matrix, with a row for each state of `reference` and a column for each state of
#'   `chain`, that turns a function on `chain` into one on `reference`. Its rows must have equal
#'   sums. Both chains are limited to 1,000 states.
#' @param slack The constant \eqn{B \ge 0} in the comparison through `map`.
#' @param components For a Metropolis chain from `markov_chain(target = )`: a matrix with a row for
#'   each state, whose columns are the weighted densities of a mixture that sum to the target (or to
#'   a multiple of it). Neighbouring columns must overlap.
#' @returns A data frame of class `longsynth_bounds`, as for [mixing_bounds()].
#' @inherit mixing_theorems references
#' @examples
#' path <- example_chain("path", 12)
#' gap_bounds(path)
#' compare_chains(path, example_chain("complete", 12))
#' decomposition_bounds(path, blocks = rep(1:3, each = 4))
#' decomposition_bounds(path, blocks = list(1:8, 5:12))
#'
#' parts <- cbind(dnorm(1:12, 4, 2), dnorm(1:12, 9, 2))
#' decomposition_bounds(markov_chain(path, target = rowSums(parts)), components = parts)
#' @export
gap_bounds <- function(chain, exponent = NULL) {
  chain <- as_chain(chain)
  check_number(exponent, -10, 10, allow_null = TRUE)
  rules <- list(
    Cheeger = function(facts) {
      note <- sprintf("Conductance %.3g", facts$bottleneck$value)
      c(
        bound("lower", cheeger_gap(facts)),
        upper_bound(2 * max(facts$bottleneck$value, 1e-300), note)
      )
    },
    `Lawler-Sokal` = gap_by_balanced_cuts,
    `canonical paths` = function(facts) bound("lower", best_paths_gap(facts, exponent)),
    `power sums` = function(facts) {
      sums <- power_sum_gaps(facts, absolute = FALSE)
      note <- sprintf("Power %.4g", sums$power)
      c(bound("lower", sums$lower, note), upper_bound(sums$upper, note))
    },
    laziness = gap_by_laziness
  )
  gap_table(chain, rules)
}

gap_table <- function(chain, rules, call = caller_env()) {
  check_irreducible(chain, call)
  check_several_states(chain, call)
  computed <- if (chain$n <= max_spectrum_states) {
    list(exact = function(facts) bound("exact", facts$spectrum$gap))
  } else {
    list(Lanczos = function(facts) {
      c(bound("lower", facts$gap[["lower"]], "Certified"), upper_bound(facts$gap[["upper"]]))
    })
  }
  bounds_table(c(computed, rules), chain, "Spectral gap", chain_facts(chain, call))
}

# Proved bounds on any chain's gap. A single state has no mode to decay, and gets `if_single`.
gap_range <- function(chain, if_single = 2) {
  if (chain$n == 1 || !is_irreducible(chain)) {
    return(c(lower = 1, upper = 1) * if (chain$n == 1) if_single else 0)
  }
  chain_facts(chain, NULL)$gap
}

cheeger_gap <- function(facts) {
  found <- facts$bottleneck
  cheeger_floor(facts$chain, found$lower %||% found$value)
}

best_paths_gap <- function(facts, exponent = NULL) {
  chain <- facts$symmetric
  check_positive_law(chain, facts$call)
  # Demands are products of two probabilities, which must not underflow.
  tree <- chain$n * as.double(length(chain$to)) > 1e9 || min(chain$law) < 1e-100
  exponents <- usable_exponents(facts$flows, exponent)
  if (tree && is.null(exponent)) facts$tree_gap else gap_by_paths(chain, exponents, tree)
}

usable_exponents <- function(flows, exponent) {
  exponents <- path_exponents(flows, exponent)
  needs(
    !anyNA(exponents) && min(flows$rate) > 1e-300,
    "The chain's flows are too small for this `exponent`."
  )
  exponents
}

gap_by_balanced_cuts <- function(facts) {
  cuts <- facts$cuts
  least <- min(cuts$lower / (1 - cuts$mass))
  most <- min(cuts$upper / (1 - cuts$mass))
  c(
    bound("lower", cheeger_floor(facts$chain, least / 2)),
    upper_bound(most, sprintf("k = %.3g", most))
  )
}

gap_by_laziness <- function(facts) {
  chain <- facts$chain
  needs(!is.null(chain$alpha), "Needs a chain from lazy_chain().")
  eager <- derived_chain(chain, completed_moves(scale_moves(chain, 1 / (1 - chain$alpha))))
  gap <- gap_range(eager) * (1 - rev(range(chain$alpha)))
  c(bound("lower", gap[["lower"]]), upper_bound(gap[["upper"]]))
}

needs_dense_spectrum <- function(chain) {
  needs(chain$n <= max_spectrum_states, sprintf("Needs at most %d states.", max_spectrum_states))
}

# What the power sums at a high power say of the gap, or of the absolute gap. Each side rounds the
# eigenvalues its own way.
power_sum_gaps <- function(facts, absolute) {
  chain <- facts$chain
  needs_reversible(chain)
  needs_dense_spectrum(chain)
  gaps <- facts$spectrum$reduction$values[-1]
  error <- eigenvalue_error(chain$n, facts$spectrum$top)
  least <- pmin(facts$gap, facts$floor)
  if (!chain$continuous) {
    needs(absolute || max(gaps) <= 1 + error, "Needs a chain with no negative eigenvalue.")
    gaps <- pmin(gaps, 2 - gaps)
  }
  needs(least[["lower"]] > 0, "Needs the least eigenvalue to be provably above -1.")
  as_rate <- function(gap) if (chain$continuous) gap else -log1p(-pmin(gap, 1 - 1e-10))
  as_gap <- function(rate) if (chain$continuous) rate else -expm1(-rate)
  slow <- as_rate(pmax(gaps - error, least[["lower"]]))
  fast <- as_rate(pmax(gaps + error, least[["upper"]]))
  # At this power the sum is at most 1 / (4 n).
  power <- 2 * round_up_time(chain, log(2 * chain$n) / min(slow))
  weight <- exp(-power * (fast - min(fast)))
  stride <- if (absolute) 2 else 1
  lost <- sum(weight * -expm1(-stride * fast)) / sum(weight)
  list(
    power = power,
    lower = as_gap(min(slow) - log(sum(exp(-power * (slow - min(slow))))) / power),
    upper = if (chain$continuous) {
      stats::weighted.mean(fast, weight)
    } else {
      as_gap(-log1p(-lost) / stride)
    }
  )
}
