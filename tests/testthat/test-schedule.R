planned <- c(0, 30, 60, 120, 180, 270, 360)

jittered <- function(i, missed = 0) {
  (planned + c(0, round(rnorm(6, 0, 3))))[c(TRUE, runif(6) >= missed)]
}

test_that("a jittered schedule does not drift, and keeps its missed visits", {
  withr::local_seed(1)
  real <- timed_cohort(400, function(i) jittered(i, missed = 0.2))
  model <- quick_model(real)
  expect_near(model$layout$clock$schedule$time, planned, 1)
  fake <- one_copy(model, n = 2000)
  place <- function(x) nearest_place(planned, x$day)
  spread <- function(x) tapply(x$day - planned[place(x)], place(x), sd)
  expect_near(spread(fake), spread(real), 0.7)
  expect_near(tabulate(place(fake)) / 2000, tabulate(place(real)) / 400, 0.06)
})

test_that("doses on exact days stay exact between jittered visits", {
  withr::local_seed(1)
  real <- timed_cohort(300, function(i) replace(jittered(i), c(2, 4), planned[c(2, 4)]))
  fake <- one_copy(quick_model(real))
  by_place <- split(fake$day, nearest_place(planned, fake$day))
  expect_equal(lapply(by_place[c(2, 4)], unique), list(`2` = 30, `4` = 120))
  expect_gt(sd(by_place[[3]]), 2)
})

test_that("random times get no schedule", {
  withr::local_seed(1)
  gaps <- list(function(n) rexp(n, 1 / 30), function(n) runif(n, 20, 60))
  for (gap in gaps) {
    real <- timed_cohort(300, function(i) cumsum(c(0, ceiling(gap(8)))))
    expect_null(cohort_pieces(real)$layout$clock$schedule)
  }
})

test_that("the search for a schedule ends when visits are tied", {
  expect_identical(cluster_edges(from = c(0, 5, 7, 7, 7), to = c(6, 7, 7, 7, 7), 10), c(0, 6, 7))
})

test_that("visits that every subject makes are not lost to the end of time", {
  withr::local_seed(1)
  timings <- list(
    jittered,
    function(i) jittered(i) + sample(700, 1),
    function(i) as.double(planned + sample(700, 1)),
    function(i) cumsum(runif(7, 20, 60)) + runif(1, 0, 700)
  )
  for (times in timings) {
    for (n in c(6, 60)) {
      real <- timed_cohort(n, times)
      fake <- one_copy(quick_model(real), n = 300)
      expect_identical(unique(c(table(fake$id))), 7L)
      expect_identical(broken_promises(fake, real, "id", "day"), "subjects")
    }
  }
})
