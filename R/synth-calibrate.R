# Errors too small to see in one step can add up over a history. Trial draws from a fitted model
# show such drifts, and take them off. src/synth/probe.h does that for effects on outcomes.

# Enough for these `rows` and a few hundred subjects, if memory allows; 0 if far too few would fit.
trial_subjects <- function(model, rows, most_cells = 1e7) {
  visits <- margin_mean(model$layout$clock$visits)
  n <- ceiling(min(max(rows / visits, 256), most_cells / length(model$layout$columns) / visits))
  if (n < 100) 0 else n
}

# Rare events that predict each other feed back, and their total drifts. It is set right by one
# shift in all their later steps, where the trial is sure of it.
calibrate_rare_events <- function(model) {
  layout <- model$layout
  rare <- intersect(varying_places(layout), which(.Call(ffi_column_kinds, layout)$is_rare_event))
  n <- trial_subjects(model, max(1e4, 2e6 / length(layout$columns)))
  if (length(rare) < 10 || n == 0) {
    return(model)
  }
  trial <- draw_visits(model, draw_subjects(model, n))
  excess <- expected <- 0
  for (j in rare) {
    margin <- layout$columns[[j]]$margin
    yes <- trial$visits[[j - layout$n_subject_columns]] >= margin$lower[2]
    excess <- excess + replace(yes - margin$share[2], is.na(yes), 0)
    expected <- expected + margin$share[2] * sum(!is.na(yes))
  }
  by_subject <- rowsum(excess, row_owners(trial$subjects$start))
  if (sum(by_subject)^2 <= 4 * sum(by_subject^2)) {
    return(model)
  }
  # Feedback multiplies a shift, so only part of it is made.
  shift <- -0.4 * log(max(1 + sum(excess) / expected, 0.5))
  shift_intercepts(model, findInterval(rare, .Call(ffi_step_columns, layout)), shift)
}

# Splits on the trend itself, the feature after the terms, move too, so that rows keep their leaves.
shift_intercepts <- function(model, steps, shifts) {
  model$steps[steps] <- Map(model$steps[steps], shifts, f = function(step, shift) {
    step$trend$location[1] <- step$trend$location[1] + shift
    step$tree$threshold <- step$tree$threshold + shift * (step$tree$feature == length(step$left))
    step
  })
  model
}

# The plain steps of a small cohort let shares of missing values drift.
calibrate_masks <- function(model, rounds = 2L) {
  layout <- model$layout
  missing <- vapply(layout$columns, `[[`, 0, "missing")
  places <- intersect(varying_places(layout), which(missing > 0))
  n <- trial_subjects(model, 1e4)
  if (!length(places) || n < 6 * model$n_subjects) {
    return(model)
  }
  log_odds <- function(shares) stats::qlogis(0.01 + 0.98 * shares)
  steps <- match(places, .Call(ffi_step_columns, layout))
  for (round in seq_len(rounds)) {
    trial <- draw_visits(model, draw_subjects(model, n))$visits[places - layout$n_subject_columns]
    drawn <- vapply(trial, function(x) mean(is.na(x)), 0)
    model <- shift_intercepts(model, steps, 0.6 * (log_odds(missing[places]) - log_odds(drawn)))
  }
  model
}

# As in src/synth/margin.c.
latent_knots <- 0.7 * -5:5

# Histories stray too far into the tails, and in a small cohort they miss the margin's skew and
# lumps, so each number's latent scale is shifted. Only part of a shift is made: lumps are partly
# chance, and a shift distorts the changes between visits. `cohort` is the first block.
calibrate_margins <- function(model, cohort) {
  layout <- model$layout
  places <- Filter(function(j) !is.null(layout$columns[[j]]$dynamics), varying_places(layout))
  n <- trial_subjects(model, max(1e4, 2 * length(cohort$time)))
  if (!length(places) || n == 0) {
    return(model)
  }
  trial <- draw_visits(model, draw_subjects(model, n))
  # In the middle, a trial not far larger than the cohort would add more chance than it takes bias.
  part <- ifelse(abs(latent_knots) > 2, 0.7, 0.6 * (n >= 3 * model$n_subjects))
  for (j in places) {
    margin <- layout$columns[[j]]$margin
    shifts <- latent_shifts(
      c(0, cumsum(margin$share)),
      subject_shares(cohort$values[[j]], cohort$start, margin),
      subject_shares(trial$visits[[j - layout$n_subject_columns]], trial$subjects$start, margin)
    )
    # The knots must stay in order.
    model$layout$columns[[j]]$shifts <- cummax(part * shifts + 0.8 * latent_knots) -
      0.8 * latent_knots
  }
  model
}

# Cumulative shares of the cells, where each subject counts alike. They lean on the margin's own.
subject_shares <- function(values, start, margin) {
  seen <- which(!is.na(values))
  owners <- row_owners(start)[seen]
  weights <- c(0.05 * margin$share, proportions(1 / tabulate(owners)[owners]))
  cells <- c(seq_along(margin$share), margin_cells(margin, values[seen]))
  c(0, cumsum(rowsum(weights, cells))) / sum(weights)
}

# From each knot to the point below which the trial had as much as real subjects have below it.
latent_shifts <- function(own, real, drawn) {
  between <- function(x, y, at) stats::approx(x, y, at, ties = "ordered")$y
  stats::qnorm(between(drawn, own, between(own, real, stats::pnorm(latent_knots)))) - latent_knots
}
