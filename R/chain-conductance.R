#' Conductance and the bottleneck
#'
#' The conductance is the least chance that the stationary chain leaves a set in one step, given
#' that it is in it, over sets of probability at most 1/2:
#' \eqn{\Phi_* = \min Q(A, A^c) / \pi(A)}, where \eqn{Q(x, y) = \pi(x) P(x, y)}. The best set is the
#' bottleneck.
#'
#' It is exact for a chain of up to 30 states, whose subsets are all tried, and for a birth-death
#' chain of any size. Otherwise the best level set of the slowest mode gives an upper bound, and
#' half the proved gap a lower one. A chain with several closed classes has conductance 0. Transient
#' states have no mass, and are ignored.
#'
#' @inheritParams stationary
#' @param method `"exact"` is an error past the size limit. `"bracket"` gives proved lower and upper
#'   bounds. `"auto"` is exact where it can be.
#' @returns A [labelled number][longsynth_figure] with the details `set` (the bottleneck's states),
#'   `mass` (its stationary probability) and, for a bracket, `lower`.
#' @seealso [conductance_profile()], [gap_bounds()]
#' @inherit example_chain references
#' @examples
#' bottleneck <- conductance(example_chain("barbell", 5))
#' bottleneck
#' bottleneck$set
#' plot(bottleneck)
#' @export
conductance <- function(chain, method = c("auto", "exact", "bracket")) {
  chain <- as_chain(chain)
  method <- rlang::arg_match(method)
  check_several_states(chain)
  closed <- closed_classes(chain)
  if (length(closed) > 1) {
    set <- class_members(chain, closed[1])
    subject <- list(plot = "bottleneck", chain = chain, set = set)
    return(new_figure(0, "Conductance", "exact", subject, set = state_labels(chain, set)))
  }
  if (!is_irreducible(chain)) {
    members <- class_members(chain, closed)
    if (length(members) == 1) {
      check_irreducible(chain)
    }
    chain <- derived_chain(chain, moves_within(chain, members), state_labels(chain, members))
  }
  check_law(chain)
  facts <- chain_facts(chain, environment())
  found <- find_bottleneck(facts, method)
  new_figure(
    found$value,
    "Conductance",
    if (is.null(found$lower)) "exact" else "upper",
    list(plot = "bottleneck", chain = chain, set = found$set),
    set = state_labels(chain, found$set),
    mass = sum(chain$law[found$set]),
    lower = if (!on_cells(chain)) found$lower
  )
}

# The most states for each exact computation: in general, and for a birth-death chain.
exact_limits <- list(
  conductance = c(30, Inf),
  conductance_profile = c(24, 20000),
  spectral_profile = c(20, 2000)
)

use_exact <- function(facts, method, task) {
  limits <- exact_limits[[task]]
  fits <- facts$chain$n <= limits[1 + facts$is_line]
  if (method == "exact" && !fits) {
    abort_input(
      c(
        "Exact enumeration is limited to {format_count(limits[1 + facts$is_line])} states, and this
         chain has {format_count(facts$chain$n)}.",
        i = "Use {.code method = \"bracket\"}."
      ),
      facts$call
    )
  }
  fits && method != "bracket"
}

# A set whose mass is a limit but for rounding is within it.
mass_tolerance <- 1 + 1e-12

find_bottleneck <- function(facts, method) {
  if (!use_exact(facts, method, "conductance")) {
    sweep <- facts$sweep
    best <- which.min(ifelse(sweep$mass <= 0.5 * mass_tolerance, sweep$value, Inf))
    set <- sort(sweep$members(best))
    return(list(value = sweep$value[best], set = set, lower = facts$gap[["lower"]] / 2))
  }
  if (facts$is_line) {
    return(line_bottleneck(facts$chain))
  }
  cuts <- enumerate_cuts(facts, whole_profile = FALSE)
  best <- which.min(cuts$value)
  bits <- as.logical(intToBits(as.integer(cuts$code[best])))
  list(value = cuts$value[best], set = which(bits))
}

# Sets are measured by their mass in `within`, and go up to half of that.
enumerate_cuts <- function(facts, whole_profile, within = NULL) {
  chain <- facts$chain
  check_positive_law(chain, facts$call)
  weight <- if (is.null(within)) chain$law else chain$law * (seq_len(chain$n) %in% within)
  options <- list(
    weight = weight,
    max_mass = sum(weight) / 2 * mass_tolerance,
    whole_profile = whole_profile,
    intervals = facts$is_line
  )
  .Call(ffi_chain_cuts, facts$flows, options)
}

# The best set of a birth-death chain reaches one end. Its mass is carried as a multiple of its
# inner state's, which holds where the law itself underflows.
line_bottleneck <- function(chain) {
  n <- chain$n
  is_up <- move_targets(chain) > move_sources(chain)
  from_end <- function(out, back, law) {
    count <- sum(cumsum(law[-n]) <= 0.5 * mass_tolerance)
    size <- rep(1, count)
    for (i in seq_len(count)[-1]) {
      size[i] <- 1 + size[i - 1] * (back[i - 1] / out[i - 1])
    }
    out[seq_len(count)] / size
  }
  left <- from_end(chain$rate[is_up], chain$rate[!is_up], chain$law)
  right <- from_end(rev(chain$rate[!is_up]), rev(chain$rate[is_up]), rev(chain$law))
  best <- which.min(c(left, right))
  set <- if (best <= length(left)) seq_len(best) else (n + 1 - best + length(left)):n
  list(value = min(left, right), set = set)
}

# The level sets of `f`, from below and then from above, with each one's mass and flow per mass.
sweep_cuts <- function(chain, flows, f) {
  n <- chain$n
  rising <- order(f)
  flow <- .Call(ffi_chain_prefix_cuts, flows, list(position = order(rising) - 1L))[-n]
  mass <- c(cumsum(chain$law[rising])[-n], cumsum(chain$law[rev(rising)])[-n])
  list(
    mass = mass,
    value = ifelse(mass >= min_usable_law, c(flow, rev(flow)) / mass, Inf),
    members = function(i) if (i < n) rising[seq_len(i)] else rev(rising)[seq_len(i - n + 1)]
  )
}
