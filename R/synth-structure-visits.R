# Structure along a subject's visits that lets a column be computed (R/synth-structure-search.R).

find_counters <- function(search) {
  for (name in open_columns(search, search$is_number, !search$is_baseline, search$is_complete)) {
    shift <- search$sample[, name] - search$some$visit
    holds <- all(shift == shift[1]) &&
      isTRUE(all(term_numbers(search, name) - search$all$visit == shift[1]))
    later <- search$all$later
    if (holds && is_convincing(search, 2 * length(later)) && has_subjects(search, later)) {
      expr <- plus_constant(quote(visit_number()), shift[1])
      add_derived(search, new_rule(sprintf("%s counts the visits", name), expr, name))
    }
  }
}

# Columns that repeat or add up another's values.
find_lags <- function(search) {
  later <- search$some$later
  keys <- intersect(c(search$declared$time, search$names), names(which(!search$is_baseline)))
  if (length(later) < 3) {
    return()
  }
  x <- search$sample[, keys, drop = FALSE]
  labels <- lapply(keys[!search$is_number[keys]], function(key) {
    as.character(search$some$typed(key))
  })
  x[, !search$is_number[keys]] <- match(unlist(labels), unique(unlist(labels)), incomparables = NA)
  links <- linked_columns(x, later)
  each_pair <- function(pairs, adopt) {
    for (i in seq_len(nrow(pairs))) {
      adopt(search, keys[pairs[i, 1]], keys[pairs[i, 2]])
    }
  }
  each_pair(links$lags, adopt_lag)
  each_pair(links$totals, adopt_running_total)
}

# Pairs of columns of `x` whose first may repeat or add up the second, matched by a hash of the
# rows that are `later` than another.
linked_columns <- function(x, later) {
  digest <- function(x) signif(c(crossprod(sin(seq_along(later)), x)), 9)
  matches <- function(a, b) which(outer(a, b, `==`) & a != 0 & !diag(length(a)), arr.ind = TRUE)
  centred <- function(x) x - rep(unname(x[1, ]), each = nrow(x))
  now <- x[later, , drop = FALSE]
  before <- x[later - 1L, , drop = FALSE]
  list(
    lags = matches(digest(centred(now)), digest(centred(before))),
    totals = matches(digest(now - before), digest(now))
  )
}

# Column `start` is column `stop` at the visit before, give or take a constant.
adopt_lag <- function(search, start, stop) {
  time <- search$declared$time
  free <- if (start == time) may_derive(search, stop, time) else may_derive(search, start, stop)
  is_number <- search$is_number[c(start, stop)]
  later <- search$all$later
  if (!all(free, is_number[1] == is_number[2], has_subjects(search, later))) {
    return()
  }
  a <- plain_values(term_values(search, start))
  b <- plain_values(term_values(search, stop))
  shift <- if (is_number[1]) signif(a[later[1]] - b[later[1] - 1L], 9) else 0
  evidence <- length(later) * max(surprise(a[later]), surprise(b))
  if (!all(!anyNA(b), joins_up(a, b, shift, later), is_convincing(search, evidence, 2))) {
    return()
  }
  text <- sprintf("%s joins up with %s at the visit before", start, stop)
  if (start == time) {
    derive_stops(search, stop, text, shift, b - a)
  } else {
    lagged <- plus_constant(call("previous", as.name(stop)), shift)
    expr <- call("ifelse", is_first_visit, origin_of(search, start), lagged)
    add_derived(search, new_rule(text, expr, start))
  }
  if (is_number[1] && isTRUE(all(a <= b))) {
    add_ordering(search, start, stop, all(a < b))
  }
}

# Intervals of one length are left to find_formulas(), which keeps that length.
joins_up <- function(a, b, shift, later) {
  if (!is.double(a)) {
    return(isTRUE(all(a[later] == b[later - 1L])))
  }
  isTRUE(all(abs(a[later] - b[later - 1L] - shift) <= float_noise(b))) &&
    !isTRUE(diff(range(b - a)) <= float_noise(b))
}

on_time_scale <- function(search, name) {
  scale <- function(x) list(sub("integer", "number", column_type(x)), attr(x, "units"))
  identical(scale(search$all$typed(name)), scale(search$data[[search$declared$time]]))
}

# The last stop is the end of follow-up, unless another column is.
derive_stops <- function(search, stop, text, shift, lengths) {
  time <- as.name(search$declared$time)
  copy <- baseline_copy(search, stop, last_of)
  may_end <- is.null(search$declared$follow_up) && all(lengths >= 0) && on_time_scale(search, stop)
  end <- if (!is.null(copy)) {
    as.name(copy)
  } else if (may_end) {
    add_hidden(search, stop, "at the end", values_at_exit)
  } else {
    last <- add_hidden(search, stop, "after the last start", last_offsets, search$declared$time)
    call("+", time, last)
  }
  if (may_end && as.character(end) %in% names(search$data)) {
    set_follow_up(search, as.character(end))
  }
  expr <- call("ifelse", is_last_visit, end, plus_constant(call("following", time), -shift))
  add_derived(search, new_rule(text, expr, stop))
  if (is.name(end) && all(lengths > 0)) {
    add_condition(search, "", call("<", time, end))
  }
}

time_offsets <- function(view, name, time) {
  round(as.double(view$typed(name)) - as.double(view$typed(time)), 10)
}

last_offsets <- function(view, name, time) last_of(view, time_offsets(view, name, time))

set_follow_up <- function(search, name) {
  end <- as.name(name)
  add_check(search, bquote(.(as.name(search$declared$time)) <= .(end) & .(end) == first(.(end))))
  search$declared$follow_up <- name
  search$fixed <- c(search$fixed, name)
}

adopt_running_total <- function(search, total, part) {
  later <- search$all$later
  if (!all(search$is_number[c(total, part)]) || !may_derive(search, total, part)) {
    return()
  }
  y <- term_numbers(search, total)
  x <- term_numbers(search, part)
  holds <- !anyNA(x) && isTRUE(all(abs(y[later] - y[later - 1L] - x[later]) <= float_noise(y)))
  if (!holds || !is_convincing(search, length(later) * surprise(x[later]), 2)) {
    return()
  }
  expr <- call("cumsum", as.name(part))
  if (any(abs(y - x)[search$all$is_first] > float_noise(y))) {
    expr <- bquote(.(origin_of(search, total)) + .(expr) - first(.(as.name(part))))
  }
  add_derived(search, new_rule(sprintf("%s is a running total of %s", total, part), expr, total))
}

# The value on the last row moves to the subject, where it can act as the `event`.
find_last_row_events <- function(search) {
  all <- search$all
  event <- search$declared$event
  varying <- names(which(!search$is_baseline))
  for (name in c(intersect(event, varying), open_columns(search, !search$is_baseline))) {
    early <- search$sample[!search$some$is_last, name]
    if (any(!is_same(early, early[1]), name %in% names(search$inputs))) {
      next
    }
    x <- all$typed(name)
    usual <- x[!all$is_last][1]
    events <- which(!is_same(x, usual))
    sure <- is_convincing(search, sum(log(all$count[events]))) & has_subjects(search, events)
    if (!all(sure | name %in% event, all$is_last[events], has_subjects(search, all$later))) {
      next
    }
    put_column(search, name, values_at_exit, name)
    if (is.null(search$declared$event) && search$distinct[[name]] <= max_indicators) {
      search$declared$event <- name
    }
    expr <- call("ifelse", is_last_visit, as.name(name), plain_values(usual))
    text <- sprintf("%s is %s on all but a subject's last row", name, format(usual))
    add_derived(search, new_rule(text, expr, name))
  }
}

# In seconds: the units in which times and ages are counted.
time_units <- c(86400 * c(365.25, 365, 365.2425, 30.4375, 30, 7, 1), 3600, 60, 1)

# Ages and dates: a value at entry, plus the time since then at a fixed rate.
find_clocks <- function(search) {
  names <- open_columns(search, search$is_number, !search$is_baseline, search$is_complete)
  since_entry <- function(view, x) x - first_of(view, x)
  elapsed <- since_entry(search$some, search$sample[, 1])
  for (name in if (any(elapsed > 0)) names) {
    x <- search$sample[, name]
    slack <- 1.01 * search$ticks[[name]] + float_noise(x)
    rates <- likely_rates(since_entry(search$some, x), elapsed, slack, search$distinct[[name]])
    for (rate in rates) {
      if (adopt_clock(search, name, rate)) break
    }
  }
}

# A column that hardly moves fits any small rate, so it must be near one between units of time.
likely_rates <- function(change, elapsed, slack, distinct) {
  moved <- elapsed > 0
  lower <- max((change[moved] - slack) / elapsed[moved])
  upper <- min((change[moved] + slack) / elapsed[moved])
  if (lower > upper) {
    return(numeric())
  }
  estimate <- sum(change) / sum(elapsed)
  rates <- unique(c(outer(time_units, time_units, function(a, b) b / a))) * sign(estimate)
  rates <- rates[rates >= lower & rates <= upper & abs(log(rates / estimate)) < 0.3 & distinct > 6]
  rates <- rates[!is.na(rates)]
  c(utils::head(rates, 4), if (max(abs(change)) > 4 * slack) simplest_number(lower, upper))
}

adopt_clock <- function(search, name, rate) {
  all <- search$all
  time <- as.name(search$declared$time)
  x <- term_numbers(search, name)
  tick <- tick_of(x)
  rest <- clock_residuals(all, name, search$declared$time, rate)
  ends <- subject_ends(rest, all$start)
  changes <- all$later[x[all$later] != x[all$later - 1L]]
  # Calendar years differ in length by a day.
  holds <- !anyNA(x) && max(ends$greatest - ends$least) <= 1.01 * tick + float_noise(x)
  if (!holds || !is_convincing(search, length(changes)) || !has_subjects(search, changes)) {
    return(FALSE)
  }
  expr <- origin_of(search, name)
  if (max(abs(rest)) > float_noise(x)) {
    hidden <- add_hidden(
      search,
      name,
      "before rounding",
      clock_phases,
      as.character(time),
      rate,
      tick
    )
    expr <- call("+", expr, hidden)
  }
  expr <- call("+", expr, times_constant(bquote((.(time) - first(.(time)))), rate))
  text <- sprintf("%s advances with %s", name, search$declared$time)
  add_derived(search, new_rule(text, expr, name))
}

clock_residuals <- function(view, name, time, rate) {
  x <- as.double(view$typed(name))
  times <- as.double(view$typed(time))
  x - first_of(view, x) - rate * (times - first_of(view, times))
}

# What rounding hid of the value at entry, anywhere that the visits allow.
clock_phases <- function(view, name, time, rate, tick) {
  ends <- subject_ends(clock_residuals(view, name, time, rate), view$start)
  evenly <- evenly_spread(seq_along(ends$least))
  hidden <- ends$greatest - tick / 2 + evenly * (tick - ends$greatest + ends$least)
  pmin(pmax(hidden, -0.499 * tick), 0.499 * tick)[view$owner]
}

# A time that trails each visit, such as a discharge, is drawn as its distance from the visit.
find_offsets <- function(search) {
  time <- search$declared$time
  for (name in open_columns(search, search$is_number, !search$is_baseline)) {
    x <- search$sample[, name]
    is_near <- are_related(search, name, time) &&
      isTRUE(stats::sd(x - search$sample[, 1], TRUE) < 0.3 * stats::sd(x, TRUE))
    if (!is_near || !on_time_scale(search, name)) {
      next
    }
    x <- term_numbers(search, name)
    times <- term_numbers(search, time)
    offset <- add_hidden(search, name, paste("less", time), time_offsets, time, is_baseline = FALSE)
    text <- sprintf("%s is drawn as its distance from %s", name, time)
    add_derived(search, new_rule(text, call("+", as.name(time), offset), name))
    later <- search$all$later
    if (all(x >= times, x[later - 1L] <= times[later], na.rm = TRUE) && length(later) >= 30) {
      text <- sprintf("no visit comes before the last one's %s", name)
      add_condition(search, text, bquote(previous(.(as.name(name))) <= .(as.name(time))))
    }
  }
}

# Baseline columns that repeat a first value, and follow-up that ends at the last visit.
find_first_values <- function(search) {
  all <- search$all
  is_telling <- function(x) is_convincing(search, length(x) * surprise(x), 2)
  for (name in open_columns(search, search$is_number, !search$is_baseline)) {
    copy <- baseline_copy(search, name, first_of)
    if (!is.null(copy) && is_telling(term_numbers(search, copy)[all$is_first])) {
      expr <- call("ifelse", is_first_visit, as.name(copy), as.name(name))
      add_derived(search, new_rule(sprintf("%s starts at %s", name, copy), expr, name))
    }
  }
  time <- search$declared$time
  end <- intersect(search$declared$follow_up, search$names)
  if (
    length(end) && isTRUE(all(search$sample[, end] == last_of(search$some, search$sample[, 1])))
  ) {
    ends <- term_numbers(search, end)[all$is_last]
    if (isTRUE(all(ends == term_numbers(search, time)[all$is_last])) && is_telling(ends)) {
      expr <- call("ifelse", is_last_visit, as.name(end), as.name(time))
      add_derived(search, new_rule(sprintf("the last %s is %s", time, end), expr, time))
    }
  }
}
