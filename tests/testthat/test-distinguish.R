test_that("samples from one population score nearly 0, whatever their sizes", {
  for (seed in 1:5) {
    result <- distinguishability(
      learner_table(200 * seed, seed),
      learner_table(500, 9),
      seed = seed
    )
    expect_lt(result$score, 0.003)
  }
})

test_that("a known shift scores near its true propensities' spread", {
  withr::local_seed(1)
  result <- distinguishability(data.frame(x = rnorm(3000, 1)), data.frame(x = rnorm(3000)))
  truth <- integrate(function(x) (plogis(x - 0.5) - 0.5)^2 * dnorm(x), -Inf, Inf)$value
  expect_near(result$score, truth, 0.006)
  expect_near(result$auc, pnorm(1 / sqrt(2)), 0.02)
})

test_that("tables that never overlap score the most, and broken links are found", {
  apart <- distinguishability(data.frame(g = rep("a", 100)), data.frame(g = factor(rep("b", 300))))
  expect_identical(apart$most, 3 / 16)
  expect_near(apart$score, apart$most, 0.01)
  shuffled <- withr::with_seed(1, as.data.frame(lapply(rev(quakes), sample)))
  run <- function() distinguishability(shuffled, quakes, seed = 1)
  expect_gt(run()$score, 0.1)
  expect_identical(with_threads(1, run()), with_threads(2, run()))
  expect_output(print(apart), "AUC 1.000")
  expect_identical(rownames(summary(apart)), c("synthetic", "real"))
  expect_identical(sum(ggplot2::layer_data(plot(apart))$count), 400)
})

test_that("tables that do not match are refused", {
  expect_input_error(
    distinguishability(iris[-2], iris),
    "`synthetic` lacks \"Sepal.Width\""
  )
  expect_input_error(distinguishability(iris, transform(iris, Species = 1)), "\"Species\" must be")
  expect_input_error(distinguishability(iris, iris[1:5, ]), "each of the 10 folds")
})
