test_that("a copy keeps types, margins, relations and missing values", {
  real <- mixed_table(2000)
  expect_message(fit <- sequential_trees(real, seed = 1), class = "longsynth_withheld")
  copies <- simulate(fit, nsim = 2, n = 5000, seed = 1)
  expect_length(copies, 2)
  fake <- copies[[1]]
  expect_identical(lapply(fake, class), lapply(real, class))
  expect_true(all(is.na(fake$name)))
  links <- function(x) cor(cbind(x$weight, x$visits, x$grade, x$died, is.na(x$marker)))
  expect_near(links(fake), links(real), 0.06)
  expect_lt(distinguishability(fake[-1], mixed_table(2000, 2)[-1], seed = 1)$score, 0.005)
  expect_identical(with_threads(1, simulate(fit, 2, 1, n = 5000)), copies)
})

test_that("curves, interactions and large tables are followed", {
  withr::local_seed(1)
  n <- 120000
  real <- data.frame(x = runif(n, -3, 3), z = rnorm(n))
  real$wave <- sin(3 * real$x) + rnorm(n, 0, 0.2)
  real$agree <- real$x * real$z > 0
  fake <- simulate(sequential_trees(real), n = 5000)[[1]]
  expect_near(sd(fake$wave - sin(3 * fake$x)), 0.2, 0.05)
  expect_gt(mean(fake$agree == (fake$x * fake$z > 0)), 0.95)
})

test_that("a factor with many levels keeps its effect, as a source too", {
  withr::local_seed(1)
  site <- sample(150, 6000, replace = TRUE)
  real <- data.frame(site = factor(site), y = rnorm(150)[site] + rnorm(6000, 0, 0.5))
  means <- function(x) tapply(x$y, x$site, mean)
  for (order in list(NULL, "site")) {
    fit <- sequential_trees(real, order)
    expect_identical(fit$order[1], order %||% "y")
    expect_gt(cor(means(simulate(fit)[[1]]), means(real)), 0.95)
  }
})

test_that("any table keeps the promises", {
  for (seed in 1:25) {
    real <- random_cohort(seed)
    real <- real[!duplicated(real$id), ]
    fit <- suppressMessages(sequential_trees(real[-1], seed = seed))
    fake <- cbind(id = real$id, simulate(fit, seed = seed)[[1]])
    expect_identical(setdiff(broken_promises(fake, real, "id", "time"), "complete"), character())
    expect_identical(summary(fit)$column, as.character(fit$order))
  }
  wide <- withr::with_seed(1, as.data.frame(matrix(rnorm(400), 10)[, c(1:40, 1)]))
  expect_false(anyNA(simulate(sequential_trees(wide))[[1]]))
})

test_that("the swarm finds a hidden order, and stops when the hinge loss is 0", {
  withr::local_seed(1)
  goal <- c("d", "a", "f", "c", "e", "b")
  score <- function(order) (1 - cor(match(goal, order), 1:6, method = "kendall")) / 8
  tried <- search_order(letters[1:6], score, 15, 40, 0.001, identity)
  expect_identical(tried$order[[1]], letters[1:6])
  expect_identical(tried$order[[nrow(tried)]], goal)
  expect_identical(tried$loss, pmax(0, tried$distinguishability - 0.001))
  expect_lt(nrow(tried), 200)
  expect_identical(nrow(search_order(letters[1:6], score, 15, 40, 0.25, identity)), 1L)
})

test_that("a search improves on a poor order", {
  withr::local_seed(1)
  real <- data.frame(x = runif(2500, -3, 3), z = rnorm(2500))
  real$product <- real$x * real$z + rnorm(2500, 0, 0.05)
  real$wave <- sin(6 * real$x) + rnorm(2500, 0, 0.05)
  fit <- sequential_trees(real, c("wave", "product"), TRUE, 5, 2, threshold = 0)
  scores <- fit$search$distinguishability
  expect_lt(min(scores), 0.7 * scores[1])
  expect_identical(fit$order, fit$search$order[[which.min(scores)]])
  expect_named(simulate(fit)[[1]], names(real))
  expect_output(print(fit), "took distinguishability from")
  expect_identical(ggplot2::layer_data(plot(fit, "search"), 2)$y, scores)
})

test_that("bad arguments are refused", {
  expect_input_error(sequential_trees(), "must be a data frame")
  expect_input_error(sequential_trees(iris, "species"), "Did you mean")
  fit <- sequential_trees(iris)
  expect_input_error(simulate(fit, n = 0), "`n` must be")
  expect_input_error(plot(fit, "search"), "No orders")
})
