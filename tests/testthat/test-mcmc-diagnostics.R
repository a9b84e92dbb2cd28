autoregressive_chains <- function(n, chains, ar) {
  matrix(stats::filter(matrix(rnorm(n * chains), n), ar, "recursive"), n)
}

test_that("diagnostics agree with posterior on draws of many shapes", {
  skip_if_not_installed("posterior", "1.4.0")
  withr::local_seed(1)
  shapes <- list(
    identity,
    round,
    exp,
    function(x) x > 1,
    function(x) 1e4 + x / 100,
    function(x) x + 3 * col(x),
    function(x) replace(x / 1e6 + 1, 1, -1e3)
  )
  measures <- c("rhat", "ess_bulk", "ess_tail", "mcse_mean", "mcse_sd")
  for (n in c(6, 11, 12, 101, 1000, 3001)) {
    for (shape in shapes) {
      x <- shape(autoregressive_chains(n, sample(4, 1), sample(c(-0.9, 0, 0.5, 0.99), 1))) + 0
      expected <- suppressWarnings(sapply(measures, function(f) {
        getExportedValue("posterior", f)(x)
      }))
      actual <- unlist(mcmc_diagnostics(x)[measures])
      expect_identical(is.na(actual), is.na(expected))
      expect_near(c(1, na.omit(actual / expected)), 1, 1e-8)
    }
  }
})

test_that("slow chains get the same diagnostics from every vector kernel", {
  x <- withr::with_seed(1, autoregressive_chains(700, 9, 0.995))
  tables <- at_each_simd_level(function() mcmc_diagnostics(x))
  for (table in tables) {
    expect_equal(table, tables[[1]], tolerance = 1e-10)
  }
})

test_that("the autocorrelation time of an autoregression has its closed form", {
  withr::local_seed(2)
  for (ar in c(-0.3, 0, 0.8)) {
    checks <- mcmc_diagnostics(autoregressive_chains(50000, 4, ar))
    expect_equal(checks$autocorrelation_time, (1 + ar) / (1 - ar), tolerance = 0.06)
    expect_equal(checks$mcse_mean, 1 / (1 - ar) / sqrt(2e5), tolerance = 0.04)
    expect_lt(checks$rhat, 1.001)
  }
})

test_that("chains that differ in place, spread or over time are flagged", {
  x <- withr::with_seed(3, autoregressive_chains(1000, 4, 0))
  draws <- array(c(x + (col(x) == 1), x * (1 + 3 * (col(x) == 1)), x + row(x) / 300), c(1000, 4, 3))
  expect_true(all(mcmc_diagnostics(draws)$rhat > 1.05))
  expect_false(mixing_report(mcmc_diagnostics(draws))$mixed)
  expect_true(mixing_report(mcmc_diagnostics(x))$mixed)
})

test_that("undefined diagnostics are NA, and scale does not matter", {
  x <- withr::with_seed(4, autoregressive_chains(100, 2, 0.3))
  draws <- c(x * 0 + 0.1, replace(x, 5, NA), replace(x, 5, Inf), x, x * 1e-200, x * 1e200)
  checks <- mcmc_diagnostics(array(draws, c(100, 2, 6)))
  expect_identical(is.na(checks$rhat), rep(c(TRUE, FALSE), c(2, 4)))
  expect_identical(checks$ess_tail[1:3], rep(NA_real_, 3))
  expect_equal(checks$mcse_sd[5:6] * c(1e200, 1e-200), rep(checks$mcse_sd[4], 2))
  for (n in 1:3) {
    expect_identical(mcmc_diagnostics(x[seq_len(n), , drop = FALSE])$rhat, NA_real_)
  }
})

test_that("every form of draws, and any thread count, gives the same table", {
  draws <- name_draws(array(withr::with_seed(5, rnorm(600)), c(100, 3, 2)), c("a", "{b}"))
  checks <- with_threads(1, mcmc_diagnostics(draws))
  expect_identical(with_threads(2, mcmc_diagnostics(draws)), checks)
  expect_identical(mcmc_diagnostics(lapply(1:3, function(i) draws[, i, ])), checks)
  expect_identical(mcmc_diagnostics(draws[, TRUE, 2])$rhat, checks$rhat[2])
  expect_identical(
    mcmc_diagnostics(as.data.frame(draws[, 1, ]))$ess_bulk[1],
    mcmc_diagnostics(draws[, 1, 1])$ess_bulk
  )
  skip_if_not_installed("posterior")
  skip_if_not_installed("coda")
  for (convert in c(posterior::as_draws_array, posterior::as_draws_df, coda::as.mcmc.list)) {
    expect_identical(c(mcmc_diagnostics(convert(checks))), c(checks))
  }
  expect_identical(c(coda::as.mcmc(checks[2, ])), c(draws[, TRUE, 2]))
})

test_that("bad draws are refused", {
  for (bad in list(NULL, "a", list(), numeric(), array(0, rep(2, 4)), iris, factor(1:9), mean)) {
    expect_input_error(mcmc_diagnostics(bad), "`draws` must")
  }
  expect_input_error(mcmc_diagnostics(list(1:10, 1:11)), "same length")
})

test_that("plots show the worst variables, or those asked for", {
  draws <- array(withr::with_seed(6, rnorm(4000)), c(100, 4, 10))
  draws[, 1, 9] <- draws[, 1, 9] + 5
  checks <- mcmc_diagnostics(draws)
  for (what in c("trace", "rank", "autocorrelation")) {
    plot <- plot(checks, what)
    expect_true("x[9]" %in% plot$data$variable)
    expect_identical(nrow(ggplot2::ggplot_build(plot)$layout$layout), 6L)
  }
  expect_identical(plot(checks, variables = "x[2]")$data$y, c(draws[, TRUE, 2]))
  expect_equal(sum(plot(checks[3, ], "rank")$data$y), 4)
  expect_input_error(plot(checks, variables = "y"), "`variables` must")
  expect_input_error(plot(checks["rhat"]), "no longer hold")
})
