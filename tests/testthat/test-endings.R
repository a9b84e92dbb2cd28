# After each visit, the hazard of death is proportional to exp(0.7 * y). Others end at day 600.
survival_cohort <- function(n) {
  data <- timed_cohort(n, function(i) cumsum(c(0, sample(30:90, 20, TRUE))))
  data$y <- round(ave(rnorm(nrow(data), 0, 0.5), data$id, FUN = cumsum) + rnorm(n)[data$id], 2)
  death <- data$day + ceiling(rexp(nrow(data), exp(0.7 * data$y) / 900))
  death[death > c(data$day[-1], Inf) & duplicated(data$id, fromLast = TRUE)] <- Inf
  data$end <- pmin(ave(death, data$id, FUN = min), 600)
  data$died <- as.integer(data$end < 600)
  data[data$day < data$end, ]
}

log_hazard_ratio <- function(x) {
  goes_on <- duplicated(x$id, fromLast = TRUE)
  x$stop <- ifelse(goes_on, c(x$day[-1], NA), x$end + 0.5)
  x$event <- x$died * !goes_on
  coef(survival::coxph(survival::Surv(day, stop, event) ~ y, x))
}

outcome_model <- function(data, ...) quick_model(data, follow_up = "end", event = "died", ...)

test_that("a time-updated hazard ratio and a common end of follow-up are kept", {
  skip_if_not_installed("survival")
  withr::local_seed(1)
  real <- survival_cohort(1500)
  fake <- one_copy(outcome_model(real), n = 4000)
  expect_near(log_hazard_ratio(fake), log_hazard_ratio(real), 0.1)
  expect_near(mean(last_rows(fake)$end == 600), mean(last_rows(real)$end == 600), 0.04)
  expect_gt(mean(fake$end[fake$died == 0] == 600), 0.99)
  expect_true(all(fake$day <= fake$end))
})

test_that("a telltale of the last visit does not weaken a hazard ratio", {
  skip_if_not_installed("survival")
  withr::local_seed(1)
  errors <- vapply(rep(c(1e5, 1600), 3), FUN.VALUE = 0, function(block_size) {
    real <- survival_cohort(400)
    is_dying <- real$died == 1 & !duplicated(real$id, fromLast = TRUE)
    real$comfort_care <- runif(nrow(real)) < ifelse(is_dying, 0.9, 0.01)
    model <- fit_in_blocks(real, "id", "day", block_size, follow_up = "end", event = "died")
    fake <- one_copy(model, n = 5000)
    expect_gt(mean(last_rows(fake)$died[last_rows(fake)$comfort_care]), 0.9)
    log_hazard_ratio(fake) - log_hazard_ratio(real)
  })
  expect_near(mean(errors), 0, 0.04)
})

test_that("an arm's effect on moves between states is kept", {
  withr::local_seed(1)
  real <- timed_cohort(1000, function(i) 0:7)[c("id", "day")]
  real$treated <- real$id %% 2 == 0
  worsens <- (real$day > 0) * (runif(nrow(real)) < ifelse(real$treated, 0.1, 0.3))
  stage <- ave(worsens, real$id, FUN = cumsum)
  real$state <- c("well", "ill", "severe", "dead")[stage + 1]
  real <- real[stage - worsens < 3, ]
  rates <- function(x) {
    from <- which(duplicated(x$id, fromLast = TRUE))
    tapply(x$state[from] != x$state[from + 1], x$treated[from], mean)
  }
  expect_near(rates(one_copy(quick_model(real), n = 3000)), rates(real), 0.025)
})

test_that("outcomes are drawn in advance where they cannot follow the visits", {
  withr::local_seed(1)
  real <- survival_cohort(300)
  expect_true(outcome_model(real)$schema$end$at_end)
  copy_in_advance <- function(data, ...) {
    model <- outcome_model(data, ...)
    expect_length(drawing_order(model$schema)$outcomes, 0)
    fake <- one_copy(model)
    expect_identical(broken_promises(fake, data, "id", "day", "end"), character())
    fake
  }
  reviews <- c(182, 365, 547, 730)
  fake <- copy_in_advance(transform(real, end = reviews[findInterval(end, reviews) + 1]))
  expect_setequal(fake$end, reviews)

  graded <- transform(real, died = died * sample(12, 300, TRUE)[id])
  fake <- copy_in_advance(graded)
  expect_near(mean(last_rows(fake)$died > 0), mean(last_rows(graded)$died > 0), 0.08)

  tied <- transform(real, autopsy = died == 1 & id %% 2 == 0)
  fake <- copy_in_advance(tied, rules = ~ !autopsy | died == 1)
  expect_setequal(fake$died[fake$autopsy], 1)
})

test_that("subjects with no end of follow-up are seen after the latest known end", {
  withr::local_seed(1)
  real <- timed_cohort(300, function(i) cumsum(c(0, sample(20:60, if (i %% 2) 3 else 15))))
  real$end <- ifelse(real$id %% 2, ave(real$day, real$id, FUN = max) + real$id %% 17, NA)
  fake <- one_copy(quick_model(real, follow_up = "end"))
  expect_near(nrow(fake) / nrow(real), 1, 0.1)
  expect_near(mean(is.na(last_rows(fake)$end)), 0.5, 0.06)
  expect_true(all(fake$day <= fake$end, na.rm = TRUE))
})
