# Dates and date-times held as text. Month names are English, whatever the locale. A date-time is a
# day and a clock, read apart because each has far fewer distinct values than the two together.

month_shape <- paste0("(?i:", paste(c(month.name, month.abb, "Sept"), collapse = "|"), ")")

day_shape <- paste(
  "\\d{4}[-/.]\\d\\d?[-/.]\\d\\d?",
  "\\d\\d?[-/.]\\d\\d?[-/.]\\d{4}",
  "\\d\\d?/\\d\\d?/\\d\\d",
  "\\d\\d[-.]\\d\\d[-.]\\d\\d",
  paste0("\\d{4}[-/ ]", month_shape, "[-/ ]\\d\\d?"),
  paste0("\\d\\d?\\.?[-/ ]?", month_shape, "[.,]?[-/ ]?\\d\\d(?:\\d\\d)?"),
  paste0(month_shape, "\\.?[-/ ]\\d\\d?,?[-/ ]\\d\\d(?:\\d\\d)?"),
  sep = "|"
)

clock_shape <- paste0(
  "(?<lead>[T :]|, )(?<hour>\\d\\d?):(?<minute>\\d\\d)",
  "(?::(?<second>\\d\\d)(?:(?<point>[.,])(?<fraction>\\d{1,9}))?)?",
  "(?<half> ?(?i:[AP]M))?(?<zone> ?(?:Z|UTC|GMT|[-+]\\d\\d(?::?\\d\\d)?))?"
)

date_shape <- paste0("^(?:", day_shape, ")(?:", clock_shape, ")?$")

read_dates <- function(text, refuse) {
  clock_start <- regexpr(paste0(clock_shape, "$"), text, perl = TRUE, useBytes = TRUE)
  # The colon of "31JAN2024:09:30:00" comes first, so the earliest match is the whole clock.
  day_end <- ifelse(clock_start > 0, clock_start - 1L, nchar(text))
  days <- on_distinct(substr(text, 1L, day_end), read_days, refuse)
  if (is.null(days)) {
    return(NULL)
  }
  if (all(clock_start < 0)) {
    return(list(values = .Date(days$values), spelling = list(type = "date", day = days$spelling)))
  }
  clocks <- on_distinct(substring(text, day_end + 1L), read_clocks)
  if (anyNA(clocks$values)) {
    refuse("which is not a time of day.", text[is.na(clocks$values)][1], "Correct or blank it.")
  }
  list(
    values = .POSIXct(days$values * 86400 + clocks$values, "UTC"),
    spelling = list(type = "date-time", day = days$spelling, clock = clocks$spelling)
  )
}

on_distinct <- function(text, read, ...) {
  distinct <- unique(text)
  parsed <- read(distinct, ...)
  if (!is.null(parsed)) {
    parsed$values <- parsed$values[match(text, distinct)]
  }
  parsed
}

# Days since 1970, or NULL for codes that only look like dates.
read_days <- function(text, refuse) {
  parts <- capture_groups(
    text,
    "^(?<a>\\d+|[A-Za-z]+)(?<ab>\\W*)(?<b>\\d+|[A-Za-z]+)(?<bc>\\W*)(?<c>\\d+)$"
  )
  readings <- lapply(c(dmy = "dmy", mdy = "mdy", ymd = "ymd"), days_in_order, parts)
  # A year comes first, or a month's name settles the order, in any spelling.
  settled <- nchar(parts$a) > 2 | has_shape(text, "[A-Za-z]")
  plain <- Reduce(function(x, y) ifelse(is.na(x), y, x), readings)
  readings <- lapply(readings, function(days) ifelse(settled, plain, days))
  valid <- vapply(readings, function(days) sum(!is.na(days)), 0)
  if (max(valid) < length(text) / 2) {
    return(NULL)
  }
  best <- readings[valid == max(valid)]
  check_one_reading(best, text, refuse)
  form <- paste(nchar(parts$a) > 2, has_shape(parts$a, "\\D"), parts$ab, parts$bc)
  usual <- form == most_common(form)
  parts <- lapply(parts, `[`, usual)
  order <- Find(
    function(order) identical(days_in_order(order, parts), best[[1]][usual]),
    names(readings),
    nomatch = names(best)[1]
  )
  spelling <- day_spelling(order, parts)
  late <- best[[1]] >= as.double(as.Date("2050-01-01"))
  if (spelling$short_year && any(late)) {
    refuse("whose century is unclear.", text[late][1], "Write its years with four digits.")
  }
  list(values = best[[1]], spelling = spelling)
}

check_one_reading <- function(readings, text, refuse) {
  days <- readings[[1]]
  if (anyNA(days)) {
    refuse(
      "which is not a date in the order of day and month that the others have.",
      text[is.na(days)][1],
      "Correct or blank it, or write every date like 2024-01-31."
    )
  }
  for (order in names(readings)[-1]) {
    differs <- readings[[order]] != days
    if (any(differs)) {
      doubt <- if (order == "ymd") "year first or last." else "day or the month first."
      refuse(
        paste("which could have the", doubt),
        text[differs][1],
        "Convert it first, as in as.Date(x, \"%d/%m/%Y\") for day first or
         as.Date(x, \"%m/%d/%Y\") for month first, or with as.POSIXct() if it has times."
      )
    }
  }
}

day_fields <- function(order, parts) {
  rlang::set_names(parts[c("a", "b", "c")], strsplit(order, "")[[1]])
}

# NA where the fields are no date in this order. A short year comes first only between dashes.
days_in_order <- function(order, parts) {
  fields <- day_fields(order, parts)
  year <- strtoi(fields$y, 10L)
  year[order == "ymd" & nchar(fields$y) < 4 & parts$ab != "-"] <- NA
  year <- year + c(NA, 1, NA, 0)[nchar(fields$y)] * ifelse(year < 69, 2000, 1900)
  month <- match(tolower(substr(fields$m, 1, 3)), tolower(month.abb))
  month[is.na(month)] <- strtoi(fields$m[is.na(month)], 10L)
  day <- strtoi(fields$d, 10L)
  day[day > 31] <- NA
  as.double(as.Date(sprintf("%04d-%02d-%02d", as.integer(year), month, day), "%Y-%m-%d"))
}

day_spelling <- function(order, parts) {
  fields <- day_fields(order, parts)
  named <- has_shape(fields$m, "\\D")
  unpadded <- function(field, other) {
    any(nchar(field) == 1) || (!any(startsWith(field, "0")) && any(nchar(other) == 1))
  }
  month <- if (mean(named) > 0.5) {
    if (any(nchar(fields$m) > 3 & tolower(fields$m) != "sept")) "name" else "abbreviation"
  } else {
    if (unpadded(fields$m, fields$d)) "%d" else "%02d"
  }
  list(
    order = order,
    separators = c(parts$ab[1], parts$bc[1]),
    day = if (unpadded(fields$d, fields$m)) "%d" else "%02d",
    month = month,
    case = letter_case(fields$m[named]),
    short_year = all(nchar(fields$y) == 2)
  )
}

letter_case <- function(text) {
  if (!any(has_shape(text, "[a-z]"))) {
    "upper"
  } else if (!any(has_shape(text, "[A-Z]"))) {
    "lower"
  } else {
    "title"
  }
}

in_case <- function(text, case) switch(case, upper = toupper(text), lower = tolower(text), text)

# Seconds after midnight in UTC. A day with no clock is at midnight.
read_clocks <- function(text) {
  parts <- capture_groups(text, clock_shape)
  number <- function(digits) as.double(paste0("0", digits))
  hour <- number(parts$hour)
  minute <- number(parts$minute)
  second <- number(paste0(parts$second, ".", parts$fraction))
  twelve <- nzchar(parts$half)
  valid <- minute < 60 & second < 61 & hour <= ifelse(twelve, 12, 23 + (minute + second == 0))
  hour[twelve] <- hour[twelve] %% 12 + 12 * has_shape(parts$half[twelve], "[Pp]")
  seconds <- 3600 * hour + 60 * minute + second - zone_offset(parts$zone)
  list(
    values = ifelse(valid, seconds, NA),
    spelling = clock_spelling(lapply(parts, `[`, nzchar(text)))
  )
}

zone_offset <- function(zone) {
  digits <- substr(paste0(gsub("\\D", "", zone), "0000"), 1, 4)
  seconds <- 3600 * as.double(substr(digits, 1, 2)) + 60 * as.double(substr(digits, 3, 4))
  ifelse(grepl("-", zone, fixed = TRUE), -seconds, seconds)
}

# Offsets that vary, as with summer time, are written back as zero.
clock_spelling <- function(parts) {
  zone <- most_common(parts$zone)
  half <- most_common(parts$half)
  halves <- in_case(c("AM", "PM"), letter_case(half))
  list(
    lead = most_common(parts$lead),
    hour = if (any(nchar(parts$hour) == 1)) "%d" else "%02d",
    seconds = any(nzchar(parts$second)),
    point = if (any(parts$point == ",")) "," else ".",
    decimals = max(nchar(parts$fraction)),
    halves = if (nzchar(half)) paste0(sub("\\w+", "", half), halves) else character(),
    zone = if (all(parts$zone == zone)) zone else chartr("-123456789", "+000000000", zone)
  )
}

spell_dates <- function(values, spelling) {
  clock <- spelling$clock
  if (is.null(clock)) {
    return(spell_days(floor(values), spelling$day))
  }
  # Rounded to the clock's last digit first, so that 23:59:59.9 carries into the next day.
  per_second <- if (clock$seconds) 10^min(clock$decimals, 6) else 1 / 60
  values <- values + zone_offset(clock$zone)
  days <- floor(values / 86400)
  ticks <- round((values - days * 86400) * per_second)
  per_day <- round(86400 * per_second)
  spell <- function(x, how, spelling) how(unique(x), spelling)[match(x, unique(x))]
  paste0(
    spell(days + ticks %/% per_day, spell_days, spelling$day),
    spell(round(ticks %% per_day / per_second, 6), spell_clocks, clock)
  )
}

spell_days <- function(days, spelling) {
  date <- as.POSIXlt(.Date(days))
  year <- date$year + 1900L
  fields <- list(
    y = if (spelling$short_year) sprintf("%02d", year %% 100L) else sprintf("%04d", year),
    m = switch(
      spelling$month,
      name = in_case(month.name, spelling$case)[date$mon + 1L],
      abbreviation = in_case(month.abb, spelling$case)[date$mon + 1L],
      sprintf(spelling$month, date$mon + 1L)
    ),
    d = sprintf(spelling$day, date$mday)
  )[strsplit(spelling$order, "")[[1]]]
  paste0(fields[[1]], spelling$separators[1], fields[[2]], spelling$separators[2], fields[[3]])
}

spell_clocks <- function(seconds, spelling) {
  hour <- seconds %/% 3600
  width <- if (spelling$decimals > 0) 3L + spelling$decimals else 2L
  second <- sprintf(sprintf(":%%0%d.%df", width, spelling$decimals), seconds %% 60)
  paste0(
    spelling$lead,
    sprintf(spelling$hour, if (length(spelling$halves)) (hour - 1) %% 12 + 1 else hour),
    sprintf(":%02d", seconds %/% 60 %% 60),
    if (spelling$seconds) chartr(".", spelling$point, second),
    if (length(spelling$halves)) spelling$halves[1 + (hour >= 12)],
    spelling$zone
  )
}
