#' The stationary law, classes and Dirichlet form of a chain
#'
#' `stationary()` gives the law \eqn{\pi} that a step leaves unchanged. `chain_structure()` says
#' whether the chain is irreducible, reversible and aperiodic. `dirichlet_form()` gives
#' \eqn{E(f, g) = \frac12 \sum \pi(x) P(x, y) (f(x) - f(y)) (g(x) - g(y))}{
#' E(f, g) = sum of pi(x) P(x, y) (f(x) - f(y)) (g(x) - g(y)) / 2}.
#'
#' A reversible chain's law comes from detailed balance, and another's from an elimination that
#' never subtracts (Grassmann, Taksar and Heyman, 1985). Both keep every probability to nearly full
#' relative accuracy, however small it is.
#'
#' A sparse chain that is not reversible, and that elimination would fill in, is solved by
#' extrapolated Gauss-Seidel sweeps or multilevel aggregation, until no probability changes by more
#' than one part in 1e12. The result then has the attribute `side = "estimate"`, and is 0 below
#' 1e-270.
#'
#' @param chain A chain from [markov_chain()], or a matrix, table or sequence to make one from.
#' @param log Whether to give logarithms, which stay finite below 1e-308.
#' @param f,g A number for each state.
#' @returns `stationary()` gives a probability for each state, which is 0 for transient ones. It is
#'   an error if there are several closed classes, since each has a law of its own.
#'
#'   `chain_structure()` gives a list:
#'   * `irreducible`: whether every state leads to every other.
#'   * `reversible`: whether it is irreducible and in detailed balance, to a relative 1e-11.
#'   * `period`: the longest period of a closed class.
#'   * `classes`: a data frame with each `state`, its `class`, whether that is `closed`, and its
#'     `period` (`NA` if it never returns).
#'
#'   `dirichlet_form()` gives a number.
#' @references
#' Grassmann, W. K., Taksar, M. I. and Heyman, D. P. (1985). Regenerative analysis and steady state
#' distributions for Markov chains. *Operations Research*, 33(5), 1107-1116.
#' @examples
#' chain <- example_chain("path", 4, up = 1e-100, down = 0.5)
#' stationary(chain)
#' chain_structure(rbind(c(0, 1, 0), c(1, 0, 0), c(0.5, 0, 0.5)))
#' dirichlet_form(example_chain("path", 4), 1:4)
#' @export
stationary <- function(chain, log = FALSE) {
  chain <- as_chain(chain)
  check_flag(log)
  check_law(chain)
  law <- if (log) chain$log_law else chain$law
  structure(law, names = chain$states, side = if (isTRUE(chain$estimated_law)) "estimate")
}

#' @rdname stationary
#' @export
chain_structure <- function(chain) {
  chain <- as_chain(chain)
  of <- chain$classes$of
  closed <- chain$classes$open[of] == 0
  period <- chain$classes$period[of]
  period[period == 0] <- ifelse(closed[period == 0], 1L, NA)
  list(
    irreducible = is_irreducible(chain),
    reversible = chain$reversible,
    period = max(period[closed]),
    classes = table_of(
      state = state_labels(chain),
      class = match(of, unique(of)),
      closed = closed,
      period = period
    )
  )
}

#' @rdname stationary
#' @export
dirichlet_form <- function(chain, f, g = f) {
  chain <- as_chain(chain)
  check_law(chain)
  check_per_state(f, chain)
  check_per_state(g, chain)
  energy(chain, in_state_order(f, chain), in_state_order(g, chain))
}

energy <- function(chain, f, g = f) .Call(ffi_chain_energy, chain, as.double(f), as.double(g))

check_law <- function(chain, call = caller_env()) {
  closed <- closed_classes(chain)
  if (length(closed) > 1) {
    abort_input(
      c(
        "The chain is reducible, with {length(closed)} closed classes and no single stationary law:
         states {.val {state_labels(chain, match(closed[1:2], chain$classes$of))}} never lead to
         each other.",
        i = "Take one class from {.fn chain_structure} with {.fn restricted_chain}."
      ),
      call
    )
  }
  if (length(chain$law) != chain$n) {
    abort_input(
      c(
        "The stationary law was not found.",
        i = "The chain is not reversible, too large to eliminate, and too slow to iterate."
      ),
      call
    )
  }
}

solve_stationary <- function(chain) {
  closed <- closed_classes(chain)
  if (is_irreducible(chain)) {
    balanced <- .Call(ffi_chain_detailed_balance, chain)
    return(c(list(reversible = !is.null(balanced)), balanced %||% irreversible_law(chain)))
  }
  members <- class_members(chain, closed[1])
  part <- if (length(closed) == 1) new_chain(moves_within(chain, members))
  if (is.null(part$law)) {
    return(list(reversible = FALSE))
  }
  list(
    reversible = FALSE,
    law = replace(numeric(chain$n), members, part$law),
    log_law = replace(rep(-Inf, chain$n), members, part$log_law),
    estimated_law = part$estimated_law
  )
}

# `last` is the state to leave until the end; 0 for any.
elimination_plan <- function(moves, last = 0, arrivals = moves) {
  .Call(ffi_chain_plan, moves, arrivals, last)
}

# `quick` is a few seconds; the outer limit is a few minutes and 2 GB.
can_eliminate <- function(plan, quick = FALSE) {
  if (quick) plan$work <= 2e10 && plan$size <= 4e7 else plan$work <= 4e11 && plan$size <= 1.25e8
}

irreversible_law <- function(moves) {
  # With most moves there already, no order saves much, so the moves back need not guide it.
  delayedAssign("arrivals", transposed_moves(moves))
  plan <- elimination_plan(
    moves,
    arrivals = if (length(moves$to) > moves$n^2 / 2) moves else arrivals
  )
  is_filled <- plan$size <= 2 * length(moves$to)
  found <- if (!can_eliminate(plan, quick = !is_filled)) iterated_law(moves, arrivals)
  is_complete <- !is.null(found) && min(found$law) > 0
  if (!is_complete && can_eliminate(plan)) .Call(ffi_chain_eliminate, moves, plan) else found
}

iterated_law <- function(moves, arrivals) {
  max_cycles <- min(max(200, 8e9 %/% length(moves$to)), 4000)
  found <- .Call(ffi_chain_relax, arrivals, if (has_weak_links(moves)) 0 else 200, max_cycles)
  if (!is.null(found)) {
    law <- found$law * (found$law >= 1e-270)
    list(law = law, log_law = log(law), estimated_law = TRUE)
  }
}

# Sweeps seem to settle long before they have shared mass out between barely linked parts. The
# more states share a link, the less each feels it.
has_weak_links <- function(moves) {
  strong <- moves$rate > rep.int(max(1e-9, 1e-10 * moves$n) * moves$exit, diff(moves$start))
  if (all(strong)) {
    return(FALSE)
  }
  core <- list(
    start = c(0L, cumsum(strong))[moves$start + 1L],
    to = moves$to[strong],
    rate = moves$rate[strong],
    hold = moves$hold
  )
  sum(.Call(ffi_chain_classes, core)$open == 0) > 1
}
