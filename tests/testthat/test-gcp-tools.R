test_that("fitted values and residuals keep names, links and the data's form", {
  fit <- gcp(HairEyeColor, 2, "poisson_log", seed = 1)
  expect_equal(c(fitted(fit)), c(exp(plain_model(weighted_factors(fit)))))
  expect_identical(dimnames(fitted(fit)), dimnames(HairEyeColor))
  expect_equal(fitted(fit, index = rbind(c(2, 3, 1))), fitted(fit)[2, 3, 1])
  expect_equal(c(residuals(fit)), c(HairEyeColor - fitted(fit)))
  expect_false(is.unsorted(-fit$weights))
  expect_input_error(fitted(fit, index = rbind(c(1, 5, 1))), "Row 1 of `index` has 5 for mode 2")

  x <- planted(c(12, 4, 5), 2, "bernoulli_logit", missing = 0.2)$x
  for (listed in list(as_sparse(x, "missing"), as_ragged(x))) {
    fit <- gcp(listed, 1, rep(c("gaussian", "bernoulli_logit"), 2), ridge = 0.1, seed = 1)
    expect_equal(c(fitted(fit)[, 2, ]), plogis(c(fitted(fit, "model")[, 2, ])))
    expect_equal(c(as.array(residuals(fit))), c(x - fitted(fit)))
  }
  losses <- array(c("gaussian", "poisson_log", "gaussian"), dim(x))
  fit <- gcp(x, 1, losses, ridge = 0.1, seed = 1)
  model <- fitted(fit, "model")
  expect_equal(fitted(fit), ifelse(losses == "gaussian", model, exp(model)))
})

test_that("predict() gives a subject the row that the fit gave it", {
  for (name in c("gaussian", "poisson", "bernoulli_logit")) {
    case <- planted(c(30, 12, 10), 2, name, missing = 0.2)
    for (ridge in list(0, 0.5, c(0.5, 0, 0))) {
      fit <- gcp(case$x, 2, name, ridge = ridge, control = gcp_control(1e-13), seed = 1)
      expect_near(predict(fit, case$x[3:6, , ]), fit$factors[[1]][3:6, ], 2e-3)
    }
    new_visit <- case$x[, , 2, drop = FALSE]
    expect_equal(c(predict(fit, new_visit, 3, "mean")), c(fitted(fit)[, , 2]), tolerance = 0.01)
  }
})

test_that("predict() matches the other modes by name", {
  fit <- gcp(iris3, 2, seed = 1)
  expect_equal(predict(fit, iris3[1:2, 4:1, ]), predict(fit, iris3[1:2, , ]))
  expect_input_error(predict(fit, iris3[1, , ]), "drop = FALSE")
  expect_input_error(predict(fit, unname(iris3[, 1:3, ])), "Mode 2 of `newdata` has 3 rows")
  expect_input_error(predict(fit, iris3 / 0), "newdata\\[1, ")
})

test_that("scores have their closed forms, in every storage", {
  case <- planted(c(15, 8, 6), 2, "poisson", missing = 0.1)
  fit <- gcp(case$x, 3, seed = 1)
  score <- 1 - sqrt(sum(residuals(fit)^2, na.rm = TRUE) / sum(case$x^2, na.rm = TRUE))
  consistency <- gcp_core_consistency(fit)
  for (x in list(case$x, as_ragged(case$x), as_sparse(case$x, "zero"))) {
    fit$x <- x
    expect_equal(gcp_fit_score(fit), score)
    expect_equal(gcp_core_consistency(fit), consistency)
  }
  expect_equal(gcp_core_consistency(gcp(case$model, 2, seed = 1)), 100)

  a <- list(diag(2), diag(2))
  expect_equal(gcp_factor_match(a, list(-2 * diag(2)[, 2:1], diag(2)[, 2:1])), 1)
  expect_equal(gcp_factor_match(a, list(2 * diag(2), diag(2)), weights = TRUE), 0.5)
  expect_equal(gcp_factor_match(a, list(cbind(3:4), cbind(c(1, 1)))), 0.8 / sqrt(2))
  expect_input_error(gcp_factor_match(a, fit), "2 x 2")
})

test_that("both rules find a planted rank", {
  for (rank in c(1L, 4L)) {
    choice <- gcp_rank(planted(c(40, 15, 12), rank, missing = 0.1)$x, seed = 1)
    expect_identical(choice$rules, c(holdout = rank, elbow = rank))
  }
  counts <- planted(c(60, 30, 20), 3, "poisson")$x
  for (x in list(counts, as_sparse(counts, "zero"))) {
    expect_identical(gcp_rank(x, 1:5, "poisson", seed = 1)$rank, 3L)
  }
  expect_identical(gcp_rank(planted(c(12, 10, 8), 2)$model, seed = 1)$rank, 2L)
  expect_input_error(gcp_rank(diag(2)), "too few observed cells")
  expect_input_error(gcp_rank(iris3, 0:2), "`ranks` must be")
})

test_that("ranks that share a search score as they do alone", {
  x <- planted(c(900, 14, 12), 6)$x
  x[, 3, ] <- NA
  together <- gcp_rank(x, c(2, 5:7, 10), seed = 1)
  expect_identical(together$rank, 6L)
  alone <- vapply(c(5, 6), function(rank) gcp_rank(x, rank, seed = 1)$scores$fit_score, 0)
  expect_near(together$scores$fit_score[2:3], alone, 0.005)
  for (seed in 1:3) {
    expect_identical(gcp_rank(planted(c(60, 12, 10), 8, seed = seed)$x, seed = 1)$rank, 8L)
  }
})

test_that("sparse cells have one order, whether or not their numbers fit an integer", {
  set.seed(1)
  index <- unique(cbind(sample(5L, 99, TRUE), sample(9L, 99, TRUE), sample(5L, 99, TRUE)))
  for (scale in c(1, 1e5)) {
    expect_identical(
      sparse_order(c(5, 9, 5) * scale, index),
      order(index[, 2], index[, 3], index[, 1])
    )
  }
})

test_that("the elbow rule gives one rank from either side, and never 0", {
  scores <- data.frame(rank = 1:6, fit_score = c(0.3, 0.5, 0.6, 0.605, 0.607, 0.608))
  expect_identical(vapply(1:6, elbow_rank, 1L, scores = scores, epsilon = 0.01), rep(3L, 6))
  expect_identical(elbow_rank(scores, 0.9, 4), 1L)
})

test_that("imputation fills only the gaps, and well even where rows have few cells", {
  case <- planted(c(150, 5, 6), 3, missing = 0.75)
  filled <- gcp_impute(case$x, seed = 1)
  gaps <- is.na(case$x)
  expect_identical(filled[!gaps], case$x[!gaps])
  expect_lt(mean((filled - case$model)[gaps]^2), 0.6 * mean(case$model^2))
  expect_false(anyNA(gcp_impute(as_sparse(case$x, "missing"), 2, ridge = 1)))
  expect_false(anyNA(gcp_impute(as_ragged(case$x), 2)$values))
})

test_that("fits and rank choices print and plot", {
  fit <- gcp(long_to_tensor(ChickWeight, "Chick", "Time"), 2, smooth = c(0, 0, 0.01), seed = 1)
  expect_output(print(summary(fit)), "rank-2.*50 x 5 x 12.*Smoothness.*Converged.*Fit score")
  choice <- gcp_rank(iris3, 1:3, seed = 1)
  expect_output(print(choice), "held-out error chooses")
  panels <- function(plot) nrow(ggplot2::ggplot_build(plot)$layout$layout)
  plots <- list(plot(fit), plot(fit, "convergence"), plot(fit, modes = 2), plot(choice))
  expect_identical(vapply(plots, panels, 1L), c(6L, 1L, 2L, 2L))
  expect_identical(panels(plot(gcp(unname(iris3), 2))), 6L)
})

test_that("a long frame comes back from its tensor", {
  data <- data.frame(
    who = c("b", "a", "b", "a", "c"),
    day = as.Date("2020-01-01") + c(7, 0, 0, 14, 7),
    n = c(1L, NA, 3L, 4L, 5L),
    sick = c(TRUE, FALSE, NA, TRUE, TRUE),
    `the arm` = factor(c("x", "y", "x", NA, "y"), c("y", "x", "z")),
    check.names = FALSE
  )
  sorted <- data[order(data$who, data$day), ]
  rownames(sorted) <- NULL
  for (align in c("time", "visit")) {
    for (ragged in c(FALSE, TRUE)) {
      x <- long_to_tensor(data, "who", "day", align = align, ragged = ragged)
      expect_identical(as.data.frame(x), sorted)
    }
  }
  x <- long_to_tensor(data, "who", "day")
  expect_identical(x["b", "n", ], c(`2020-01-01` = 3, `2020-01-08` = 1, `2020-01-15` = NA))
  expect_identical(as.array(long_to_tensor(data, "who", "day", ragged = TRUE)), x)
  expect_identical(dim(as.data.frame(gcp_impute(x, 1, ridge = 1))), c(9L, 5L))
  expect_input_error(long_to_tensor(data[c(1, 1), ], "who", "day", align = "time"), "two rows")
})

test_that("sparse tensors keep their entries and refuse bad ones", {
  cells <- data.frame(a = factor(c("y", "x")), b = c(3L, 1L), value = c(2, 5))
  x <- sparse_tensor(cells[1:2], cells$value)
  expect_identical(as.data.frame(x), cells)
  expect_identical(as.array(x)["y", ], c(0, 0, 2))
  expect_input_error(sparse_tensor(rbind(1:2, c(0, 1)), 1), "Row 2 of `index` has 0 for mode 1")
  expect_input_error(sparse_tensor(rbind(1:2), 1, c(1, 1)), "has 2 for mode 2")
  expect_input_error(sparse_tensor(rbind(1:2, 2:1, 1:2), 1), "Rows 1 and 3")
  expect_input_error(sparse_tensor(rbind(1:2), 1:2), "`values` must")
})
