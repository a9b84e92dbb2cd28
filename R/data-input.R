# Checks that need no more than the data frame and the arguments that name its columns.

check_frame <- function(data, call, rows = "subject and visit") {
  if (!is.data.frame(data)) {
    abort_input(
      c(
        "{.arg data} must be a data frame, not {describe_value(data)}.",
        i = "It needs one row per {rows}."
      ),
      call
    )
  }
  if (nrow(data) == 0 || length(data) == 0) {
    abort_input(c("{.arg data} is empty.", i = "It needs one row per {rows}."), call)
  }
  if (length(data) > limits$columns) {
    abort_input(
      c(
        "{.arg data} has {length(data)} columns; the limit is {limits$columns}.",
        i = "Keep only the columns that the analyses need."
      ),
      call
    )
  }
  check_unique_names(data, "data", call)
  for (name in names(data)[is.na(vapply(data, column_type, ""))]) {
    abort_input(
      c(
        "Column {.val {name}} has class {.cls {class(data[[name]])}}, which cannot be synthesized.",
        i = "Drop it, or convert it to numbers, dates, logicals, text or a factor."
      ),
      call
    )
  }
}

check_unique_names <- function(data, arg, call) {
  names <- names(data)
  if (anyNA(names) || !all(nzchar(names))) {
    abort_input(c("{.arg {arg}} has a column with no name.", i = "Name it or drop it."), call)
  }
  if (anyDuplicated(names)) {
    abort_input(
      c(
        "{.arg {arg}} has more than one column named {.val {unique(names[duplicated(names)])}}.",
        i = "Give each column its own name."
      ),
      call
    )
  }
}

# The usual reason that such an argument cannot be evaluated is a column name without quotes.
column_argument <- function(x, arg, call) {
  if (missing(x)) {
    return(NULL)
  }
  tryCatch(x, error = function(error) {
    abort_input("{.arg {arg}} must be a column name in quotes.", call, parent = error)
  })
}

check_column_names <- function(x, data, arg, call, several = FALSE) {
  if (!is.character(x) || anyNA(x) || (!several && length(x) != 1)) {
    abort_input(
      "{.arg {arg}} must be {if (several) 'column names' else 'one column name'} in quotes, not
       {describe_value(x)}.",
      call
    )
  }
  for (name in setdiff(x, names(data))) {
    distance <- utils::adist(name, names(data), ignore.case = TRUE)
    abort_input(
      c(
        "{.arg {arg}} names {.val {name}}, which is not a column of {.arg data}.",
        i = if (any(distance <= max(2, nchar(name) / 3))) {
          "Did you mean {.val {names(data)[which.min(distance)]}}?"
        } else {
          "The columns are {.val {names(data)}}."
        }
      ),
      call
    )
  }
}

# `declared` holds the arguments id, time, baseline, follow_up and event.
check_declared <- function(data, declared, call) {
  if (is.null(declared$id)) {
    abort_input(
      c("{.arg id} is missing.", i = "Give the name of the column that tells subjects apart."),
      call
    )
  }
  declared <- Filter(Negate(is.null), declared)
  if (length(declared$follow_up) && is.null(declared$time)) {
    abort_input("{.arg follow_up} needs {.arg time}, on whose scale it is.", call)
  }
  declared <- declared[lengths(declared) > 0 | names(declared) %in% c("id", "time")]
  for (arg in names(declared)) {
    check_column_names(declared[[arg]], data, arg, call, several = arg == "baseline")
  }
  if (length(declared) > 1) check_distinct(declared, call)
}

# Only `baseline` may name `follow_up` or `event` again.
check_distinct <- function(declared, call) {
  for (pair in utils::combn(names(declared), 2, simplify = FALSE)) {
    both <- intersect(declared[[pair[1]]], declared[[pair[2]]])
    if (length(both) && pair[1] != "baseline") {
      abort_input("{.arg {pair[1]}} and {.arg {pair[2]}} cannot both name {.val {both}}.", call)
    }
  }
}

check_complete <- function(x, name, arg, call) {
  if (anyNA(x)) {
    abort_input(
      c(
        "The {.arg {arg}} column {.val {name}} is missing in {sum(is.na(x))} row{?s}, first in row
       {which.max(is.na(x))}.",
        i = "Fill those rows in or drop them."
      ),
      call
    )
  }
}

check_id <- function(data, id, call) {
  type <- column_type(data[[id]])
  if (type %in% c("date-time", "duration")) {
    abort_input(
      c(
        "The {.arg id} column {.val {id}} has type {type}.",
        i = "Subjects must be told apart by numbers, text, a factor or dates."
      ),
      call
    )
  }
}

check_time <- function(data, time, call) {
  if (is_category(data[[time]])) {
    abort_input(
      c(
        "The {.arg time} column {.val {time}} has type {column_type(data[[time]])}.",
        i = "Convert it with {.fn as.numeric} or {.fn as.Date}, or put named visits in their order
             with {.fn ordered}."
      ),
      call
    )
  }
}

check_follow_up <- function(data, time, follow_up, call) {
  scale <- function(x) list(sub("integer", "number", column_type(x)), attr(x, "units"))
  if (!identical(scale(data[[time]]), scale(data[[follow_up]]))) {
    abort_input(
      c(
        "The {.arg follow_up} column {.val {follow_up}} is not on the scale of {.val {time}}.",
        i = "Give the time at which follow-up ends, in the type and units of {.val {time}}."
      ),
      call
    )
  }
  late <- which(as.double(data[[time]]) > as.double(data[[follow_up]]))
  if (length(late)) {
    abort_input(
      c(
        "{.val {time}} is later than the {.arg follow_up} column {.val {follow_up}} in
       {length(late)} row{?s}, first in row {late[1]}.",
        i = "Put both on one scale and drop any visits after follow-up, or leave out
           {.arg follow_up}."
      ),
      call
    )
  }
}

check_visit_counts <- function(counts, id, call, least = min_subjects) {
  if (length(counts) < fewest_subjects(least)) {
    abort_input(
      c(
        "{.arg data} has only {length(counts)} subject{?s}, going by column {.val {id}}.",
        i = "At least {fewest_subjects(least)} are needed to keep any one of them from showing."
      ),
      call
    )
  }
  if (max(counts) > limits$visits) {
    abort_input(
      c(
        "A subject in column {.val {id}} has {format_count(max(counts))} visits; the limit is
       {format_count(limits$visits)}.",
        i = "Average the visits over coarser times."
      ),
      call
    )
  }
}
