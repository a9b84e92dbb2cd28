test_that("no bound on a mixing time is false, on 2,000 random chains", {
  false <- character()
  used <- character()
  for (seed in 1:2000) {
    set.seed(seed)
    chain <- random_chain()
    eps <- sample(c(0.25, 0.5, 0.01, 1e-5, runif(1), 1), 1)
    distance <- sample(c("tv", "l2", "linf"), 1)
    bounds <- if (seed %% 5 == 0 && is_half_lazy(chain)) {
      mixing_bounds(chain, eps, delta = eps * runif(1))
    } else {
      mixing_bounds(chain, eps, distance, random_start(chain$n))
    }
    false <- c(false, sprintf("seed %d: %s", seed, false_bounds(bounds)))
    used <- c(used, bounds$method)
  }
  expect_identical(false, character())
  expect_equal(sum(used == "exact"), 2000)
  optional <- c("restricted conductance profile", "comparison", "coupling")
  expect_setequal(used, c("exact", "holding", setdiff(names(time_rules()), optional)))
})

test_that("no bound on a gap is false", {
  false <- character()
  used <- character()
  for (seed in 1:200) {
    set.seed(seed)
    n <- sample(3:8, 1)
    chain <- random_chain(n)
    tables <- list(gap_bounds(chain, sample(list(NULL, -0.5, 0.3), 1)[[1]]))
    if (chain$reversible) {
      proposal <- random_chain(n, "lazy")
      parts <- matrix(rexp(3 * n) * c(rep(1, n), runif(2 * n) < 0.8), n) + (seq_len(n) == 1)
      same_law <- markov_chain(proposal, target = stationary(chain))
      tables <- c(
        tables,
        list(
          compare_chains(
            chain,
            same_law,
            map = matrix(rexp(n), n, n, TRUE) + diag(n),
            slack = seed %% 2
          ),
          decomposition_bounds(
            chain,
            if (seed %% 2) sample(3, n, TRUE) else list(1:2, 2:n, c(1, n))
          ),
          decomposition_bounds(markov_chain(proposal, target = rowSums(parts)), components = parts)
        )
      )
    }
    false <- c(false, sprintf("seed %d: %s", seed, unlist(lapply(tables, false_bounds))))
    used <- c(used, unlist(lapply(tables, `[[`, "method")))
  }
  expect_identical(false, character())
  expect_length(unique(used), 14)
})

test_that("bounds that need a subset or a reference are true", {
  false <- character()
  for (seed in 1:60) {
    set.seed(seed)
    target <- c(rexp(5) + 0.1, 1e-6 * rexp(2))
    chain <- lazy_chain(markov_chain(matrix(rexp(49)^3, 7), "weights", target = target))
    reference <- markov_chain(example_chain("path", 7), target = target)
    start <- prop.table(target * (1:7 <= 3))
    bounds <- mixing_bounds(chain, 0.5, "l2", start, within = 1:5, reference = reference)
    missing <- setdiff(c("restricted conductance profile", "comparison"), bounds$method)
    false <- c(false, false_bounds(bounds), missing)
  }
  expect_identical(false, character())
})

test_that("bounds from brackets and from Lanczos are true", {
  set.seed(1)
  for (kind in chain_kinds) {
    chain <- random_chain(40, kind)
    expect_length(false_bounds(mixing_bounds(chain, 0.1, sample(c("tv", "l2", "linf"), 1))), 0)
  }
  odd_cycle <- example_chain("cycle", 1201, 0.5, 0.5)
  bounds <- mixing_bounds(odd_cycle, 0.25, "l2", exact = FALSE)
  squares <- function(time) sum(cos(2 * pi * 1:1200 / 1201)^(2 * time))
  expect_lte(squares(summary(bounds)$upper), 0.25^2)
  expect_gt(squares(floor(summary(bounds)$lower)), 0.25^2)
  expander <- lazy_chain(expander_chain(1100))
  expect_length(false_bounds(mixing_bounds(expander)), 0)
})

test_that("bounds hold for a time far shorter than the wait for a jump", {
  rates <- rbind(c(-100, 99, 1), c(99, -100, 1), c(1, 1, -2))
  expect_length(false_bounds(mixing_bounds(rates, 0.705, "l2", c(0.5, 0, 0.5))), 0)
})

test_that("each bound is its theorem's formula", {
  chain <- example_chain("complete", 10)
  tv <- mixing_bounds(chain)
  expect_equal(bound_of(tv, "relaxation time"), ceiling(2 * log(40)))
  expect_relative(bound_of(tv, "relaxation time", "lower"), log(2), 1e-7)
  expect_relative(bound_of(tv, "bottleneck", "lower"), 1, 1e-7)
  expect_equal(bound_of(tv, "Cheeger"), ceiling(32 * log(40)))
  linf <- mixing_bounds(chain, distance = "linf")
  expect_equal(bound_of(linf, "spectral profile"), 2 * ceiling(2 * log(16 / 0.4) / 0.55))
  gaps <- gap_bounds(example_chain("path", 4), exponent = 0)
  expect_relative(bound_of(gaps, "canonical paths", "lower"), (1 / 16) / (8 / 16), 1e-7)
  expect_relative(gaps$value[gaps$method == "Lawler-Sokal"], c(0.25^2 / 8, 0.25), 1e-7)
  expect_relative(gaps$value[gaps$method == "Cheeger"], c(0.125^2 / 2, 0.25), 1e-7)
})

test_that("paths on a tree have their textbook congestion, for each exponent", {
  set.seed(8)
  n <- 30
  parent <- c(NA, vapply(1:(n - 1), sample.int, 1L, size = 1))
  chain <- markov_chain(data.frame(2:n, parent[-1], rexp(n - 1)^2), "weights")
  law <- unname(stationary(chain))
  flow <- law[-1] * as.matrix(chain)[cbind(2:n, parent[-1])]
  below <- diag(n) == 1
  for (x in 2:n) {
    below[x, ] <- below[x, ] | below[parent[x], ]
  }
  below <- below[, -1]
  plain <- function(exponent) {
    length <- flow^(-2 * exponent)
    one_way <- below %*% (length * t(!below))
    demands <- outer(law, law) * (one_way + t(one_way))
    1 / max(colSums(below * (demands %*% !below)) / (length * flow))
  }
  found <- function(...) bound_of(gap_bounds(chain, ...), "canonical paths", "lower")
  for (exponent in c(0, 0.5, 0.2)) {
    expect_relative(found(exponent), plain(exponent), 1e-7)
  }
  expect_relative(found(), max(plain(0), plain(0.5)), 1e-7)
})

test_that("a comparison through a map between spaces finds the best constants", {
  cube <- example_chain("cube", 4)
  urn <- example_chain("ehrenfest", 4)
  bits <- vapply(0:15, function(x) sum(as.integer(intToBits(x))), 1)
  bounds <- compare_chains(urn, cube, map = outer(bits, 0:4, "==") + 0)
  expect_relative(bound_of(bounds, "linear map", "lower"), 1 / 4, 1e-4)
  expect_input_error(compare_chains(urn, cube), "need a .map.")
  expect_input_error(compare_chains(example_chain("cycle", 5, 0.5, 0), urn), "reversible")
})

test_that("the precision ratio is at least 1, and within its limit", {
  set.seed(1)
  for (i in 1:25) {
    chain <- random_chain(kind = sample(c("eager", "split", "skewed"), 1))
    expect_gte(precision_ratio(lazy_chain(chain))$value, 1)
    rates <- as.matrix(chain)
    diag(rates) <- 0
    ratio <- precision_ratio(rates - diag(rowSums(rates)))
    expect_true(ratio$value >= 1 && ratio$value <= ratio$limit)
  }
})

test_that("a table says why a bound is missing", {
  reason <- function(bounds, method) {
    with(attr(bounds, "omitted"), reason)[attr(bounds, "omitted")$method == method]
  }
  periodic <- mixing_bounds(flip_chain())
  expect_equal(bound_of(periodic, "exact", "exact"), Inf)
  expect_match(reason(periodic, "spectral profile"), "lazy")
  expect_match(reason(mixing_bounds(diag(2)), "Cheeger"), "reducible")
  expect_match(reason(mixing_bounds(example_chain("cycle", 5, 0.5, 0)), "power sums"), "reversible")
  expect_output(print(periodic), "period 2.*Not used")
  expect_output(print(periodic[c("method", "value")]), "exact")
  expect_setequal(
    c(periodic$method, attr(periodic, "omitted")$method),
    c("exact", names(time_rules()))
  )
})
