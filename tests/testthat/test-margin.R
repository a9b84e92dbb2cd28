margin_of <- function(values, whole = FALSE, counts = rep(1L, length(values))) {
  blocks <- new_blocks(
    1L,
    function(i) list(list(values = values, start = run_starts(counts))),
    function(stage) NULL
  )
  fit_inner_margins(blocks, whole, fallback = NA)[[1]]
}

test_that("shared codes keep their exact shares, and rare ones go", {
  margin <- margin_of(rep(c(1, 2, 5, 99), c(10, 5, 4, 1)), whole = TRUE)
  expect_identical(margin$lower, c(1, 2, 5))
  expect_identical(margin$upper, c(1, 2, 5))
  expect_equal(margin$share, c(10, 5, 5) / 20)
})

test_that("a value is shared by counting subjects, not rows", {
  withr::local_seed(1)
  margin <- margin_of(c(rep(0.123, 50), rnorm(100)), counts = c(50L, rep(1L, 100)))
  expect_false(0.123 %in% c(margin$lower, margin$upper))
})

test_that("a skewed distribution is followed closely, spike included", {
  withr::local_seed(1)
  x <- c(numeric(600), rlnorm(1400, 0, 2))
  margin <- margin_of(x)
  expect_identical(c(margin$lower[1], margin$upper[1]), c(0, 0))
  expect_equal(margin$share[1], 0.3)
  expect_near(cumsum(margin$share), ecdf(x)(margin$upper), 0.015)
})

test_that("no bound of a cell is one subject's value", {
  for (seed in 1:20) {
    withr::local_seed(seed)
    x <- rt(sample(6:300, 1), 2)
    margin <- margin_of(x)
    expect_length(intersect(x, c(margin$lower, margin$upper)), 0)
    expect_gte(margin$lower[1], sort(x)[3])
    expect_lte(max(margin$upper), sort(x, decreasing = TRUE)[3])
  }
})

test_that("surveys find the precision, also across blocks", {
  precision <- function(x) survey_series(list(values = x, start = c(0L, length(x))))$precision
  expect_identical(precision(c(1.25, 0.5, NA)), c(decimals = 2, step = 25))
  expect_identical(precision(c(0.1 + 0.2, 100.7 - 100)), c(decimals = 1, step = 1))
  expect_identical(precision(c(1500, -500)), c(decimals = 0, step = 500))
  expect_identical(precision(c(3e-8, 1.1e-7)), c(decimals = 8, step = 1))
  expect_null(precision(c(1, pi)))
  expect_identical(
    merge_precisions(precision(c(3, 6)), precision(c(0.4, 2))),
    precision(c(3, 6, 0.4, 2))
  )
})
