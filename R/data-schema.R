# The schema has an entry per column: its `role`, `type` and `codec`, and for those that the model
# draws, a `margin` and the `missing` share. Roles are id, time, baseline, varying and constant, and
# two that come back without values: identifier and empty.

# Shares count subjects for a baseline column, and otherwise rows. `screen` looks for identifiers.
fit_schema <- function(blocks, data, declared, call, screen = TRUE) {
  surveyed <- setdiff(names(data), declared$id)
  times <- c(declared$time, declared$follow_up)
  surveys <- survey_blocks(blocks, function(block) {
    survey_block(block, surveyed, times, blocks$least)
  })
  schema <- lapply(rlang::set_names(names(data)), function(name) {
    x <- data[[name]]
    entry <- if (name %in% declared$id) {
      list(role = "id", codec = id_codec(x))
    } else {
      describe_column(x, name, surveys[[name]], blocks, declared, screen, call)
    }
    c(entry, type = column_type(x))
  })
  add_margins(schema, blocks, surveys)
}

describe_column <- function(x, name, survey, blocks, declared, screen, call) {
  counts <- survey$counts
  least <- blocks$least
  role <- column_role(name, counts, declared, call)
  first_row_only <- role == "varying" && is_on_first_rows(counts)
  if (first_row_only) {
    role <- "baseline"
  }
  may_count <- column_type(x) %in%
    c("number", "integer") &&
    !name %in% unlist(declared[c("time", "follow_up", "event")])
  entry <- if (is_category(x)) {
    describe_category(x, name, survey$tally, role, least, screen, call)
  } else if (screen && may_count && numbers_identify(name, survey, role, blocks$first, declared)) {
    withheld(x, "identifier")
  } else {
    describe_number(x, name, survey, least, call)
  }
  entry$role <- entry$role %||% role
  entry$missing <- missing_share(counts, role, least)
  entry$first_row_only <- if (first_row_only) TRUE
  entry
}

# Whether a value was typed once for each subject, on the first row.
is_on_first_rows <- function(counts) {
  counts[["first_values"]] == counts[["rows"]] - counts[["n_missing"]] &&
    counts[["subjects_patchy"]] >= min_subjects
}

# 0 where too few subjects lack a value.
missing_share <- function(counts, role, least) {
  if (role == "varying") {
    return((counts[["subjects_missing"]] >= least) * counts[["n_missing"]] / counts[["rows"]])
  }
  lacking <- counts[["all_subjects"]] - counts[["subjects"]]
  (lacking >= least) * lacking / counts[["all_subjects"]]
}

column_role <- function(name, counts, declared, call) {
  varying <- counts[["subjects_varying"]]
  if (name %in% declared$time) {
    return("time")
  }
  for (arg in c("follow_up", "event", "baseline")) {
    if (!name %in% declared[[arg]]) {
      next
    }
    if (varying == 0) {
      return("baseline")
    }
    abort_input(
      c(
        "The {.arg {arg}} column {.val {name}} changes within {varying} subject{?s}.",
        i = "Give each subject one value, or leave the column out of {.arg {arg}}."
      ),
      call
    )
  }
  if (varying + counts[["subjects_patchy"]] == 0) "baseline" else "varying"
}

describe_number <- function(x, name, survey, least, call) {
  if (!all(abs(c(survey$lowest, survey$highest)) <= limits$magnitude)) {
    abort_input(
      c(
        "Column {.val {name}} has values that are infinite or larger than {limits$magnitude}.",
        i = "Replace them with {.code NA} or a real measurement."
      ),
      call
    )
  }
  if (is.null(shared_range(survey, least))) {
    return(withheld(x, "empty"))
  }
  list(codec = number_codec(x, survey))
}

describe_category <- function(x, name, counts, role, least, screen, call) {
  common <- counts$subjects >= least
  if (screen && labels_identify(name, counts, role)) {
    return(withheld(x, "identifier"))
  }
  if (!any(common)) {
    return(withheld(x, "empty"))
  }
  if (sum(common) > limits$levels) {
    abort_input(
      c(
        "Column {.val {name}} has {sum(common)} common categories; the limit is {limits$levels}.",
        i = "Group them, or drop the column."
      ),
      call
    )
  }
  sizes <- if (role == "baseline") counts$subjects else counts$rows
  codec <- category_codec(x, counts$label[common], sizes[common])
  list(codec = codec, margin = code_margin(codec$share), dropped_rare = !all(common))
}

withheld <- function(x, role) list(role = role, codec = list(prototype = prototype_of(x)))

# A column that is constant, or comes back without values.
undrawn_column <- function(entry, n) {
  if (entry$role == "constant") {
    return(rep(decode(entry$codec, entry$margin$lower), n))
  }
  restore_type(rep(NA, n), entry$codec$prototype)
}

with_role <- function(schema, ...) names(schema)[vapply(schema, `[[`, "", "role") %in% c(...)]

# A baseline column has one value per subject: the first that is not missing.
column_series <- function(entry, name, block) {
  start <- block$start
  if (entry$role != "baseline") {
    return(list(values = encode(entry$codec, block$data[[name]], start, block$rows), start = start))
  }
  rows <- first_rows(start)
  x <- block$data[[name]][if (is.null(block$rows)) rows else block$rows[rows]]
  if (anyNA(x)) {
    x <- block$column(name)
    seen <- rev(which(!is.na(x)))
    rows[row_owners(start)[seen]] <- seen
    x <- x[rows]
  }
  start <- c(0L, seq_along(rows))
  list(values = encode(entry$codec, x, start), start = start)
}

# The margin of a few codes needs no further pass, and keeps those too rare for the first block.
# NULL for any other column.
tallied_margin <- function(entry, survey, range, least) {
  tally <- survey$tally
  # A baseline column's margin counts each subject once.
  sizes <- if (entry$role == "baseline") tally$subjects else tally$rows
  is_shared <- tally$subjects >= least & tally$label >= range[1] & tally$label <= range[2]
  if (!any(is_shared) || length(sizes) > max_codes || sum(sizes[is_shared]) < 0.8 * sum(sizes)) {
    return(NULL)
  }
  codes <- to_ticks(entry$codec, tally$label)
  atoms <- sort.int(codes[is_shared], method = "quick")
  plan <- list(
    lower = atoms,
    upper = atoms,
    piece = integer(length(atoms)),
    whole = entry$codec$whole
  )
  finish_margin(plan, c(rowsum(sizes, pmax(1L, findInterval(codes, atoms)))))
}

add_margins <- function(schema, blocks, surveys) {
  drawn <- with_role(schema, "time", "baseline", "varying")
  numbers <- rlang::set_names(Filter(function(name) is.null(schema[[name]]$margin), drawn))
  ranges <- lapply(surveys[numbers], shared_range, blocks$least)
  codecs <- lapply(schema[numbers], `[[`, "codec")
  margins <- Map(tallied_margin, schema[numbers], surveys[numbers], ranges, blocks$least)
  others <- numbers[lengths(margins) == 0]
  entries <- schema[others]
  if (length(others)) {
    margins[others] <- fit_margins(
      map_blocks(blocks, function(block, i) Map(column_series, entries, others, list(block))),
      ranges = Map(range_in_ticks, codecs[others], ranges[others]),
      whole = vapply(codecs[others], `[[`, TRUE, "whole")
    )
  }
  for (name in numbers) {
    schema[[name]]$margin <- margins[[name]]
    # Ticks can decode a last bit beyond the real range, if real values carry rounding noise.
    ends <- from_ticks(codecs[[name]], margin_range(margins[[name]]))
    schema[[name]]$codec$range <- pmin(pmax(ends, ranges[[name]][1]), ranges[[name]][2])
  }
  for (name in with_role(schema, "baseline", "varying")) {
    if (diff(margin_range(schema[[name]]$margin)) == 0 && schema[[name]]$missing == 0) {
      schema[[name]]$role <- "constant"
    }
  }
  schema
}
