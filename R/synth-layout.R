# The layout is the model as C sees it (src/synth/layout.h): numbered columns in drawing order.
#
#   baseline columns, entry, phase | gap, varying columns | ending, tail, round, offset
#
# A cohort is one block in that order: list(start, values, time, follow_up). Indices count from 0.

layout_column <- function(margin, nominal = FALSE, missing = 0) {
  list(
    margin = margin,
    nominal = nominal,
    missing = missing,
    may_miss = missing > 0,
    pooled = FALSE,
    value_sources = integer(),
    mask_sources = integer(),
    value_slice = integer(),
    mask_slice = integer()
  )
}

schema_column <- function(entry) {
  nominal <- !is.null(entry$codec$labels) && entry$type != "ordered factor"
  layout_column(entry$margin, nominal, entry$missing)
}

# The names of the data's columns in each layer. Much-measured columns go first, so that the
# sparse ones can be drawn given them.
drawing_order <- function(schema) {
  varying <- with_role(schema, "varying")
  missing <- vapply(schema[varying], `[[`, 0, "missing")
  baseline <- with_role(schema, "baseline")
  at_end <- vapply(schema[baseline], function(entry) isTRUE(entry$at_end), TRUE)
  list(baseline = baseline[!at_end], varying = varying[order(missing)], outcomes = baseline[at_end])
}

# The columns up to the varying ones, without their sources.
new_layout <- function(schema, declared, timing, least) {
  drawn <- drawing_order(schema)
  columns <- c(
    lapply(schema[drawn$baseline], schema_column),
    lapply(timing[c("entry", "gap")], layout_column),
    lapply(schema[drawn$varying], schema_column)
  )
  places <- list(
    entry = length(drawn$baseline),
    event = which(drawn$baseline %in% declared$event) - 1L,
    tail = integer(),
    round = integer(),
    offset = integer(),
    period = 0,
    reach = 0,
    tail_end = 0,
    tail_per_time = 0
  )
  list(
    columns = unname(columns),
    n_subject_columns = length(drawn$baseline) + 1L,
    min_subjects = least,
    sequels = timing[names(timing) == "offset"],
    clock = c(places, new_clock(schema[[declared$time]], timing))
  )
}

varying_places <- function(layout) {
  seq_len(layout$clock$ending)[-seq_len(layout$n_subject_columns + 1L)]
}

# These also have the `outcomes` and `sequels` from which add_sequels() makes the last columns.
cohort_blocks <- function(blocks, schema, declared, schedule) {
  drawn <- drawing_order(schema)
  outcomes <- outcome_names(schema, declared)
  outcomes <- outcomes[outcomes %in% drawn$outcomes]
  time <- schema[[declared$time]]
  map_blocks(blocks, function(block, i) {
    values_of <- function(names) {
      Map(function(name, entry) column_series(entry, name, block)$values, names, schema[names])
    }
    timing <- lapply(clock_series(time, declared$time, block, schedule), `[[`, "values")
    baseline <- values_of(drawn$baseline)
    list(
      start = block$start,
      values = unname(c(baseline, timing[c("entry", "gap")], values_of(drawn$varying))),
      time = timing$time,
      follow_up = follow_up_times(schema, declared, baseline, length(timing$entry)),
      outcomes = values_of(outcomes),
      sequels = timing[names(timing) == "offset"]
    )
  })
}

# Whether too few subjects have a visit with nothing measured for the model to make such visits.
visits_never_empty <- function(cohorts, schema) {
  varying <- schema[drawing_order(schema)$varying]
  if (!length(varying) || varying[[1]]$missing == 0) {
    return(FALSE)
  }
  with_empty <- sum_blocks(cohorts, "Looking for empty visits", function(cohort) {
    empty <- seq_along(cohort$time)
    for (values in utils::tail(cohort$values, length(varying))) {
      empty <- empty[is.na(values[empty])]
    }
    length(unique(findInterval(empty - 1L, cohort$start)))
  })
  with_empty < cohorts$least
}
