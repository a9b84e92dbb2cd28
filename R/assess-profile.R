# A profile describes each subject by one row of numbers of about unit size.

history_traits <- function(x, cohort) {
  traits <- .Call(ffi_assess_histories, x, cohort$start)
  colnames(traits) <- c(
    "count",
    "level",
    "drift",
    "bend",
    "scatter",
    "roughness",
    "repeats",
    "latest"
  )
  traits
}

# The `gap` before each visit, and each subject's `visits`, `entry` and `span`.
visit_timing <- function(cohort, study) {
  time <- visit_times(cohort, study)
  list(
    visits = as.double(diff(cohort$start)),
    entry = time[cohort$first],
    span = signif(time[cohort$start[-1]] - time[cohort$first], 8),
    gap = replace(signif(c(NA, diff(time)), 8), cohort$first, NA)
  )
}

# Returns a function of a cohort. `traits` says what to keep of each varying view's history. The
# result's "source" attribute marks the columns as baseline, timing or history.
subject_profiler <- function(study, traits) {
  known <- bind_cohorts(study[c("real", if (!is.null(study$holdout)) "holdout")])
  graders <- lapply(visit_timing(known, study), grading)
  varying <- views_in(study, "varying")
  summarise <- function(x, name, cohort) {
    history <- history_traits(x, cohort)
    history <- cbind(history, coverage = history[, "count"] / diff(cohort$start))
    history[, c("level", "latest")] <- history[, c("level", "latest")] - 0.5
    columns <- lapply(traits, function(trait) history[, trait])
    rlang::set_names(columns, sprintf("%s (%s)", name, traits))
  }
  function(cohort) {
    timing <- Map(function(grade, x) grade(x), graders, visit_timing(cohort, study))
    parts <- list(
      baseline = lapply(cohort$grades[views_in(study, "baseline")], function(x) {
        x[cohort$first] - 0.5
      }),
      timing = if (!is.null(study$declared$id)) {
        list(
          `number of visits` = timing$visits - 0.5,
          `first time` = timing$entry - 0.5,
          `time observed` = timing$span - 0.5
        )
      },
      timing = if (known$n < length(known$owner)) summarise(timing$gap, "gap", cohort),
      history = unlist(
        Map(summarise, unname(cohort$grades[varying]), varying, list(cohort)),
        recursive = FALSE
      )
    )
    structure(as.list(do.call(c, unname(parts))), source = rep(names(parts), lengths(parts)))
  }
}

# Points for a nearest-neighbour search. What is undefined sits at the centre.
profile_points <- function(profile, n) {
  points <- matrix(c(unlist(profile, use.names = FALSE), numeric(n)), n)
  replace(points, is.na(points), 0)
}
