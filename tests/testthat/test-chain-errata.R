# Chains on which a result fails as the thesis prints it. Each test shows the failure, and that the
# form computed here holds.

time_of <- function(...) mixing_time(...)$value

test_that("a spectral profile restricted to a subset hides a bottleneck", {
  law <- c(0.01, 0.49, 0.49, 0.01)
  chain <- chain_with_flows(law, 1:3, 2:4, c(0.005, 5e-7, 0.005))
  start <- c(0.02, 0.98, 0, 0)
  bounds <- mixing_bounds(chain, 0.5, "l2", start, within = 2:3)
  expect_equal(bound_of(bounds, "exact", "exact"), 346574)
  # The profile within states 2 and 3 is at least their least eigenvalue.
  leaky <- min(eigen(plain_form(chain)[2:3, 2:3] / 0.49)$values)
  expect_lt(log(32 / 2) / (0.5 * leaky), 600)
  expect_length(bound_of(bounds, "restricted conductance profile"), 1)
  expect_length(false_bounds(bounds), 0)
  approximate <- mixing_bounds(chain, 0.6, delta = 0.1)
  expect_equal(bound_of(approximate, "exact", "exact"), 693147)
  expect_gte(bound_of(approximate, "rho"), 693147)
})

test_that("a restricted conductance does not bound the restricted spectral profile", {
  law <- c(0.45, 0.45, 0.1)
  chain <- chain_with_flows(law, 1:2, 2:3, c(0.2, 1e-4))
  restricted <- dirichlet_form(chain, c(1, 1, 0)) / (0.9 * 0.1)
  expect_near(restricted, 0.0011, 2e-5)
  expect_near(conductance_profile(chain, 1, within = 1:2)$value^2 / 4, 0.049, 5e-4)
  v <- c(0.1, 0.45, 1)
  expect_true(all(spectral_profile(chain, v)$value >= conductance_profile(chain, v)$value^2 / 2))
})

test_that("rho needs its holding term", {
  bounds <- mixing_bounds(lazy_chain(jump_chain(c(0.5, 0.5))), 0.5, delta = 0.001)
  expect_equal(bound_of(bounds, "exact", "exact"), 19)
  expect_near(4 * log(8 / 0.499^2 / 4) / 0.5, 16.7, 0.05)
  expect_match(bounds$note[bounds$method == "rho"], "rho = 20.93")
})

test_that("the L2 time is half the L-infinity time at the same eps", {
  chain <- example_chain("two_state", up = 0.05, down = 0.05)
  expect_equal(time_of(chain, 0.1, "l2"), 22)
  expect_equal(time_of(chain, 0.02, "linf") / 2, 19)
  expect_equal(time_of(chain, 0.01, "linf"), 44)
})

test_that("half a total variation time needs a ceiling", {
  chain <- lazy_chain(flip_chain())
  expect_equal(time_of(chain, 0.1, 1, start = 1) / 2, 0.5)
  bounds <- mixing_bounds(chain, sqrt(0.1), "l2", start = 1)
  expect_equal(bound_of(bounds, "exact", "exact"), 1)
  expect_equal(bound_of(bounds, "total variation"), 1)
})

test_that("the log-isoperimetric bound is withheld where it was negative", {
  bounds <- mixing_bounds(example_chain("complete", 2), 0.4, "l2", start = 1)
  expect_equal(bound_of(bounds, "exact", "exact"), 2)
  expect_lt(log(log(2) / (2 * 0.4)), 0)
  omitted <- attr(bounds, "omitted")
  expect_match(omitted$reason[omitted$method == "log-isoperimetry"], "8 times")
})

test_that("a set's escape rate is its least eigenvalue, not its variance gap", {
  flip <- flip_chain()
  expect_equal((1 - spectral_profile(flip, 0.5)$value)^2 / 0.5, 2)
  expect_equal(1 + distance_curve(lazy_chain(flip), 1, "l2")$distance^2, 1)
  expect_equal(spectral_profile(flip, 0.5, "dirichlet")$value, 1)
  expect_length(false_bounds(mixing_bounds(lazy_chain(flip), delta = 0.125)), 0)
})

test_that("a comparison needs the warmth of the chain being bounded", {
  # From one state, n equal states lump into that one and the rest.
  times <- vapply(c(1e2, 1e6, 1e12), FUN.VALUE = 1, function(n) {
    jump <- jump_chain(c(1 / n, 1 - 1 / n))
    bounds <- mixing_bounds(
      lazy_chain(lazy_chain(jump)),
      delta = 1 / 8,
      reference = lazy_chain(jump)
    )
    expect_gte(bound_of(bounds, "comparison"), bound_of(bounds, "exact", "exact"))
    bound_of(bounds, "exact", "exact")
  })
  expect_equal(times, c(25, 57, 105))
})

test_that("ordered eigenvalues order traces only without negative ones", {
  jump <- jump_chain(c(0.5, 0.5))
  expect_near(bound_of(compare_chains(flip_chain(), jump), "eigenvalue order", "lower"), 1, 1e-7)
  expect_equal(power_sums(flip_chain(), 2)$value + 1, 2)
  expect_equal(power_sums(jump, 2)$value + 1, 1)
})

test_that("the edge cases of chapter 3 are finite where they should be", {
  chain <- example_chain("complete", 2)
  # The chance of being at the start never falls below 1/2, but that of never moving does.
  expect_equal(time_of(chain, 0.5, delta = 0.125), 5)
  expect_equal(time_of(chain, 0.5, delta = 0), Inf)
  ratio <- precision_ratio(rbind(c(-0.5, 0.5), c(0.5, -0.5)))
  expect_near(ratio$bound, 2.77, 0.005)
  expect_lt(log(log(2)), 0)
  expect_lte(ratio$value, ratio$limit)
  expect_equal(precision_ratio(chain)$beta, 1)
  expect_true(is.finite(precision_ratio(chain)))
})
