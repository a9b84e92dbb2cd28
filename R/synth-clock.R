# The clock counts the time column's ticks. With a schedule (R/synth-schedule.R), a gap between
# visits counts places in it instead, so that synthetic visits keep to it.

# Follow-up can end between two ticks, or after the last.
follow_up_on_clock <- function(time, follow_up) {
  codec <- time$codec
  ticks <- as.double(follow_up)
  if (!codec$whole) {
    return(ticks)
  }
  nearest <- round(ticks * codec$power / codec$step)
  reached <- nearest - (as.double(decode(codec, nearest)) > ticks)
  pmin(pmax(ticks * codec$power / codec$step, reached), reached + 0.999)
}

# For n subjects with these encoded baseline columns; NA where it is not known in advance.
follow_up_times <- function(schema, declared, baseline, n) {
  entry <- if (!is.null(declared$follow_up)) schema[[declared$follow_up]]
  if (is.null(entry$margin) || isTRUE(entry$at_end)) {
    return(rep(NA_real_, n))
  }
  ticks <- if (entry$role == "constant") {
    rep(entry$margin$lower, n)
  } else {
    baseline[[match(declared$follow_up, drawing_order(schema)$baseline)]]
  }
  follow_up_on_clock(schema[[declared$time]], decode(entry$codec, ticks))
}

# Subtraction leaves noise below this, which would hide equal gaps.
clock_grain <- function(time) {
  if (time$codec$whole) 1 else 10^ceiling(log10(max(abs(margin_range(time$margin)), 1e-200)) - 13)
}

on_grain <- function(x, time) {
  if (time$codec$whole) x else round(x / clock_grain(time)) * clock_grain(time)
}

since_entry <- function(ticks, start) ticks - rep.int(ticks[first_rows(start)], diff(start))

# A block's timing as series: each subject's entry and visit count, and each visit's time, time
# since entry, gap since the visit before and, if the schedule is kept loosely, offset from it.
clock_series <- function(time, name, block, schedule) {
  start <- block$start
  first <- first_rows(start)
  ticks <- to_ticks(time$codec, block$column(name))
  is_later <- c(0, diff(ticks) > 0)
  if (isFALSE(schedule$from_entry)) {
    place <- margin_cells(time$margin, ticks)
    ticks <- schedule$time[place]
  }
  elapsed <- on_grain(since_entry(ticks, start), time)
  if (isTRUE(schedule$from_entry)) {
    place <- nearest_place(schedule$time, elapsed)
    is_later <- 0
  }
  gap <- if (is.null(schedule)) {
    pmax(on_grain(c(NA, diff(ticks)), time), clock_grain(time) * is_later)
  } else {
    pmax(c(NA, diff(place)), is_later)
  }
  per_subject <- function(values) list(values = as.double(values), start = c(0L, seq_along(values)))
  per_visit <- function(values) list(values = as.double(values), start = start)
  series <- list(
    entry = per_subject(ticks[first]),
    visits = per_subject(diff(start)),
    time = per_visit(ticks),
    elapsed = per_visit(elapsed),
    gap = per_visit(replace(gap, first, NA))
  )
  if (any(schedule$spread > 0)) {
    offset <- (elapsed - schedule$time[place]) / schedule$spread[place]
    series$offset <- per_visit(replace(offset, c(first, which(!is.finite(offset))), NA))
  }
  series
}

# The margins of those series, and the `schedule`.
fit_timing <- function(blocks, time, name, schedule) {
  series <- map_blocks(blocks, function(block, i) clock_series(time, name, block, schedule))
  parts <- names(series$first)
  is_count <- parts == "visits"
  whole <- (time$codec$whole & parts != "offset") | is_count | (parts == "gap" & !is.null(schedule))
  c(fit_inner_margins(series, whole, fallback = 1, is_count), list(schedule = schedule))
}

# A quantile of a margin's positive part.
positive_quantile <- function(margin, p) {
  sizes <- margin_middles(margin)
  share <- margin$share * (sizes > 0)
  if (sum(share) == 0) 1 else sizes[which.max(cumsum(share) >= p * sum(share))]
}

# The layout's clock, as far as time alone defines it.
new_clock <- function(time, timing) {
  schedule <- timing$schedule
  has_places <- length(schedule$time) > 1
  list(
    time = timing$time,
    elapsed = timing$elapsed,
    visits = timing$visits,
    schedule = schedule,
    end = margin_range(time$margin)[2],
    least_gap = if (is.null(schedule)) {
      timing$gap$lower[1]
    } else {
      schedule$from_entry * clock_grain(time) * if (time$codec$whole) 1 else 100
    },
    unit = positive_quantile(timing$gap, 0.5) *
      if (has_places) stats::median(diff(schedule$time)) else 1,
    span = positive_quantile(timing$elapsed, 0.9)
  )
}

# Drawn subjects, with an `entry` that lies between the start of time and the `end` of their own.
admit_subjects <- function(model, values) {
  values <- lift_follow_up(values, model)
  at <- model$layout$clock$entry + 1L
  time <- model$schema[[model$declared$time]]
  range <- margin_range(time$margin)
  follow_up <- follow_up_times(model$schema, model$declared, values, length(values[[at]]))
  end <- pmax(pmin(follow_up, model$layout$clock$end, na.rm = TRUE), range[1])
  if (time$codec$whole) {
    end <- floor(end)
  }
  values[[at]] <- pmax(pmin(values[[at]], latest_entry(model$layout, end)), range[1])
  if (margin_is_discrete(time$margin)) {
    values[[at]] <- time$margin$lower[margin_cells(time$margin, values[[at]])]
  }
  list(values = values, follow_up = follow_up, end = end)
}

# It leaves room before `end` for the visits that every subject makes.
latest_entry <- function(layout, end) {
  least_gap <- layout$columns[[layout$n_subject_columns + 1L]]$margin$lower[1]
  needed <- (layout$clock$visits$lower[1] - 1) * least_gap
  schedule <- layout$clock$schedule
  if (is.null(schedule) || needed == 0) {
    end - needed
  } else if (schedule$from_entry) {
    end - schedule$time[min(1 + needed, length(schedule$time))]
  } else {
    schedule$time[pmax(findInterval(end, schedule$time) - needed, 1)]
  }
}

# The earliest times can be too rare to keep. Follow-up must still reach the first that is left.
lift_follow_up <- function(values, model) {
  name <- model$declared$follow_up
  for (at in which(drawing_order(model$schema)$baseline %in% name)) {
    entry <- model$schema[[name]]
    time <- model$schema[[model$declared$time]]
    ticks <- c(rbind(entry$margin$lower, entry$margin$upper))
    reaches <- follow_up_on_clock(time, decode(entry$codec, ticks)) >= time$margin$lower[1]
    values[[at]] <- pmax(values[[at]], ticks[which.max(reaches)])
  }
  values
}
