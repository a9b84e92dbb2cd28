peer_tree <- function(data, min_leaf, cp, ...) {
  rpart::rpart(y ~ ., data, minbucket = min_leaf, minsplit = 2 * min_leaf, cp = cp, ...)
}

test_that("six rows give the split, values and costs worked out by hand", {
  data <- data.frame(u = c(3, 1, 2, 1, 3, 2), v = c(5, 1, 4, 2, 6, 3), y = c(9, 1, 8, 2, 10, 3))
  fit <- cart(y ~ ., data, min_leaf = 3, cp = 0)
  expect_identical(summary(fit)$rule, c("all", "v < 3.5", "v >= 3.5"))
  expect_identical(predict(fit), c(9, 2, 9, 2, 9, 2))
  expect_equal(
    fit$cp_table,
    data.frame(cp = c(73.5, 0) / 77.5, splits = 0:1, error = c(77.5, 4) / 77.5)
  )
  expect_identical(fit$importance, c(u = 0, v = 1))
  expect_identical(cart(y ~ ., data, 3, 0.95)$n_leaves, 1L)
})

test_that("small trees and their cross-validation are rpart's", {
  skip_if_not_installed("rpart")
  for (seed in 1:5) {
    data <- learner_table(400, seed)
    data <- with_response(data, data$signal + withr::with_seed(seed, rnorm(400)))
    fold <- withr::with_seed(seed, assign_folds(400, 5)) + 1
    peer <- peer_tree(data, 12, 0, xval = fold)
    ours <- withr::with_seed(seed, cart(y ~ ., data, 12, 0, folds = 5))
    expect_equal(predict(ours, data), unname(predict(peer)))
    expect_equal(
      as.matrix(ours$cp_table[1:3, ]),
      peer$cptable[1:3, ],
      ignore_attr = TRUE,
      tolerance = 0.01
    )
    classes <- with_response(data[c(1, 2, 5)], cut(data$y, c(-Inf, 0, 1, 2, 3, Inf)))
    peer <- peer_tree(classes, 30, -1, xval = 0, maxdepth = 2)
    expect_equal(cart(y ~ ., classes, 30, 0, 2)$cp_table$error |> min(), min(peer$cptable[, 3]))
  }
})

test_that("pruning finds the subtree of least cost", {
  least_cost <- function(nodes, i, cost) {
    below <- which(nodes$above == i)
    parts <- vapply(below, least_cost, 0, nodes = nodes, cost = cost)
    min(nodes$risk[i], if (length(below)) cost + sum(parts))
  }
  for (seed in 1:6) {
    withr::local_seed(seed)
    data <- learner_table(200, seed)
    y <- data$signal + rnorm(200)
    data <- with_response(data, if (seed %% 2) y else cut(y, 4))
    nodes <- list_nodes(cart(y ~ ., data, 2, 0), Inf)
    for (cp in c(0.003, 0.02, 0.1)) {
      leaves <- subset(summary(cart(y ~ ., data, 2, cp)), !is.na(leaf))
      cost <- cp * nodes$risk[1]
      expect_equal(sum(leaves$risk) + cost * (nrow(leaves) - 1), least_cost(nodes, 1, cost))
    }
  }
})

test_that("leaves predict their rows' mean or shares, and are large enough", {
  for (seed in 1:6) {
    withr::local_seed(seed)
    n <- c(300, 3000)[1 + seed %% 2]
    data <- learner_table(n, seed)
    data$a[runif(n) < 0.2] <- NA
    data$group[runif(n) < 0.2] <- NA
    numbers <- with_response(data, data$signal + rnorm(n))
    fit <- cart(y ~ ., numbers, 7, 0)
    leaf <- predict(fit, numbers, "leaf")
    expect_equal(predict(fit), ave(numbers$y, leaf))
    expect_gte(min(tabulate(leaf)), 7)
    classes <- with_response(data, cut(numbers$y, seed + 1))
    fit <- cart(y ~ ., classes, 7, 0)
    leaf <- predict(fit, classes, "leaf")
    expect_equal(
      predict(fit, type = "prob"),
      unclass(proportions(table(leaf, classes$y), 1))[leaf, ],
      ignore_attr = TRUE
    )
    expect_equal(mean(predict(fit) != classes$y) * n / fit$risk[1], min(fit$cp_table$error))
  }
})

test_that("cuts are exact in a large table, however fine the detail", {
  withr::local_seed(1)
  data <- data.frame(x = rnorm(20000), z = rnorm(20000), rare = replace(rep(1, 20000), 101:106, 0))
  data$y <- 1e9 + (data$x > 0.3) + 50 * (data$rare == 0)
  fit <- cart(y ~ ., data, 1, 1e-9)
  expect_identical(predict(fit), data$y)
  expect_lte(fit$n_leaves, 4)
  data$y <- exp(3 * data$x)
  expect_gt(cart(y ~ x, data, 5, 0)$n_leaves, 1500)
  expect_lt(mean(abs(predict(cart(y ~ x, data, 1, 0)) / data$y - 1)[data$x > 2]), 0.01)
})

test_that("cross-validation prunes noise away and keeps the signal", {
  withr::local_seed(1)
  data <- learner_table(3000)
  expect_lte(cart(y ~ ., with_response(data, rnorm(3000)))$n_leaves, 2)
  noisy <- with_response(data, data$signal + rnorm(3000))
  fresh <- learner_table(3000, 2)
  error <- function(fit) mean((predict(fit, fresh) - fresh$signal)^2)
  fit <- cart(y ~ ., noisy)
  expect_lt(error(fit), 0.7 * error(cart(y ~ ., noisy, cp = 0)))
  expect_lt(error(fit), 0.7 * error(cart(y ~ ., noisy, cp = 0.02)))
  expect_identical(predict(cart(y ~ ., noisy, cp = fit$cp)), predict(fit))
  twice <- lapply(1:2, function(n) with_threads(n, withr::with_seed(1, cart(y ~ ., noisy))))
  expect_identical(twice[[1]]$cp_table, twice[[2]]$cp_table)
})

test_that("hundreds of levels split into the right sets, for any number of classes", {
  withr::local_seed(1)
  data <- data.frame(code = sprintf("c%d", sample(700, 8000, replace = TRUE)))
  for (k in c(2, 3, 11)) {
    data$y <- factor(sample(k, 700, replace = TRUE)[factor(data$code)])
    fit <- cart(y ~ code, data, 1, 0)
    expect_identical(predict(fit, data), data$y)
    expect_identical(fit$n_leaves, as.integer(k))
  }
})

test_that("missing values and new levels go the way that fits, or with the majority", {
  data <- data.frame(x = c(1:20, rep(NA, 10)), y = rep(c(0, 5, 5), each = 10))
  new <- data.frame(x = c(-Inf, Inf, NA))
  expect_identical(predict(cart(y ~ x, data, cp = 0), new), c(0, 5, 5))
  data$y <- rep(c(1, 1, 7), each = 10)
  expect_identical(predict(cart(y ~ x, data, cp = 0), new), c(1, 1, 7))
  data <- data.frame(x = rep(c("p", "q", "q"), 10), y = c(NA, 2, 2, rep(c(1, 2, 2), 9)))
  fit <- cart(y ~ x, data, cp = 0)
  expect_identical(predict(fit, data.frame(x = factor(c("q", "p", "new", NA)))), c(2, 1, 2, 2))
  expect_output(print(fit), "29 rows \\(1 more lack it\\)")
})

test_that("new times are read on the clock that was fitted", {
  data <- data.frame(day = as.Date("2020-01-01") + 0:19, y = rep(0:1, each = 10))
  data$stay <- as.difftime(1:20, units = "days")
  for (learn in list(cart, boost)) {
    by_stay <- learn(y ~ stay, data, min_leaf = 2, seed = 1)
    in_hours <- data.frame(stay = as.difftime(24 * 1:20, units = "hours"))
    expect_identical(predict(by_stay, in_hours), predict(by_stay, data))
    expect_input_error(predict(by_stay, data.frame(stay = 1)), "must be durations")
    by_day <- learn(y ~ day, data, seed = 1)
    expect_input_error(predict(by_day, data.frame(day = as.POSIXct(data$day))), "must be dates")
    expect_length(predict(by_day, data.frame(day = NA)), 1)
  }
})

test_that("formulas, types and degenerate data work", {
  fit <- cart(log(mpg) ~ poly(hp, 2) + wt:factor(cyl), mtcars, 2, 0)
  expect_identical(predict(fit, mtcars[5:1, ]), predict(fit)[5:1])
  expect_named(cart(mpg ~ . - wt, mtcars[c(1, 2, 6)], cp = 0)$importance, "cyl")
  data <- data.frame(
    day = as.Date("2020-01-01") + 2 * 0:19,
    size = gl(4, 5, ordered = TRUE),
    none = NA
  )
  data[["{a b}"]] <- 1:20 > 10
  expect_identical(summary(cart(`{a b}` ~ day, data))$rule[2], "day < 2020-01-20")
  expect_identical(summary(cart(`{a b}` ~ size + none, data))$rule[2], "size < 3")
  expect_identical(predict(cart(`{a b}` ~ ., data), data, "class"), data[["{a b}"]])
  expect_identical(predict(cart(size ~ day, data, cp = 0)), data$size)
  expect_equal(predict(cart(mpg ~ 1, mtcars), mtcars[1, ]), mean(mtcars$mpg))
  expect_identical(predict(cart(mpg ~ ., mtcars[1, ]), mtcars[0, ]), numeric())
  expect_identical(cart(Species ~ ., iris[1:50, ])$n_leaves, 1L)
})

test_that("bad input and damaged fits get errors", {
  expect_input_error(cart(~hp, mtcars), "formula with a response")
  expect_input_error(cart(mpg ~ hp, as.matrix(mtcars)), "must be a data frame")
  expect_input_error(cart(mpg ~ absent, mtcars), "cannot be evaluated")
  expect_input_error(cart(mpg ~ hp, mtcars, 0), "min_leaf")
  expect_input_error(cart(mpg ~ hp, mtcars, folds = 0), "folds")
  expect_input_error(cart(I(mpg / 0) ~ hp, mtcars), "finite")
  expect_input_error(cart(mpg ~ hp, mtcars[0, ]), "no row")
  expect_input_error(cart(mpg ~ I(as.list(hp)), mtcars), "cannot be split")
  fit <- cart(mpg ~ hp + wt, mtcars, cp = 0)
  expect_input_error(predict(fit, mtcars[1:4]), "lacks the column \"wt\"")
  expect_input_error(predict(fit, transform(mtcars, wt = "heavy")), "must be numbers")
  expect_input_error(predict(fit, type = "prob"), "is numbers")
  for (part in c("feature", "child", "usual", "level_start")) {
    damaged <- fit
    damaged$tree[[part]][1] <- 99L
    expect_error(predict(damaged, mtcars), "damaged")
  }
})

test_that("a tree prints and plots", {
  fit <- withr::with_seed(1, cart(Species ~ ., iris))
  expect_output(print(fit), "  Petal.Length < 2.45: setosa (50 rows)", fixed = TRUE)
  for (tree in list(fit, cart(mpg ~ hp, mtcars, cp = 1))) {
    for (what in c("tree", "pruning", "importance")) {
      expect_s3_class(ggplot2::ggplot_build(plot(tree, what))$plot, "ggplot")
    }
  }
})
