# Fits the steps of both layers: for each question that settles a subject or a visit, a trend and a
# tree (src/synth/conditional.h). The subject layer's steps are the sequential-tree sampler.

# How each numeric column moves within a subject (src/synth/dynamics.h).
add_dynamics <- function(layout, cohort) {
  dynamics <- .Call(ffi_fit_dynamics, layout, cohort, thread_count())
  is_category <- .Call(ffi_column_kinds, layout)$is_category
  n_subjects <- length(cohort$start) - 1L
  for (j in seq_along(layout$columns)[-seq_len(layout$n_subject_columns)]) {
    column <- layout$columns[[j]]
    column$dynamics <- if (!is_category[j]) dynamics[, j]
    # Too few first values, or of unusual ones, would teach a category nothing about the others.
    unusual <- n_subjects * min(1 - max(column$margin$share), 1 / 3)
    column$pooled <- is_category[j] && unusual < 100
    layout$columns[[j]] <- column
  }
  layout
}

fit_steps <- function(layout, cohorts) {
  cohorts$report("Growing trees")
  steps <- first <- .Call(ffi_fit_steps, layout, cohorts$first, draw_seed(), thread_count())
  if (cohorts$n > 1) {
    # Each Newton step starts from a fit to a sixth of its subjects, which is near enough.
    for (n in unique(ceiling(cohorts$n / 6^(floor(log(cohorts$n / 1.9, 6)):0)))) {
      steps <- refit_trends(layout, steps, some_blocks(cohorts, n))
    }
    steps <- refit_leaves(layout, steps, cohorts)
  }
  # The first block shows how far trial draws correct each trend (src/synth/probe.h).
  Map(steps, first, f = function(step, first) {
    step$trend <- Map(`+`, step$trend, Map(`-`, first$corrected, first$trend))
    step[c("left", "right", "trend", "tree", "leaves")]
  })
}

# `n` of the blocks, evenly spaced.
some_blocks <- function(blocks, n) {
  at <- round(seq(1, blocks$n, length.out = n))
  finish <- blocks$finish
  read <- function(i) blocks$fetch(at[i])
  new_blocks(n, read, blocks$report, blocks$least, function(x, i) finish(x, at[i]), blocks$first)
}

# Newton steps, until few trends still move. The curvature costs far more than the gradient and
# need not be as exact, so it comes once, from some of the blocks.
refit_trends <- function(layout, steps, cohorts, curvature_rows = 9e4, most_steps = 4L) {
  sum_over <- function(cohorts, curvature) {
    sum_blocks(cohorts, "Fitting trends", function(cohort) {
      sums <- if (curvature) {
        .Call(ffi_sum_curvatures, layout, steps, cohort, thread_count())
      } else {
        .Call(ffi_sum_gradients, layout, steps, cohort, thread_count())
      }
      list(subjects = length(cohort$start) - 1, steps = sums)
    })
  }
  n <- min(cohorts$n, ceiling(curvature_rows / length(cohorts$first$time)))
  some <- sum_over(some_blocks(cohorts, n), TRUE)
  for (i in seq_len(most_steps)) {
    all <- sum_over(cohorts, FALSE)
    sums <- list(
      gradients = all$steps,
      curvatures = Map(full_curvature, steps, some$steps, lapply(all$steps, `[`, 2), 2^i),
      growth = all$subjects / (length(cohorts$first$start) - 1)
    )
    trends <- .Call(ffi_update_trends, layout, steps, sums, thread_count())
    moves <- unlist(Map(trend_move, steps, trends))
    steps <- Map(function(step, trend) replace(step, "trend", list(trend)), steps, trends)
    if (mean(moves > 0.25) < 0.25 || !length(moves)) break
  }
  steps
}

# Scales a sample's packed Hessians up to all blocks' curvature in the `intercept`. A sample can
# miss the few yeses that would curb a rare feature, so each gets `damping` more.
full_curvature <- function(step, sampled, intercept, damping) {
  if (!length(step$trend$scale)) {
    diagonal <- cumsum(seq_along(step$left))[-1]
    sampled[diagonal] <- sampled[diagonal] + damping
  }
  sampled[1] <- sampled[1] + 1e-9
  sampled * intercept / sampled[1]
}

# Roughly how far a yes-or-no step's log odds move.
trend_move <- function(step, trend) {
  if (!length(trend$scale) && length(trend$location) > 1) {
    change <- (trend$location - step$trend$location)[-1]
    max(abs(change) * pmin(3 * sqrt(step$variance[-1]), 1))
  }
}

refit_leaves <- function(layout, steps, cohorts) {
  sums <- sum_blocks(cohorts, "Filling leaves", function(cohort) {
    .Call(ffi_sum_leaves, layout, steps, cohort, thread_count())
  })
  Map(steps, .Call(ffi_update_leaves, layout, steps, sums), f = function(step, leaves) {
    step$leaves <- leaves
    step
  })
}
