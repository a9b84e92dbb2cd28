expect_recovered <- function(fit, case, match = 0.85) {
  expect_lt(total_loss(case, fitted(fit, "model")), total_loss(case, case$model))
  expect_gt(gcp_factor_match(fit, case$factors), match)
  expect_true(fit$converged)
}

test_that("every loss recovers a planted model", {
  for (name in names(loss_cases)) {
    case <- planted(c(40, 25, 20), 3, name, missing = 0.1)
    fit <- gcp(case$x, 3, case$loss, seed = 1)
    expect_recovered(fit, case)
    expect_equal(fit$objective, total_loss(case, fitted(fit, "model")), tolerance = 1e-4)
  }
})

test_that("the default call ends below the planted loss on random problems", {
  for (seed in 1:40) {
    withr::local_seed(seed)
    dim <- sample(6:16, sample(2:4, 1), replace = TRUE)
    name <- sample(names(loss_cases), 1)
    case <- planted(dim, sample(1:5, 1), name, missing = sample(c(0, 0.3), 1), seed = seed)
    fit <- gcp(case$x, ncol(case$factors[[1]]), case$loss)
    expect_lt(total_loss(case, fitted(fit, "model")), total_loss(case, case$model), label = seed)
  }
})

test_that("a matrix's fit is its truncated SVD, and an exact tensor's is exact", {
  x <- planted(c(30, 12), 6)$x
  parts <- svd(x, 3, 3)
  expect_near(fitted(gcp(x, 3, seed = 1)), parts$u %*% (parts$d[1:3] * t(parts$v)), 1e-3)
  case <- planted(c(12, 10, 8), 4)
  expect_near(fitted(gcp(case$model, 4, seed = 1)), case$model, 1e-7)
})

test_that("a rank-1 Poisson fit is the independence model", {
  counts <- unclass(HairEyeColor)
  margins <- lapply(1:3, function(mode) apply(counts, mode, sum))
  expected <- Reduce(`%o%`, margins) / sum(counts)^2
  for (x in list(counts, as_sparse(counts, "zero"))) {
    expect_near(fitted(gcp(x, 1, "poisson", seed = 1)), expected, 0.005)
  }
})

test_that("Gaussian fits and their core consistency agree with multiway", {
  skip_if_not_installed("multiway")
  withr::local_seed(1)
  x <- planted(c(25, 12, 9), 3)$x
  peer <- multiway::parafac(x, 3, nstart = 5, ctol = 1e-10, verbose = FALSE)
  fit <- gcp(x, 3)
  expect_equal(fit$objective, peer$SSE, tolerance = 1e-6)
  expect_gt(gcp_factor_match(fit, peer[c("A", "B", "C")], weights = TRUE), 0.999)
  peer[c("A", "B", "C")] <- weighted_factors(fit)
  expect_equal(gcp_core_consistency(fit), multiway::corcondia(x, peer), tolerance = 1e-6)
})

test_that("a sweep of ALS is exact least squares under a mask and weights", {
  withr::local_seed(1)
  case <- planted(c(12, 6, 5), 3, missing = 0.4)
  weights <- array(rexp(360), dim(case$x))
  problem <- only_free(problem_of(case$x, weights = weights), 1)
  rows <- gcp_solve(problem, case$factors, "als", 1L, blocks = "own")$factors[[1]]
  design <- sapply(1:3, function(r) c(case$factors[[2]][, r] %o% case$factors[[3]][, r]))
  expected <- coef(lm(c(case$x[7, , ]) ~ 0 + design, weights = c(weights[7, , ])))
  expect_equal(rows[7, ], unname(expected), tolerance = 1e-6)
})

test_that("ALS and L-BFGS reach optim()'s optimum under bounds and penalties", {
  case <- planted(c(8, 5, 6), 2, missing = 0.2)
  for (nonnegative in list(FALSE, c(TRUE, FALSE, TRUE))) {
    problem <- problem_of(case$x, nonnegative = nonnegative, ridge = 0.1, smooth = c(0, 0, 0.5))
    start <- lapply(case$factors, abs)
    unpack <- function(p) Map(matrix, unname(split(p, rep(1:3, lengths(start)))), dim(case$x))
    for (solver in c("als", "lbfgs")) {
      run <- gcp_solve(problem, start, solver, 5000L, 1e-12, blocks = "own")
      peer <- optim(
        unlist(run$factors),
        function(p) gcp_evaluate(problem, unpack(p))$objective,
        function(p) unlist(gcp_evaluate(problem, unpack(p), 1L)$gradient),
        method = "L-BFGS-B",
        lower = rep(ifelse(rep_len(nonnegative, 3), 0, -Inf), lengths(start)),
        control = list(factr = 10)
      )
      expect_equal(run$objective, peer$value, tolerance = 1e-7)
      expect_true(all(unlist(run$factors[nonnegative]) >= 0))
      expect_true(all(diff(run$trace) <= 1e-9))
    }
  }
})

test_that("Adam descends to the optimum from a poor start, with either sampling", {
  case <- planted(c(40, 30, 20), 2, "bernoulli_odds")
  start <- lapply(case$factors, function(factor) factor + mean(factor))
  fit_by <- function(x, sampling) {
    control <- gcp_control(sampling = sampling)
    gcp(x, 2, case$loss, solver = "adam", init = start, control = control, seed = 1)
  }
  sparse <- as_sparse(case$x, "zero")
  fits <- list(fit_by(case$x, NULL), fit_by(sparse, "uniform"), fit_by(sparse, "stratified"))
  for (fit in fits) {
    expect_lt(total_loss(case, fitted(fit, "model")), 1.002 * total_loss(case, case$model))
    expect_gt(gcp_factor_match(fit, case$factors), 0.9)
  }
})

test_that("a large sparse tensor is sampled, and empty rows cost nothing", {
  case <- planted(c(30, 20, 10), 2, "bernoulli_odds")
  index <- which(case$x == 1, arr.ind = TRUE)
  x <- sparse_tensor(index * 1000, 1, c(30, 20, 10) * 1000)
  for (loss in c("bernoulli_odds", "poisson")) {
    fit <- gcp(x, 2, loss, seed = 1)
    expect_identical(fit$solver == "adam", loss == "bernoulli_odds")
    expect_equal(sum(fit$factors[[1]][-(1:30 * 1000), ]), 0)
    means <- fitted(fit, index = arrayInd(seq_along(case$x), dim(case$x)) * 1000)
    expect_gt(cor(means, c(case$model / (1 + case$model))), 0.9)
  }
})

test_that("a search on a sample of rows serves every kind of storage", {
  case <- planted(c(1500, 10, 12), 3, "poisson", missing = 0.2)
  for (x in list(case$x, as_ragged(case$x), as_sparse(case$x, "missing"))) {
    expect_gt(length(search_samples(problem_of(x), 3, row_weights(problem_of(x)))), 1)
    expect_recovered(gcp(x, 3, "poisson", seed = 1), case)
  }
})

test_that("components far weaker than the largest are found", {
  withr::local_seed(1)
  factors <- planted(c(30, 20, 20), 6)$factors
  factors[[1]] <- factors[[1]] * rep(10^-(0:5), each = 30)
  fit <- gcp(plain_model(factors) + rnorm(12000, 0, 1e-7), 6)
  expect_gt(gcp_factor_match(fit, factors), 0.99)
})

test_that("a user's loss gives the built-in one's fit, and may itself call gcp()", {
  case <- planted(c(20, 15, 10), 2, "poisson_log", missing = 0.1)
  calls <- 0
  value <- function(x, m) {
    calls <<- calls + 1
    if (calls %% 50 == 0) {
      gcp(diag(3), 1, solver = "lbfgs")
    }
    exp(m) - x * m
  }
  own <- gcp_loss(value = value, derivative = function(x, m) exp(m) - x, mean = exp)
  expected <- fitted(gcp(case$x, 2, "poisson_log", seed = 1))
  expect_equal(fitted(gcp(case$x, 2, own, seed = 1)), expected, tolerance = 1e-3)
  case <- planted(c(20, 15, 10), 2, "gamma")
  own <- gcp_loss(value = case$plain, derivative = function(x, m) (m - x) / m^2, nonnegative = TRUE)
  expect_recovered(gcp(case$x, 2, own, seed = 1), case)
})

test_that("only the variables with a bounded loss are kept non-negative", {
  case <- planted(c(30, 4, 10), 2, "poisson")
  case$x[, 1, ] <- -case$model[, 1, ]
  dimnames(case$x) <- list(NULL, letters[1:4], NULL)
  fit <- gcp(case$x, 2, c(d = "poisson", c = "poisson", b = "poisson", a = "gaussian"), seed = 1)
  expect_true(all(fit$factors[[2]]["a", ] < 0) && all(fit$factors[[2]][-1, ] >= 0))
  expect_gt(cor(c(fitted(fit)[, 1, ]), c(case$x[, 1, ])), 0.98)
})

test_that("smoothness bridges a slice with no data", {
  withr::local_seed(1)
  model <- rnorm(20) %o% rnorm(5) %o% sin(seq(0, 3, length.out = 15))
  x <- model + rnorm(1500, 0, 0.05)
  x[, , 8] <- NA
  expect_near(fitted(gcp(x, 1, smooth = c(0, 0, 0.1)))[, , 8], model[, , 8], 0.15)
})

test_that("awkward tensors fit properly", {
  withr::local_seed(1)
  for (loss in c("gaussian", "huber", "poisson", "poisson_log", "gamma")) {
    for (level in c(if (loss != "gamma") 0, 3, 1e8)) {
      fit <- gcp(array(level, c(5, 4, 3)), 3, loss)
      expect_near(fitted(fit), level, 1e-4 * max(level, 1))
      expect_equal(colSums(do.call(rbind, fit$factors)^2), rep(3, 3))
    }
  }
  expect_near(fitted(gcp(array(TRUE, c(4, 3, 2)), 2, "bernoulli_logit")), 1, 1e-4)
  expect_equal(c(fitted(gcp(matrix(5), 2))), 5)
  x <- planted(c(4, 3, 2), 2)$x
  expect_near(fitted(gcp(x, 9)), x, 1e-6)

  case <- planted(c(20, 8, 6), 2, "gamma")
  case$x[3, , ] <- case$x[, 2, ] <- NA
  for (loss in c("gaussian", "huber", "gamma", "rayleigh", "beta")) {
    expected <- fitted(gcp(case$x, 2, loss, seed = 1))
    expect_equal(expected[3, , ], apply(expected[-3, , ], 2:3, mean))
    for (scale in c(1e-8, 1e8)) {
      expect_equal(
        fitted(gcp(case$x * scale, 2, loss, seed = 1)) / scale,
        expected,
        tolerance = 0.01
      )
    }
  }
})

test_that("a seed fixes the fit on any number of threads, and the input is untouched", {
  x <- planted(c(900, 12, 20), 4, "poisson", missing = 0.2)$x
  before <- x + 0
  for (loss in c("gaussian", "poisson")) {
    expect_identical(
      with_threads(1, gcp(x, 4, loss, seed = 1))[1:4],
      with_threads(2, gcp(x, 4, loss, seed = 1))[1:4]
    )
  }
  expect_identical(x, before)
})

test_that("print() names the stages that a fit went through", {
  fit <- gcp(HairEyeColor, 2, "poisson", seed = 1)
  expect_identical(sum(fit$iterations), length(fit$trace) - 1L)
  expect_output(print(fit), "after a search for a start, then [0-9]+ sweeps? of Newton steps")
  case <- planted(c(10, 8, 6), 3)
  start <- planted(c(10, 8, 6), 3, seed = 2)$factors
  fit <- gcp(case$x, 3, init = start, control = gcp_control(iterations = 3))
  expect_output(print(fit), "after 1 sweep of ALS, then 2 iterations of L-BFGS;")
})

test_that("a fit says when it ran out of iterations, and can go on", {
  case <- planted(c(10, 8, 6), 3)
  start <- planted(c(10, 8, 6), 3, seed = 2)$factors
  fit <- gcp(case$x, 3, init = start, control = gcp_control(iterations = 2))
  expect_false(fit$converged)
  expect_output(print(fit), "Not converged")
  expect_lt(gcp(case$x, 3, init = fit)$objective, fit$objective)
})

test_that("bad input is refused by name", {
  x <- array(1, c(3, 2, 2), list(NULL, c("a", "{b}"), NULL))
  expect_input_error(gcp(replace(x, 5, Inf), 1), 'x\\[2, "\\{b\\}", 1\\] is Inf')
  expect_input_error(gcp(replace(x, 7, -1), 1, "poisson"), 'x\\[1, "a", 2\\] is -1.*counts')
  expect_input_error(gcp(replace(x, 1, 0.5), 1, "bernoulli_logit"), "is 0.5.*0 or 1")
  expect_input_error(gcp(replace(x, 1:2, c(0, -1)), 1, "modified_huber"), "is 0.*-1 or 1")
  expect_input_error(gcp(replace(x, 4, 0), 1, c("gaussian", "gamma")), "is 0.*above 0")
  expect_input_error(gcp(as_sparse(replace(x, 1, 0), "zero"), 1, "gamma"), "is 0|absent")
  expect_input_error(gcp(x * NA, 1), "no observed cells")
  expect_input_error(gcp(x * 1e-40, 1), "Rescale")
  expect_input_error(gcp(iris, 1), "long_to_tensor")
  expect_input_error(gcp(x[0, , ], 1), "mode 1 has no rows")
  expect_input_error(gcp(x), "`rank` must be")
  expect_input_error(gcp(sparse_tensor(rbind(1:2), 1, c(2e9, 2)), 1), "limit is 250,000,000")
  expect_input_error(gcp(x, 1, weights = 1:3), "3 x 2 x 2")
  expect_input_error(gcp(x, 1, weights = -x), "element 1 is -1")
  expect_input_error(gcp(x, 1, ridge = 1:2), "each of the 3 modes")
  expect_input_error(gcp(x, 1, rep("gaussian", 3)), "mode 2 has 2 rows")
  expect_input_error(gcp(x, 1, init = list(1)), "`init` must be")
  expect_error(gcp(x, 1, "poison"), "poisson")
  expect_input_error(gcp_loss("gamma", beta = 1), "`beta` does not apply")
  own <- function(value, derivative) gcp(iris3, 1, gcp_loss(value = value, derivative = derivative))
  expect_input_error(own(function(x, m) (m - x)^2, function(x, m) m - x), "is not that of")
  expect_input_error(own(function(x, m) 1, function(x, m) m - x), "a number for each")
  expect_input_error(own(function(x, m) x * NaN, function(x, m) m - x), "not finite")
})

test_that("a large sparse tensor fits under a link, from a flat start", {
  withr::local_seed(1)
  factors <- lapply(c(200, 200, 120), function(n) cbind(1, rnorm(n)^2 / 1.5))
  factors[[1]] <- factors[[1]] %*% diag(c(-6, 1))
  model <- plain_model(factors)
  x <- array(runif(length(model)) < plogis(model), dim(model))
  fit <- gcp(as_sparse(x, "zero"), 2, "bernoulli_logit")
  loss <- function(m) sum(loss_cases$bernoulli_logit$plain(x, m))
  expect_identical(fit$solver, "adam")
  expect_lt(loss(fitted(fit, "model")), 1.05 * loss(model))
})
