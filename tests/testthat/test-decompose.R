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
