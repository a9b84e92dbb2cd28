#' @rdname gap_bounds
#' @export
compare_chains <- function(chain, reference, exponent = NULL, map = NULL, slack = 0) {
  chain <- as_chain(chain)
  reference <- as_chain(reference)
  check_number(exponent, -10, 10, allow_null = TRUE)
  check_number(slack, 0)
  call <- environment()
  check_reversible(chain)
  check_reversible(reference)
  check_positive_law(chain)
  check_positive_law(reference)
  check_several_states(reference)
  if (is.null(map) && chain$n != reference$n) {
    abort_input(
      "The chains have {chain$n} and {reference$n} states, so they need a {.arg map}.",
      call
    )
  }
  if (!is.null(map)) {
    check_map(map, chain, reference, call)
  }
  known <- gap_range(reference)
  by_forms <- function(constant) {
    share <- min(reference$law / chain$law)
    bound(
      "lower",
      share * known[["lower"]] / constant,
      sprintf("A = %.3g, a = %.3g", constant, share)
    )
  }
  rules <- list(
    `Dirichlet forms` = function(facts) {
      needs_same_states(chain, reference)
      least <- least_ratio(facts$flows, stationary_flows(reference))
      needs(least > 0, "Needs the chain to make every move that `reference` makes.")
      by_forms(1 / least)
    },
    paths = function(facts) {
      needs_same_states(chain, reference)
      demands <- stationary_flows(reference)
      exponents <- usable_exponents(facts$flows, exponent)
      by_forms(.Call(ffi_chain_paths_for_demands, facts$flows, demands, exponents))
    },
    entrywise = function(facts) {
      ratios <- rate_ratios(chain, reference, call)
      c(
        bound(
          "lower",
          ratios[["least"]] * known[["lower"]],
          sprintf("c1 = %.3g", ratios[["least"]])
        ),
        upper_bound(ratios[["most"]] * known[["upper"]], sprintf("c2 = %.3g", ratios[["most"]]))
      )
    },
    `eigenvalue order` = function(facts) {
      least <- rate_ratios(chain, reference, call)[["least"]]
      needs(least >= 1 - 1e-9, "Needs every move to be at least as likely as in `reference`.")
      bound("lower", known[["lower"]], "No eigenvalue is above the reference's")
    },
    `linear map` = function(facts) {
      needs(!is.null(map), "Needs a `map`.")
      gap_by_map(facts, reference, known[["lower"]], map, slack)
    }
  )
  gap_table(chain, rules)
}

needs_same_states <- function(chain, reference) {
  needs(chain$n == reference$n, "Needs both chains to have the same states.")
}

# The least ratio of a rate in `moves` to that in `other`, over the moves of `other`.
least_ratio <- function(moves, other) {
  min(rates_between(moves, move_sources(other), move_targets(other)) / other$rate, na.rm = TRUE)
}

rate_ratios <- function(chain, reference, call) {
  needs_same_states(chain, reference)
  check_reversible(chain, call = call)
  check_reversible(reference, call = call)
  needs(max(abs(chain$log_law - reference$log_law)) < 1e-10, "Needs the same stationary law.")
  c(least = least_ratio(chain, reference), most = 1 / least_ratio(reference, chain))
}

check_map <- function(map, chain, reference, call) {
  if (!is.numeric(map) || !identical(dim(map), c(reference$n, chain$n)) || !all(is.finite(map))) {
    abort_input("{.arg map} must be a {reference$n} by {chain$n} matrix of finite numbers.", call)
  }
  if (diff(range(rowSums(map))) > 1e-12 * max(abs(map))) {
    abort_input("The rows of {.arg map} must have equal sums, to keep constants constant.", call)
  }
}

# Finds the best constants, in the basis of the chain's eigenfunctions.
gap_by_map <- function(facts, reference, known, map, slack) {
  chain <- facts$chain
  needs_dense_spectrum(chain)
  needs_dense_spectrum(reference)
  is_resolved <- is.null(facts$spectrum$inverse) && min(chain$law) > 1e-8
  needs(is_resolved, "Needs a gap above 1e-6 and probabilities above 1e-8.")
  modes <- slow_eigenpairs(facts$spectrum, chain$n)
  image <- map %*% (modes$vectors / sqrt(chain$law))
  image <- sweep(image, 2, colSums(reference$law * image))
  drift <- -crossprod(step_laws(reference) - diag(reference$hold + reference$exit), image)
  energy <- crossprod(image, reference$law * drift) / sqrt(outer(modes$values, modes$values))
  variance <- crossprod(image, reference$law * image) + diag(slack * modes$values, chain$n - 1)
  extremes <- function(form) range(eigen(form, symmetric = TRUE, only.values = TRUE)$values)
  constant <- extremes(energy)[2] * (1 + 1e-5)
  share <- sum(extremes(variance) * c(1, -1e-9))
  note <- sprintf("A = %.3g, a = %.3g", constant, max(share, 0))
  bound("lower", share * known / (constant + slack * known), note)
}
