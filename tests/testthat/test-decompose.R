cohort_of <- function(x) problem_of(as_ragged(x), weights = as_ragged(x)$values * 0 + 0.5)$tensor

test_that("the synthesizer's rank search finds a planted rank, and none in noise", {
  withr::local_seed(1)
  for (rank in c(0L, 1L, 3L)) {
    rows <- list(rnorm(300 * 3), runif(20 * 3, -1, 1), runif(6 * 3, 0.6, 1.2))
    factors <- lapply(rows, function(x) matrix(x, ncol = 3) %*% diag(1:3 <= rank))
    shared <- search_shared_rank(cohort_of(plain_model(factors) + rnorm(36000)), 8)
    expect_identical(ncol(shared$slices) %||% 0L, rank)
  }
})

test_that("refining over blocks improves on the first block's fit", {
  withr::local_seed(1)
  factors <- list(matrix(rnorm(2000), 1000), matrix(rnorm(18), 9), matrix(runif(12, 0.5, 1), 6))
  tensor <- cohort_of(plain_model(factors) + rnorm(54000))
  block <- function(i) tensor_rows(tensor, 1L, (i - 1) * 100 + 1:100)
  blocks <- new_blocks(10L, block, function(stage) NULL)
  whole <- cohort_problem(tensor)
  objective <- function(shared) gcp_evaluate(whole, settle_subjects(whole, shared))$objective
  start <- widen_factors(NULL, blocks$first$dim, 2)
  first <- shared_factors(sweep_factors(cohort_problem(blocks$first), start, 1e-7, 200L))
  best <- objective(shared_factors(sweep_factors(whole, with_subjects(first, tensor), 1e-8, 200L)))
  expect_lt(objective(refine_shared(blocks, first, 1000)) - best, (objective(first) - best) / 3)
})
