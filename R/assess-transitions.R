# Moves from one value to the subject's next, as Markov chains.

# A category's states are its commonest labels, and a number's are its real thirds.
column_states <- function(column, real) {
  if (!is.null(column$labels)) {
    n <- min(column$n_common, 8)
    labels <- c(column$labels[seq_len(n)], "(other)")
    return(list(labels = labels, find = function(x) pmin(x, n + 1)))
  }
  cuts <- inner_cuts(real$values[[column$name]], 3)
  labels <- switch(
    as.character(length(cuts)),
    `1` = c("low", "high"),
    `2` = c("low", "middle", "high"),
    paste("level", seq_len(length(cuts) + 1))
  )
  list(labels = labels, find = function(x) findInterval(x, cuts) + 1L)
}

assess_transitions <- function(study) {
  columns <- Filter(
    function(column) column$subjects >= assess_limits$shown_subjects,
    study$columns[columns_in(study, "varying")]
  )
  if (length(columns) == 0) {
    return(NULL)
  }
  states <- lapply(columns, column_states, study$real)
  sizes <- vapply(states, function(one) length(one$labels), 1)
  comparison <- compare_shares(study, sizes^2, function(cohort) {
    Map(cohort$values[names(columns)], states, sizes, f = function(x, states, size) {
      moves <- successive_values(states$find(x), cohort)
      list(cell = moves$from + size * (moves$to - 1), owner = moves$owner)
    })
  })
  cells <- split(seq_along(comparison$item), comparison$item)
  chain <- function(shares, item) transition_matrix(shares[cells[[item]]], states[[item]]$labels)
  matrices <- lapply(rlang::set_names(seq_along(states), names(states)), function(item) {
    lapply(comparison[c("real", "synthetic")], chain, item)
  })
  gaps <- vapply(unname(matrices), function(pair) vapply(pair, observed_gap, 1), numeric(2))
  # Spectra are slow, so in wide data only the gaps that differ most get an error.
  resampled <- largest_rows(abs(gaps[1, ] - gaps[2, ]), assess_limits$gap_errors)
  errors <- vapply(resampled, FUN.VALUE = 1, function(item) {
    draws <- vapply(1:10, function(k) observed_gap(chain(comparison$resampled[k, ], item)), 1)
    stats::sd(draws, na.rm = TRUE)
  })
  list(
    measures = judge_comparison("transitions", comparison, mean_distance),
    transitions = data.frame(
      column = names(columns),
      item_distances(comparison),
      gap_real = gaps[1, ],
      gap_synthetic = gaps[2, ],
      gap_se = errors[match(seq_along(states), resampled)],
      row.names = NULL
    ),
    transition_matrices = matrices
  )
}

# Over the states that occur. One that is entered but never left is absorbing.
transition_matrix <- function(shares, labels) {
  joint <- matrix(shares, length(labels), dimnames = list(from = labels, to = labels))
  occurs <- rowSums(joint) + colSums(joint) > 0
  joint <- joint[occurs, occurs, drop = FALSE]
  diag(joint) <- diag(joint) + (rowSums(joint) == 0)
  joint / rowSums(joint)
}

observed_gap <- function(transitions) {
  if (length(transitions)) as.double(spectral_gap(markov_chain(unname(transitions)))) else NA_real_
}
