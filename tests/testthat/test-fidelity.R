test_that("a mixed model gives the real answer, from one block or many", {
  skip_if_not_installed("nlme")
  withr::local_seed(1)
  real <- trial_cohort(800)
  estimates <- function(data) {
    data$time <- data$day / 100
    fit <- nlme::lme(score ~ time * arm, data, ~ time | id, control = list(opt = "optim"))
    c(nlme::fixef(fit), as.numeric(nlme::VarCorr(fit)[c(1, 3), "StdDev"]))
  }
  for (block_size in c(1e5, 600)) {
    fake <- simulate(fit_in_blocks(real, "id", "day", block_size), n = 4000)[[1]]
    expect_near(estimates(fake), estimates(real), 0.2)
  }
})

test_that("shares, correlations and missingness are kept", {
  real <- trial_cohort(800)
  describe <- function(data) {
    numbers <- cbind(data$score, log(data$marker), data$attacks, data$fever, data$grade)
    c(
      cor(numbers, use = "pairwise"),
      proportions(table(data$grade)),
      mean(is.na(data$marker)),
      mean(data$attacks == 0),
      ecdf(table(data$id))(2:9)
    )
  }
  expect_near(describe(synthesize(real, "id", "day", n = 5000, seed = 1)), describe(real), 0.07)
})

test_that("a Markov chain's transitions are kept", {
  withr::local_seed(1)
  chain <- rbind(c(0.8, 0.15, 0.05), c(0.3, 0.3, 0.4), c(0, 0, 1))
  states <- matrix(1L, 6, 600)
  for (t in 2:6) {
    states[t, ] <- vapply(states[t - 1, ], function(s) sample(3, 1, prob = chain[s, ]), 0L)
  }
  real <- data.frame(id = c(col(states)), day = 1:6, state = c("a", "b", "c")[states])
  fake <- synthesize(real, "id", "day", n = 5000)
  later <- which(fake$day > 1)
  expect_near(unclass(proportions(table(fake$state[later - 1], fake$state[later]), 1)), chain, 0.05)
})

test_that("visits keep to a schedule, and panels are measured together", {
  withr::local_seed(1)
  real <- data.frame(id = rep(1:300, each = 6), day = c(0, 7, 30, 91, 182, 365))
  real <- real[real$day == 0 | runif(1800) < 0.8, ]
  panel <- sample(1:3, nrow(real), replace = TRUE)
  real$sodium <- replace(round(rnorm(nrow(real), 140, 4)), panel == 1, NA)
  real$potassium <- replace(round(rnorm(nrow(real), 4, 0.5), 1), panel == 1, NA)
  real$weight <- replace(round(rnorm(nrow(real), 70, 9)), panel == 2, NA)
  fake <- synthesize(real, "id", "day", n = 2000)
  expect_setequal(fake$day, real$day)
  expect_lt(mean(is.na(fake$sodium) != is.na(fake$potassium)), 0.005)
  expect_false(any(rowSums(!is.na(fake[3:5])) == 0))
})

test_that("the subject layer keeps a relation that no line describes", {
  withr::local_seed(1)
  real <- data.frame(id = 1:3000, day = 0, x = runif(3000, -3, 3))
  real$y <- (abs(real$x) %/% 1 == 1) * 5 + rnorm(3000)
  fake <- synthesize(real, "id", "day")
  by_band <- function(data) tapply(data$y, floor(data$x), mean)
  expect_near(by_band(fake), by_band(real), 0.7)
})

test_that("on pbcseq no visit follows the end of follow-up, and survival is kept", {
  skip_if_not_installed("survival")
  real <- survival::pbcseq
  fake <- synthesize(real, "id", "day", follow_up = "futime", event = "status", n = 4000, seed = 1)
  expect_true(all(fake$day <= fake$futime))
  hazard <- function(data) {
    first <- data[!duplicated(data$id), ]
    coef(survival::coxph(survival::Surv(futime, status == 2) ~ log(bili), first))
  }
  expect_near(hazard(fake), hazard(real), 0.25)
  last_before_death <- function(data) {
    mean(log(data$bili[!duplicated(data$id, fromLast = TRUE) & data$status == 2]))
  }
  expect_near(last_before_death(fake), last_before_death(real), 0.25)
})

test_that("the rarer of many sites keep their effects", {
  withr::local_seed(1)
  real <- timed_cohort(1200, function(i) 0:2)
  site <- sample(40, 1200, TRUE, prob = rep(3:2, c(12, 28)))[real$id]
  real$y <- real$y + round(rnorm(40), 2)[site]
  real$site <- factor(site)
  means <- function(x) tapply(x$y, x$site, mean)[as.character(13:40)]
  expect_gt(cor(means(one_copy(quick_model(real), n = 4000)), means(real)), 0.9)
})

test_that("shrinking many weak effects does not narrow a column", {
  withr::local_seed(1)
  ratios <- replicate(8, {
    x <- matrix(rnorm(80 * 15), 80)
    real <- data.frame(x, y = rowSums(x) + rnorm(80, 0, 3))
    iqr <- IQR(simulate(sequential_trees(real), n = 2000)[[1]]$y)
    iqr / IQR(real$y)
  })
  expect_near(mean(ratios), 1, 0.06)
})

test_that("many sites with no effect leave a column's mean and spread alone", {
  withr::local_seed(1)
  for (i in 1:10) {
    real <- timed_cohort(300, function(i) 0:1)
    real$site <- factor(sample(60, 300, TRUE))[real$id]
    real$grade <- pmin(pmax(round(2 + real$y / 1.4), 0), 4)
    real$y <- NULL
    fake <- one_copy(quick_model(real), n = 1500)
    expect_near(c(mean(fake$grade), sd(fake$grade)), c(mean(real$grade), sd(real$grade)), 0.1)
  }
})
