#' Spectral gap and relaxation time
#'
#' The gap \eqn{\gamma} is the least ratio of the [Dirichlet form][dirichlet_form] to the variance.
#' For a reversible chain it is \eqn{1 - \lambda_2}, and in continuous time the least non-zero
#' eigenvalue of minus the generator. The absolute gap is \eqn{1 - \lambda_*}, where
#' \eqn{\lambda_*} is the largest modulus of an eigenvalue other than 1. The relaxation time is one
#' over the absolute gap.
#'
#' Up to 1,000 states the gap is exact, with full relative accuracy even for a nearly reducible
#' chain. Beyond that it comes from the Lanczos method, in memory linear in the non-zero entries.
#' That can err only upward, so it is labelled `"upper"`; it is usually right to 8 digits.
#'
#' * **Not reversible.** The gap is that of \eqn{(P + P^*) / 2}. The absolute gap comes from the
#'   complex eigenvalues of \eqn{P} itself, and is `NA` beyond 1,000 states.
#' * **Reducible.** With several closed classes both gaps are 0. With one, they are the lesser of
#'   that class's and the slowest rate at which the chain leaves a transient class (of up to 1,000
#'   states).
#' * **Periodic.** The absolute gap is 0.
#' * **One state.** Both gaps are 1, or `Inf` in continuous time.
#' * **Kernels.** The gap of the cells overstates the kernel's. See [kernel_chain()] for `lower`.
#' * **MCMC draws.** A mode with eigenvalue \eqn{\lambda} has the autocorrelation time
#'   \eqn{(1 + \lambda) / (1 - \lambda)}. The estimate inverts this for the slowest variable. It is
#'   too high if the sampler is slower in some other function, or has missed a mode.
#'
#' @param chain A chain from [markov_chain()], or a matrix, table or sequence to make one from. Or
#'   MCMC draws: an array of iterations by chains by variables, or a fit with one in `$draws`.
#' @param certify Whether to prove a lower bound for a chain of over 1,000 states, by counting the
#'   negative pivots of a shifted factorisation or, where that would fill in, by paths.
#' @returns A [labelled number][longsynth_figure] with the details `gap`, `absolute_gap` and
#'   `relaxation_time`, and `lower` if a bound on the gap was proved. For draws, `variables` is a
#'   data frame of each variable's gap and relaxation time.
#' @seealso [gap_bounds()], [mixing_bounds()]
#' @inherit example_chain references
#' @examples
#' spectral_gap(example_chain("cycle", 10))
#' spectral_gap(example_chain("path", 1e5), certify = TRUE)
#' relaxation_time(rbind(c(0.1, 0.9), c(0.9, 0.1)))
#'
#' # Four autoregressive chains, whose gap is 0.2
#' draws <- array(replicate(4, arima.sim(list(ar = 0.8), 2000)), c(2000, 4, 1))
#' spectral_gap(draws)
#' @export
spectral_gap <- function(chain, certify = FALSE) {
  check_flag(certify)
  gap_figure(chain, "gap", "Spectral gap", certify)
}

#' @rdname spectral_gap
#' @export
relaxation_time <- function(chain) gap_figure(chain, "relaxation_time", "Relaxation time", FALSE)

gap_figure <- function(chain, wanted, quantity, certify, call = caller_env()) {
  rlang::check_required(chain, call = call)
  if (holds_draws(chain)) {
    found <- draws_gaps(chain, call)
    subject <- list(plot = "variables")
  } else {
    chain <- as_chain(chain, call = call)
    found <- chain_gaps(chain, certify || !is.null(chain$certificate), call)
    found$lower <- kernel_lower_gap(chain, found$lower)
    subject <- list(plot = "mode", chain = chain)
  }
  found$relaxation_time <- 1 / found$absolute_gap
  if (wanted == "relaxation_time") {
    if (is.na(found$relaxation_time)) {
      abort_input(c(found$note, i = "Use {.fn spectral_gap} or {.fn mixing_time}."), call)
    }
    found$side <- if (found$side == "upper") "lower" else found$side
  }
  details <- found[order(names(found) == "note")]
  do.call(new_figure, c(list(found[[wanted]], quantity = quantity, subject = subject), details))
}

holds_draws <- function(x) {
  is_fit <- is.list(x) && !is.data.frame(x) && length(dim(x[["draws"]])) == 3
  is_fit ||
    length(dim(x)) == 3 ||
    inherits(x, c("draws", "mcmc", "mcmc.list", "longsynth_diagnostics"))
}

draws_gaps <- function(x, call) {
  if (is.list(x) && !is.data.frame(x)) {
    x <- x[["draws"]] %||% x
  }
  checks <- if (inherits(x, "longsynth_diagnostics")) x else mcmc_diagnostics(x)
  gap <- pmin(2 / (checks$autocorrelation_time + 1), 1)
  if (all(is.na(gap))) {
    abort_input(
      "The draws are too few, constant or missing, so they show no autocorrelation.",
      call
    )
  }
  slowest <- which.min(gap)
  list(
    side = "estimate",
    gap = gap[slowest],
    absolute_gap = gap[slowest],
    slowest = checks$variable[slowest],
    variables = data.frame(variable = checks$variable, gap, relaxation_time = 1 / gap)
  )
}

chain_gaps <- function(chain, certify, call) {
  exactly <- function(gap) list(side = "exact", gap = gap, absolute_gap = gap)
  if (chain$n == 1) {
    return(exactly(if (chain$continuous) Inf else 1))
  }
  if (length(closed_classes(chain)) > 1) {
    return(c(exactly(0), note = "The chain has several closed classes."))
  }
  check_law(chain, call)
  if (!is_irreducible(chain)) {
    return(transient_gaps(chain, call))
  }
  symmetric <- symmetrized_chain(chain)
  spectrum <- reversible_spectrum(symmetric)
  absolute <- if (chain$reversible) absolute_gap(chain, spectrum) else complex_gap(chain, spectrum)
  found <- list(side = spectrum$side, gap = spectrum$gap, absolute_gap = absolute)
  found$lower <- if (certify) certified_gap(symmetric, spectrum)
  if (isFALSE(spectrum$settled)) {
    cli::cli_warn("The Lanczos method did not settle, so the gap may be far smaller.", call = call)
  }
  if (is.na(absolute)) {
    found$note <- "The chain is not reversible, and too large for its complex eigenvalues."
  }
  found
}

# Eigenvalues of P - I, or of the generator, among some states.
shifted_eigenvalues <- function(chain, members = seq_len(chain$n)) {
  block <- step_laws(moves_within(chain, members))
  diag(block) <- -chain$exit[members]
  eigen(block, symmetric = FALSE, only.values = TRUE)$values
}

complex_gap <- function(chain, symmetric_spectrum) {
  if (closed_period(chain) > 1) {
    return(0)
  }
  if (chain$n > max_spectrum_states) {
    return(NA_real_)
  }
  shift <- shifted_eigenvalues(chain)
  shift <- shift[-which.min(Mod(shift))]
  gap <- min(if (chain$continuous) -Re(shift) else 1 - Mod(1 + shift))
  # Below rounding, a nearly reducible chain's slow mode is that of its symmetrized chain.
  if (gap > 1e-12 * max(chain$exit)) gap else min(symmetric_spectrum$gap, 1e-12 * max(chain$exit))
}

transient_gaps <- function(chain, call) {
  classes <- split(seq_len(chain$n), chain$classes$of)
  transient <- classes[chain$classes$open == 1]
  if (max(lengths(transient)) > max_spectrum_states) {
    abort_input(
      c(
        "The chain is reducible, with a transient class of over {max_spectrum_states} states.",
        i = "Take its closed class from {.fn chain_structure} with {.fn restricted_chain}."
      ),
      call
    )
  }
  leaving <- vapply(transient, FUN.VALUE = 1, function(members) {
    if (length(members) == 1) chain$exit[members] else -max(Re(shifted_eigenvalues(chain, members)))
  })
  closed <- derived_chain(chain, moves_within(chain, classes[[closed_classes(chain)]]), NULL)
  found <- chain_gaps(closed, FALSE, call)
  found$gap <- max(min(found$gap, leaving), 0)
  found$absolute_gap <- max(min(found$absolute_gap, leaving), 0)
  found
}
