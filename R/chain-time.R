#' Exact mixing time
#'
#' The first time at which the law of the chain is within `eps` of its stationary law \eqn{\pi},
#' from the worst starting state or from a given start. Time starts at 0, and is a real number for a
#' chain in continuous time.
#'
#' The \eqn{L^p} distance of a law \eqn{\mu} is the norm of \eqn{\mu / \pi - 1} in
#' \eqn{L^p(\pi)}. Total variation is half the \eqn{L^1} distance.
#'
#' The time is found by doubling and bisection, on powers of the matrix that are formed without
#' subtraction, so a time of 1e20 costs little more than one of 100. A slow reversible chain uses
#' its few slowest eigenvectors instead, provided that rounding cannot change the answer.
#'
#' Powers are dense, so beyond 4,096 states the chain is run step by step, for at most 1e10
#' multiplications from a given start, or 2e11 from all. Past that, use [mixing_bounds()].
#'
#' The time is `Inf` if the chain has several closed classes, or if its period keeps it further than
#' `eps` from \eqn{\pi}. Distances other than total variation need every \eqn{\pi(x)} to be at
#' least 1e-290.
#'
#' @section The approximate L2 time:
#' On a continuous space, a chain that can stay where it is never has a finite \eqn{L^2} distance
#' from a point. `delta` forgives the chance of never having moved. Write
#' \eqn{P = (1 - \alpha_x) K + \alpha_x I}, with \eqn{\alpha_x \ge 1/2}: this is the `alpha` of
#' [lazy_chain()], or else 1/2. The time is \eqn{2m - 1}, for the least \eqn{m \ge 1} such that
#' every \eqn{\alpha_x^m} is at most `delta` and every \eqn{K(x, \cdot) P^m} is within `eps - delta`
#' of \eqn{\pi}.
#'
#' @inheritParams stationary
#' @param eps The distance to reach; at least 1e-12.
#' @param distance `"tv"` for total variation, `"l2"`, `"linf"`, or a number \eqn{p \ge 1} for
#'   \eqn{L^p}.
#' @param start A state, by name or position, or a probability for each state. `NULL` takes the
#'   worst state.
#' @param delta A number below `eps`, for the approximate \eqn{L^2} time.
#' @returns A [labelled number][longsynth_figure]. Its `note` says why a time is infinite.
#' @seealso [distance_curve()], [mixing_bounds()]
#' @inherit mixing_theorems references
#' @examples
#' chain <- example_chain("path", 10)
#' mixing_time(chain)
#' mixing_time(chain, 0.01, "l2", start = 5)
#' mixing_time(chain, 0.25, "l2", delta = 0.125)
#' @export
mixing_time <- function(chain, eps = 0.25, distance = "tv", start = NULL, delta = NULL) {
  chain <- as_chain(chain)
  if (!is.null(delta) && missing(distance)) {
    distance <- "l2"
  }
  goal <- mixing_goal(chain, eps, distance, start, delta)
  time <- goal_time(chain, goal, environment())
  subject <- list(plot = "time", chain = chain, goal = goal)
  new_figure(time, describe_goal(goal), "exact", subject, note = time_note(chain, goal, time))
}

read_distance <- function(distance, call) {
  named <- c(tv = 1, l1 = 1, l2 = 2, linf = Inf)
  p <- if (rlang::is_string(distance)) unname(named[distance]) else distance
  if (!is.numeric(p) || length(p) != 1 || !isTRUE(p >= 1)) {
    abort_input(
      '{.arg distance} must be "tv", "l2", "linf" or a number that is at least 1,
       not {describe_value(distance)}.',
      call
    )
  }
  is_tv <- identical(unname(distance), "tv")
  label <- if (is_tv) {
    "total variation"
  } else if (p == Inf) {
    "L-infinity"
  } else {
    paste0("L", p)
  }
  list(p = as.double(p), scale = if (is_tv) 0.5 else 1, label = label)
}

mixing_goal <- function(chain, eps, distance, start = NULL, delta = NULL, call = caller_env()) {
  check_number(eps, 1e-12, call = call)
  check_number(delta, 0, eps - 1e-12, allow_null = TRUE, call = call)
  goal <- c(read_distance(distance, call), list(eps = as.vector(eps), delta = delta))
  if (!is.null(delta) && (goal$p != 2 || !is.null(start))) {
    abort_input("{.arg delta} needs {.code distance = \"l2\"} and no {.arg start}.", call)
  }
  goal$start <- if (!is.null(start)) matrix(start_law(chain, start, call))
  goal
}

describe_goal <- function(goal) {
  sprintf(
    "Time to %s distance %g from %s%s",
    goal$label,
    goal$eps,
    if (is.null(goal$start)) "the worst start" else "the given start",
    if (is.null(goal$delta)) "" else sprintf(", with delta %g", goal$delta)
  )
}

time_note <- function(chain, goal, time) {
  if (is.finite(time)) {
    from_point <- goal$p > 1 && is.null(goal$start) && is.null(goal$delta)
    if (on_cells(chain) && from_point && any(chain$alpha > 0)) {
      "This is from a cell. From a point the time is infinite, as the chain may stay: use `delta`."
    }
  } else if (length(closed_classes(chain)) > 1) {
    "The chain is reducible, with several closed classes."
  } else if (closed_period(chain) > 1) {
    sprintf("The chain is periodic, with period %d.", closed_period(chain))
  } else {
    "The chance of never having moved is never 0."
  }
}

check_distance <- function(chain, goal, call) {
  if (goal$p == 1) check_law(chain, call) else check_positive_law(chain, call)
}

law_distances <- function(chain, goal, laws) {
  goal$scale * .Call(ffi_chain_distances, laws, chain$law, goal$p)
}

point_laws <- function(n, states) {
  laws <- matrix(0, n, length(states))
  laws[cbind(states, seq_along(states))] <- 1
  laws
}

# Splits a half-lazy chain into its holding `alpha` and the `moves` of the chain made lazy.
lazy_parts <- function(chain, call) {
  if (!is_half_lazy(chain)) {
    abort_input(
      c(
        "The approximate L2 time needs a discrete chain that stays with probability 1/2 or more.",
        i = "Make one with {.fn lazy_chain}."
      ),
      call
    )
  }
  alpha <- if (min(chain$alpha %||% 0) >= 0.5) chain$alpha else 0.5
  list(alpha = max(alpha), moves = completed_moves(scale_moves(chain, 1 / (1 - alpha))))
}

# The steps after which the chance of never having moved is at most `delta`.
steps_to_move <- function(delta, alpha) max(1, ceiling(log(delta) / log(alpha) - 1e-12))

goal_time <- function(chain, goal, call) {
  if (length(closed_classes(chain)) > 1) {
    return(Inf)
  }
  check_distance(chain, goal, call)
  if (!is.null(goal$delta)) {
    parts <- lazy_parts(chain, call)
    if (chain$n > max_dense_states) {
      abort_input("The approximate L2 time needs at most {max_dense_states} states.", call)
    }
    moved <- list(eps = goal$eps - goal$delta, start = step_laws(parts$moves), delta = NULL)
    steps <- goal_time(chain, utils::modifyList(goal, moved), call)
    return(2 * max(steps, steps_to_move(goal$delta, parts$alpha)) - 1)
  }
  # A distance that equals `eps` but for rounding has reached it.
  goal$eps <- goal$eps * (1 + 1e-12)
  # At time 0, the worst start is the least probable state.
  probe <- goal$start %||% point_laws(chain$n, which.min(chain$log_law))
  if (max(law_distances(chain, goal, probe)) <= goal$eps) {
    return(0)
  }
  if (closed_period(chain) > 1 && periodic_limit(chain, goal, call) > goal$eps) {
    return(Inf)
  }
  search_mixing_time(chain, goal, probe[, 1, drop = FALSE], call) * time_unit(chain)
}

# The distance that a periodic chain tends to. It keeps its share of mass in each phase.
periodic_limit <- function(chain, goal, call) {
  period <- closed_period(chain)
  closed <- chain$classes$of == closed_classes(chain)
  start <- goal$start %||% point_laws(chain$n, which(closed)[1])
  if (any(start[!closed] > 0)) {
    abort_input("The chain is periodic, so {.arg start} must avoid its transient states.", call)
  }
  phase <- ifelse(closed, chain$classes$depth %% period, 0) + 1
  law_distances(chain, goal, matrix(period * chain$law * rowsum(start, phase)[phase]))
}
