# Fits the steps of both layers: for each question that settles a subject or a visit, a trend and a
# tree (src/synth/conditional.h). The subject layer's steps are the sequential-tree sampler.

fit_steps <- function(layout, cohorts) {
  cohorts$report("Growing trees")
  steps <- .Call(ffi_fit_steps, layout, cohorts$first, thread_count())
  if (cohorts$n > 1) {
    steps <- refit_leaves(layout, refit_trends(layout, steps, cohorts), cohorts)
  }
  lapply(steps, `[`, c("features", "trend", "tree", "leaves"))
}

# From the first block's estimate, one Newton step on all blocks is as good as converging.
refit_trends <- function(layout, steps, cohorts) {
  sums <- sum_blocks(cohorts, "Fitting trends", function(cohort) {
    .Call(ffi_sum_trends, layout, steps, cohort, thread_count())
  })
  Map(steps, sums, f = function(step, sums) {
    step$trend <- Map(newton_step, step$trend, step$penalty, sums$gradient, sums$hessian)
    step
  })
}

# A step that the first block could not fit has no penalty, and is left to its leaves.
newton_step <- function(coefficients, penalty, gradient, packed) {
  if (!any(penalty > 0)) {
    return(coefficients)
  }
  hessian <- diag(length(coefficients))
  hessian[upper.tri(hessian, diag = TRUE)] <- packed
  # The margin covers the rounding in single-precision sums.
  diag(hessian) <- diag(hessian) * (1 + 1e-4) + penalty
  root <- chol(hessian)
  slope <- gradient + penalty * coefficients
  coefficients - backsolve(root, backsolve(root, slope, transpose = TRUE))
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

# The subject layer's draws: a list of `n` values for each of the layout's subject columns.
draw_subjects <- function(model, n) {
  subjects <- model[["subjects"]]
  if (!is.null(subjects)) {
    return(draw_latent(subjects$latent, subjects$covariances, n))
  }
  .Call(ffi_draw_subjects, model$layout, model$steps, n, draw_seed(), thread_count())
}
