test_that("the target is the stated posterior, and its gradient is right", {
  skip_if_not_installed("numDeriv")
  withr::local_seed(1)
  for (p in c(1, 3, 10)) {
    n <- 30
    x <- matrix(rnorm(n * p), n) %*% chol(chain_correlation(p, 0.6) * tcrossprod(1:p))
    square <- crossprod(x) / n
    model <- normal_model(cov2cor(square), n, sqrt(diag(square)), lkj_shape = 2, cauchy_scale = 3)
    natural <- function(position) {
      b <- diag(0, p)
      b[upper.tri(b, diag = TRUE)] <- position / sqrt(n)
      diag(b) <- exp(diag(b) / sqrt(2))
      tcrossprod(model$unit * model$root %*% solve(t(b)))
    }
    stated <- function(position) {
      covariance <- natural(position)
      jacobian <- numDeriv::jacobian(x = position, function(at) {
        c(sqrt(diag(natural(at))), cov2cor(natural(at))[upper.tri(square)])
      })
      log(abs(det(jacobian))) +
        log(det(cov2cor(covariance))) +
        sum(dcauchy(sqrt(diag(covariance)), 0, 3, log = TRUE)) -
        (n * log(det(covariance)) + sum(mahalanobis(x, numeric(p), covariance))) / 2
    }
    points <- replicate(2, rnorm(p * (p + 1) / 2), simplify = FALSE)
    expected <- diff(vapply(points, stated, 0))
    at_each_simd_level(function() {
      ours <- function(position) evaluate_target(model, position)$log_density
      expect_near(diff(vapply(points, ours, 0)), expected, 1e-5)
      expect_near(
        evaluate_target(model, points[[1]])$gradient,
        numDeriv::grad(ours, points[[1]]),
        1e-6
      )
    })
  }
})

test_that("the model passes simulation-based calibration", {
  withr::local_seed(1)
  settings <- chain_settings(1, 100, 190)
  ranks <- replicate(300, {
    # The correlations of a Wishart with p + 1 degrees of freedom are uniform.
    correlation <- cov2cor(rWishart(1, 4, diag(3))[TRUE, TRUE, 1])
    sigma <- abs(rcauchy(3, 0, 5))
    square <- crossprod(matrix(rnorm(24), 8) %*% chol(correlation * tcrossprod(sigma))) / 8
    model <- normal_model(cov2cor(square), 8, sqrt(diag(square)))
    draws <- sample_normal_model(model, 1:3, settings, NULL)$draws[1:19 * 10, 1, ]
    rowSums(t(draws) < c(sigma, correlation[upper.tri(correlation)]))
  })
  expect_calibrated(ranks)
})

test_that("one column has the posterior and predictive moments that quadrature gives", {
  real <- data.frame(x = withr::with_seed(1, rnorm(12, 4, 3)))
  for (center in c(FALSE, TRUE)) {
    squares <- sum((real$x - center * mean(real$x))^2)
    sigma <- seq(0.01, 100, 0.01)
    weight <- sigma^(center - 12) * exp(-squares / 2 / sigma^2) * dcauchy(sigma, 0, 5)
    fit <- bayesian_normal(real, scores = FALSE, center = center, seed = 1)
    expect_moments(fit, weighted.mean(sigma, weight))
    for (parameters in c("mixed", "single")) {
      copies <- simulate(fit, nsim = 500, n = 40, seed = 1, parameters = parameters)
      fake <- unlist(copies)
      expect_near(mean(fake), center * mean(real$x), 0.15)
      expect_near(var(fake) / weighted.mean(sigma^2, weight), 1 + center / 12, 0.08)
    }
  }
})

test_that("normal scores keep mixed columns' types, shares and links", {
  real <- linked_table()
  fit <- expect_silent(bayesian_normal(real, 4, 200, 300, seed = 1))
  expect_identical(dim(fit$draws)[1:2], c(300L, 4L))
  expect_equal(mean(fit$draws[, TRUE, "cor[size,date]"]), fit$correlation["date", "size"])
  expect_links_kept(simulate(fit, n = 20000, seed = 1)[[1]], real)
  expect_output(print(fit), "have mixed")
  expect_identical(summary(fit)$variable[1], "sigma[size]")
  expect_s3_class(plot(fit, "rank"), "ggplot")
})

test_that("wide, constant, collinear and ill-scaled tables work on both scales", {
  wide <- normal_table(10, chain_correlation(15, 0.5))
  real <- transform(normal_table(200, diag(2)), twin = 1e9 * V1, sum = (V1 + V2) / 1e9, same = 1L)
  for (scores in c(TRUE, FALSE)) {
    run <- function(data) bayesian_normal(data, 4, 200, 300, scores = scores, seed = 1)
    expect_false(anyNA(simulate(expect_silent(run(wide)))[[1]]))
    fake <- simulate(expect_silent(run(real)), n = 5000, seed = 1)[[1]]
    expect_near(cor(fake[1:4]), cor(real[1:4]), 0.05)
    expect_near(sapply(fake[1:4], sd) / sapply(real[1:4], sd), 1, 0.1)
    expect_identical(simulate(run(real["same"]))[[1]], real["same"])
    expect_input_error(summary(run(real["same"])), "no column varies")
  }
})

test_that("random tables keep the promises", {
  for (seed in 1:25) {
    real <- head(random_cohort(seed), 150)
    names(real)[1] <- "group"
    fit <- ignoring_chain_warnings(suppressMessages(bayesian_normal(real, 1, 50, 50)))
    expect_identical(table_promises_broken(simulate(fit)[[1]], real), character())
  }
})

test_that("threads change nothing, and bad arguments are refused", {
  run <- function() bayesian_normal(iris, seed = 1)
  expect_identical(with_threads(1, run()), with_threads(2, run()))
  expect_input_error(bayesian_normal(iris, scores = FALSE), "Species.*has categories")
  expect_input_error(bayesian_normal(airquality, scores = FALSE), "Ozone.*missing values")
  expect_input_error(bayesian_normal(iris, lkj_shape = 0), "`lkj_shape`")
  expect_input_error(bayesian_normal(normal_table(10, diag(301))), "the limit is 300")
})
