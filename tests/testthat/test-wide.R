test_that("rare codes keep their prevalence and company, and do not drift upwards", {
  withr::local_seed(1)
  visits <- timed_cohort(600, function(i) 0:9)[c("id", "day")]
  # Each of five conditions raises six codes.
  group <- rep(1:5, each = 6)
  has <- matrix(runif(600 * 5) < 0.1, 600)[visits$id, group]
  real <- data.frame(visits, code = matrix(runif(length(has)), nrow(has)) < ifelse(has, 0.2, 0.005))
  fake <- synthesize(real, "id", "day", n = 2000, seed = 1)
  codes <- function(x, days = 0:9) as.matrix(x[x$day %in% days, -(1:2)])
  expect_near(colMeans(codes(fake)), colMeans(codes(real)), 0.01)
  for (days in list(0:2, 7:9)) {
    expect_near(mean(codes(fake, days)) / mean(codes(real, days)), 1, 0.15)
  }
  company <- function(x) {
    pairs <- lower.tri(diag(30))
    tapply(cor(codes(x))[pairs], outer(group, group, `==`)[pairs], mean)
  }
  expect_near(company(fake), company(real), 0.035)
})

test_that("codes too rare for the first block to show keep their shares over many blocks", {
  withr::local_seed(1)
  local_block_rows(1500)
  visits <- timed_cohort(3000, function(i) 0:4)[c("id", "day")]
  has <- (runif(3000) < 0.1)[visits$id]
  chance <- outer(ifelse(has, 20, 1), rep(c(0.0005, 0.004), 10))
  real <- data.frame(visits, code = matrix(runif(length(chance)), nrow(chance)) < chance)
  fake <- synthesize(real, "id", "day", n = 9000, seed = 1)
  shares <- function(x, days = 0:4) colMeans(x[x$day %in% days, -(1:2)])
  expect_near(shares(fake) / shares(real), rep(1, 20), 0.4)
  for (days in list(0, 4)) {
    expect_near(sum(shares(fake, days)) / sum(shares(real, days)), 1, 0.15)
  }
})
