# The clock is the scale on which gaps between visits are drawn. If all visits fall on times that
# several subjects share, it counts places in that schedule, so that synthetic visits keep to it.
# Otherwise it is the time column's ticks.

clock_schedule <- function(time) if (margin_is_discrete(time$margin)) time$margin$lower

clock_is_whole <- function(time) time$codec$whole || !is.null(clock_schedule(time))

ticks_to_clock <- function(time, ticks) {
  schedule <- clock_schedule(time)
  if (is.null(schedule)) ticks else margin_cells(time$margin, ticks) - 1
}

clock_to_ticks <- function(time, clock) {
  schedule <- clock_schedule(time)
  if (is.null(schedule)) clock else schedule[clock + 1]
}

# Follow-up can end between two places on the clock, or after the last.
follow_up_on_clock <- function(time, follow_up) {
  codec <- time$codec
  ticks <- as.double(follow_up)
  if (codec$whole) {
    nearest <- round(ticks * codec$power / codec$step)
    reached <- nearest - (as.double(decode(codec, nearest)) > ticks)
    ticks <- pmin(pmax(ticks * codec$power / codec$step, reached), reached + 0.999)
  }
  schedule <- clock_schedule(time)
  if (is.null(schedule)) {
    return(ticks)
  }
  place <- margin_cells(time$margin, ticks)
  spacing <- diff(schedule)
  spacing <- c(spacing, if (length(spacing)) spacing[length(spacing)] else 1)
  place - 1 + (ticks - schedule[place]) / spacing[place]
}

# A block's timing as series: each subject's entry and visit count, and each visit's time, time
# since entry and gap since the visit before.
clock_series <- function(time, name, block) {
  start <- block$start
  first <- first_rows(start)
  ticks <- to_ticks(time$codec, block$column(name))
  clock <- ticks_to_clock(time, ticks)
  gap <- c(NA, diff(clock))
  least_gap <- 1
  if (!clock_is_whole(time)) {
    # Subtraction leaves noise that would hide equal gaps.
    least_gap <- 10^ceiling(log10(max(abs(margin_range(time$margin)))) - 13)
    gap <- round(gap / least_gap) * least_gap
  }
  gap <- pmax(gap, least_gap * c(0, diff(ticks) > 0))
  gap[first] <- NA
  per_subject <- function(values) list(values = as.double(values), start = c(0L, seq_along(values)))
  per_visit <- function(values) list(values = values, start = start)
  list(
    entry = per_subject(clock[first]),
    visits = per_subject(diff(start)),
    time = per_visit(clock),
    elapsed = per_visit(clock - rep.int(clock[first], diff(start))),
    gap = per_visit(gap)
  )
}

fit_clock_margins <- function(blocks, time, name) {
  series <- map_blocks(blocks, function(block, i) clock_series(time, name, block))
  is_count <- names(series$first) == "visits"
  fit_inner_margins(series, clock_is_whole(time) | is_count, fallback = 1, is_count)
}

# The median of a margin's positive part.
typical_size <- function(margin) {
  sizes <- margin_middles(margin)
  share <- margin$share * (sizes > 0)
  if (sum(share) == 0) 1 else sizes[which.max(cumsum(share) >= sum(share) / 2)]
}

clock_range <- function(time) ticks_to_clock(time, margin_range(time$margin))
