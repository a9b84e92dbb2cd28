# How and when follow-up ends is drawn after a subject's visits, and given them, as it happens in
# life. Such columns are marked `at_end` in the schema. At each visit an "ending" is drawn: 0 to go
# on, or a row of the layout's `endings`, which has the `event` and the `end` of follow-up.

ends <- c(after_tail = 1L, latest = 2L, missing = 3L)
max_events <- 8L

outcome_names <- function(schema, declared) {
  names <- c(event = declared$event, follow_up = declared$follow_up)
  names[names %in% with_role(schema, "baseline")]
}

# They are drawn in advance instead if a condition ties them to other columns, if the event is no
# category, or if follow-up ends at a few set times, which no distance from a visit would hit.
mark_outcomes <- function(schema, declared, block) {
  names <- outcome_names(schema, declared)
  event <- if ("event" %in% names(names)) schema[[names[["event"]]]]$margin
  fits <- !isTRUE(declared$foreseen) &&
    (is.null(event) || (margin_is_discrete(event) && length(event$share) <= max_events)) &&
    !("follow_up" %in% names(names) && has_set_ends(schema, declared, block))
  for (name in if (fits) names) {
    schema[[name]]$at_end <- TRUE
  }
  schema
}

has_set_ends <- function(schema, declared, block) {
  entry <- schema[[declared$follow_up]]
  time <- schema[[declared$time]]
  ticks <- column_series(entry, declared$follow_up, block)$values
  last <- to_ticks(time$codec, block$column(declared$time))[block$start[-1]]
  kept <- which(ticks < margin_range(entry$margin)[2])
  ties <- function(x) sum(choose(tabulate(match(x, x)), 2)) / max(1, choose(length(x), 2))
  ties(ticks[kept]) > 0.02 + 2 * ties((ticks - tail_origin(entry, time, last))[kept])
}

# A visit's time in follow-up's ticks.
tail_origin <- function(entry, time, ticks) {
  origin <- from_ticks(time$codec, ticks) * entry$codec$power / entry$codec$step
  if (entry$codec$whole) ceiling(origin - 1e-6) else origin
}

# Each subject's `event` cell, from 1 or 0 if missing, the `end` of its follow-up, and its `tail`.
subject_outcomes <- function(cohort, schema, declared) {
  n <- length(cohort$start) - 1L
  outcomes <- list(event = integer(n), end = rep(ends[["missing"]], n), tail = rep(NA_real_, n))
  if (!is.null(cohort$outcomes$event)) {
    entry <- schema[[declared$event]]
    cells <- margin_cells(entry$margin, cohort$outcomes$event)
    usual <- if (entry$missing > 0) 0L else which.max(entry$margin$share)
    outcomes$event <- replace(cells, is.na(cells), usual)
  }
  ticks <- cohort$outcomes$follow_up
  if (!is.null(ticks)) {
    entry <- schema[[declared$follow_up]]
    latest <- margin_range(entry$margin)[2]
    is_shared <- utils::tail(entry$margin$share * (entry$margin$lower == latest), 1) >= 0.05
    origin <- tail_origin(entry, schema[[declared$time]], cohort$time[cohort$start[-1]])
    is_latest <- is_shared & ticks >= latest & !is.na(ticks)
    outcomes$end <- ifelse(is_latest, ends[["latest"]], ends[["after_tail"]])
    outcomes$end[is.na(ticks) & entry$missing > 0] <- ends[["missing"]]
    outcomes$tail <- replace(pmax(pmin(ticks, latest) - origin, 0), is_latest, NA)
  }
  outcomes
}

outcome_keys <- function(outcomes) outcomes$event * length(ends) + outcomes$end

# The endings that several subjects have, the commonest first, and the one that each key goes to.
plan_endings <- function(counts, least) {
  keys <- seq_along(counts)
  event <- (keys - 1L) %/% length(ends)
  commonest <- stats::ave(counts, event, FUN = function(x) seq_along(x) == which.max(x)) == 1
  kept <- keys[counts >= least | (commonest & counts > 0)]
  kept <- kept[order(-counts[kept])]
  of_key <- ifelse(keys %in% kept, match(keys, kept), match(event, event[kept], 1L))
  list(
    endings = list(event = event[kept], end = (kept - 1L) %% length(ends) + 1L),
    of_key = of_key,
    counts = c(rowsum(counts, of_key))
  )
}

# Adds the columns that follow a visit's values: the ending, the tail, and the `sequels` of timing.
add_sequels <- function(layout, cohorts, schema, declared) {
  outcomes <- map_blocks(cohorts, function(cohort, i) subject_outcomes(cohort, schema, declared))
  has_tail <- !is.null(cohorts$first$outcomes$follow_up)
  visits <- layout$clock$visits
  counts <- if (length(cohorts$first$outcomes)) {
    sum_blocks(outcomes, "Counting endings", function(x) {
      tabulate(outcome_keys(x), (max_events + 1L) * length(ends))
    })
  } else {
    1 * (ends == ends[["missing"]])
  }
  plan <- plan_endings(unname(counts), layout$min_subjects)
  going_on <- max(margin_mean(visits) - 1, 1e-3)
  share <- proportions(c(going_on, proportions(plan$counts)))
  sequels <- list(ending = layout_column(code_margin(share), nominal = TRUE))
  if (has_tail) {
    tails <- map_blocks(outcomes, function(x, i) {
      list(list(values = x$tail, start = 0:length(x$tail)))
    })
    entry <- schema[[declared$follow_up]]
    sequels$tail <- layout_column(fit_inner_margins(tails, entry$codec$whole, fallback = 0)[[1]])
    layout$clock <- with_tail_scale(layout$clock, entry, schema[[declared$time]])
  }
  sequels <- c(sequels, Map(layout_column, layout$sequels, names(layout$sequels) == "round"))
  layout$sequels <- NULL
  layout$clock[names(sequels)] <- length(layout$columns) + seq_along(sequels) - 1L
  layout$columns <- c(layout$columns, unname(sequels))
  layout$endings <- plan$endings
  of_key <- plan$of_key
  with_sequels <- map_blocks(cohorts, function(cohort, i) {
    own <- subject_outcomes(cohort, schema, declared)
    on_last_rows <- function(x, rest) replace(rep(rest, length(cohort$time)), cohort$start[-1], x)
    cohort$values <- c(
      cohort$values,
      list(on_last_rows(of_key[outcome_keys(own)], 0)),
      if (has_tail) list(on_last_rows(own$tail, NA_real_)),
      unname(cohort$sequels)
    )
    cohort
  })
  list(layout = layout, cohorts = with_sequels)
}

with_tail_scale <- function(clock, entry, time) {
  latest <- margin_range(entry$margin)[2]
  clock$tail_end <- latest
  clock$tail_per_time <- from_ticks(time$codec, 1) / from_ticks(entry$codec, 1)
  # Subjects whose follow-up is missing can be seen after the latest that is known.
  if (entry$missing == 0) {
    clock$end <- min(clock$end, follow_up_on_clock(time, decode(entry$codec, latest)))
  }
  clock
}

# The encoded `at_end` columns of subjects with these endings, tails and last visits.
drawn_outcomes <- function(model, ending, tail, last) {
  names <- drawing_order(model$schema)$outcomes
  endings <- model$layout$endings
  lapply(rlang::set_names(names), function(name) {
    entry <- model$schema[[name]]
    if (!identical(name, model$declared$follow_up)) {
      return(c(NA, entry$margin$lower)[endings$event[ending] + 1L])
    }
    range <- margin_range(entry$margin)
    origin <- tail_origin(entry, model$schema[[model$declared$time]], last)
    ticks <- origin + tail
    end <- endings$end[ending]
    ticks[end == ends[["latest"]]] <- range[2]
    is_missing <- end == ends[["missing"]] | (entry$missing > 0 & origin > range[2])
    replace(pmin(pmax(ticks, range[1]), range[2]), is_missing, NA)
  })
}
