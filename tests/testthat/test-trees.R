grow <- function(
  x,
  y,
  group = seq_along(y),
  min_rows = 1,
  min_groups = 1,
  max_depth = 10,
  split_cost = 1e-3
) {
  rules <- list(
    min_rows = min_rows,
    min_groups = min_groups,
    max_depth = max_depth,
    split_cost = split_cost
  )
  .Call(ffi_tree_grow, as.matrix(x) + 0, as.double(y), group, rules)
}

test_that("six rows split where the squared error falls most, if that pays its cost", {
  x <- cbind(c(3, 1, 2, 1, 3, 2), c(5, 1, 4, 2, 6, 3))
  y <- c(9, 1, 8, 2, 10, 3)
  stump <- grow(x, y, max_depth = 1)
  expect_identical(stump$tree$feature, 1L)
  expect_identical(x[, 2] >= stump$tree$threshold, y > 5)
  gain <- 3 * 2^2 + 3 * 9^2 - 6 * 5.5^2
  expect_length(grow(x, y, split_cost = gain - 0.1)$tree$feature, 1)
  expect_length(grow(x, y, split_cost = gain + 0.1)$tree$feature, 0)
})

test_that("the tree is rpart's when the features have few values", {
  skip_if_not_installed("rpart")
  for (seed in 1:5) {
    withr::local_seed(seed)
    data <- as.data.frame(matrix(sample(-10:10, 2000, replace = TRUE), 500))
    data$y <- with(data, sin(V1 / 3) + (V2 > 2) * V3 / 5 + rnorm(500, 0, 0.3))
    control <- rpart::rpart.control(minsplit = 20, minbucket = 10, cp = 0, maxdepth = 4, xval = 0)
    ours <- grow(data[1:4], data$y, min_rows = 10, max_depth = 4)
    expect_equal(
      ave(data$y, ours$leaf),
      unname(predict(rpart::rpart(y ~ ., data, control = control)))
    )
  }
})

test_that("every leaf has enough rows and enough distinct groups", {
  for (seed in 1:10) {
    withr::local_seed(seed)
    group <- rep(1:40, sample(c(1, 3, 60), 40, replace = TRUE))
    x <- cbind(rnorm(40)[group], rnorm(length(group)) * 1e6, 1e6 + runif(length(group)))
    leaf <- grow(x, 10 * rnorm(40)[group], group, min_rows = 6, min_groups = 4)$leaf
    expect_gt(length(unique(leaf)), 3)
    expect_gte(min(table(leaf)), 6)
    expect_gte(min(tapply(group, leaf, function(g) length(unique(g)))), 4)
  }
})

test_that("thresholds are round numbers and not rows' values", {
  withr::local_seed(1)
  x <- rnorm(300)
  thresholds <- grow(x, x, min_rows = 5)$tree$threshold
  expect_gt(length(thresholds), 10)
  expect_identical(thresholds * 32, round(thresholds * 32))
})
