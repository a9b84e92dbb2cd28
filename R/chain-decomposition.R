#' @rdname gap_bounds
#' @export
decomposition_bounds <- function(chain, blocks = NULL, components = NULL) {
  chain <- as_chain(chain)
  call <- environment()
  check_reversible(chain)
  check_positive_law(chain)
  if (is.null(blocks) && is.null(components)) {
    abort_input("Give {.arg blocks} or {.arg components}.", call)
  }
  blocks <- if (!is.null(blocks)) read_blocks(chain, blocks)
  components <- if (!is.null(components)) read_components(chain, components, call)
  # The theorems are for discrete time; a continuous chain's gap is its clock's multiple of one.
  clock <- if (chain$continuous) fastest_exit(chain) else 1
  steps <- if (chain$continuous) new_chain(uniformized_moves(chain, clock)) else chain
  by_blocks <- function(divisor) {
    between <- gap_range(project_chain(steps, blocks), if_single = 1)[["lower"]]
    inside <- min(vapply(blocks, gap_inside, 1, moves = steps))
    note <- sprintf("Projection %.3g, slowest block %.3g", between, inside)
    bound("lower", clock * between * inside / divisor, note)
  }
  rules <- list(
    partition = function(facts) {
      needs(!is.null(blocks) && most_overlap(blocks) == 1, "Needs `blocks` that do not overlap.")
      by_blocks(2)
    },
    `overlapping cover` = function(facts) {
      needs(!is.null(blocks) && most_overlap(blocks) > 1, "Needs `blocks` that overlap.")
      by_blocks(most_overlap(blocks)^2)
    },
    `density mixture` = function(facts) {
      needs(!is.null(components), "Needs `components`.")
      gap_by_mixture(chain, components)
    }
  )
  gap_table(chain, rules)
}

gap_inside <- function(moves, members) gap_range(new_chain(moves_within(moves, members)))[["lower"]]

read_components <- function(chain, components, call) {
  is_shaped <- is.numeric(components) && is.matrix(components) && nrow(components) == chain$n
  if (
    !is_shaped ||
      !all(is.finite(components), components >= 0, ncol(components) > 1, colSums(components) > 0)
  ) {
    abort_input(
      "{.arg components} must be a matrix of {chain$n} rows and 2 or more densities.",
      call
    )
  }
  components <- components / sum(components)
  if (max(abs(rowSums(components) / chain$law - 1)) > 1e-9) {
    abort_input("The columns of {.arg components} must add up to the chain's target.", call)
  }
  components
}

gap_by_mixture <- function(chain, components) {
  proposal <- chain$proposal
  needs(isTRUE(proposal$reversible), "Needs a Metropolis chain with a reversible proposal.")
  needs(!chain$continuous, "Needs a chain in discrete time.")
  weights <- colSums(components)
  densities <- sweep(components, 2, weights, "/")
  last <- ncol(densities)
  overlap <- min(colSums(pmin(densities[, -1, drop = FALSE], densities[, -last, drop = FALSE])))
  gaps <- apply(densities, 2, function(density) {
    support <- which(density > 0)
    moves <- metropolis_moves(moves_within(proposal, support), log(density[support]))
    gap_range(new_chain(moves), if_single = 1)[["lower"]]
  })
  bound("lower", overlap * min(weights * gaps) / (2 * (last - 1)), sprintf("Overlap %.3g", overlap))
}
