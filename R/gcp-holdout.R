# Splits a problem's cells into a `training` problem and a `testing` one. The held-out cells are
# missing from the first and are all that the second lists.
hold_out <- function(problem, share, call) {
  tensor <- problem$tensor
  at <- sample.int(listed_cells(tensor), round(share * listed_cells(tensor)))
  at <- sort(at[!is.na(tensor$value[at]) & (tensor$weight[at] %||% 1) > 0])
  if (length(at) < 2 || length(at) == problem$count) {
    abort_input(
      c(
        "{.arg x} has too few observed cells to hold out {round(100 * share)}% of them.",
        i = "Change {.arg holdout}, or choose the rank yourself."
      ),
      call
    )
  }
  held <- list(
    index = vapply(seq_along(tensor$dim), cell_rows, integer(length(at)), tensor = tensor, at = at),
    value = as.double(tensor$value[at]),
    weight = rep_len(tensor$weight[at] %||% 1, length(at))
  )
  assignment <- if (length(tensor$losses) > 1) list(codes = cell_losses(tensor, at))
  tensor$value[at] <- NA
  if (tensor$absent_zero) {
    both <- hold_out_zeros(tensor, held, share)
    tensor <- both$tensor
    held <- both$held
  }
  testing <- new_tensor(sparse_layout(tensor$dim, held$index), held$value, held$weight)
  # A model value of 0 where the data are not should cost much, but not outweigh everything else.
  losses <- lapply(tensor$losses, function(loss) replace(loss, "epsilon", 1e8 * loss$epsilon))
  training <- new_problem(tensor, problem$ridge, problem$smooth, problem$bounded)
  list(
    training = c(training, report = problem$report),
    testing = new_problem(with_losses(testing, losses, assignment))
  )
}

# The same share of the zeros would be too many to list, so a few stand for them. Weights keep both
# parts unbiased.
hold_out_zeros <- function(tensor, held, share) {
  n_zeros <- unlisted_zeros(tensor)
  blank <- replace(tensor, "value", list(rep(NA_real_, listed_cells(tensor))))
  drawn <- sample_cells(blank, 2 * max(1, min(share * n_zeros, 4 * length(held$value))))
  zeros <- drawn$index[!is.na(drawn$value), , drop = FALSE]
  zeros <- zeros[setdiff(seq_len(nrow(zeros)), repeated_cells(zeros)), , drop = FALSE]
  n <- nrow(zeros)
  index <- rbind(tensor$index, zeros)
  sorted <- sparse_order(tensor$dim, index)
  boost <- (1 - n / max(n_zeros, 1)) / (1 - share)
  tensor$weight <- c(rep_len(tensor$weight %||% 1, nrow(tensor$index)) * boost, numeric(n))[sorted]
  tensor$value <- c(tensor$value, rep(NA, n))[sorted]
  tensor$index <- index[sorted, , drop = FALSE]
  list(
    tensor = tensor,
    held = list(
      index = rbind(held$index, zeros),
      value = c(held$value, numeric(n)),
      weight = c(held$weight, rep(share * n_zeros / n, n))
    )
  )
}

# The held-out loss beyond that of a perfect fit, per unit of weight. It comes in `parts`, one for
# each row of the longest mode, so that two fits can be compared row by row.
held_out_loss <- function(testing, factors) {
  mode <- longest_mode(testing)
  parts <- gcp_evaluate(only_free(testing, mode), factors)$totals[[mode]][1, ] / testing$weight
  list(error = sum(parts) - testing$least / testing$weight, parts = parts)
}
