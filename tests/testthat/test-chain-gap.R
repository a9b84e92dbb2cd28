test_that("gaps agree with eigen()", {
  set.seed(1)
  for (kind in c("lazy", "eager", "sparse", "line", "whirl")) {
    chain <- random_chain(sample(3:12, 1), kind)
    gap <- spectral_gap(chain)
    expect_near(gap$value, plain_gaps(chain)[1], 1e-12)
    expect_near(gap$absolute_gap, 1 - Mod(eigen(as.matrix(chain), FALSE)$values[2]), 1e-10)
    expect_equal(relaxation_time(chain)$value, 1 / gap$absolute_gap)
  }
  expect_equal(spectral_gap(rbind(c(-3, 3), c(1, -1)))$value, 4)
})

test_that("a tiny gap keeps its relative accuracy", {
  for (link in c(1e-12, 1e-40, 1e-250)) {
    chain <- chain_with_flows(rep(0.25, 4), 1:3, 2:4, c(0.1, link, 0.05))
    expect_relative(spectral_gap(chain), 4 * link, 1e-9)
  }
  set.seed(2)
  n <- 9000
  from <- rep(1:n, 3)
  to <- c(2:n, 1, sample(n), sample(n))
  twins <- graph_chain(c(from, from + n, 1), c(to, to + n, n + 1), c(rep(1, 6 * n), 1e-9))
  expect_relative(spectral_gap(twins), 1e-9 / (3 * n), 1e-3)
})

test_that("Lanczos finds the gap of large chains of each shape, and the certificate is below it", {
  expect_gap <- function(chain, exact, absolute = exact) {
    gap <- spectral_gap(chain, certify = TRUE)
    expect_identical(gap$side, "upper")
    expect_relative(c(gap, gap$absolute_gap), c(exact, absolute), 1e-6)
    expect_true(gap$lower <= exact && gap$lower > 0.99 * exact)
  }
  expect_gap(example_chain("path", 1e5), sin(pi / 2e5)^2)
  expect_gap(example_chain("path", 20000, 0.3, 0.2), 0.5 - 2 * sqrt(0.06) * cos(pi / 20000))
  expect_gap(example_chain("ehrenfest", 5000), 1 / 5000)
  expect_gap(example_chain("cycle", 2001, 0.5, 0.5), 1 - cos(2 * pi / 2001), 1 - cos(pi / 2001))
  expect_gap(example_chain("cube", 11), 1 / 11)
  expect_gap(grid_chain(60, 70), sin(pi / 140)^2 / 2)
  set.seed(3)
  chain <- expander_chain(1050)
  gaps <- dense_spectrum(chain)$reduction$values
  expect_gap(chain, gaps[2], min(gaps[2], 2 - gaps[1050]))
  expect_lte(gap_by_paths(chain, tree = TRUE), gaps[2])
  fast <- markov_chain(1e6 * (as.matrix(chain, sparse = TRUE) - Matrix::Diagonal(1050)))
  expect_gap(fast, 1e6 * gaps[2])
})

test_that("observed chains get a gap whatever their classes", {
  gaps <- function(x) unlist(summary(spectral_gap(x))[c("gap", "absolute_gap")], use.names = FALSE)
  expect_equal(gaps(diag(3)), c(0, 0))
  expect_equal(gaps(matrix(1)), c(1, 1))
  expect_equal(gaps(flip_chain()), c(2, 0))
  expect_equal(gaps(diag(3)[c(2, 3, 1), ]), c(1.5, 0))
  illness <- rbind(c(0.8, 0.15, 0.05), c(0.2, 0.6, 0.2), c(0, 0, 1))
  expect_equal(gaps(illness), rep(1 - eigen(illness)$values[2], 2))
  set.seed(4)
  found <- replicate(100, gaps(markov_chain(matrix(rpois(16, 0.6), 4), "weights")))
  expect_true(all(found >= 0 & found <= 2))
  whirl <- example_chain("cycle", 2000, 0.5, 0)
  expect_relative(spectral_gap(whirl), sin(pi / 2000)^2, 1e-7)
  expect_input_error(relaxation_time(whirl), "not reversible")
})

test_that("draws give the gap of their slowest variable", {
  set.seed(5)
  series <- function(a) replicate(4, arima.sim(list(ar = a), 10000))
  draws <- array(c(series(0.3), series(0.9)), c(10000, 4, 2), list(NULL, NULL, c("quick", "slow")))
  gap <- spectral_gap(draws)
  expect_identical(c(gap$side, gap$slowest), c("estimate", "slow"))
  expect_relative(gap$variables$gap, c(0.7, 0.1), 0.15)
  expect_equal(relaxation_time(list(draws = draws))$value, 1 / gap$value)
  expect_s3_class(ggplot2::ggplot_build(plot(gap)), "ggplot_built")
  expect_input_error(spectral_gap(array(1, c(50, 2, 1))), "constant")
})

test_that("a figure acts as a plain number", {
  gap <- spectral_gap(example_chain("complete", 4))
  expect_identical(attributes(c(1 - gap, gap * 2, -gap, log(gap), gap > 0)), NULL)
  expect_identical(attributes(gap / gap), NULL)
  expect_true(all.equal(gap, 0.5))
  expect_equal(data.frame(gap), data.frame(gap = 0.5))
  expect_output(print(gap), "Spectral gap: 0.5 \\(exact\\)")
})
