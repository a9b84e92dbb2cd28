# The layout is the model as C sees it (src/synth/layout.h): numbered columns in drawing order.
#
#   baseline columns, entry, visit count, GCP factors | gap, varying columns
#
# A cohort is one block in that order: list(start, values, time, follow_up). Indices count from 0.

layout_column <- function(margin, nominal = FALSE, missing = 0) {
  list(
    margin = margin,
    nominal = nominal,
    missing = missing,
    may_miss = missing > 0,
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
  list(baseline = with_role(schema, "baseline"), varying = varying[order(missing)])
}

# Everything but the factors, which are fitted from it, and the columns' sources.
new_layout <- function(schema, declared, timing, never_empty, least = min_subjects) {
  drawn <- drawing_order(schema)
  columns <- c(
    lapply(schema[drawn$baseline], schema_column),
    lapply(timing[c("entry", "visits", "gap")], layout_column),
    lapply(schema[drawn$varying], schema_column)
  )
  list(
    columns = unname(columns),
    n_subject_columns = length(drawn$baseline) + 2L,
    min_subjects = least,
    clock = list(
      entry = length(drawn$baseline),
      event = which(drawn$baseline %in% declared$event) - 1L,
      time = timing$time,
      elapsed = timing$elapsed,
      end = clock_range(schema[[declared$time]])[2],
      unit = typical_size(timing$gap),
      span = typical_size(timing$elapsed),
      never_empty = never_empty
    )
  )
}

visit_count_margin <- function(layout) layout$columns[[layout$clock$entry + 2L]]$margin

cohort_blocks <- function(blocks, schema, declared) {
  drawn <- drawing_order(schema)
  map_blocks(blocks, function(block, i) {
    values_of <- function(name) column_series(schema[[name]], name, block)$values
    timing <- lapply(clock_series(schema[[declared$time]], declared$time, block), `[[`, "values")
    baseline <- lapply(drawn$baseline, values_of)
    list(
      start = block$start,
      values = unname(c(
        baseline,
        timing[c("entry", "visits", "gap")],
        lapply(drawn$varying, values_of)
      )),
      time = timing$time,
      follow_up = follow_up_times(schema, declared, baseline, length(timing$entry))
    )
  })
}

# On the clock, for n subjects with these encoded baseline columns; NA where there is none.
follow_up_times <- function(schema, declared, baseline, n) {
  entry <- if (!is.null(declared$follow_up)) schema[[declared$follow_up]]
  if (is.null(entry$margin)) {
    return(rep(NA_real_, n))
  }
  ticks <- if (entry$role == "constant") {
    rep(entry$margin$lower, n)
  } else {
    baseline[[match(declared$follow_up, drawing_order(schema)$baseline)]]
  }
  follow_up_on_clock(schema[[declared$time]], decode(entry$codec, ticks))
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
