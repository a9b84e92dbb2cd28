# Chooses the rank by the loss on held-out rows. Whole rows are held out, not single cells, so a
# component must say something about a subject's other visits to count.
# `penalize(n)` gives the penalty for n subjects. Returns the shared factors at the chosen rank.
gcp_search_rank <- function(tensor, penalize, max_rank, max_subjects = 1000L) {
  tensor <- tensor_subjects(tensor, max_subjects)
  n_subjects <- length(tensor$start) - 1L
  held_out <- stats::runif(length(tensor$slot)) < 0.2
  training <- testing <- tensor
  training$weight <- tensor$weight * !held_out
  testing$weight <- tensor$weight * held_out

  chosen <- gcp_empty(tensor)
  least <- start <- gcp_loss_value(testing, chosen)
  factors <- chosen
  failures <- 0L
  for (rank in Filter(function(rank) rank <= max_rank, c(1L, 2L, 3L, 4L, 6L, 8L, 12L, 16L))) {
    factors <- gcp_fit(training, gcp_widen(factors, rank), penalize(n_subjects), 1e-3, 12L)
    loss <- gcp_loss_value(testing, factors)
    # Each further component must add a fiftieth to what the others have gained.
    needed <- (rank - nrow(chosen$slices)) * 0.02 * (start - least)
    if (least - loss > needed) {
      chosen <- factors
      least <- loss
      failures <- 0L
    } else if ((failures <- failures + 1L) == 2L) {
      break
    }
  }
  chosen[c("slices", "slots")]
}

# A random sample of at most n subjects.
tensor_subjects <- function(tensor, n) {
  counts <- diff(tensor$start)
  if (length(counts) <= n) {
    return(tensor)
  }
  kept <- sort(sample.int(length(counts), n))
  rows <- sequence(counts[kept], tensor$start[kept] + 1L)
  tensor$start <- run_starts(counts[kept])
  tensor$slot <- tensor$slot[rows]
  tensor$value <- tensor$value[rows, , drop = FALSE]
  tensor$weight <- tensor$weight[rows, , drop = FALSE]
  tensor
}
