# The spectrum of a large reversible chain, in the form that chain-spectrum.R describes.

sparse_spectrum <- function(chain, vector) {
  top_bound <- 2 * max(chain$exit)
  wanted_top <- if (chain$continuous || closed_period(chain) > 1) 0 else top_bound
  step_cost <- length(chain$to) + 4 * chain$n
  max_steps <- min(max(300, 1e11 %/% step_cost), 50000)
  direct <- function(steps, with_vector = vector) {
    run_lanczos(chain, NULL, min(steps, max_steps), with_vector, wanted_top)
  }
  found <- if (spreads_quickly(chain)) direct(600)
  if (!is_resolved(chain, found)) {
    found <- planned_gap(chain, vector, direct, step_cost)
  }
  top <- if (wanted_top <= 2 - found$gap) {
    min(top_bound, 2)
  } else if (!is.null(found$thin_plan)) {
    width <- 1e-9 * found$gap + 1e-15
    bisect_eigenvalue(chain, found$thin_plan, chain$n, top_bound, 2 - found$gap, width)$high
  } else {
    (if (found$top > 0) found else direct(Inf, FALSE))$top
  }
  list(
    gap = found$gap,
    top = top,
    side = "upper",
    error = 1e-6 * found$gap + 1e-300,
    settled = found$gap_settled,
    vector = found$vector
  )
}

run_lanczos <- function(chain, plan, max_steps, vector, top_bound = 0) {
  options <- list(
    root = sqrt(chain$law),
    # Scaling at every step beats making the matrix symmetric only if rows are long.
    from_rates = length(chain$to) > 8 * chain$n && min(chain$law) >= min_usable_law,
    max_steps = max_steps,
    vector = vector,
    top_bound = top_bound
  )
  .Call(ffi_chain_lanczos, chain, plan, options)
}

bisect_eigenvalue <- function(chain, plan, index, high, guess, width) {
  search <- list(index = index, high = high, guess = guess, width = width)
  .Call(ffi_chain_bisect, chain, plan, search)
}

# Whether a few steps lead to thousands of states. Such a chain is seldom cheap to eliminate, and
# planning that can cost as much as the whole Lanczos run.
spreads_quickly <- function(chain) {
  states <- 1L
  for (step in 1:12) {
    first <- chain$start[states]
    states <- unique(chain$to[sequence(chain$start[states + 1L] - first, first + 1L)]) + 1L
    if (length(states) > min(2000, chain$n / 4)) {
      return(TRUE)
    }
  }
  FALSE
}

is_above_rounding <- function(chain, gap) isTRUE(gap > 1e-7 * max(chain$exit))

is_resolved <- function(chain, found) is_above_rounding(chain, found$gap) && found$gap_settled

# Plain Lanczos needs many steps just when a chain is long and thin, and so is cheap to eliminate.
# It gets as long as elimination would take, and then gives way.
planned_gap <- function(chain, vector, direct, step_cost) {
  plan <- grounded_plan(chain)
  steps <- if (can_eliminate(plan)) plan$work %/% (2 * step_cost) else Inf
  found <- if (steps >= 50) direct(steps)
  if (is_resolved(chain, found)) {
    return(found)
  }
  if (isTRUE(found$gap_settled) && !can_eliminate(plan, quick = TRUE)) {
    found <- refined_gap(chain, if (vector) found else direct(steps, TRUE))
    if (found$gap_settled) {
      return(found)
    }
  }
  if (can_eliminate(plan)) {
    return(gap_by_elimination(chain, plan, vector, is_thin = steps < 500))
  }
  found
}

# The Dirichlet form has no cancellation, so it sees below the rounding in a Ritz value.
refined_gap <- function(chain, found) {
  f <- slowest_mode(chain, found)
  found$gap <- energy(chain, f) / variance_under(chain$law, f)
  found$gap_settled <- found$gap > 1e-20 * max(chain$exit)
  found
}

gap_by_elimination <- function(chain, plan, vector, is_thin) {
  found <- run_lanczos(chain, plan, if (is_thin) 40 else 1000, vector)
  gap <- found$gap
  if (!found$gap_settled && is_thin && is_above_rounding(chain, gap)) {
    # A drift leaves a crowd of eigenvalues just above the gap, which only counting separates.
    found$gap <- bisect_eigenvalue(
      chain,
      elimination_plan(chain),
      2,
      gap,
      0.99 * gap,
      1e-9 * gap
    )$high
    found$gap_settled <- TRUE
  } else if (!found$gap_settled && is_thin) {
    found <- run_lanczos(chain, plan, 2000, vector)
  }
  if (vector && gap == 0) {
    found$vector <- sqrt(chain$law) * order(plan$order)
  }
  found$thin_plan <- if (is_thin) plan
  found
}
