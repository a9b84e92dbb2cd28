test_that("each loss has its closed form on a 2 x 2 x 2 tensor", {
  factors <- list(subjects = rbind(c(1, 2)), slices = rbind(c(1, -1)), slots = rbind(c(0.5, 1)))
  m <- c(0.5, 1, 1, 2, -0.5, -1, -1, -2)
  x <- c(1, 0, 1, 1, 0, 0, 1, 0)
  value_for <- function(loss) {
    tensor <- list(
      start = c(0L, 2L, 4L),
      slot = c(0L, 1L, 0L, 1L),
      n_slots = 2,
      value = matrix(x, 4),
      weight = matrix(1, 4, 2),
      loss = gcp_loss_codes(c(loss, loss)),
      offset = c(0, 0)
    )
    gcp_loss_value(tensor, factors)
  }
  expect_equal(value_for("gaussian"), sum((x - m)^2) / 2)
  expect_equal(value_for("poisson_log"), -sum(dpois(x, exp(m), log = TRUE)))
  expect_equal(value_for("bernoulli_logit"), -sum(dbinom(x, 1, plogis(m), log = TRUE)))
})

test_that("every vector level gives the plain loss, for small and extreme model values", {
  planted <- planted_tensor(mixed_losses, rank = 5)
  for (size in c(1e-6, 1, 12)) {
    factors <- modifyList(planted$factors, list(subjects = size * planted$factors$subjects))
    values <- at_each_simd_level(function() gcp_loss_value(planted$tensor, factors))
    for (value in values) {
      expect_equal(value, plain_loss(planted$tensor, factors), tolerance = 1e-12)
    }
  }
  logits <- planted_tensor(rep("bernoulli_logit", 3))
  logits$factors$subjects <- 1e4 * logits$factors$subjects
  expect_equal(
    gcp_loss_value(logits$tensor, logits$factors),
    plain_loss(logits$tensor, logits$factors)
  )
})

test_that("gradients and Hessians match finite differences", {
  planted <- planted_tensor(mixed_losses, n = 70, rank = 3)
  for (mode in c("slices", "slots")) {
    moved <- function(rows) replace(planted$factors, mode, list(rows))
    sums_at <- function(rows) gcp_sweep(planted$tensor, moved(rows), 0, mode, steps = 0L)
    rows <- planted$factors[[mode]]
    gradient <- central_difference(function(rows) plain_loss(planted$tensor, moved(rows)), rows)
    hessian <- central_difference(function(rows) c(sums_at(rows)$gradient), rows)
    blocks <- sapply(seq_len(ncol(rows)), function(i) hessian[3 * i - 2:0, 3 * i - 2:0])
    for (sums in at_each_simd_level(function() sums_at(rows))) {
      expect_equal(c(sums$gradient), gradient, tolerance = 1e-6)
      expect_equal(sums$hessian, blocks, tolerance = 1e-6)
    }
  }
})

test_that("a subject's row is its ridge-penalised optimum", {
  planted <- planted_tensor(mixed_losses, n = 5)
  factors <- planted$factors
  found <- gcp_sweep(planted$tensor, factors[-1], ridge = 0.5, steps = 30L)
  objective <- function(rows) {
    plain_loss(planted$tensor, replace(factors, "subjects", list(matrix(rows, 2)))) +
      sum(rows^2) / 4
  }
  best <- optim(numeric(10), objective, method = "BFGS", control = list(reltol = 1e-14))
  expect_near(c(found$subjects), best$par, 1e-3)
  expect_equal(found$objective, best$value, tolerance = 1e-6)
})

test_that("large counts do not throw a subject's Newton steps off", {
  tensor <- list(
    start = 0:1,
    slot = 0L,
    n_slots = 1,
    value = matrix(1e6),
    weight = matrix(1),
    loss = gcp_loss_codes("poisson_log"),
    offset = 0
  )
  found <- gcp_sweep(tensor, list(slices = matrix(1), slots = matrix(1)), 1e-6, steps = 50L)
  expect_equal(c(found$subjects), log(1e6), tolerance = 1e-6)
})

test_that("draws follow the Gaussian posterior", {
  n <- 20000L
  slices <- rbind(c(1, 0.5, -1), c(0, 2, 1))
  tensor <- list(
    start = 0:n,
    slot = integer(n),
    n_slots = 1,
    value = matrix(c(1, 2, 0), n, 3, byrow = TRUE),
    weight = matrix(1, n, 3),
    loss = integer(3),
    offset = numeric(3)
  )
  draws <- gcp_sweep(tensor, list(slices = slices, slots = matrix(1, 2)), 1, seed = 1:2)$draws
  covariance <- solve(tcrossprod(slices) + diag(2))
  expect_near(rowMeans(draws), covariance %*% slices %*% c(1, 2, 0), 0.02)
  expect_near(cov(t(draws)), covariance, 0.01)
})

test_that("missing cells have no effect", {
  planted <- planted_tensor(mixed_losses)
  changed <- planted$tensor
  changed$value[changed$weight == 0] <- 99
  expect_identical(
    gcp_sweep(changed, planted$factors, 1, "slices"),
    gcp_sweep(planted$tensor, planted$factors, 1, "slices")
  )
})

test_that("blocks' sums add up to the whole tensor's, on any number of threads", {
  planted <- planted_tensor(mixed_losses, n = 400)
  sums_of <- function(subjects) {
    factors <- replace(planted$factors, "subjects", list(planted$factors$subjects[, subjects]))
    gcp_sweep(tensor_part(planted$tensor, subjects), factors, 1, "slots")[c(
      "objective",
      "gradient",
      "hessian"
    )]
  }
  expect_equal(add_statistics(sums_of(1:130), sums_of(131:400)), sums_of(1:400))
  expect_identical(with_threads(1, sums_of(1:400)), with_threads(2, sums_of(1:400)))
})

test_that("a shared step solves the ridge and smoothness system", {
  withr::local_seed(1)
  rows <- matrix(rnorm(8), 2)
  blocks <- replicate(4, crossprod(matrix(rnorm(6), 3)), simplify = FALSE)
  sums <- list(gradient = matrix(rnorm(8), 2), hessian = sapply(blocks, c))
  penalty <- 0.3 * diag(8) + 2 * kronecker(crossprod(diff(diag(4))), diag(2))
  hessian <- Reduce(`+`, lapply(1:4, function(i) kronecker(diag(1:4 == i), blocks[[i]])))
  expect_equal(
    c(gcp_step(rows, sums, list(ridge = 0.3, smooth = 2))),
    c(rows) - c(solve(hessian + penalty, c(sums$gradient) + penalty %*% c(rows)))
  )
})

test_that("each loss recovers a planted model", {
  withr::local_seed(1)
  for (loss in names(gcp_losses)) {
    planted <- planted_tensor(rep(loss, 30))
    fit <- gcp_fit(planted$tensor, gcp_widen(gcp_empty(planted$tensor), 2), light_penalty(150))
    expect_lt(gcp_loss_value(planted$tensor, fit), plain_loss(planted$tensor, planted$factors))
    truth <- model_values(planted$tensor, planted$factors)
    expect_gt(cor(c(model_values(planted$tensor, fit)), c(truth)), 0.85)
  }
})

test_that("the rank search finds a planted rank, and none in noise", {
  withr::local_seed(1)
  rank_for <- function(tensor) nrow(gcp_search_rank(tensor, light_penalty, 8)$slices)
  for (rank in c(1L, 3L)) {
    expect_identical(rank_for(planted_tensor(rep("gaussian", 20), 300, rank)$tensor), rank)
  }
  noise <- planted_tensor(rep("gaussian", 20), 300)$tensor
  noise$value[] <- rnorm(length(noise$value), noise$offset[col(noise$value)])
  expect_identical(rank_for(noise), 0L)
})

test_that("refining over blocks improves on the first block's fit", {
  withr::local_seed(1)
  tensor <- planted_tensor(mixed_losses, n = 1000)$tensor
  blocks <- new_blocks(
    10L,
    function(i) tensor_part(tensor, (i - 1) * 100 + 1:100),
    function(stage) NULL
  )
  objective <- function(factors) {
    gcp_sweep(tensor, factors[c("slices", "slots")], 1, steps = 20L)$objective +
      gcp_shared_penalty(factors, light_penalty(1000))
  }
  first <- gcp_fit(blocks$first, gcp_widen(gcp_empty(blocks$first), 2), light_penalty(100))
  best <- objective(gcp_fit(tensor, first[-1], light_penalty(1000), 1e-7))
  refined <- objective(gcp_refine(blocks, first, light_penalty(1000)))
  expect_lt(refined - best, (objective(first) - best) / 3)
})
