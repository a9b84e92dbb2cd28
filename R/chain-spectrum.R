# The spectrum of I - P for a reversible chain with at least two states, as a list:
#   gap, top    the least eigenvalue after 0, and the largest (which may be left at a bound if it
#               cannot decide the absolute gap)
#   side        the label of `gap`
#   error       what rounding may have added to `gap`, or taken from it
#   reduction   for a small chain, all eigenvalues and the means to their vectors
#   inverse     the same for the pseudo-inverse, if the gap is too small for `reduction` to resolve
#   vector      for a large chain, if asked for, the eigenvector of the gap

max_spectrum_states <- 1000

reversible_spectrum <- function(chain, vector = FALSE) {
  if (chain$n <= max_spectrum_states) dense_spectrum(chain) else sparse_spectrum(chain, vector)
}

# What a backward stable method may add to any eigenvalue, with room to spare.
eigenvalue_error <- function(n, top) 8 * (n + 4) * .Machine$double.eps * top

grounded_plan <- function(chain) elimination_plan(chain, last = which.max(chain$law))

dense_spectrum <- function(chain) {
  reduction <- .Call(ffi_chain_spectrum, chain)
  if (is.null(reduction)) {
    abort_input("The chain's rates are too extreme to compute with. Rescale its time.", NULL)
  }
  top <- reduction$values[chain$n]
  found <- list(gap = reduction$values[2], top = top, side = "exact", reduction = reduction)
  found$error <- eigenvalue_error(chain$n, top)
  if (found$gap < 1e-6 * top) {
    found$inverse <- .Call(ffi_chain_inverse_spectrum, chain, grounded_plan(chain), sqrt(chain$law))
    found$gap <- 1 / (found$inverse$values[chain$n] %||% Inf)
    found$error <- if (found$gap > 0) eigenvalue_error(chain$n^2, found$gap) else 1e-290
  }
  found
}

# Eigenpairs 2 to `last`, from whichever reduction resolves them.
slow_eigenpairs <- function(spectrum, last) {
  n <- length(spectrum$reduction$values)
  if (is.null(spectrum$inverse)) {
    vectors <- .Call(ffi_chain_eigenvectors, spectrum$reduction, 2, last)
    return(list(values = spectrum$reduction$values[2:last], vectors = vectors))
  }
  vectors <- .Call(ffi_chain_eigenvectors, spectrum$inverse, n + 2 - last, n)
  values <- 1 / spectrum$inverse$values[n:(n + 2 - last)]
  list(values = values, vectors = vectors[, (last - 1):1, drop = FALSE])
}

# The function of the states that decays most slowly.
slowest_mode <- function(chain, spectrum = reversible_spectrum(chain, vector = TRUE)) {
  vector <- spectrum$vector %||% slow_eigenpairs(spectrum, 2)$vectors[, 1]
  vector / sqrt(pmax(chain$law, min_usable_law))
}

variance_under <- function(law, f) sum(law * (f - sum(law * f))^2)

# One minus the largest modulus of an eigenvalue of P other than 1.
absolute_gap <- function(chain, spectrum) {
  if (chain$continuous) {
    return(spectrum$gap)
  }
  if (closed_period(chain) > 1) {
    return(0)
  }
  # A nearly periodic chain must not round to a periodic one.
  min(spectrum$gap, max(2 - spectrum$top, 2 * min(chain$hold), .Machine$double.eps))
}

# A proved lower bound on the gap.
certified_gap <- function(chain, spectrum, by_trees = gap_by_paths(chain, tree = TRUE)) {
  gap <- spectrum$gap
  if (spectrum$side == "exact") {
    return(max(gap - spectrum$error, 0))
  }
  plan <- elimination_plan(chain)
  by_inertia <- if (can_eliminate(plan, quick = TRUE)) {
    bisect_eigenvalue(chain, plan, 2, gap, (1 - 1e-4) * gap, 1e-2 * gap)$proved
  }
  is_tight <- isTRUE(by_inertia > gap / 2)
  by_paths <- if (!is_tight && min(chain$law) >= min_usable_law) by_trees
  max(by_inertia, by_paths, 0)
}

# Proved bounds on one plus the least eigenvalue of P.
certified_floor <- function(chain, spectrum) {
  if (chain$continuous) {
    return(c(lower = Inf, upper = Inf))
  }
  error <- eigenvalue_error(chain$n, 2)
  lazy <- 2 * min(chain$hold)
  if (closed_period(chain) > 1) {
    return(c(lower = 0, upper = 0))
  }
  if (spectrum$side == "exact") {
    return(c(lower = max(lazy, 2 - spectrum$top - error), upper = 2 - spectrum$top + error))
  }
  plan <- if (lazy < spectrum$gap) elimination_plan(chain)
  by_inertia <- if (!is.null(plan) && can_eliminate(plan, quick = TRUE)) {
    guess <- 2 - 0.99 * absolute_gap(chain, spectrum)
    2 - bisect_eigenvalue(chain, plan, chain$n, 2, guess, 1.999)$high - error
  }
  c(lower = max(lazy, by_inertia), upper = 2)
}

# The pair that src/chains/paths.h takes. One whose lengths could overflow gives way to the other,
# or to NA.
path_exponents <- function(flows, exponent = NULL) {
  exponents <- as.double(exponent %||% c(0, 0.5))
  usable <- exponents == 0 | 2 * abs(exponents) * max(abs(log10(range(flows$rate)))) < 100
  exponents[usable][c(1, max(sum(usable), 1))]
}

# Paths between all pairs of states, or with `tree` only from a few. The variance is at most the
# mean square distance from any one value, so any sources will do; more of them spread the load.
gap_by_paths <- function(chain, exponents = path_exponents(flows), tree = FALSE) {
  flows <- stationary_flows(chain)
  gap_from <- function(sources, supply) {
    options <- list(exponents = exponents, sources = sources - 1L, supply = supply, law = chain$law)
    (1 - 1e-9) / .Call(ffi_chain_paths_to_all, flows, options)
  }
  if (!tree) {
    return(gap_from(seq_len(chain$n), chain$law))
  }
  count <- min(max(5e7 %/% length(chain$to), 2), chain$n)
  spaced <- findInterval((seq_len(count) - 0.5) / count, cumsum(chain$law)[-chain$n]) + 1L
  # Several trees may use a move in both directions, which costs a factor of 2.
  max(gap_from(which.max(chain$law), 1), gap_from(spaced, rep(2 / count, count)))
}
