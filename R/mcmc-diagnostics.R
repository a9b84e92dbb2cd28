#' Check whether Markov chains have mixed
#'
#' Computes rank-normalised split R-hat, effective sample sizes (ESS), Monte Carlo standard errors
#' (MCSE) and the autocorrelation time of each variable. The definitions are those of Stan and the
#' posterior package.
#'
#' Trust a variable's summaries once `rhat` is below 1.01 and both ESS are above 100 per chain. An
#' ESS is capped at `S * log10(S)` for `S` draws. A diagnostic is `NA` where it is undefined: for
#' draws that are constant or missing, for chains of fewer than 6 draws (4 for `rhat`), and, unless
#' it rests on ranks alone, for infinite draws.
#'
#' @param draws One of:
#'   * an array of iterations by chains by variables;
#'   * for one variable, a matrix of iterations by chains, or a vector;
#'   * a data frame with a column per variable, for one chain;
#'   * a list of chains, each a vector, or a matrix or data frame of iterations by variables;
#'   * a fit from [nuts()] or [bayesian_normal()];
#'   * draws from the posterior or coda package.
#' @returns A data frame of class `longsynth_diagnostics`, with a row per variable. It keeps the
#'   draws for [plot()][plot.longsynth_mcmc] and for [conversion][mcmc_conversion].
#'   * `variable`, `mean` and `sd`.
#'   * `rhat`: the larger of the split R-hats of the ranks and of the folded ranks.
#'   * `ess_bulk`: the ESS of the ranks' normal scores.
#'   * `ess_tail`: the smaller ESS of the 5% and 95% quantiles.
#'   * `mcse_mean` and `mcse_sd`: the standard errors of `mean` and `sd`.
#'   * `autocorrelation_time`: how many draws are worth one independent draw, for the mean.
#' @references
#' Vehtari, A., Gelman, A., Simpson, D., Carpenter, B. and Bürkner, P.-C. (2021).
#' Rank-normalization, folding, and localization: an improved R-hat for assessing convergence of
#' MCMC. *Bayesian Analysis*, 16(2), 667-718.
#' @examples
#' # Four autoregressive chains, whose autocorrelation time is (1 + 0.8) / (1 - 0.8) = 9.
#' chains <- replicate(4, arima.sim(list(ar = 0.8), 2000))
#' checks <- mcmc_diagnostics(chains)
#' checks
#' plot(checks, "autocorrelation")
#' @export
mcmc_diagnostics <- function(draws) {
  rlang::check_required(draws)
  draws <- draws_array_of(draws)
  columns <- .Call(ffi_diagnose_draws, draws, thread_count())
  new_diagnostics(c(list(variable = variable_names(draws)), columns), draws)
}

new_diagnostics <- function(columns, draws) {
  structure(
    columns,
    row.names = .set_row_names(dim(draws)[3]),
    class = c("longsynth_diagnostics", "data.frame"),
    draws = draws
  )
}

# The worst of each diagnostic, and whether it leaves no sign of trouble. The bounds are looser than
# the advice for one variable, which the worst of thousands would miss by chance.
mixing_report <- function(diagnostics) {
  worst <- function(x, extreme) if (all(is.na(x))) NA_real_ else extreme(x, na.rm = TRUE)
  rhat <- worst(diagnostics$rhat, max)
  ess <- worst(c(diagnostics$ess_bulk, diagnostics$ess_tail), min)
  list(rhat = rhat, ess = ess, mixed = isTRUE(rhat < 1.05 && ess >= 100))
}

describe_mixing <- function(report) {
  sprintf(
    "The chains %s: the largest R-hat is %.3f, and the smallest effective sample size %s.",
    if (report$mixed) "have mixed" else "have not mixed",
    report$rhat,
    format_count(round(report$ess))
  )
}
