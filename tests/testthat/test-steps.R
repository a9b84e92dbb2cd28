step_sums <- function(pieces, steps, cohort = pieces$cohort) {
  lapply(.Call(ffi_sum_gradients, pieces$layout, steps, cohort, 2L), function(sums) {
    list(loss = sums[1], gradient = asplit(matrix(sums[-(1:2)], ncol = 2), 2))
  })
}

fitted_steps <- function(pieces) .Call(ffi_fit_steps, pieces$layout, pieces$cohort, draw_seed(), 2L)

test_that("a yes-or-no step's trend is logistic regression", {
  withr::local_seed(1)
  data <- data.frame(id = 1:4000, day = 0, exposed = runif(4000) < 0.4)
  data$ill <- runif(4000) < plogis(2 * data$exposed - 1)
  pieces <- cohort_pieces(data)
  steps <- fitted_steps(pieces)
  # Each two-valued subject column has three steps; the last draws its value.
  loss <- step_sums(pieces, steps)[[6]]$loss
  expect_near(loss, -as.numeric(logLik(glm(ill ~ exposed, binomial, data))), 0.05)
})

test_that("a number's trend is interval-censored logistic regression", {
  skip_if_not_installed("survival")
  withr::local_seed(1)
  data <- data.frame(id = 1:4000, day = 0, exposed = runif(4000) < 0.4)
  data$grade <- pmin(pmax(round(rnorm(4000, data$exposed, 1 + data$exposed / 2)), -2), 3)
  pieces <- cohort_pieces(data)
  cuts <- c(NA, qnorm(cumsum(table(data$grade) / 4000))[1:5], NA)
  seen <- survival::Surv(cuts[data$grade + 3], cuts[data$grade + 4], type = "interval2")
  best <- vapply(split(seq_len(4000), data$exposed), FUN.VALUE = 0, function(rows) {
    survival::survreg(seen[rows] ~ 1, dist = "logistic")$loglik[1]
  })
  expect_near(step_sums(pieces, fitted_steps(pieces))[[6]]$loss, -sum(best), 0.5)
})

test_that("trend gradients match finite differences at every vector level", {
  withr::local_seed(1)
  pieces <- cohort_pieces(trial_cohort(60)[c("id", "day", "arm", "score", "fever")])
  steps <- fitted_steps(pieces)
  largest <- order(-vapply(steps, function(step) length(unlist(step$trend)), 0))[c(1, 4)]
  for (at in largest) {
    for (part in which(lengths(steps[[at]]$trend) > 0)) {
      start <- steps[[at]]$trend[[part]] + 0.02
      sums_at <- function(coefficients) {
        steps[[at]]$trend[[part]] <- coefficients
        step_sums(pieces, steps)[[at]]
      }
      expected <- central_difference(function(x) sums_at(x)$loss, start, 1e-3)
      for (sums in at_each_simd_level(function() sums_at(start))) {
        expect_equal(c(sums$gradient[[part]]), expected, tolerance = 2e-3)
      }
    }
  }
})

test_that("two blocks' statistics add up to the cohort's", {
  withr::local_seed(1)
  pieces <- cohort_pieces(trial_cohort(150))
  steps <- fitted_steps(pieces)
  part <- function(subjects) {
    cohort <- pieces$cohort
    rows <- which(row_owners(cohort$start) %in% subjects)
    list(
      start = run_starts(diff(cohort$start)[subjects]),
      values = lapply(cohort$values, function(x) x[if (length(x) == 150) subjects else rows]),
      time = cohort$time[rows],
      follow_up = cohort$follow_up[subjects]
    )
  }
  leaf_sums <- function(pieces, steps, cohort) {
    .Call(ffi_sum_leaves, pieces$layout, steps, cohort, 2L)
  }
  for (routine in list(step_sums, leaf_sums)) {
    sums_of <- function(subjects) routine(pieces, steps, part(subjects))
    expect_equal(
      unlist(add_statistics(sums_of(1:40), sums_of(41:150))),
      unlist(sums_of(1:150)),
      tolerance = 1e-5
    )
  }
})

test_that("every leaf rests on several subjects", {
  withr::local_seed(1)
  data <- transform(trial_cohort(200), dose = (day %% 7 < 3) * 5 + rnorm(length(day)))
  pieces <- cohort_pieces(data)
  steps <- fitted_steps(pieces)
  sums <- .Call(ffi_sum_leaves, pieces$layout, steps, pieces$cohort, 2L)
  split <- which(vapply(steps, function(step) length(step$tree$feature) > 0, TRUE))
  expect_gt(length(split), 0)
  for (at in split) {
    subjects <- matrix(sums[[at]], ncol = length(steps[[at]]$tree$feature) + 1)[1, ]
    expect_gte(min(subjects), min_subjects)
  }
})

test_that("draws are stratified across subjects, yet independent within one", {
  withr::local_seed(1)
  data <- data.frame(id = 1:4000, day = 0, a = runif(4000) < 0.5, b = runif(4000) < 0.5)
  copies <- simulate(synthesizer(data, "id", "day"), 200, n = 128)
  shares <- vapply(copies, function(copy) c(mean(copy$a), mean(copy$a == copy$b)), c(0, 0))
  binomial <- sqrt(0.25 / 128)
  expect_lt(sd(shares[1, ]), binomial / 3)
  expect_near(rowMeans(shares), c(mean(data$a), mean(data$a == data$b)), 0.02)
  expect_lt(sd(shares[2, ]) / binomial, 1.2)
})

test_that("an answer that never varies is kept, in one block or several", {
  withr::local_seed(1)
  for (n in c(30, 60000)) {
    data <- data.frame(id = rep(seq_len(n), each = 4), day = 1:4, dose = c(9, 7, 5, 1))
    fake <- synthesize(data, "id", "day", n = 200)
    expect_gt(mean(fake$dose == c(9, 7, 5, 1)[fake$day]), 0.9)
  }
})

test_that("chance moves a contrast between groups far less in a copy than in a sample", {
  withr::local_seed(1)
  real <- timed_cohort(640, function(i) 0:1)
  real$treated <- (runif(640) < 0.5)[real$id]
  contrast <- function(x) diff(tapply(x$y[x$day == 0], x$treated[x$day == 0], mean))
  sampling_error <- sd(real$y) * sqrt(4 / 640)
  expect_lt(sd(vapply(simulate(quick_model(real), 30), contrast, 0)), 0.6 * sampling_error)
})
