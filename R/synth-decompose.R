# The synthesizer's decomposition of a subject x slice x slot tensor, on the first block. Only the
# factors that subjects share, list(slices, slots), are kept.

# A standard normal prior on the subjects. The shared penalties grow with the cohort, which keeps
# subject rows near that scale and stops a component from serving only a few subjects.
cohort_problem <- function(tensor) {
  n_subjects <- tensor$dim[1]
  ridge <- c(1, n_subjects / 12, n_subjects / 4 / tensor$dim[3])
  new_problem(tensor, ridge / 2, c(0, 0, n_subjects / 4) / 2)
}

# Returns the shared factors, or NULL at rank 0.
fit_factors <- function(tensor, rank) {
  shared <- if (is.null(rank)) {
    # In a small cohort a component would describe its subjects more than their kind.
    search_shared_rank(tensor, max_rank = tensor$dim[1] * min(0.1, tensor$dim[1] / 2000))
  } else {
    shared_factors(widen_factors(NULL, tensor$dim, rank))
  }
  if (is.null(shared)) {
    return(NULL)
  }
  shared_factors(sweep_factors(cohort_problem(tensor), with_subjects(shared, tensor), 3e-4, 15L))
}

shared_factors <- function(factors) list(slices = factors[[2]], slots = factors[[3]])

with_subjects <- function(shared, tensor) {
  list(matrix(0, tensor$dim[1], ncol(shared$slices)), shared$slices, shared$slots)
}

# Adds random components, which start out nearly flat over the slots.
widen_factors <- function(factors, dim, rank) {
  extra <- rank - factor_rank(factors)
  added <- Map(dim, c(0, 0, 1), c(0, 1 / sqrt(dim[2]), 0.3), f = function(n, mean, sd) {
    matrix(stats::rnorm(n * extra, mean, sd), n)
  })
  if (is.null(factors)) added else Map(cbind, factors, added)
}

# Sweeps until one gains less than `tolerance` per unit of weight. The subjects go first, as they
# may be blank.
sweep_factors <- function(problem, factors, tolerance, sweeps) {
  factors <- gcp_solve(only_free(problem, 1), factors, "als", 1L, blocks = "own")$factors
  enough <- tolerance * problem$weight
  gcp_solve(problem, factors, "als", sweeps, blocks = "own", negligible = enough)$factors
}

# Chooses the rank by the loss on held-out rows. Whole rows are held out, not single cells, so a
# component must say something about a subject's other visits to count.
search_shared_rank <- function(tensor, max_rank, max_subjects = 1000L) {
  if (tensor$dim[1] > max_subjects) {
    tensor <- tensor_rows(tensor, 1L, sort(sample.int(tensor$dim[1], max_subjects)))
  }
  held_out <- stats::runif(nrow(tensor$index)) < 0.2
  part <- function(rows) cohort_problem(replace(tensor, "weight", list(tensor$weight * rows)))
  training <- part(!held_out)
  testing <- only_free(part(held_out), NULL)

  least <- start <- gcp_evaluate(testing, lapply(tensor$dim, function(n) matrix(0, n, 1)))$loss
  chosen <- factors <- NULL
  chosen_rank <- failures <- 0L
  for (rank in Filter(
    function(rank) rank <= max_rank,
    c(1L, 2L, 3L, 4L, 6L, 8L, 12L, 16L, 24L, 32L)
  )) {
    factors <- sweep_factors(training, widen_factors(factors, tensor$dim, rank), 1e-3, 6L)
    loss <- gcp_evaluate(testing, factors)$loss
    # Each further component must add a fiftieth to what the others have gained.
    if (least - loss > (rank - chosen_rank) * 0.02 * (start - least)) {
      chosen <- shared_factors(factors)
      chosen_rank <- rank
      least <- loss
      failures <- 0L
    } else if ((failures <- failures + 1L) == 2L) {
      break
    }
  }
  chosen
}
