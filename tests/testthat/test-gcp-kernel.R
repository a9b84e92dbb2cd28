test_that("losses are their distributions' negative log-likelihoods", {
  factors <- list(cbind(c(1, 2)), cbind(c(1, 0.5)), cbind(c(0.5, 1)))
  m <- plain_model(factors)
  x <- array(c(1, 0, 1, 1, 0, 0, 1, 0), c(2, 2, 2))
  value <- function(loss, x) gcp_evaluate(problem_of(x, loss), factors)$loss
  expect_equal(value("gaussian", x), sum((x - m)^2))
  expect_equal(value("poisson", x), -sum(dpois(x, m, log = TRUE)))
  expect_equal(value("poisson_log", x), -sum(dpois(x, exp(m), log = TRUE)))
  expect_equal(value("bernoulli_odds", x), -sum(dbinom(x, 1, m / (1 + m), log = TRUE)))
  expect_equal(value("bernoulli_logit", x), -sum(dbinom(x, 1, plogis(m), log = TRUE)))
  expect_equal(value("negative_binomial", x), -sum(dnbinom(x, 1, mu = m, log = TRUE)))
  expect_equal(value("gamma", x + 1), -sum(dexp(x + 1, 1 / m, log = TRUE)))
  expect_equal(value(gcp_loss("beta", beta = 1), x), value("poisson", x))
  expect_equal(value(gcp_loss("tweedie", power = 2), x + 1), value("gamma", x + 1))
})

test_that("every loss's gradient matches finite differences", {
  for (name in names(loss_cases)) {
    case <- planted(c(7, 4, 5), 3, name, missing = 0.2)
    plain <- function(factors) total_loss(case, plain_model(factors))
    expect_objective(problem_of(case$x, case$loss), case$factors, plain)
  }
})

test_that("any shape, weights and whole-number storage give the plain objective", {
  withr::local_seed(1)
  for (dim in list(c(9, 1), c(3, 140), c(2, 3, 40), c(3, 2, 4, 3), c(2, 3, 1, 2, 3, 2))) {
    case <- planted(dim, 2, "poisson_log", missing = 0.1)
    weights <- array(rexp(prod(dim)) * (runif(prod(dim)) > 0.1), dim)
    storage.mode(case$x) <- "integer"
    plain <- function(f) sum(weights * case$plain(case$x, plain_model(f)), na.rm = TRUE)
    expect_objective(problem_of(case$x, "poisson_log", weights = weights), case$factors, plain)
  }
})

test_that("dense, ragged and sparse storage give the same sums, on any number of threads", {
  for (name in c("gaussian", "poisson")) {
    case <- planted(c(700, 9, 30), 5, name, missing = 0.3)
    case$x[, , 1:20][c(TRUE, FALSE, FALSE)] <- 0
    sums <- function(x) gcp_evaluate(problem_of(x, name), case$factors, 2L)
    dense <- sums(case$x)
    for (x in list(as_ragged(case$x), as_sparse(case$x, "missing"), as_sparse(case$x, "zero"))) {
      expect_equal(sums(x), dense)
      expect_identical(with_threads(1, sums(x)), with_threads(2, sums(x)))
    }
    expect_equal(dense$loss, total_loss(case, case$model))
    expect_equal(
      dense$totals[[3]][1, ],
      apply(case$plain(case$x, case$model), 3, sum, na.rm = TRUE)
    )
  }
})

test_that("each row's Hessian matches finite differences", {
  for (name in c("gaussian", "poisson", "poisson_log", "bernoulli_logit")) {
    case <- planted(c(4, 3, 5), 6, name, missing = 0.2)
    problem <- problem_of(case$x, name)
    for (mode in 1:3) {
      gradient <- function(row) {
        case$factors[[mode]][2, ] <- row
        gcp_evaluate(problem, case$factors, 1L)$gradient[[mode]][2, ]
      }
      hessian <- central_difference(gradient, case$factors[[mode]][2, ], 1e-6)
      for (found in at_each_simd_level(function() gcp_evaluate(problem, case$factors, 2L))) {
        expect_equal(
          found$hessian[[mode]][, 2],
          hessian[upper.tri(hessian, TRUE)],
          tolerance = 1e-5
        )
      }
    }
  }
})

test_that("logits far from zero do not overflow", {
  case <- planted(c(6, 5, 4), 2, "bernoulli_logit")
  case$factors[[1]] <- 1e4 * case$factors[[1]]
  found <- gcp_evaluate(problem_of(case$x, case$loss), case$factors)
  expect_equal(found$loss, total_loss(case, plain_model(case$factors)))
})

test_that("losses can differ by the rows of any mode, or by entry", {
  case <- planted(c(5, 3, 140), 2, "bernoulli_logit", missing = 0.1)
  own <- gcp_loss(value = function(x, m) cosh(m - x), derivative = function(x, m) sinh(m - x))
  losses <- list("poisson_log", "bernoulli_logit", own)
  plain_by <- function(codes) {
    function(factors) {
      m <- plain_model(factors)
      cells <- cbind(loss_cases$poisson_log$plain(c(case$x), c(m)), c(case$plain(case$x, m)))
      sum(cbind(cells, c(cosh(m - case$x)))[cbind(seq_along(m), c(codes))], na.rm = TRUE)
    }
  }
  for (mode in 1:3) {
    by_row <- rep_len(1:3, dim(case$x)[mode])
    expected <- plain_by(by_row[slice.index(case$x, mode)])(case$factors)
    for (x in list(case$x, as_ragged(case$x), as_sparse(case$x, "missing"))) {
      problem <- problem_of(x, losses[by_row], loss_by = mode)
      expect_equal(gcp_evaluate(problem, case$factors)$loss, expected)
    }
  }
  codes <- array(rep_len(c(1:3, 3L), length(case$x)), dim(case$x))
  expect_objective(problem_of(case$x, losses, loss_by = codes), case$factors, plain_by(codes))
})

test_that("penalties are as documented, and no mode's scale escapes them", {
  case <- planted(c(6, 4, 7), 2)
  with_penalty <- function(penalty) function(f) total_loss(case, plain_model(f)) + penalty(f)
  norms <- function(factor) colSums(factor^2)
  roughness <- function(factor) colSums(diff(factor)^2)
  expect_objective(
    problem_of(case$x, ridge = 1:3, smooth = c(0, 0, 4)),
    case$factors,
    with_penalty(function(f) sum(1:3 * colSums(sapply(f, norms))) + 4 * sum(roughness(f[[3]])))
  )
  expect_objective(
    problem_of(case$x, smooth = c(0, 0, 4)),
    case$factors,
    with_penalty(function(f) 4 * sum(roughness(f[[3]]) * norms(f[[1]]) * norms(f[[2]])))
  )
  expect_objective(
    problem_of(case$x, ridge = c(1, 2, 0)),
    case$factors,
    with_penalty(function(f) sum((norms(f[[1]]) + 2 * norms(f[[2]])) * sqrt(norms(f[[3]]))))
  )
})

test_that("sampled cells estimate the loss without bias", {
  withr::local_seed(1)
  case <- planted(c(30, 20, 10), 2, "bernoulli_odds")
  sample <- sample_cells(problem_of(as_sparse(case$x, "zero"), case$loss)$tensor, 2e5)
  counted <- sample$weight > 0
  expect_equal(sample$value[counted], case$x[sample$index[counted, ]])
  estimate <- gcp_evaluate(new_problem(sample), case$factors)$loss
  expect_equal(estimate, total_loss(case, case$model), tolerance = 0.01)
})
