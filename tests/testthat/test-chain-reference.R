# Closed forms for the standard chains and kernels.

expect_reference <- function(chain, gap, conductance, times) {
  expect_relative(spectral_gap(chain), gap)
  expect_relative(conductance(chain), conductance)
  found <- vapply(c("tv", "l2", "linf"), function(d) mixing_time(chain, 0.25, d), 1)
  expect_equal(unname(found), times)
}

curve_of <- function(chain, times, distance) distance_curve(chain, times, distance)$distance

test_that("two states", {
  chain <- example_chain("two_state", up = 0.3, down = 0.1)
  expect_reference(chain, 0.4, 0.3, c(3, 4, 5))
  left <- 0.6^(0:9)
  expect_equal(curve_of(chain, 0:9, "tv"), left * 0.75)
  expect_equal(curve_of(chain, 0:9, "l2"), left * sqrt(3))
  expect_equal(curve_of(chain, 0:9, "linf"), left * 3)
})

test_that("the cycle", {
  chain <- example_chain("cycle", 10)
  expect_reference(chain, sin(pi / 10)^2, 1 / 10, c(10, 18, 21))
  expect_relative(spectral_profile(chain, 1:9 / 10, "dirichlet")$value, sin(pi / (2 * 1:9 + 2))^2)
  expect_equal(curve_of(chain, 7, "linf"), sum(cos(pi * 1:9 / 10)^14))
  expect_relative(conductance(example_chain("cycle", 23)), 1 / 22)
})

test_that("the path", {
  expect_reference(example_chain("path", 10), sin(pi / 20)^2, 1 / 20, c(38, 70, 83))
  for (n in c(10, 201)) {
    m <- seq_len(n - 1)
    chain <- example_chain("path", n)
    expect_relative(spectral_profile(chain, m / n, "dirichlet")$value, sin(pi / (4 * m + 2))^2)
    expect_relative(conductance(chain), 1 / (4 * (n %/% 2)))
  }
})

test_that("the complete graph", {
  chain <- example_chain("complete", 10)
  expect_reference(chain, 0.5, 0.25, c(2, 4, 6))
  expect_relative(spectral_profile(chain, 1:10 / 10)$value, rep(0.5, 10))
  expect_relative(spectral_profile(chain, 1:9 / 10, "dirichlet")$value, (1 - 1:9 / 10) / 2)
  expect_equal(curve_of(chain, 0:5, "linf"), 9 / 2^(0:5))
  expect_relative(conductance(example_chain("complete", 7)), 4 / 14)
})

test_that("the cube and the Ehrenfest urn", {
  cube <- example_chain("cube", 3)
  expect_reference(cube, 1 / 3, 1 / 6, c(3, 5, 7))
  expect_equal(curve_of(cube, 4, "linf"), sum(choose(3, 1:3) * (1 - 1:3 / 3)^4))
  v <- 1:7 / 8
  expect_true(all(spectral_profile(cube, v)$value >= log(1 / v) / (1 - v) / 6))
  expect_reference(example_chain("ehrenfest", 7), 1 / 7, choose(6, 3) / 2^7, c(10, 16, 22))
  expect_equal(mixing_time(example_chain("cube", 7))$value, 10)
})

test_that("the autoregression", {
  a <- 0.6
  step <- function(x, y) dnorm(y, a * x, sqrt(1 - a^2))
  chain <- kernel_chain(step, "interval", cells = 300, limits = c(-6, 6))
  gap <- spectral_gap(chain)
  expect_identical(gap$side, "estimate")
  expect_near(gap$value, 1 - a, 1e-3)
  expect_true(gap$lower > 0.9 * (1 - a) && gap$lower <= 1 - a && gap$value >= 1 - a)
  expect_equal(spectral_gap(lazy_chain(chain))$lower, gap$lower / 2)
  expect_near(conductance(chain)$value, acos(a) / pi, 1e-3)
  expect_near(power_sums(chain, 2:4)$value + 1, 1 / (1 - a^(2:4)), 2e-3)
  x <- chain$centres[175]
  r <- a^4
  exact <- exp(x^2 * r / (1 + r)) / sqrt(1 - r^2) - 1
  expect_near(distance_curve(chain, 2, "l2", start = 175)$distance^2, exact, 1e-3)
})

test_that("the circle's cells overstate its gap, and converge to it", {
  coarse <- ball_walk(0.1, "circle", cells = 20)
  expect_near(spectral_gap(coarse)$value, 0.0722, 5e-5)
  expect_equal(mixing_time(coarse, 0.25, "l2")$value, 24)
  expect_identical(unique(mixing_bounds(coarse)$side), "estimate")
  fine <- ball_walk(0.1, "circle", cells = 400)
  values <- sin(0.2 * pi * 1:2000) / (0.2 * pi * 1:2000)
  gap <- spectral_gap(fine)
  expect_near(gap$value, 1 - values[1], 1e-4)
  expect_lte(gap$lower, 1 - values[1])
  expect_near(conductance(fine)$value, 0.1, 1e-4)
  expect_near(max(as.matrix(fine)) * 400, 5, 1e-6)
  expect_near(distance_curve(fine, 5, "l2", 1)$distance^2, 2 * sum(values^10), 2e-3)
  expect_equal(mixing_time(fine, 0.25, "l2", start = 1)$value, 26)
})

test_that("eigenvalues multiply on a torus", {
  bump <- function(d) 1 + cos(2 * pi * d)
  step <- function(x, y) bump(x[, 1] - y[, 1]) * bump(x[, 2] - y[, 2])
  chain <- kernel_chain(step, "torus", cells = 256)
  gap <- spectral_gap(chain)
  expect_near(gap$value, 0.5, 0.01)
  expect_true(gap$lower > 0.2 && gap$lower <= 0.5)
  expect_near(power_sums(chain, 2)$value + 1, (1 + 2 * (1 - gap$value)^2)^2, 1e-6)
})

test_that("the sphere", {
  angle <- 1.2
  chain <- ball_walk(angle, "sphere", cells = 300)
  height <- cos(angle)
  expect_near(spectral_gap(chain)$value, (1 - height) / 2, 0.01)
  expect_near(conductance(chain)$value, (sin(angle) - angle * height) / (pi * (1 - height)), 0.003)
  expect_near(max(t(as.matrix(chain)) / stationary(chain)), 2 / (1 - height), 1e-6)
  second <- 1 - plain_gaps(chain)[4:8]
  expect_near(second, height * (1 + height) / 2, 0.015)
})

test_that("a ball walk has its target's law, and a finite approximate time", {
  chain <- ball_walk(0.5, "interval", dnorm, cells = 40, limits = c(-4, 4))
  expect_relative(stationary(chain), prop.table(diff(pnorm(seq(-4, 4, 0.2)))), 1e-4)
  expect_match(mixing_time(chain, distance = "l2")$note, "From a point the time is infinite")
  expect_null(mixing_time(lazy_chain(chain), delta = 0.1)$note)
  expect_input_error(ball_walk(0.7, "circle"), "radius")
  expect_input_error(ball_walk(1e-5, "circle", cells = 5), "cells")
  expect_input_error(ball_walk(0.1, target = function(x) x > 0.5, cells = 5), "target")
  expect_input_error(kernel_chain(function(x, y) 1, cells = 5), "each point")
  expect_input_error(kernel_chain(function(x, y) 2 + 0 * x, cells = 5), "integrates to 2")
  expect_input_error(kernel_chain(dnorm, "torus", cells = 5000), "fewer")
})

test_that("a kernel may be negative zero outside its support", {
  bump <- function(x, y) 0.75 / 0.3 * (1 - ((y - x) / 0.3)^2) * (abs(y - x) < 0.3)
  gap <- function(kernel) spectral_gap(kernel_chain(kernel, "interval", cells = 8))$value
  expect_equal(gap(bump), gap(function(x, y) abs(bump(x, y))))
})
