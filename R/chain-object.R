# A chain is its table of moves (src/chains/moves.h) with `hold`, the diagonal, and `exit`, the rate
# out of each state. In continuous time `hold` is `-exit`. Its classes and stationary law are found
# once, when it is made.

max_chain_states <- 5e7

# Below this, products of stationary probabilities and rates start to underflow.
min_usable_law <- 1e-290

# `known` holds the fields that the caller has already, such as a derived chain's law.
new_chain <- function(moves, states = NULL, continuous = FALSE, known = NULL) {
  chain <- moves[c("n", "start", "to", "rate", "hold", "exit")]
  if (continuous) {
    chain$hold <- -chain$exit
  }
  classes <- .Call(ffi_chain_classes, chain)
  chain <- c(chain, list(states = states, continuous = continuous, classes = classes))
  chain <- c(chain, if (is.null(known$law)) solve_stationary(chain), known)
  structure(chain, class = "longsynth_chain")
}

# A chain on the same states as another, or on states derived from them.
derived_chain <- function(chain, moves, states = chain$states, known = NULL) {
  new_chain(moves, states, chain$continuous, c(known, list(on_cells = on_cells(chain))))
}

on_cells <- function(chain) isTRUE(chain$on_cells)

as_chain <- function(chain, arg = rlang::caller_arg(chain), call = caller_env()) {
  rlang::check_required(chain, arg = arg, call = call)
  if (!inherits(chain, "longsynth_chain")) {
    return(read_chain(chain, "auto", arg, call))
  }
  sizes <- lengths(list(chain$hold, chain$exit, chain$classes$of, chain$start[-1]))
  if (!is_whole_number(chain$n, 1, max_chain_states) || any(sizes != chain$n)) {
    abort_input("{.arg {arg}} is damaged. Make it again with {.fn markov_chain}.", call)
  }
  chain
}

is_irreducible <- function(chain) length(chain$classes$open) == 1

closed_classes <- function(chain) which(chain$classes$open == 0)

class_members <- function(chain, class) which(chain$classes$of == class)

# Of the first closed class.
closed_period <- function(chain) max(1L, chain$classes$period[closed_classes(chain)[1]])

is_birth_death <- function(chain) {
  length(chain$to) == 2 * (chain$n - 1) && all(abs(move_targets(chain) - move_sources(chain)) == 1)
}

least_holding <- function(chain) if (chain$continuous) 1 else min(chain$hold)

is_half_lazy <- function(chain) !chain$continuous && min(chain$hold) >= 0.5 - 1e-12

state_labels <- function(chain, index = seq_len(chain$n)) {
  if (is.null(chain$states)) index else chain$states[index]
}

state_index <- function(chain, states, arg = rlang::caller_arg(states), call = caller_env()) {
  index <- if (is.logical(states) && length(states) == chain$n && !anyNA(states)) {
    which(states)
  } else if (is.numeric(states)) {
    match(states, seq_len(chain$n))
  } else if (is.character(states) || is.factor(states)) {
    match(as.character(states), state_labels(chain))
  }
  if (length(index) == 0) {
    abort_input("{.arg {arg}} must give at least one state, by name or by position.", call)
  }
  if (anyNA(index)) {
    abort_input("{.arg {arg}} holds {.val {states[is.na(index)][1]}}, which is not a state.", call)
  }
  unique(index)
}

check_per_state <- function(x, chain, arg = rlang::caller_arg(x), call = caller_env()) {
  if (!is.numeric(x) || length(x) != chain$n || !all(is.finite(x))) {
    abort_input("{.arg {arg}} must hold one finite number for each of the {chain$n} states.", call)
  }
}

# A start as a law over the states; NULL stays NULL.
start_law <- function(chain, start, call = caller_env()) {
  if (is.null(start)) {
    return(NULL)
  }
  if (length(start) == 1) {
    return(as.double(seq_len(chain$n) == state_index(chain, start, call = call)))
  }
  check_per_state(start, chain, call = call)
  if (any(start < 0) || abs(sum(start) - 1) > row_sum_tolerance) {
    abort_input("{.arg start} must be one state, or probabilities that sum to one.", call)
  }
  as.double(in_state_order(start, chain)) / sum(start)
}

in_state_order <- function(x, chain) {
  if (!is.null(chain$states) && setequal(names(x), chain$states)) x[chain$states] else x
}

unlinked_states <- function(chain) {
  closed <- chain$classes$of == closed_classes(chain)[1]
  state_labels(chain, c(which(closed)[1], which(!closed)[1]))
}

check_irreducible <- function(chain, call = caller_env()) {
  if (!is_irreducible(chain)) {
    abort_input(
      c(
        "The chain is reducible: state {.val {unlinked_states(chain)[1]}} never leads to state
         {.val {unlinked_states(chain)[2]}}.",
        i = "Take one class from {.fn chain_structure} with {.fn restricted_chain}."
      ),
      call
    )
  }
  check_law(chain, call)
}

# For work that divides by stationary probabilities or multiplies them by rates.
check_positive_law <- function(chain, call = caller_env()) {
  check_irreducible(chain, call)
  if (min(chain$law) < min_usable_law) {
    abort_input(
      c(
        "State {.val {state_labels(chain, which.min(chain$log_law))}} has a stationary probability
         below {min_usable_law}, too small to divide by.",
        i = "Leave such states out with {.fn restricted_chain}."
      ),
      call
    )
  }
}

check_reversible <- function(chain, arg = rlang::caller_arg(chain), call = caller_env()) {
  check_irreducible(chain, call)
  if (!chain$reversible) {
    abort_input("{.arg {arg}} must be reversible, but it is not in detailed balance.", call)
  }
}

check_several_states <- function(chain, call = caller_env()) {
  if (chain$n < 2) abort_input("The chain has only one state, so it has no sets to compare.", call)
}
