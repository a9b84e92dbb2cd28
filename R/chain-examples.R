#' Standard Markov chains
#'
#' | `name` | States | A step | Gap with the defaults |
#' |---|---|---|---|
#' | `"two_state"` | 2 | The path with two states | `up + down` |
#' | `"path"` | `n` | A birth-death chain that rejects moves off its ends | `sin(pi / (2 * n))^2` |
#' | `"cycle"` | `n` | The same with its ends joined | `sin(pi / n)^2` |
#' | `"complete"` | `n` | Stays with probability 1/2, or else jumps uniformly | `1 / 2` |
#' | `"cube"` | `2^n` | Draws one of `n` bits afresh | `1 / n` |
#' | `"ehrenfest"` | `n + 1` | The number of the cube's bits that are set | `1 / n` |
#' | `"barbell"` | `2 * n` | The half-lazy walk on two cliques joined by an edge | about `1 / n^2` |
#'
#' @param name The chain.
#' @param n Its size. A chain may have up to 50 million moves.
#' @param up,down For a path or cycle, the probabilities of moving to the next and to the previous
#'   state: one number, or one for each state.
#' @returns A `longsynth_chain`.
#' @references
#' Levin, D. A. and Peres, Y. (2017). *Markov Chains and Mixing Times*, 2nd edition. American
#' Mathematical Society.
#' @examples
#' mixing_time(example_chain("cube", 3))
#' as.matrix(example_chain("two_state", up = 0.3, down = 0.1))
#' @export
example_chain <- function(
  name = c("path", "cycle", "two_state", "complete", "cube", "ehrenfest", "barbell"),
  n = 10,
  up = 0.25,
  down = 0.25
) {
  name <- rlang::arg_match(name)
  most <- switch(name, complete = 7000, cube = 21, barbell = 5000, 2.5e7)
  check_whole_number(n, if (name %in% c("cube", "ehrenfest")) 1 else 2, most)
  moves <- switch(
    name,
    path = line_moves(n, up, down),
    cycle = line_moves(n, up, down, joined = TRUE),
    two_state = line_moves(2, up, down),
    complete = clique_moves(n),
    cube = cube_moves(n),
    ehrenfest = line_moves(n + 1, (n:0) / (2 * n), (0:n) / (2 * n)),
    barbell = barbell_moves(n)
  )
  new_chain(completed_moves(moves), if (name == "ehrenfest") as.character(0:n))
}

line_moves <- function(n, up, down, joined = FALSE, call = caller_env()) {
  is_chance <- function(x) is.numeric(x) && length(x) %in% c(1, n) && isTRUE(all(x >= 0 & x <= 1))
  if (!is_chance(up) || !is_chance(down)) {
    abort_input("{.arg up} and {.arg down} must each hold 1 or {n} probabilities.", call)
  }
  each <- seq_len(n)
  to <- c(each[-1], if (joined) 1 else n, if (joined) n else 1, each[-n])
  moves <- gather_moves(n, c(each, each), to, c(rep_len(up, n), rep_len(down, n)))
  if (any(moves$exit > 1 + 1e-14)) {
    abort_input("{.arg up} and {.arg down} sum to over 1 at state {which.max(moves$exit)}.", call)
  }
  moves
}

clique_moves <- function(n) {
  pairs <- all_pairs(n)
  gather_moves(n, pairs$from, pairs$to, rep(0.5 / n, n^2))
}

cube_moves <- function(bits) {
  to <- rep(seq_len(2^bits) - 1L, each = bits)
  from <- bitwXor(to, as.integer(2^(seq_len(bits) - 1)))
  gather_moves(2^bits, from + 1L, to + 1L, rep(0.5 / bits, length(to)))
}

barbell_moves <- function(n) {
  pairs <- all_pairs(n)
  graph <- gather_moves(
    2 * n,
    c(pairs$from, pairs$from + n, n, n + 1),
    c(pairs$to, pairs$to + n, n + 1, n),
    rep(1, 2 * n^2 + 2)
  )
  scale_moves(graph, 0.5 / graph$exit)
}
