test_that("a column's dynamics recover a planted level, wander and noise", {
  withr::local_seed(1)
  data <- timed_cohort(300, function(i) 0:19)
  wander <- replicate(300, arima.sim(list(ar = 0.7), 20, sd = sqrt(1 - 0.7^2)))
  planted <- c(level = 0.4, wander = 0.4, noise = 0.2)
  data$y <- c(cbind(rnorm(300)[data$id], c(wander), rnorm(6000)) %*% sqrt(planted))
  pieces <- cohort_pieces(data)
  fitted <- .Call(ffi_fit_dynamics, pieces$layout, pieces$cohort, 2L)
  variances <- exp(fitted[1:4, varying_places(pieces$layout)])
  # These are squared scales of a t distribution, which are a little below normal variances.
  expect_near(proportions(variances[-2]), planted, 0.1)
  expect_near(sum(variances[-2]), 0.9, 0.15)
  expect_lt(variances[2], 0.1)
})

test_that("too few subjects with several values leave the dynamics at their default", {
  withr::local_seed(1)
  data <- timed_cohort(40, function(i) 0:5)
  data$y[data$id > 2 & data$day != data$id %% 6] <- NA
  pieces <- cohort_pieces(data)
  fitted <- .Call(ffi_fit_dynamics, pieces$layout, pieces$cohort, 2L)
  expect_identical(fitted[, varying_places(pieces$layout)], fitted[, 1])
})

test_that("a mixed model's variance components are kept", {
  skip_if_not_installed("lme4")
  withr::local_seed(1)
  real <- timed_cohort(600, function(i) 0:7)
  real$y <- with(real, rnorm(600, 0, 2)[id] + rnorm(600, 0.5, 0.4)[id] * day + rnorm(4800))
  components <- function(x) {
    control <- lme4::lmerControl(calc.derivs = FALSE)
    fit <- lme4::lmer(y ~ day + (day | id), x, control = control)
    c(attr(lme4::VarCorr(fit)$id, "stddev"), sigma(fit), lme4::fixef(fit)[["day"]])
  }
  expect_near(components(one_copy(quick_model(real), n = 1500)) / components(real), 1, 0.12)
})

test_that("a planted interaction is found", {
  withr::local_seed(1)
  real <- timed_cohort(600, function(i) 0:3)
  real <- transform(real, x = rnorm(2400), z = rnorm(2400))
  real$w <- with(real, x + z + 0.6 * x * z + rnorm(2400))
  effect <- function(data) coef(lm(w ~ x * z, data))[["x:z"]]
  expect_near(effect(one_copy(quick_model(real), n = 2000)), effect(real), 0.15)
})

test_that("a yes-or-no step's curvature matches finite differences of its gradient", {
  withr::local_seed(1)
  data <- timed_cohort(300, function(i) 0:3)
  # The curvature is raised for answers of probability under 0.1, so effects are mild.
  data$ill <- runif(1200) < plogis(0.3 * data$y)
  pieces <- cohort_pieces(data)
  steps <- .Call(ffi_fit_steps, pieces$layout, pieces$cohort, draw_seed(), 2L)
  at <- max(which(.Call(ffi_step_columns, pieces$layout) == pieces$layout$clock$ending))
  start <- steps[[at]]$trend$location
  expect_gt(length(start), 3)
  gradient <- function(coefficients) {
    steps[[at]]$trend$location <- coefficients
    .Call(ffi_sum_gradients, pieces$layout, steps, pieces$cohort, 2L)[[at]][2 + seq_along(start)]
  }
  hessian <- central_difference(gradient, start, 1e-2)
  curvature <- function() .Call(ffi_sum_curvatures, pieces$layout, steps, pieces$cohort, 2L)[[at]]
  for (packed in at_each_simd_level(curvature)) {
    expect_equal(packed, hessian[upper.tri(hessian, diag = TRUE)], tolerance = 2e-3)
  }
})
