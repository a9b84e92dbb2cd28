#' Convert between an event table and one row per visit
#'
#' An event table has one row per measurement: an id, a time, the name of what was measured and its
#' value. `events_to_long()` turns it into the table that [synthesize()] takes, with one row per
#' subject and time and a column per name. `long_to_events()` turns it back.
#'
#' @section Types:
#' Where `value` is text, each name gets its own type: numbers, dates, date-times, logicals or text.
#' Blanks are missing, codes such as `"007"` stay text, and an ambiguous spelling is an error.
#'
#' `long_to_events()` keeps a type that all its columns share. Otherwise `value` is numbers if they
#' all are, or else text, and the attribute `"types"` lets `events_to_long()` restore each column's
#' type, levels, time zone and labels.
#'
#' @section Other columns:
#' `events_to_long()` keeps any other column that has one value per subject and time, such as sex.
#' It drops the rest, such as units, with a message. Rows that are empty throughout are ignored.
#'
#' @param data A data frame: an event table, or for `long_to_events()` one row per visit.
#' @param id,time The names of the columns that hold the subject and the time.
#' @param name,value The names of the event table's columns that say what was measured and hold the
#'   result.
#' @param ties What to do when a subject has one name more than once at one time: `"keep"` all, in
#'   further rows with that time; take the `"first"` or `"last"` value that is not missing; take
#'   the `"mean"` of numbers; or stop with an `"error"`.
#' @param keep Names of columns that stay columns, such as those measured once per subject.
#' @param drop_missing Whether missing values are left out. With `FALSE`, visits and columns with no
#'   value also survive the way back.
#' @returns A data frame, or a tibble for a tibble, sorted by subject and time. Its columns come in
#'   the order of the levels of `name`, or else of their first events. `long_to_events()` returns
#'   `name` as a factor.
#' @seealso [wide_to_long()] for tables with one row per subject.
#' @references
#' Wickham, H. (2014). Tidy data. *Journal of Statistical Software*, 59(10), 1--23.
#' @examples
#' events <- data.frame(
#'   id = c(1, 1, 1, 2, 2),
#'   time = c(0, 0, 7, 0, 0),
#'   name = c("sodium", "rhythm", "sodium", "sodium", "rhythm"),
#'   value = c("138", "sinus", "141", "135", "paced")
#' )
#' visits <- events_to_long(events)
#' str(visits)
#' long_to_events(visits)
#' @export
events_to_long <- function(
  data,
  id = "id",
  time = "time",
  name = "name",
  value = "value",
  ties = c("keep", "first", "last", "mean", "error")
) {
  call <- rlang::current_env()
  keys <- column_arguments(c("id", "time", "name", "value"), call)
  check_reshape(if (!missing(data)) data, keys, list(), "measurement", call)
  ties <- rlang::arg_match(ties)
  columns <- reshape_columns(data, keys[c("id", "time", "name")], call)
  visit <- visit_numbers(columns, id, time, call)
  variable <- variable_factor(columns[[name]])
  carried <- c(id, time, visit_columns(columns[setdiff(names(columns), keys)], visit))
  row <- event_rows(columns, keys, visit, variable, ties, call)
  n <- max(row)
  check_reshape_size(n, nlevels(variable), "Keep fewer names, or round the times.", call)
  types <- attr(data, "types", exact = TRUE)
  events <- split(seq_along(row), variable)
  values <- lapply(rlang::set_names(names(events)), function(label) {
    x <- unpool_values(
      vctrs::vec_slice(columns[[value]], events[[label]]),
      types[[label]],
      label,
      call
    )
    place_values(x, row[events[[label]]], n, ties, label, call)
  })
  reshaped_frame(c(slice_columns(columns[carried], match(seq_len(n), row)), values), data, call)
}

#' @rdname events_to_long
#' @export
long_to_events <- function(
  data,
  id = "id",
  time = "time",
  name = "name",
  value = "value",
  keep = NULL,
  drop_missing = TRUE
) {
  call <- rlang::current_env()
  keys <- column_arguments(c("id", "time"), call)
  others <- column_arguments("keep", call)
  check_reshape(if (!missing(data)) data, keys, others, "subject and visit", call)
  check_new_name(name, "name", call)
  check_new_name(value, "value", call)
  check_flag(drop_missing)
  columns <- reshape_columns(data, keys, call)
  columns <- slice_columns(columns, order(visit_numbers(columns, id, time, call)))
  carried <- unique(c(id, time, keep))
  measured <- columns[setdiff(names(columns), carried)]
  if (length(measured) == 0) {
    abort_input("{.arg data} has no columns to turn into events, beside {.val {carried}}.", call)
  }
  rows <- lapply(measured, function(x) if (drop_missing) which(!is_absent(x)) else seq_along(x))
  pooled <- pool_values(Map(vctrs::vec_slice, measured, rows))
  row <- unlist(rows, use.names = FALSE)
  in_order <- order(row)
  events <- list(rep(factor(names(rows), names(rows)), lengths(rows)), pooled$values)
  events <- slice_columns(rlang::set_names(events, c(name, value)), in_order)
  events <- reshaped_frame(c(slice_columns(columns[carried], row[in_order]), events), data, call)
  attr(events, "types") <- pooled$types
  events
}

variable_factor <- function(x) {
  if (is.factor(x)) {
    return(droplevels(x))
  }
  distinct <- unique(x)
  labels <- values_as_text(distinct)
  factor(labels, unique(labels))[match(x, distinct)]
}

# The names of the columns that have one value per visit.
visit_columns <- function(columns, visit) {
  constant <- are_constant(columns, match(visit, visit))
  if (!all(constant)) {
    cli::cli_inform(c(
      i = "Dropped {.val {names(columns)[!constant]}}, which var{?ies/y} within a visit."
    ))
  }
  names(columns)[constant]
}

# The row of the result that each event belongs to.
event_rows <- function(columns, keys, visit, variable, ties, call) {
  if (!ties %in% c("keep", "error")) {
    return(visit)
  }
  repeats <- occurrence(visit, variable)
  tied <- which(repeats > 1)
  if (length(tied) == 0) {
    return(visit)
  }
  columns <- lapply(slice_columns(columns[unlist(keys)], tied[1]), values_as_text)
  problem <- c(
    "{format_count(length(tied))} {cli::qty(length(tied))}event{?s} repeat{?s/} a subject, time and
     name, first {.val {columns[[keys$name]]}} for {.val {columns[[keys$id]]}} at
     {.val {columns[[keys$time]]}}.",
    i = "For one row per time, set {.arg ties} to {.or {.val {c('first', 'last', 'mean')}}}."
  )
  if (ties == "error") {
    abort_input(problem, call)
  }
  cli::cli_inform(c(problem[1], i = "Each repeat has a further row with that time.", problem[2]))
  vctrs::vec_rank(data.frame(visit, repeats), ties = "dense")
}

# A column of `n` rows in which `x` stands at `row`.
place_values <- function(x, row, n, ties, label, call) {
  present <- which(!is.na(x))
  if (ties == "mean" && anyDuplicated(row[present])) {
    if (!is.numeric(x) || is.object(x)) {
      abort_input(
        c(
          "{.val {label}} is repeated at one time, but is not numbers to average.",
          i = "Set {.arg ties} to {.or {.val {c('keep', 'first', 'last')}}}."
        ),
        call
      )
    }
    totals <- rowsum(cbind(x[present], 1), row[present], reorder = FALSE)
    return(replace(rep(NA_real_, n), unique(row[present]), totals[, 1] / totals[, 2]))
  }
  # The last assignment to a row stands.
  if (ties == "first") {
    present <- rev(present)
  }
  vctrs::vec_slice(x, replace(rep(NA_integer_, n), row[present], present))
}
