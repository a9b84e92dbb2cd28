test_that("an ill-scaled normal in 100 dimensions has its moments and its metric", {
  scales <- 10^seq(-3, 3, length.out = 100)
  fit <- expect_silent(run_target(normal_target(scales), warmup = 300, draws = 500))
  expect_identical(dim(fit$draws), c(500L, 4L, 100L))
  expect_moments(fit, 0, scales)
  expect_equal(fit$inverse_metric[[1]] / scales^2, rep(1, 100), tolerance = 1e-6)
  expect_near(fit$chains$acceptance, 0.8, 0.1)
  expect_near(fit$chains$ebfmi, 1, 0.3)
})

test_that("eight schools has the moments that quadrature gives", {
  given_tau <- vapply(seq(0.005, 200, 0.01), FUN.VALUE = numeric(3), function(tau) {
    weight <- 1 / (schools$se^2 + tau^2)
    precision <- sum(weight) + 1 / 25
    mu <- sum(weight * schools$y) / precision
    fit <- sum(log(weight) - weight * schools$y^2) + mu^2 * precision - log(precision)
    c(exp(fit / 2) * dcauchy(tau, 0, 5), mu, tau)
  })
  draws <- ignoring_chain_warnings(run_target(schools_target(), acceptance = 0.9))$draws
  expect_moments(draws[, TRUE, 1], weighted.mean(given_tau[2, ], given_tau[1, ]))
  expect_moments(exp(draws[, TRUE, 2]), weighted.mean(given_tau[3, ], given_tau[1, ]))
})

test_that("the funnel's divergences are reported", {
  expect_warning(fit <- run_target(funnel_target()), "divergent", class = "longsynth_mcmc_warning")
  expect_gt(sum(fit$chains$divergences), 0)
  expect_identical(sum(fit$chains$divergences), sum(fit$transitions$divergent))
  expect_output(print(fit), "divergent")
})

test_that("a Poisson regression passes simulation-based calibration", {
  withr::local_seed(1)
  design <- cbind(1, seq(-1, 1.5, length.out = 6))
  ranks <- replicate(200, {
    truth <- rnorm(2)
    y <- rpois(6, exp(design %*% truth))
    fit <- ignoring_chain_warnings(nuts(
      function(b) sum(y * design %*% b - exp(design %*% b)) - sum(b^2) / 2,
      function(b) crossprod(design, y - exp(design %*% b)) - b,
      c(0, 0),
      chains = 1,
      warmup = 100,
      draws = 95
    ))
    rowSums(t(fit$draws[1:19 * 5, 1, ]) < truth)
  })
  expect_calibrated(ranks)
})

test_that("a dense metric learns the covariance, and shortens the paths", {
  covariance <- 0.999^abs(outer(1:6, 1:6, `-`)) * tcrossprod(10^(-2:3))
  precision <- chol2inv(chol(covariance))
  target <- list(function(x) -sum(x * precision %*% x) / 2, function(x) -precision %*% x, 1:6 / 100)
  fit <- run_target(target, warmup = 300, metric = "dense")
  expect_near(fit$inverse_metric[[2]] / covariance, 1, 0.1)
  expect_moments(fit, 0, 10^(-2:3))
  expect_lt(mean(fit$transitions$steps), 8)
  expect_warning(run_target(target, 1, 100, 100, max_depth = 3), "maximum tree depth")
})

test_that("static HMC and every metric keep a skewed target", {
  log_gamma <- list(function(x) sum(2 * x - exp(x)), function(x) 2 - exp(x), c(0, 0))
  for (metric in metric_kinds) {
    for (steps in list(NULL, 5)) {
      fit <- ignoring_chain_warnings(run_target(log_gamma, metric = metric, static_steps = steps))
      expect_moments(fit, digamma(2), sqrt(trigamma(2)))
    }
  }
  expect_equal(median(fit$transitions$steps), 5)
  expect_output(print(fit), "static HMC")
})

test_that("a bounded support can be given as -Inf", {
  exponential <- list(function(x) if (x < 0) -Inf else -x, function(x) -1, 1)
  expect_moments(ignoring_chain_warnings(run_target(exponential, draws = 2000)), 1, 1)
})

test_that("names, extra arguments, gradient attributes and each kind of start work", {
  log_density <- function(x, centre) structure(-(x[["a"]] - centre)^2 / 2, gradient = centre - x)
  starts <- list(c(a = 0), list(c(a = 0), c(a = 0)), cbind(a = c(0, 0)), function() c(a = 0L))
  fits <- lapply(starts, function(x) nuts(log_density, init = x, chains = 2, centre = 5, seed = 1))
  expect_length(unique(fits), 1)
  table <- summary(fits[[1]])
  expect_identical(table$variable, "a")
  expect_near(unlist(table[c("q5", "median", "q95")]), qnorm(c(0.05, 0.5, 0.95), 5), 0.25)
  expect_s3_class(plot(fits[[1]]), "ggplot")
  skip_if_not_installed("posterior")
  expect_identical(posterior::as_draws_df(fits[[1]])$a, c(fits[[1]]$draws))
})

test_that("a faulty function gets a clear error, at the start or later, and leaks nothing", {
  good <- normal_target(c(1, 1))
  run <- function(log_density = good[[1]], gradient = good[[2]]) {
    nuts(log_density, gradient, c(0, 0), seed = 1)
  }
  faults <- list("no luck" = function(x) stop("no luck"), "returned NaN" = function(x) x * NaN)
  faults[["must return"]] <- function(x) c(x, 1)
  for (message in names(faults)) {
    for (beyond in c(-1, 2)) {
      spoil <- function(f) function(x) if (x[1] > beyond) faults[[message]](f(x)) else f(x)
      expect_input_error(run(log_density = spoil(good[[1]])), message)
      expect_input_error(run(gradient = spoil(good[[2]])), message)
    }
  }
  expect_input_error(run(function(x) quote(stop())), "must return 1 number")
  expect_input_error(run(function(x) -Inf), "where chain 1 starts")
  expect_input_error(run(function(x) Inf), "returned Inf")
  expect_input_error(run(function(x) 0, function(x) 0 * x), "improper")
  expect_input_error(run(gradient = NULL), "`gradient` is missing")
  for (wrong in c(function(x) x, function(x) -1.1 * x, function(x) -rev(x), function(x) 0 * x)) {
    expect_input_error(run(gradient = wrong), "does not match")
  }

  before <- sum(gc()[, 2])
  for (i in 1:10) {
    calls <- 0
    failing <- function(x) if ((calls <<- calls + 1) > 10) stop("no luck") else 0
    expect_error(nuts(failing, identity, numeric(1e4), draws = 100, check_gradient = FALSE))
  }
  expect_lt(sum(gc()[, 2]) - before, 20)
})

test_that("a right gradient passes its check at any scale", {
  withr::local_seed(1)
  for (scale in 10^c(-9, -3, 0, 6)) {
    for (offset in c(0, 1e9)) {
      functions <- list(
        function(x) offset - sum(log1p((x / scale)^2)),
        function(x) -2 * x / (scale^2 + x^2)
      )
      target <- user_target(functions[[1]], functions[[2]], matrix(0, 20), list(), NULL)
      expect_null(compare_gradient(target, rnorm(20) * scale, NULL))
    }
  }
})

test_that("bad arguments are refused", {
  run <- function(...) run_target(normal_target(1), ...)
  expect_input_error(run(chains = 0), "`chains`")
  expect_input_error(run(acceptance = 1), "`acceptance`")
  expect_input_error(run(chains = 1000, draws = 1e7), "the limit")
  expect_input_error(nuts("f", identity, 0), "`log_density` must be a function")
  expect_input_error(nuts(identity, identity, c(1, NA)), "`init`")
  expect_input_error(nuts(identity, identity, list(1, 2)), "2 starts")
  expect_input_error(nuts(sum, identity, numeric(501), metric = "dense"), "at most 500")
})

test_that("a compiled target gives the draws of its R twin, on any number of threads", {
  skip_on_cran()
  skip_on_os("windows")
  withr::local_dir(withr::local_tempdir())
  writeLines(
    con = "twin.c",
    c(
      "#include <longsynth.h>",
      "static double twin(size_t n, const double *x, double *gradient, void *data) {",
      "  gradient[0] = *(double *)data - x[0];",
      "  return -gradient[0] * gradient[0] / 2;",
      "}",
      "SEXP twin_target(SEXP centre) {",
      "  longsynth_target target = {1, twin, REAL(centre), 1};",
      "  return longsynth_wrap_target(&target, centre);",
      "}"
    )
  )
  withr::local_envvar(
    PKG_CPPFLAGS = paste0("-I", shQuote(system.file("include", package = "longsynth")))
  )
  system2(file.path(R.home("bin"), "R"), c("CMD", "SHLIB", "twin.c"), stdout = FALSE)
  library <- dyn.load("twin.so")
  withr::defer(dyn.unload(library[["path"]]))
  pointer <- .Call(library$twin_target, 3)
  in_r <- nuts(function(x) -(3 - x)^2 / 2, function(x) 3 - x, 0, seed = 1)
  for (threads in 1:2) {
    expect_identical(with_threads(threads, nuts(pointer, init = 0, seed = 1)), in_r)
  }
  expect_input_error(nuts(pointer, init = 1:2), "takes 1 variable")
  expect_input_error(nuts(unserialize(serialize(pointer, NULL)), init = 0), "not a live pointer")
})
