# Minutes since admission: a round a day at the subject's own hour, and other visits at random.
ward_cohort <- function(n = 300) {
  timed_cohort(n, function(i) {
    rounds <- runif(1, 100, 1400) + 1440 * (0:6) + rnorm(7, 0, 15)
    unique(round(sort(c(0, rounds, runif(rpois(1, 8), 1, 9000)))))
  })
}

test_that("rounds are found, and each subject keeps to a phase of its own", {
  withr::local_seed(1)
  real <- ward_cohort()
  model <- quick_model(real)
  expect_equal(model$layout$clock$period, 1440)
  fake <- one_copy(model)
  expect_identical(broken_promises(fake, real, "id", "day"), character())
  pairs_apart <- function(x, lag) {
    mean(tapply(x$day, x$id, function(day) sum(abs(dist(day) - lag) < 60)))
  }
  for (lag in 1440 * c(1, 1.5, 4)) {
    expect_equal(pairs_apart(fake, lag), pairs_apart(real, lag), tolerance = 0.25)
  }
  phases <- tapply(exp(2i * pi * fake$day / 1440), fake$id, function(z) Arg(sum(z)))
  expect_lt(Mod(mean(exp(1i * phases))), 0.3)
})

test_that("independent gaps give no rounds, even if one gap is common", {
  withr::local_seed(1)
  gaps <- list(
    function(n) rexp(n, 1 / 600),
    function(n) rgamma(n, 8, 8 / 600),
    function(n) ifelse(runif(n) < 0.3, rnorm(n, 1440, 15), rexp(n, 1 / 300))
  )
  for (gap in gaps) {
    real <- timed_cohort(300, function(i) cumsum(c(0, ceiling(gap(15)))))
    expect_identical(cohort_pieces(real)$layout$clock$period, 0)
  }
})

test_that("every vector level gives valid copies, whatever the threads", {
  withr::local_seed(1)
  ward <- transform(ward_cohort(210), died = id %% 3 == 0)
  ward$end <- ave(ward$day, ward$id, FUN = function(day) max(day) + rpois(1, 200))
  trial <- trial_cohort(70)
  at_each_simd_level(function() {
    model <- quick_model(ward, follow_up = "end", event = "died")
    fake <- with_threads(1, one_copy(model))
    expect_identical(with_threads(2, one_copy(model)), fake)
    expect_identical(broken_promises(fake, ward, "id", "day", "end"), character())
    fake <- synthesize(trial, "id", "day", rank = 2, seed = 1)
    expect_identical(broken_promises(fake, trial, "id", "day"), character())
  })
})

test_that("one subject's rhythm gives no period", {
  withr::local_seed(1)
  real <- timed_cohort(240, function(i) {
    if (i == 1) {
      round(sort(c(0, 1440 * (1:200) + rnorm(200, 0, 10), runif(200, 1, 288000))))
    } else if (i <= 4) {
      cumsum(c(0, sample(1:2, 400, TRUE)))
    } else {
      cumsum(c(0, sample(20:200, 6)))
    }
  })
  expect_identical(cohort_pieces(real)$layout$clock$period, 0)
})
