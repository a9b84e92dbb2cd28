test_that("exact profiles and conductance agree with trying every set", {
  set.seed(1)
  symmetric <- list(
    example_chain("cycle", 6),
    example_chain("barbell", 3),
    example_chain("path", 6)
  )
  random <- lapply(rep(c("lazy", "eager", "sparse", "line", "whirl"), 4), function(kind) {
    markov_chain(sqrt(random_weights(sample(3:6, 1), kind)), "weights")
  })
  for (chain in c(symmetric, random)) {
    sets <- plain_sets(chain)
    for (type in c("variance", "dirichlet")) {
      found <- spectral_profile(chain, sets$mass, type)$value
      expect_relative(found, plain_profile(sets, type, sets$mass), 1e-7)
    }
    exact <- plain_profile(sets, "conductance", pmin(sets$mass, 0.5))
    expect_relative(conductance_profile(chain, sets$mass)$value, exact)
    found <- conductance(chain)
    expect_relative(c(found, sets$conductance[sum(2^(found$set - 1))]), rep(min(exact), 2))
  }
})

test_that("a repeated eigenvalue whose eigenvector changes sign is no step", {
  chain <- markov_chain(rbind(
    c(0.163, 0.837, 0, 0),
    c(0, 0, 1, 0),
    c(0.206, 0, 0, 0.794),
    c(1, 0, 0, 0)
  ))
  sets <- plain_sets(chain)
  expect_relative(
    spectral_profile(chain, sets$mass)$value,
    plain_profile(sets, "variance", sets$mass)
  )
})

test_that("intervals give a birth-death chain the profiles that all subsets do", {
  set.seed(2)
  chain <- random_chain(14, "line")
  order <- sample(14)
  shuffled <- markov_chain(as.matrix(chain)[order, order])
  at <- 10^runif(50, -4, 0)
  expect_relative(spectral_profile(chain, at)$value, spectral_profile(shuffled, at)$value, 1e-8)
  expect_relative(conductance_profile(chain, at)$value, conductance_profile(shuffled, at)$value)
  expect_setequal(conductance(chain)$set, order[conductance(shuffled)$set])
})

test_that("a profile keeps every step when all sets are steps", {
  law <- prop.table(sqrt(c(2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37)))
  profile <- conductance_profile(jump_chain(law))
  expect_equal(nrow(profile), 2^11 - 1)
  expect_equal(profile$value, 1 - profile$mass)
})

test_that("brackets hold the exact profiles", {
  set.seed(3)
  outside <- replicate(80, {
    chain <- random_chain(sample(2:10, 1))
    at <- c(min(stationary(chain)), 10^runif(30, -3, 0), 0.5)
    dirichlet <- function(...) spectral_profile(..., type = "dirichlet")
    vapply(c(spectral_profile, dirichlet, conductance_profile), FUN.VALUE = 1, function(profile) {
      exact <- profile(chain, at)$value
      bracket <- profile(chain, at, method = "bracket")
      sum(bracket$lower > exact | bracket$upper < exact)
    })
  })
  expect_equal(sum(outside), 0)
  cycle <- spectral_profile(example_chain("cycle", 200), c(10, 50, 100) / 200, "dirichlet")
  exact <- sin(pi / (2 * c(10, 50, 100) + 2))^2
  expect_true(all(cycle$lower <= exact & cycle$upper >= exact & cycle$upper < 8 * cycle$lower))
})

test_that("tiny bottlenecks are not lost in sums", {
  chain <- chain_with_flows(
    rep(1 / 6, 6),
    c(1, 2, 1, 3, 4, 5, 4),
    c(2, 3, 3, 4, 5, 6, 6),
    replace(rep(0.03, 7), 4, 1e-60)
  )
  expect_relative(conductance(chain), 2e-60)
  expect_relative(conductance(chain, "bracket"), 2e-60)
  expect_relative(spectral_profile(chain, 0.5, "dirichlet")$value, 2e-60)
  expect_relative(spectral_profile(chain, 0.5)$value, 4e-60)
  expect_relative(conductance(example_chain("path", 5000, 0.3, 0.2)), 0.1)
})

test_that("the bottleneck of a barbell is one bell, exactly or by a sweep", {
  for (n in c(12, 40)) {
    found <- conductance(example_chain("barbell", n))
    expect_relative(found, 0.5 / (n * (n - 1) + 1))
    expect_true(setequal(found$set, 1:n) || setequal(found$set, n + 1:n))
    expect_identical(found$side, if (n == 12) "exact" else "upper")
  }
  expect_lte(found$lower, found$value)
})

test_that("enumeration past its limit is refused, and reducible chains are explained", {
  cycle <- example_chain("cycle", 31)
  expect_input_error(conductance(cycle, "exact"), "limited to 30 states")
  expect_input_error(conductance_profile(cycle, method = "exact"), "limited to 24")
  expect_input_error(spectral_profile(cycle, method = "exact"), "limited to 20")
  expect_input_error(spectral_profile(example_chain("path", 2001), method = "exact"), "2,000")
  expect_input_error(spectral_profile(example_chain("ehrenfest", 1500)), "too small")
  expect_input_error(spectral_profile(diag(2)), "reducible")
  expect_input_error(conductance(matrix(1)), "one state")
  expect_equal(conductance(diag(2))$value, 0)
  leaky <- rbind(c(0, 1, 0), c(0, 0.9, 0.1), c(0, 0.2, 0.8))
  expect_equal(summary(conductance(leaky))[c("value", "set")], list(value = 0.2, set = 3))
})
