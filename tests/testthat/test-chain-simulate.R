test_that("paths follow the chain, the seed and not the threads", {
  chain <- markov_chain(rbind(a = c(0.5, 0.3, 0.2), b = c(0, 0.1, 0.9), c = c(1, 0, 0)))
  paths <- simulate(chain, 40, seed = 1, steps = 1000, start = "b")
  expect_true(all(paths$state[paths$time == 0] == "b"))
  expect_near(as.matrix(markov_chain(paths, state = "state", id = "path")), as.matrix(chain), 0.02)
  expect_identical(
    with_threads(1, simulate(chain, 40, seed = 2)),
    with_threads(2, simulate(chain, 40, seed = 2))
  )
  expect_input_error(simulate(markov_chain(diag(2))), "start")
  expect_input_error(simulate(chain, 1e5, steps = 1e5), "steps")
})

test_that("a continuous path waits at its rates, and ends when absorbed", {
  path <- simulate(markov_chain(rbind(c(-4, 4), c(1, -1))), seed = 1, steps = 20000)
  expect_relative(tapply(diff(path$time), path$state[-20001], mean), c(0.25, 1), 0.05)
  ended <- simulate(markov_chain(rbind(c(-1, 1), c(0, 0))), 2, seed = 1, start = 1)
  expect_identical(ended$state, c(1L, 2L, 1L, 2L))
})

test_that("coupling limits cover the mixing time", {
  set.seed(1)
  # With two states the coupling is optimal, so the limits cover the time from both sides.
  for (chain in list(
    example_chain("two_state", up = 0.01, down = 0.02),
    rbind(c(-1, 1), c(2, -2))
  )) {
    found <- coupling_time(chain, runs = 5000, level = 0.999)
    time <- mixing_time(chain)
    expect_true(found$limits[1] <= time && time <= found$limits[2] && found$limits[2] < 1.2 * time)
  }
  for (chain in list(example_chain("cycle", 12), example_chain("cube", 8))) {
    expect_gte(coupling_time(chain, 0.1, runs = 200)$limits[2], mixing_time(chain, 0.1)$value)
  }
  expect_equal(coupling_time(flip_chain(), horizon = 50)$value, Inf)
  expect_length(bound_of(mixing_bounds(chain, runs = 50), "coupling", "estimate"), 1)
})

test_that("power sums are traces, and bracket the gap", {
  set.seed(2)
  chain <- example_chain("cycle", 8)
  exact <- power_sums(chain, c(1, 3, 12))
  expect_equal(exact$value, vapply(c(1, 3, 12), function(k) sum(cos(pi * 1:7 / 8)^(2 * k)), 1))
  gap <- sin(pi / 8)^2
  expect_true(all(exact$gap_lower <= gap & gap <= exact$gap_upper))
  for (chain in list(
    chain,
    markov_chain(as.matrix(chain) - diag(8)),
    example_chain("cycle", 8, 0.6, 0.1)
  )) {
    found <- power_sums(chain, c(1, 3, 12), runs = 20000, level = 0.9999)
    value <- power_sums(chain, c(1, 3, 12))$value
    expect_true(all(found$lower <= value & value <= found$upper & found$upper - found$lower < 0.3))
  }
  expect_true(all(is.na(found$gap_lower)))
})

test_that("every result prints and plots", {
  chain <- example_chain("barbell", 3)
  expect_output(print(summary(chain)), "6 states.*reversible.*Spectral gap.*Conductance.*Time to")
  expect_output(print(summary(markov_chain(diag(2)))), "Reducible")
  plots <- list(
    plot(chain, distance = "l2"),
    plot(chain, "profile"),
    plot(chain, "bottleneck"),
    plot(flip_chain()),
    plot(distance_curve(chain)),
    plot(gap_bounds(chain)),
    plot(spectral_profile(chain, method = "bracket")),
    plot(mixing_time(chain)),
    plot(spectral_gap(chain)),
    plot(conductance(diag(2)))
  )
  for (plot in plots) {
    expect_no_warning(expect_s3_class(ggplot2::ggplot_build(plot), "ggplot_built"))
  }
})
