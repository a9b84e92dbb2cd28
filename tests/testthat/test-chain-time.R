test_that("mixing times agree with stepping through time", {
  set.seed(1)
  found <- replicate(150, {
    chain <- lazy_chain(matrix(prop.table(matrix(rexp(36)^3, 6), 1), 6), runif(1, 0, 0.9))
    distance <- list("tv", "l2", "linf", 1, 3.5)[[sample(5, 1)]]
    eps <- 10^runif(1, -6, 0)
    start <- random_start(6)
    laws <- if (is.null(start)) diag(6) else t(start_law(chain, start))
    c(mixing_time(chain, eps, distance, start), plain_mixing_time(chain, eps, distance, laws))
  })
  expect_identical(found[1, ], found[2, ])
})

test_that("eigenvectors and powers give the same times", {
  set.seed(2)
  path <- example_chain("path", 150, runif(150, 0.24, 0.26), runif(150, 0.24, 0.26))
  blocks <- lazy_chain(graph_chain(
    c(1:119, sample(60), 60 + sample(60)),
    c(2:120, 1:120),
    ifelse(1:239 == 60, 1e-9, 1)
  ))
  chains <- list(
    path,
    grid_chain(4, 40),
    example_chain("cycle", 151, 0.5, 0.5),
    blocks,
    markov_chain(as.matrix(path) - diag(150))
  )
  for (chain in chains) {
    for (distance in c("tv", "linf")) {
      goal <- mixing_goal(chain, 0.1, distance, if (distance == "linf") 2)
      search <- time_search(chain, goal, local_progress(), NULL)
      expect_relative(
        search_spectrally(chain, goal, search),
        search(chain_flow(chain), goal$start),
        1e-9
      )
    }
  }
})

test_that("a nearly reducible chain's time keeps its accuracy", {
  for (rate in c(1e-9, 1e-30, 1e-200)) {
    chain <- example_chain("two_state", up = rate, down = rate)
    expect_relative(mixing_time(chain), log(2) / (2 * rate), 1e-8)
  }
})

test_that("continuous time matches the matrix exponential", {
  expect_relative(mixing_time(rbind(c(-3, 3), c(1, -1)), 0.01), log(75) / 4, 1e-10)
  set.seed(3)
  rates <- matrix(rexp(49), 7) * (1 - diag(7))
  rates <- rates - diag(rowSums(rates))
  times <- c(2.5, 0, 1e-4, 0.3)
  exact <- vapply(times, FUN.VALUE = 1, function(time) {
    plain_distance(as.matrix(Matrix::expm(rates * time)), stationary(rates), "linf")
  })
  expect_relative(distance_curve(rates, times, "linf")$distance, exact, 1e-6)
  expect_relative(distance_curve(rates, mixing_time(rates, 0.1))$distance, 0.1)
})

test_that("the distances obey their identities", {
  set.seed(4)
  chain <- random_chain(7, "lazy")
  curve <- function(times, ...) distance_curve(chain, times, ...)$distance
  expect_equal(curve(0:6, "tv"), curve(0:6, 1) / 2)
  expect_equal(curve(2 * 0:6, "linf"), curve(0:6, "l2")^2)
  law <- stationary(chain)
  start <- prop.table(rexp(7))
  expect_equal(curve(0, "l2", start)^2, sum(start^2 / law) - 1)
  expect_lte(curve(0, "l2", start)^2, max(start / law) * curve(0, "tv", start))
  modes <- eigen(as.matrix(chain) * outer(sqrt(law), 1 / sqrt(law)), TRUE)
  expect_equal(curve(3, "l2", 2)^2, sum((modes$values^6 * modes$vectors[2, ]^2)[-1]) / law[2])
})

test_that("the approximate L2 time follows its definition", {
  set.seed(5)
  eager <- random_chain(6, "eager")
  for (alpha in list(0.5, runif(6, 0.5, 0.9))) {
    chain <- lazy_chain(eager, alpha)
    steps <- max(
      plain_mixing_time(chain, 0.15, "l2", as.matrix(eager)),
      ceiling(log(0.05, max(alpha)))
    )
    expect_equal(mixing_time(chain, 0.2, delta = 0.05)$value, 2 * steps - 1)
  }
  expect_input_error(mixing_time(flip_chain(), delta = 0.1), "lazy_chain")
  expect_input_error(mixing_time(chain, 0.2, delta = 0.2), "delta")
  expect_input_error(mixing_time(chain, 0.2, "tv", delta = 0.1), "l2")
})

test_that("periodic and reducible chains get an answer or a cause", {
  cycle <- example_chain("cycle", 6, 0.5, 0.5)
  expect_equal(mixing_time(cycle)$value, Inf)
  expect_match(mixing_time(cycle)$note, "period 2")
  expect_equal(mixing_time(cycle, 0.6)$value, plain_mixing_time(cycle, 0.6, "tv"))
  even <- c(0.5, 0.5, 0, 0, 0, 0)
  expect_equal(
    mixing_time(cycle, 0.01, start = even)$value,
    plain_mixing_time(cycle, 0.01, "tv", t(even))
  )
  expect_match(mixing_time(diag(2))$note, "reducible")
  absorbing <- rbind(c(0.5, 0.5), c(0, 1))
  expect_equal(mixing_time(absorbing, 0.1)$value, 4)
  expect_input_error(mixing_time(absorbing, distance = "l2"), "state 2 never leads to state 1")
  expect_equal(mixing_time(matrix(1))$value, 0)
  expect_input_error(mixing_time(cycle, 0), "eps")
  expect_input_error(mixing_time(cycle, distance = "l3"), "distance")
  expect_input_error(mixing_time(cycle, start = rep(1, 6)), "sum to one")
  expect_input_error(distance_curve(cycle, 0.5), "whole")
})

test_that("past the dense limit a chain is stepped, or refused", {
  cube <- example_chain("cube", 13)
  urn <- example_chain("ehrenfest", 13)
  expect_equal(mixing_time(cube, 0.1, start = 5)$value, mixing_time(urn, 0.1)$value)
  n <- max_dense_states + 4
  star <- graph_chain(c(2:n, n), c(rep(1, n - 1), n), c(rep(1, n - 1), 3))
  star <- lazy_chain(star, c(0.5, rep(0.1, n - 1)))
  expect_equal(mixing_time(star, 0.4)$value, mixing_time(star, 0.4, start = n)$value)
  expect_input_error(mixing_time(example_chain("path", 50000)), "over the limit")
})

test_that("products do not depend on the instruction set or the threads", {
  set.seed(6)
  left <- matrix(runif(301 * 203), 301) * (runif(301) < 0.5)
  right <- matrix(runif(203 * 70), 203)
  chain <- random_chain(130, "whirl")
  results <- at_each_simd_level(function() {
    expect_equal(dense_product(left, right), left %*% right)
    c(distance_curve(chain, c(1, 2, 9))$distance, spectral_gap(chain))
  })
  expect_equal(results[[1]], results[[length(results)]])
  expect_identical(
    with_threads(1, distance_curve(chain, 0:9)),
    with_threads(2, distance_curve(chain, 0:9))
  )
})

test_that("a power that was dropped is made again", {
  powers <- power_store(function() 1, function(power, time) power + time, room = 3)
  expect_equal(vapply(c(9, 2, 7, 0), powers$get, 1), 2^c(9, 2, 7, 0))
})
