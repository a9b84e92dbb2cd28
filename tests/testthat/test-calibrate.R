test_that("a trial that is too narrow and too high is shifted back by as much", {
  own <- seq(0, 1, length.out = 2e5)
  expect_equal(latent_shifts(own, own, own), numeric(11))
  # A latent N(0.2, 0.8) has the margin's quantile z at 0.2 + 0.8 z.
  drawn <- pnorm(qnorm(own), 0.2, 0.8)
  expect_near(latent_shifts(own, own, drawn), 0.2 - 0.2 * latent_knots, 0.01)
})

test_that("subjects count alike, however long their histories", {
  margin <- code_margin(c(0.5, 0.5))
  shares <- subject_shares(c(0, 0, 0, NA, 0, 1), c(0L, 5L, 6L), margin)
  expect_equal(shares, c(0, 0.5, 1))
})

test_that("shifts bring a small cohort's copy nearer to its lumpy margin", {
  withr::local_seed(1)
  real <- timed_cohort(40, function(i) 0:29)
  real$y <- round((real$id %% 4 == 0) * 4 + rnorm(40)[real$id] + rnorm(1200, 0, 0.7), 1)
  model <- quick_model(real)
  distance <- function(model) {
    max(abs(ecdf(one_copy(model, n = 2000)$y)(real$y) - ecdf(real$y)(real$y)))
  }
  plain <- model
  plain$layout$columns <- lapply(model$layout$columns, function(x) x[names(x) != "shifts"])
  expect_lt(distance(model), 0.75 * distance(plain))
})

test_that("trial draws bring a drifted share of missing values back", {
  withr::local_seed(1)
  real <- timed_cohort(40, function(i) 0:29)
  real$y[runif(1200) < 0.2] <- NA
  model <- quick_model(real)
  step <- match(varying_places(model$layout), .Call(ffi_step_columns, model$layout))
  drifted <- shift_intercepts(model, step, 0.6)
  error <- function(model) mean(is.na(one_copy(model, n = 1000)$y)) - mean(is.na(real$y))
  expect_gt(error(drifted), 0.08)
  expect_near(error(calibrate_masks(drifted)), 0, 0.03)
})
