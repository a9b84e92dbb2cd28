# Raise this when a saved model would be read differently: if its fields change, or the
# slots in src/synth/board.h do.
format_version <- 1L

# `cohort` is from new_cohort().
fit_model <- function(cohort, declared, rank, loss, call, sampler = "trees") {
  blocks <- capped_blocks(cohort)
  least <- blocks$least
  n_subjects <- length(cohort$counts)
  check_rank(rank, n_subjects, least, call)

  schema <- assign_losses(fit_schema(blocks, cohort$columns, declared, call), loss, call)
  schema <- mark_outcomes(schema, declared, blocks$first)
  walk <- plan_walk(blocks, schema, declared)
  layout <- add_factors(walk$layout, walk$cohorts, schema, rank)
  layout <- add_sources(layout, walk$cohorts$first, sampler == "trees")

  model <- structure(
    list(
      format = format_version,
      n_subjects = n_subjects,
      sampler = sampler,
      declared = declared,
      schema = schema,
      layout = layout,
      subjects = fit_subjects(sampler, layout, walk$cohorts, n_subjects, call),
      steps = fit_steps(layout, walk$cohorts)
    ),
    class = "longsynth_model"
  )
  model |>
    calibrate_rare_events() |>
    calibrate_masks() |>
    calibrate_margins(walk$cohorts$first)
}

# The `layout`, but for its factors and sources, and the `cohorts` in its columns.
plan_walk <- function(blocks, schema, declared) {
  time <- schema[[declared$time]]
  schedule <- find_schedule(time, declared$time, blocks$first, blocks$least)
  timing <- fit_timing(blocks, time, declared$time, schedule)
  cohorts <- cohort_blocks(blocks, schema, declared, schedule)
  layout <- new_layout(schema, declared, timing, blocks$least)
  layout$clock$never_empty <- visits_never_empty(cohorts, schema)
  walk <- add_rounds(layout, cohorts, time)
  walk <- add_sequels(walk$layout, walk$cohorts, schema, declared)
  walk$layout <- add_dynamics(walk$layout, walk$cohorts$first)
  walk
}

check_rank <- function(rank, n_subjects, least, call) {
  if (isTRUE(rank * least > n_subjects)) {
    abort_input(
      c(
        "{.arg rank} is {rank}, which is too high for {n_subjects} subjects.",
        i = "Use at most {n_subjects %/% least}, or leave {.arg rank} to be chosen."
      ),
      call
    )
  }
}

check_model <- function(model, call = caller_env()) {
  if (!is.list(model) || !identical(model$format, format_version)) {
    abort_input(
      c(
        "This model is damaged, or was saved by a later version of longsynth.",
        i = "Update longsynth, or fit the model again."
      ),
      call
    )
  }
}
