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
