# Columns that follow from a date's place in the calendar, such as its weekday.

# `x` counts days, or with a time `zone`, seconds. Sunday is weekday 0.
calendar <- function(x, part, zone = NULL) {
  x <- as.double(x)
  distinct <- unique(x)
  time <- as.POSIXlt(if (is.null(zone)) .Date(distinct) else .POSIXct(distinct, zone))
  parts <- switch(
    part,
    weekday = time$wday,
    month = time$mon + 1,
    year = time$year + 1900,
    day = time$mday,
    hour = time$hour,
    "month and year" = 12 * time$year + time$mon
  )
  as.double(parts)[match(x, distinct)]
}

calendar_parts <- c("weekday", "month", "year", "day", "hour", "month and year")

find_calendar_parts <- function(search) {
  keys <- c(search$declared$time, search$names)
  is_date <- vapply(search$data[intersect(keys, names(search$data))], inherits, TRUE, date_classes)
  # What follows from a few dates is an ordinary recoding.
  dates <- Filter(function(key) search$distinct[[key]] > 30, names(which(is_date)))
  for (date in utils::head(dates, 10)) {
    prototype <- search$data[[date]]
    zone <- if (inherits(prototype, "POSIXct")) c(attr(prototype, "tzone"), "")[1]
    for (part in calendar_parts) {
      x <- calendar(search$sample[, date], part, zone)
      group <- match(x, x)
      is_possible <- search$distinct <= length(unique(x)) &
        search$is_baseline <= search$is_baseline[[date]]
      for (name in open_columns(search, is_possible)) {
        y <- search$sample[, name]
        if (all(is_same(y, y[group]))) adopt_calendar_part(search, name, date, part, zone)
      }
    }
  }
}

date_classes <- c("Date", "POSIXct")

# A weekday or an hour as arithmetic, which the walk can test. NULL if summer time gets in the way.
cyclic_term <- function(search, date, part, zone, x) {
  units <- if (is.null(zone)) c(weekday = 1) else c(weekday = 86400, hour = 3600)
  if (!part %in% names(units)) {
    return(NULL)
  }
  offset <- if (!is.null(zone)) {
    as.POSIXlt(.POSIXct(stats::median(search$sample[, date], TRUE), zone))$gmtoff
  }
  elapsed <- plus_constant(as.name(date), sum(offset, na.rm = TRUE))
  count <- bquote(floor(.(elapsed) / .(units[[part]])))
  # 1970 began on a Thursday.
  term <- if (part == "hour") bquote(.(count) %% 24) else bquote((.(count) + 4) %% 7)
  if (all(is_same(expression_values(search, term), x))) term
}

# Drawn dates must avoid any value of the part that the real ones pass over, such as Sundays.
adopt_calendar_part <- function(search, name, date, part, zone) {
  dates <- term_numbers(search, date)
  x <- calendar(dates, part, zone)
  ends <- range(dates, na.rm = TRUE)
  unseen <- setdiff(calendar(ends[1] + diff(ends) * evenly_spread(1:500), part, zone), x)
  cyclic <- cyclic_term(search, date, part, zone, x)
  term <- cyclic %||% as.call(c(quote(calendar), as.name(date), part, zone))
  is_shared <- subjects_with(x, sort(unique(x)), search$all$owner) >= search$least
  is_possible <- may_derive(search, name, date) &&
    (!length(unseen) || (!is.null(cyclic) && all(is_shared)))
  expr <- if (is_possible) {
    shifted_term(search, name, term, x) %||%
      recoding(search, name, term, search$is_baseline[[date]])
  }
  if (is.null(expr)) {
    return()
  }
  text <- sprintf("%s follows from the %s of %s", name, part, date)
  add_derived(search, new_rule(text, expr, name))
  if (length(unseen)) {
    text <- sprintf("%s keeps to the %ss that the real data have", date, part)
    add_condition(search, text, call("%in%", term, sort(unique(x))))
  }
}

# If column `name` is the term's values `x` plus a constant, no table of them is needed.
shifted_term <- function(search, name, term, x) {
  shift <- if (search$is_number[[name]]) term_numbers(search, name) - x
  constant <- unique(shift[!is.na(x)])
  units <- x[!is.na(x) & (search$all$is_first | !search$is_baseline[[name]])]
  holds <- length(constant) == 1 && identical(is.na(shift), is.na(x))
  if (holds && is_convincing(search, length(units) * surprise(units), 2)) {
    plus_constant(term, constant)
  }
}
