#' Sample from a distribution with the No-U-Turn Sampler
#'
#' Runs Hamiltonian Monte Carlo on any differentiable log density of real numbers. Paths end by the
#' No-U-Turn rule, and each draw is chosen along its path by multinomial sampling.
#'
#' During warm-up, each chain tunes its step size by dual averaging, and fits its metric to the
#' spread of its draws and their gradients. Warm-up draws are not kept. A warning of class
#' `longsynth_mcmc_warning` reports divergences, paths cut short by `max_depth`, an E-BFMI below
#' 0.2, an R-hat of 1.05 or more, and an effective sample size below 100.
#'
#' A bounded variable samples best on an unbounded scale, such as its logarithm. Otherwise, return
#' `-Inf` outside the support: a path that goes there ends, and counts as divergent. `NaN` is an
#' error, except while warm-up tries out step sizes or once a path has already blown up.
#'
#' @section A log density in C:
#' R functions run on one thread. A compiled one avoids R's overhead, and can run chains in
#' parallel. With `LinkingTo: longsynth`, or `system.file("include", package = "longsynth")` on the
#' include path:
#'
#' ```c
#' #include <longsynth.h>
#'
#' static double normal(size_t n, const double *x, double *gradient, void *data) {
#'   double total = 0;
#'   for (size_t i = 0; i < n; i++) {
#'     total -= x[i] * x[i] / 2;
#'     gradient[i] = -x[i];
#'   }
#'   return total;
#' }
#'
#' SEXP normal_target(void) {
#'   longsynth_target target = {.n = 10, .log_density = normal, .thread_safe = 1};
#'   return longsynth_wrap_target(&target, R_NilValue);
#' }
#' ```
#'
#' Then call `nuts(.Call("normal_target"), init = numeric(10))`.
#'
#' @section Limits:
#' At most 1,000 chains, and 500 million numbers in `$draws`. A dense metric takes at most 500
#' variables.
#'
#' @param log_density A function of a numeric vector that returns its log density, up to a constant.
#'   Or a pointer to a compiled one, as described below.
#' @param gradient A function of the same vector that returns the gradient of `log_density`. Leave
#'   it out for a pointer, or if the log density carries a `"gradient"` attribute, as from
#'   [deriv()].
#' @param init Where the chains start: one vector for all, a list of vectors or a matrix with a row
#'   per chain, or a function of no arguments that returns a vector. Its names name the variables.
#'   Scattered starts let R-hat notice modes that one start would miss.
#' @param chains The number of chains.
#' @param warmup,draws The numbers of iterations that each chain tunes on, and then keeps.
#' @param ... Passed on to `log_density` and `gradient`.
#' @param metric What warm-up fits: a `"diagonal"` metric for the variables' scales, a `"dense"` one
#'   for their correlations too, or none (`"unit"`).
#' @param acceptance The mean acceptance rate that the step size is tuned to. Raise it towards 1 for
#'   smaller steps and fewer divergences.
#' @param max_depth A path has at most `2^max_depth - 1` steps.
#' @param static_steps A number of leapfrog steps, for static HMC in place of NUTS. The step size
#'   then varies by up to 30% between iterations, so that paths cannot keep coming full circle.
#' @param check_gradient Whether to compare the gradient with finite differences, near the start and
#'   at the last draw.
#' @inheritParams synthesizer
#' @returns A list of class `longsynth_nuts` and `longsynth_mcmc`, with
#'   [print()][print.longsynth_nuts], [summary()][summary.longsynth_mcmc] and
#'   [plot()][plot.longsynth_mcmc] methods, which [converts][mcmc_conversion] to posterior and coda.
#'   * `draws`: an array of iterations by chains by variables.
#'   * `chains`: a data frame with each chain's `step_size`, mean `acceptance`, number of
#'     `divergences`, `mean_depth`, number of paths `at_max_depth`, and `ebfmi`.
#'   * `transitions`: a data frame with each draw's `chain`, `iteration`, `log_density`, `energy`,
#'     `acceptance`, tree `depth`, leapfrog `steps`, and whether it was `divergent`.
#'   * `inverse_metric`: a vector or matrix per chain.
#'   * `mixing`: the largest `rhat`, the smallest `ess`, and whether the chains have `mixed`.
#'   * `settings`: the arguments that governed the run.
#' @references
#' Hoffman, M. D. and Gelman, A. (2014). The No-U-Turn Sampler: adaptively setting path lengths in
#' Hamiltonian Monte Carlo. *Journal of Machine Learning Research*, 15, 1593-1623.
#'
#' Betancourt, M. (2017). A conceptual introduction to Hamiltonian Monte Carlo. arXiv:1701.02434.
#' @examples
#' scales <- c(0.01, 1, 100)
#' fit <- nuts(
#'   function(x) -sum((x / scales)^2) / 2,
#'   function(x) -x / scales^2,
#'   init = c(small = 0, middle = 0, large = 0),
#'   seed = 1
#' )
#' fit
#' summary(fit)
#' @export
nuts <- function(
  log_density,
  gradient = NULL,
  init,
  chains = 4,
  warmup = 1000,
  draws = 1000,
  ...,
  metric = c("diagonal", "dense", "unit"),
  acceptance = 0.8,
  max_depth = 10,
  static_steps = NULL,
  check_gradient = TRUE,
  seed = NULL
) {
  call <- environment()
  rlang::check_required(log_density)
  rlang::check_required(init)
  metric <- rlang::arg_match(metric)
  settings <- chain_settings(chains, warmup, draws, metric, acceptance, max_depth, static_steps)
  check_flag(check_gradient)
  check_seed(seed)
  local_optional_seed(seed)
  starts <- start_matrix(init, chains, call)
  check_run_size(settings, nrow(starts), call)
  target <- user_target(log_density, gradient, starts, list(...), call)

  fit <- with_user_errors(call, {
    check_starts(target, starts, call)
    if (check_gradient) {
      compare_gradient(target, point_near(target, starts[, 1]), call)
    }
    run_chains(target, starts, settings, call)
  })
  check_proper(fit$draws, call)
  if (check_gradient) {
    with_user_errors(call, compare_gradient(target, unname(fit$draws[draws, 1, ]), call))
  }
  warn_about_chains(fit, call)
  structure(fit, class = c("longsynth_nuts", "longsynth_mcmc"))
}
