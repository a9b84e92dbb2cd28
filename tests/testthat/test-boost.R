test_that("one round is a Newton step in each leaf", {
  data <- data.frame(x = rep(1:2, each = 10), y = rep(c(0, 1, 0, 1), c(8, 2, 4, 6)))
  step <- function(formula, ridge) {
    fit <- boost(formula, data, 1, 1, rate = 0.5, subsample = 1, ridge = ridge, penalty = 0)
    predict(fit, data.frame(x = 1:2), "link")
  }
  expect_equal(step(y ~ x, 1), qlogis(0.4) + 0.5 * c(-2, 2) / (10 * 0.24 + 1), tolerance = 1e-6)
  expect_equal(step(10 * y ~ x, 0), 4 + 0.5 * c(-2, 2), tolerance = 1e-6)
})

test_that("stumps on all rows follow gbm's", {
  skip_if_not_installed("gbm")
  withr::local_seed(1)
  data <- as.data.frame(matrix(sample(12, 1500, replace = TRUE), 500))
  data$y <- with(data, sin(V1) + V2 / 5 + rnorm(500))
  peer <- gbm::gbm(y ~ ., "gaussian", data, n.trees = 30, bag.fraction = 1, n.minobsinnode = 5)
  ours <- boost(y ~ ., data, 30, 1, subsample = 1, ridge = 0, penalty = 0)
  expect_equal(predict(ours), predict(peer, data, 30), tolerance = 1e-6)
  expect_equal(ours$deviance[-1], peer$train.error, tolerance = 1e-6)
})

test_that("each kind of response is learnt, and new data get the fitted rows' predictions", {
  withr::local_seed(1)
  data <- learner_table(3000)
  data$noise[1:500] <- NA
  fresh <- learner_table(2000, 2)
  numbers <- with_response(data, 1e6 + data$signal + rnorm(3000))
  fit <- boost(y ~ ., numbers)
  expect_lt(mean((predict(fit, fresh) - 1e6 - fresh$signal)^2), 0.15)
  expect_equal(predict(fit, numbers), predict(fit))
  expect_equal(mean((predict(fit, numbers, trees = 7) - numbers$y)^2), fit$deviance[8])
  expect_identical(summary(fit)$predictor[5], "noise")

  binary <- with_response(data, runif(3000) < plogis(data$signal - 1))
  fit <- boost(y ~ ., binary)
  expect_lt(mean(abs(predict(fit, fresh) - plogis(fresh$signal - 1))), 0.07)
  expect_equal(fit$deviance[101], -2 * mean(dbinom(binary$y, 1, predict(fit, binary), log = TRUE)))
  expect_identical(predict(fit, type = "class"), predict(fit) > 0.5)

  breaks <- c(-Inf, 0, 1.5, 3, Inf)
  classes <- with_response(data, cut(data$signal, breaks))
  fit <- boost(y ~ ., classes)
  p <- predict(fit, classes, "prob")
  expect_gt(mean(predict(fit, fresh) == cut(fresh$signal, breaks)), 0.85)
  expect_equal(fit$deviance[101], -2 * mean(log(p[cbind(1:3000, classes$y)])))
})

test_that("a useless factor with many levels does not drown a useful number", {
  withr::local_seed(1)
  data <- data.frame(code = factor(sample(400, 6000, replace = TRUE)), x = rnorm(6000))
  data$y <- rbinom(6000, 1, plogis(data$x))
  held <- data[1:3000, ]
  p <- predict(boost(y ~ ., data[-(1:3000), ]), held)
  expect_gt(area_under_curve(p, held$y), area_under_curve(held$x, held$y) - 0.02)
})

test_that("results follow the seed, and not the threads or vector kernels", {
  data <- learner_table(5000)
  run <- function() predict(withr::with_seed(1, boost(signal > 1 ~ ., data, 10)), data)
  expect_identical(with_threads(1, run()), with_threads(2, run()))
  for (p in at_each_simd_level(run)) {
    expect_equal(p, run(), tolerance = 1e-6)
  }
})

test_that("degenerate data give finite predictions", {
  withr::local_seed(1)
  expect_identical(predict(boost(y ~ x, data.frame(x = 1:20, y = 3))), rep(3, 20))
  expect_identical(predict(boost(y ~ x, data.frame(x = 1, y = "a"))), factor("a"))
  expect_identical(predict(boost(Species ~ ., iris[1:100, ])), iris$Species[1:100])
  apart <- boost(
    x > 50 ~ x,
    data.frame(x = 1:100),
    500,
    rate = 1,
    ridge = 0,
    subsample = 1,
    bins = 200
  )
  expect_near(predict(apart), 1:100 > 50, 1e-6)
  expect_true(all(is.finite(predict(boost(mpg ~ ., mtcars, subsample = 1e-9, ridge = 0)))))
})

test_that("bad input and damaged fits get errors, and a fit prints and plots", {
  expect_input_error(boost(mpg ~ ., mtcars, 0), "trees")
  expect_input_error(boost(mpg ~ ., mtcars, rate = 0), "rate")
  fit <- boost(mpg ~ ., mtcars, 5)
  expect_input_error(predict(fit, mtcars, trees = 6), "trees")
  expect_output(print(fit), "5 rounds of depth 4")
  expect_identical(ggplot2::layer_data(plot(fit, "deviance"))$y, fit$deviance)
  expect_equal(sum(ggplot2::layer_data(plot(fit))$x), 1)
  fit$forest$values[[2]] <- numeric()
  expect_error(predict(fit, mtcars), "damaged")
})
