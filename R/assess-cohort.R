# An assessment works on a "study": the `real` cohort, the synthetic `copies`, perhaps a `holdout`,
# and what the real subjects say about the `columns`.
#
# A cohort has its subjects in random order, so that any run of them is a random sample. `values`
# holds each column as numbers, with categories as codes from 1.

assess_limits <- list(
  labels = 50, # common labels of a column; the rest count as one
  indicators = 5, # of those, the ones that enter correlations
  pairs = 2000, # of columns to correlate
  features = 500, # that a classifier sees
  gap_errors = 25, # spectral gaps that are resampled
  linked = 10, # subjects needed to prove a shuffle
  shown_subjects = 10 # behind any quantile or curve that is shown
)

new_study <- function(copies, real, holdout, declared, call) {
  tables <- c(list(real = real), if (!is.null(holdout)) list(holdout = holdout), copies)
  tables <- Map(bare_table, tables, list(declared), names(tables), list(call))
  tables <- lapply(tables, with_visits_numbered, real, declared)
  real <- with_text_read(tables$real, declared, call)
  check_follow_up_times(real, declared, call)
  cohorts <- Map(tables, names(tables), f = function(table, arg) {
    arrange_subjects(plain_columns(table, real, declared, arg, call), declared, arg, call)
  })
  is_copy <- names(tables) %in% names(copies)
  # Members and non-members must have an equal say in every scale, or the scale would tell them
  # apart.
  known <- bind_cohorts(cohorts[!is_copy])
  columns <- lapply(rlang::set_names(names(known$values)), function(name) {
    describe_assessed(name, real[[name]], known, cohorts[is_copy], declared)
  })
  cohorts <- lapply(cohorts, encode_cohort, columns)
  study <- list(columns = columns, declared = declared)
  if (length(columns_in(study)) == 0) {
    abort_input(
      "No column is left to compare: {.val {names(real)}} {?is/are} empty, or identif{?ies/y}
       subjects.",
      call
    )
  }
  study$views <- plan_views(columns[columns_in(study)], bind_cohorts(cohorts[!is_copy]))
  cohorts <- lapply(cohorts, add_views, study$views)
  c(study, list(real = cohorts$real, holdout = cohorts$holdout, copies = unname(cohorts[is_copy])))
}

arrange_subjects <- function(columns, declared, arg, call) {
  n_rows <- length(columns[[1]])
  id <- if (is.null(declared$id)) seq_len(n_rows) else columns[[declared$id]]
  values <- columns[setdiff(names(columns), declared$id)]
  time <- if (is.null(declared$time)) seq_len(n_rows) else values[[declared$time]]
  keys <- c(list(id = id, time = time), rlang::set_names(values, as.character(seq_along(values))))
  visits <- sort_visits(keys, "id", "time")
  n <- length(visits$counts)
  if (n < limits$least_subjects) {
    abort_input(
      "{.arg {arg}} has only {n} subject{?s}; at least {limits$least_subjects} are needed.",
      call
    )
  }
  shuffled <- sample.int(n)
  counts <- visits$counts[shuffled]
  rows <- visits$rows[sequence(counts, first_rows(run_starts(visits$counts))[shuffled])]
  cohort <- new_subject_runs(counts, lapply(values, `[`, rows))
  c(cohort, list(rows = rows, id = id[rows[cohort$first]]))
}

new_subject_runs <- function(counts, values) {
  start <- run_starts(counts)
  list(
    n = length(counts),
    start = start,
    first = first_rows(start),
    owner = row_owners(start),
    values = values
  )
}

bind_cohorts <- function(cohorts) {
  cohorts <- unname(cohorts)
  if (length(cohorts) == 1) {
    return(cohorts[[1]])
  }
  counts <- unlist(lapply(cohorts, function(cohort) diff(cohort$start)))
  new_subject_runs(counts, stack_lists(lapply(cohorts, `[[`, "values")))
}

# Whether each row differs from its subject's first.
departs_from_first <- function(x, cohort) {
  first <- x[cohort$first][cohort$owner]
  is.na(x) != is.na(first) | (x != first) %in% TRUE
}

# Roles are time, baseline and varying, and three that are not compared: identifier, sparse (too few
# real subjects have a value) and emptied (no synthetic one has).
describe_assessed <- function(name, original, known, copies, declared) {
  x <- known$values[[name]]
  column <- list(name = name, kind = assessed_kind(original), ordered = is.ordered(original))
  column$unit <- switch(
    column$kind,
    dates = "days",
    `date-times` = "seconds",
    durations = units(original),
    sprintf("units of %s", name)
  )
  column$subjects <- length(unique(known$owner[!is.na(x)]))
  if (is.character(x)) {
    column <- c(column, assessed_labels(x, known$owner, levels(original)[column$ordered]))
  }
  is_steady <- !any(departs_from_first(x, known))
  is_emptied <- all(vapply(copies, function(copy) all(is.na(copy$values[[name]])), TRUE))
  is_serial <- function() {
    own <- stats::na.omit(if (is_steady) x[known$first] else x)
    all(own == round(own)) && length(unique(own)) > column$subjects * 0.9
  }
  roles <- c(
    time = name %in% declared$time,
    identifier = isTRUE(column$identifies),
    sparse = column$subjects < min_subjects ||
      (is_emptied && (column$subjects < limits$least_subjects || identical(column$n_common, 0L))),
    identifier = is_emptied && column$kind == "numbers" && is_serial(),
    emptied = is_emptied,
    baseline = is_steady,
    varying = TRUE
  )
  c(column, role = names(roles)[roles][1])
}

# The first `n_common` labels may be shown. The rest are only ever counted, as "(other)".
assessed_labels <- function(x, owner, ordered_levels) {
  labels <- sort(unique(x), method = "radix")
  code <- match(x, labels)
  subjects <- subjects_per_code(code, owner, length(labels))
  rows <- tabulate(code, length(labels))
  is_rare <- subjects < min_subjects
  common <- utils::head(order(is_rare, -rows), min(sum(!is_rare), assess_limits$labels))
  if (length(ordered_levels)) {
    common <- common[order(match(labels[common], ordered_levels))]
  }
  list(
    labels = union(labels[common], labels),
    rare = labels[is_rare],
    n_common = length(common),
    identifies = sum(is_rare) > 10 && sum(rows[is_rare]) > sum(rows) / 2
  )
}

columns_in <- function(study, roles = c("time", "baseline", "varying")) {
  with_role(study$columns, roles)
}

# Labels that no real subject has share one code after the last.
encode_cohort <- function(cohort, columns) {
  cohort$values <- Map(cohort$values, columns, f = function(x, column) {
    if (!is.character(x)) {
      return(x)
    }
    replace(as.double(match(x, column$labels, length(column$labels) + 1L)), is.na(x), NA)
  })
  cohort
}

has_histories <- function(study) study$real$n < length(study$real$owner)

visit_times <- function(cohort, study) {
  if (is.null(study$declared$time)) {
    return(as.double(sequence(diff(cohort$start))))
  }
  cohort$values[[study$declared$time]]
}

# A column's values and their subjects. A baseline column counts once per subject.
counted_values <- function(cohort, column) {
  rows <- if (column$role == "baseline") cohort$first else seq_along(cohort$owner)
  list(x = cohort$values[[column$name]][rows], owner = cohort$owner[rows])
}

clock_unit_name <- function(study) {
  clock <- study$declared$time %||% study$declared$follow_up
  if (is.null(clock)) "visits" else study$columns[[clock]]$unit
}

study_outline <- function(study) {
  left_out <- columns_in(study, c("identifier", "sparse", "emptied"))
  list(
    subjects = c(
      real = study$real$n,
      holdout = study$holdout$n,
      synthetic = round(mean(vapply(study$copies, `[[`, 1, "n")))
    ),
    copies = length(study$copies),
    time_unit = clock_unit_name(study),
    left_out = vapply(study$columns[left_out], `[[`, "", "role")
  )
}
