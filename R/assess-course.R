# How values move within a subject: variance components, transitions and mean trajectories.
# Tables are in the columns' own units. Verdicts use grades, which one outlier cannot sway.

assess_variance <- function(study) {
  views <- views_in(study, "varying")
  if (length(views) == 0) {
    return(NULL)
  }
  components <- function(scale, pick) {
    tally <- function(cohort) variance_sums(cohort[[scale]][views], cohort)
    compare_estimates(study, views, tally, function(sums) pick(variance_components(sums)))
  }
  shares <- components("grades", function(parts) {
    parts$between / (parts$between + parts$within + 1e-12)
  })
  variances <- components("scores", function(parts) cbind(parts$within, parts$between))
  squared_scale <- vapply(study$views[views], `[[`, 1, "scale")^2
  list(
    measures = judge_comparison("variance", shares, associations = TRUE),
    variance = data.frame(
      variable = views,
      part = rep(c("within", "between", "share"), each = length(views)),
      rbind(item_estimates(variances) * unname(squared_scale), item_estimates(shares))
    )
  )
}

variance_sums <- function(series, cohort) {
  traits <- lapply(series, history_traits, cohort)
  trait <- function(name) vapply(traits, function(one) one[, name], numeric(cohort$n))
  n <- trait("count")
  level <- trait("level")
  sums <- cbind(n > 0, n, n^2, n * level, n * level^2, n * trait("scatter")^2)
  group_sums(sums, seq_len(cohort$n), cohort)
}

# The one-way analysis of variance estimates, for unequal numbers of visits.
variance_components <- function(sums) {
  sums <- column_blocks(sums, c("subjects", "n", "nn", "x", "levels", "scatter"))
  within <- sums$scatter / (sums$n - sums$subjects)
  within[sums$n - sums$subjects < 5 | sums$subjects < min_subjects] <- NA
  mean_square <- (sums$levels - sums$x^2 / sums$n) / (sums$subjects - 1)
  visits <- (sums$n - sums$nn / sums$n) / (sums$subjects - 1)
  list(within = within, between = pmax((mean_square - within) / visits, 0))
}

# A category's states are its commonest labels, and a number's are its real thirds.
column_states <- function(column, real) {
  if (!is.null(column$labels)) {
    n <- min(column$n_common, 8)
    labels <- c(column$labels[seq_len(n)], "(other)")
    return(list(labels = labels, find = function(x) pmin(x, n + 1)))
  }
  cuts <- number_cuts(stats::na.omit(real$values[[column$name]]), 3)
  cuts <- cuts[-c(1, length(cuts))]
  labels <- switch(
    as.character(length(cuts)),
    `1` = c("low", "high"),
    `2` = c("low", "middle", "high"),
    paste("level", seq_len(length(cuts) + 1))
  )
  list(labels = labels, find = function(x) findInterval(x, cuts) + 1L)
}

# Each observed value, with the subject's next one.
successive_values <- function(x, cohort) {
  seen <- which(!is.na(x))
  owner <- cohort$owner[seen]
  step <- which(owner[-1] == owner[-length(owner)])
  list(from = x[seen[step]], to = x[seen[step + 1L]], owner = owner[step])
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
  chains <- Map(states, seq_along(states), f = function(states, item) {
    as_matrix <- function(shares) transition_matrix(shares[comparison$item == item], states$labels)
    gaps <- apply(comparison$resampled[1:10, ], 1, function(shares) observed_gap(as_matrix(shares)))
    matrices <- lapply(comparison[c("real", "synthetic")], as_matrix)
    list(
      matrices = matrices,
      gaps = c(vapply(matrices, observed_gap, 1), se = stats::sd(gaps, na.rm = TRUE))
    )
  })
  gaps <- t(vapply(unname(chains), `[[`, numeric(3), "gaps"))
  colnames(gaps) <- paste0("gap_", colnames(gaps))
  list(
    measures = judge_comparison("transitions", comparison, mean_distance),
    transitions = data.frame(column = names(columns), item_distances(comparison), gaps),
    transition_matrices = lapply(chains, `[[`, "matrices")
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

assess_trajectories <- function(study) {
  views <- views_in(study, "varying")
  if (length(views) == 0) {
    return(NULL)
  }
  elapsed <- function(cohort) {
    time <- visit_times(cohort, study)
    signif(time - time[cohort$first][cohort$owner], 8)
  }
  real <- elapsed(study$real)
  cuts <- number_cuts(real, 6)
  cuts <- cuts[-c(1, length(cuts))]
  n_periods <- length(cuts) + 1L
  period <- findInterval(real, cuts) + 1L
  variable <- rep(views, each = n_periods)
  means <- function(series, least) {
    tally <- function(cohort) {
      x <- do.call(cbind, series(cohort))
      group_sums(
        cbind(!is.na(x), x),
        cohort$owner,
        cohort,
        findInterval(elapsed(cohort), cuts) + 1L,
        n_periods
      )
    }
    compare_estimates(study, variable, tally, function(sums) {
      sums <- column_blocks(sums, c("n", "x"))
      replace(sums$x / sums$n, sums$n < least, NA)
    })
  }
  ranges <- lapply(study$real$scores[views], shown_range, study$real)
  scores <- means(function(cohort) Map(clamp_to, cohort$scores[views], ranges), 1)
  subjects <- vapply(study$real$scores[views], FUN.VALUE = numeric(n_periods), function(x) {
    subjects_per_code(replace(period, is.na(x), NA), study$real$owner, n_periods)
  })
  scaling <- function(field) unname(vapply(study$views[variable], `[[`, 1, field))
  table <- data.frame(
    variable,
    time = vapply(seq_len(n_periods), function(k) mean(real[period == k]), 1),
    item_estimates(scores) * scaling("scale") + scaling("centre")
  )
  list(
    measures = judge_comparison("trajectories", means(function(cohort) cohort$grades[views], 30)),
    trajectories = table[c(subjects) >= assess_limits$shown_subjects & !is.na(table$real), ]
  )
}

# The range that several subjects reach. Means within it say nothing of one person's extreme.
shown_range <- function(x, cohort) {
  shared_range(survey_series(list(values = x, start = cohort$start))) %||% c(0, 0)
}

clamp_to <- function(x, range) pmin(pmax(x, range[1]), range[2])
