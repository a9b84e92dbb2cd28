#' @rdname coupling_time
#' @export
power_sums <- function(chain, k = c(2, 4, 8, 16), runs = NULL, level = 0.95, seed = NULL) {
  chain <- as_chain(chain)
  check_times(k, chain, if (chain$continuous) 0 else 1)
  check_whole_number(runs, 10, 1e7, allow_null = TRUE)
  check_number(level, 0, 1, open = TRUE)
  check_seed(seed)
  local_optional_seed(seed)
  is_positive <- chain$continuous || is_half_lazy(chain)
  stride <- if (chain$continuous) 1 / fastest_exit(chain) else 2 - is_positive
  sums <- if (is.null(runs)) {
    exact_power_sums(chain, c(k, k + stride))
  } else {
    estimated_power_sums(chain, c(k, k + stride), runs, level)
  }
  here <- lapply(sums, `[`, seq_along(k))
  applies <- ifelse(chain$reversible & (is_positive | k %% 2 == 0), 1, NA)
  as_gap <- function(log_value) {
    applies * pmax(if (chain$continuous) -log_value else -expm1(log_value), 0)
  }
  log_upper <- log(pmax(here$upper, 1e-300))
  log_next <- log(pmax(sums$lower[-seq_along(k)], 0))
  table_of(
    k = k,
    value = here$value,
    lower = here$lower,
    upper = here$upper,
    gap_lower = as_gap(ifelse(k > 0, log_upper / k, 0)),
    gap_upper = as_gap((log_next - log_upper) / stride),
    side = if (is.null(runs) && !on_cells(chain)) "exact" else "estimate"
  )
}

exact_power_sums <- function(chain, k, call = caller_env()) {
  if (chain$n > max_spectrum_states) {
    abort_input(
      "Exact power sums are limited to {max_spectrum_states} states: give {.arg runs}.",
      call
    )
  }
  shift <- if (chain$reversible && chain$n > 1) {
    -dense_spectrum(chain)$reduction$values
  } else {
    shifted_eigenvalues(chain)
  }
  shift <- shift[-which.min(Mod(shift))]
  value <- vapply(
    k,
    function(k) Re(sum(if (chain$continuous) exp(k * shift) else (1 + shift)^k)),
    1
  )
  error <- eigenvalue_error(chain$n, 2 * fastest_exit(chain))
  moved <- function(by) {
    vapply(k, FUN.VALUE = 1, function(k) {
      sum(if (chain$continuous) exp(k * (Re(shift) + by)) else pmax(Mod(1 + shift) + by, 0)^k)
    })
  }
  list(
    value = value,
    lower = value - (moved(0) - moved(-error)),
    upper = value + (moved(error) - moved(0))
  )
}

estimated_power_sums <- function(chain, k, runs, level, call = caller_env()) {
  ticks <- if (chain$continuous) lazy_clock(chain) * k else k
  if (sum(ticks) * runs > 1e10) {
    abort_input("{.arg k} and {.arg runs} ask for over 1e10 steps. Lower one of them.", call)
  }
  moves <- ticking_moves(chain)
  width <- stats::qnorm((1 + level) / 2)
  sums <- vapply(ticks, FUN.VALUE = numeric(3), function(ticks) {
    steps <- if (chain$continuous) stats::rpois(runs, ticks) else rep(ticks, runs)
    walks <- walks_from(sample.int(chain$n, runs, replace = TRUE), pmax(steps - 1, 0))
    chance <- ifelse(steps == 0, 1, .Call(ffi_chain_returns, moves, walks))
    # The second term keeps the limits honest when returns are too rare to show their spread.
    error <- width * stats::sd(chance) / sqrt(runs) + width^2 * max(moves$hold, moves$rate) / runs
    chain$n * (mean(chance) + c(0, -error, error)) - 1
  })
  list(value = sums[1, ], lower = sums[2, ], upper = sums[3, ])
}
