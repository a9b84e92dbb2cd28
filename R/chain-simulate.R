#' Simulate a Markov chain
#'
#' @param object A chain from [markov_chain()].
#' @param nsim The number of paths.
#' @inheritParams gcp
#' @param steps The number of steps or, in continuous time, of jumps. All paths together may have up
#'   to 100 million.
#' @param start A state, by name or position, or a probability for each state. `NULL` takes the
#'   stationary law.
#' @param ... Must be empty.
#' @returns A data frame with the `path`, the `time` and the `state`: a factor if the states have
#'   names, and otherwise a position. A path in continuous time ends if it is absorbed.
#' @inherit example_chain references
#' @examples
#' paths <- simulate(example_chain("cycle", 4), nsim = 20, seed = 1, steps = 500)
#' round(as.matrix(markov_chain(paths, state = "state", id = "path")), 2)
#' @export
simulate.longsynth_chain <- function(
  object,
  nsim = 1,
  seed = NULL,
  steps = 100,
  start = NULL,
  ...
) {
  rlang::check_dots_empty()
  chain <- as_chain(object)
  check_whole_number(nsim, 1, 1e8)
  check_whole_number(steps, 0, 1e8 %/% nsim)
  check_seed(seed)
  local_optional_seed(seed)
  if (is.null(start) && is.null(chain$law)) {
    abort_input(
      "The chain has no single stationary law, so give a {.arg start}.",
      environment()
    )
  }
  law <- start_law(chain, start) %||% chain$law
  jumps <- if (chain$continuous) scale_moves(chain, 1 / pmax(chain$exit, 1e-300)) else chain
  state <- .Call(ffi_chain_trace, completed_moves(jumps), walks_from(draw_states(law, nsim), steps))
  time <- rep(0:steps, nsim)
  if (chain$continuous) {
    waits <- matrix(stats::rexp(length(state)) / chain$exit[state], steps + 1)
    time <- c(apply(rbind(0, waits[-(steps + 1), , drop = FALSE]), 2, cumsum))
  }
  if (!is.null(chain$states)) {
    state <- structure(state, levels = as.character(chain$states), class = "factor")
  }
  columns <- list(path = rep(seq_len(nsim), each = steps + 1), time = time, state = state)
  list2DF(if (chain$continuous) lapply(columns, `[`, is.finite(time)) else columns)
}

draw_states <- function(law, count) {
  findInterval(stats::runif(count) * sum(law), cumsum(law)[-length(law)]) + 1L
}

walks_from <- function(from, steps, ...) {
  list(from = from, steps = steps, seed = draw_seed(), threads = thread_count(), ...)
}

# A continuous chain is walked at the ticks of a clock fast enough to make it half-lazy.
lazy_clock <- function(chain) 2 * fastest_exit(chain)

ticking_moves <- function(chain) {
  if (chain$continuous) uniformized_moves(chain, lazy_clock(chain)) else chain
}
