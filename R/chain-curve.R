#' Distance from stationarity over time
#'
#' The exact distance between the chain's law and its stationary law, from the worst starting state
#' or from a given start. Distances and limits on size are as in [mixing_time()].
#'
#' @inheritParams mixing_time
#' @param times The times, which must be whole numbers for a discrete chain. `NULL` takes up to 65,
#'   to about twice the mixing time at `eps = 0.25`.
#' @returns A data frame of class `longsynth_curve` with `time`, `distance` and
#'   [`side`][longsynth_figure]. It has a [plot()][plot.longsynth_chain] method.
#' @inherit example_chain references
#' @examples
#' chain <- example_chain("ehrenfest", 20)
#' distance_curve(chain, c(0, 10, 100), "l2")
#' plot(distance_curve(chain))
#' @export
distance_curve <- function(chain, times = NULL, distance = "tv", start = NULL) {
  chain <- as_chain(chain)
  goal <- mixing_goal(chain, 0.25, distance, start)
  call <- environment()
  check_distance(chain, goal, call)
  times <- times %||% times_around(chain, goal_time(chain, goal, call))
  check_times(times, chain, 0)
  goal_curve(chain, goal, as.double(times), call)
}

check_times <- function(times, chain, least, arg = rlang::caller_arg(times), call = caller_env()) {
  is_time <- function(x) x >= least & x <= 1e300 & (chain$continuous | x == round(x))
  if (!is.numeric(times) || length(times) == 0 || !isTRUE(all(is_time(times)))) {
    kind <- if (chain$continuous) "finite" else "whole"
    abort_input(paste("{.arg {arg}} must hold", kind, "numbers that are at least {least}."), call)
  }
}

# The spacing is a power of two, so that each point costs one product.
times_around <- function(chain, time) {
  unit <- time_unit(chain)
  span <- if (is.finite(time) && time > 0) max(2 * time / unit, 8) else 32
  spacing <- 2^max(0, ceiling(log2(span / 64)))
  unit * spacing * 0:ceiling(span / spacing)
}

goal_curve <- function(chain, goal, times, call) {
  flow <- chain_flow(chain)
  progress <- local_progress()
  sorted <- sort(unique(times))
  strides <- diff(c(0, sorted / time_unit(chain)))
  strides <- ifelse(abs(strides - round(strides)) < 1e-13 * strides, round(strides), strides)
  if (sum(strides) > flow$reach(if (is.null(goal$start)) chain$n else 1)) {
    abort_too_many_steps(chain, call)
  }
  follow <- function(laws) {
    vapply(strides, FUN.VALUE = 1, function(stride) {
      progress$report("Following the laws")
      laws <<- flow$advance(laws, stride)
      max(law_distances(chain, goal, laws))
    })
  }
  distances <- if (!is.null(goal$start) || chain$n <= max_dense_states) {
    follow(goal$start %||% diag(chain$n))
  } else if (any(strides > 0)) {
    Reduce(pmax, lapply(start_blocks(chain$n), function(block) follow(point_laws(chain$n, block))))
  } else {
    follow(point_laws(chain$n, which.min(chain$log_law)))
  }
  side <- if (on_cells(chain)) "estimate" else "exact"
  curve <- table_of(time = times, distance = distances[match(times, sorted)], side = side)
  structure(curve, label = goal$label, class = c("longsynth_curve", "data.frame"))
}
