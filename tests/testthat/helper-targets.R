# Targets for nuts(), each a list of its first three arguments.

normal_target <- function(scales) {
  list(function(x) -sum((x / scales)^2) / 2, function(x) -x / scales^2, rep(1, length(scales)))
}

funnel_target <- function(n = 9) {
  list(
    function(x) -x[1]^2 / 18 - n * x[1] / 2 - sum(x[-1]^2) * exp(-x[1]) / 2,
    function(x) c(-x[1] / 9 - n / 2 + sum(x[-1]^2) * exp(-x[1]) / 2, -x[-1] * exp(-x[1])),
    rep(0.5, n + 1)
  )
}

schools <- list(y = c(28, 8, -3, 7, -1, 1, 18, 12), se = c(15, 10, 16, 11, 9, 11, 10, 18))

# Non-centred, with mu ~ normal(0, 5) and tau ~ half-Cauchy(0, 5): mu, log(tau), then 8 effects.
schools_target <- function() {
  residual <- function(x) (schools$y - x[1] - exp(x[2]) * x[-(1:2)]) / schools$se
  list(
    function(x) {
      x[2] - x[1]^2 / 50 - log1p(exp(2 * x[2]) / 25) - sum(x[-(1:2)]^2, residual(x)^2) / 2
    },
    function(x) {
      pull <- residual(x) / schools$se
      tau <- exp(x[2])
      z <- x[-(1:2)]
      c(sum(pull) - x[1] / 25, 1 - 2 / (1 + 25 / tau^2) + tau * sum(pull * z), tau * pull - z)
    },
    numeric(10)
  )
}

run_target <- function(target, ..., seed = 1) do.call(nuts, c(target, list(..., seed = seed)))

ignoring_chain_warnings <- function(code) suppressWarnings(code, classes = "longsynth_mcmc_warning")

# Within 4.5 Monte Carlo standard errors.
expect_moments <- function(draws, mean, sd = NULL) {
  checks <- mcmc_diagnostics(draws)
  expect_near(c((checks$mean - mean) / checks$mcse_mean, (checks$sd - sd) / checks$mcse_sd), 0, 4.5)
}

# `ranks` has a row per quantity, of ranks from 0 to 19.
expect_calibrated <- function(ranks) {
  p_values <- apply(ranks, 1, function(x) chisq.test(tabulate(x %/% 2 + 1, 10))$p.value)
  expect_gt(min(p_values), 0.002 / nrow(ranks))
}
