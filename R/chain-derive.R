#' Make one chain from another
#'
#' * `lazy_chain()` stays at `x` with probability \eqn{\alpha_x}, and otherwise takes a step of
#'   `chain`. Its stationary law is proportional to \eqn{\pi(x) / (1 - \alpha_x)}.
#' * `reversed_chain()` runs backwards in time: \eqn{P^*(x, y) = \pi(y) P(y, x) / \pi(x)}.
#' * `restricted_chain()` rejects every move out of `states`.
#' * `projected_chain()` has one state for each block. For a partition, it moves between blocks as
#'   the stationary chain does. For blocks that overlap, it moves from \eqn{A} to \eqn{B} with
#'   probability \eqn{\pi(A \cap B) / (\Theta \pi(A))}, where \eqn{\Theta} is the most blocks that
#'   share a state.
#'
#' @inheritParams stationary
#' @param alpha The probability of staying, below 1: one number, or one for each state.
#' @param states Names or positions of states, or a logical value for each state.
#' @param blocks A label for each state, or a list of sets of states that together cover them all.
#' @returns A `longsynth_chain`.
#' @seealso [decomposition_bounds()]
#' @inherit example_chain references
#' @examples
#' chain <- example_chain("cycle", 6, up = 0.7, down = 0.3)
#' lazy_chain(chain)
#' as.matrix(reversed_chain(chain))
#' as.matrix(restricted_chain(chain, 1:3))
#' as.matrix(projected_chain(chain, c("a", "a", "b", "b", "c", "c")))
#' @export
lazy_chain <- function(chain, alpha = 0.5) {
  chain <- as_chain(chain)
  if (length(alpha) == 1) {
    check_number(alpha, 0, 1, open = c(FALSE, TRUE))
  } else {
    check_per_state(alpha, chain)
    if (any(alpha < 0 | alpha >= 1)) {
      abort_input("{.arg alpha} must be at least 0 and below 1.", environment())
    }
    alpha <- as.double(in_state_order(alpha, chain))
  }
  moves <- scale_moves(chain, 1 - alpha)
  moves$hold <- moves$hold + alpha
  # A kernel's own rejections are also steps on which it has never moved.
  known <- list(alpha = alpha + (1 - alpha) * if (on_cells(chain)) chain$alpha %||% 0 else 0)
  known$centres <- chain$centres
  if (length(alpha) == 1 && !is.null(chain$certificate)) {
    known$certificate <- (1 - alpha) * chain$certificate
  }
  derived_chain(chain, moves, known = known)
}

#' @rdname lazy_chain
#' @export
reversed_chain <- function(chain) {
  chain <- as_chain(chain)
  check_irreducible(chain)
  if (chain$reversible) chain else mixed_with_reversal(chain, 1)
}

# (P + P*) / 2: the reversible chain with the same law, Dirichlet form and cuts.
symmetrized_chain <- function(chain) {
  if (chain$reversible) chain else mixed_with_reversal(chain, 0.5)
}

mixed_with_reversal <- function(chain, share) {
  if (min(chain$log_law) == -Inf) {
    check_positive_law(chain, NULL)
  }
  from <- move_sources(chain)
  to <- move_targets(chain)
  back <- if (min(chain$law) > min_usable_law) {
    chain$rate * (chain$law[from] / chain$law[to])
  } else {
    exp(log(chain$rate) + chain$log_law[from] - chain$log_law[to])
  }
  # A move back that underflowed would leave the pattern of moves lopsided.
  rate <- c((1 - share) * chain$rate, pmax(share * back, 1e-307))
  moves <- gather_moves(chain$n, c(from, to), c(to, from), rate)
  moves$hold <- chain$hold
  known <- chain[intersect(names(chain), c("law", "log_law", "estimated_law"))]
  derived_chain(chain, moves, known = c(known, list(reversible = share == 0.5)))
}

#' @rdname lazy_chain
#' @export
restricted_chain <- function(chain, states) {
  chain <- as_chain(chain)
  rlang::check_required(states)
  members <- state_index(chain, states)
  derived_chain(chain, moves_within(chain, members), as.character(state_labels(chain, members)))
}

#' @rdname lazy_chain
#' @export
projected_chain <- function(chain, blocks) {
  chain <- as_chain(chain)
  check_positive_law(chain)
  project_chain(chain, read_blocks(chain, blocks))
}

# A list of the positions in each block.
read_blocks <- function(chain, blocks, call = caller_env()) {
  rlang::check_required(blocks, call = call)
  if (!is.list(blocks)) {
    if (!is.atomic(blocks) || length(blocks) != chain$n || anyNA(blocks)) {
      abort_input(
        "{.arg blocks} must label each of the {chain$n} states, or list sets of them.",
        call
      )
    }
    return(split(seq_len(chain$n), in_state_order(blocks, chain), drop = TRUE))
  }
  blocks <- lapply(blocks, state_index, chain = chain, arg = "blocks", call = call)
  left_out <- setdiff(seq_len(chain$n), unlist(blocks))
  if (length(left_out) > 0) {
    abort_input("{.arg blocks} leaves out state {.val {state_labels(chain, left_out[1])}}.", call)
  }
  blocks
}

most_overlap <- function(blocks) max(tabulate(unlist(blocks)))

project_chain <- function(chain, blocks) {
  state <- unlist(blocks, use.names = FALSE)
  block <- rep(seq_along(blocks), lengths(blocks))
  mass <- vapply(blocks, function(members) sum(chain$law[members]), 1, USE.NAMES = FALSE)
  labels <- if (rlang::is_dictionaryish(blocks)) names(blocks)
  overlap <- most_overlap(blocks)
  if (overlap == 1) {
    image <- block[order(state)]
    moves <- relabelled_moves(chain, image, length(blocks), chain$law / mass[image])
    return(derived_chain(chain, moves, labels))
  }
  pairs <- merge(data.frame(state, from = block), data.frame(state, to = block))
  shared <- chain$law[pairs$state] / (overlap * mass[pairs$from])
  new_chain(completed_moves(gather_moves(length(blocks), pairs$from, pairs$to, shared)), labels)
}
