# Checks the tables and arguments of an assessment.

# One data frame or a list of them, as a list named for messages.
as_copies <- function(synthetic, call) {
  if (is.data.frame(synthetic)) {
    return(list(synthetic = synthetic))
  }
  if (!is.list(synthetic) || length(synthetic) == 0 || !is.data.frame(synthetic[[1]])) {
    abort_input(
      "{.arg synthetic} must be a data frame or a list of data frames, not
       {describe_value(synthetic)}.",
      call
    )
  }
  rlang::set_names(unclass(synthetic), sprintf("synthetic[[%d]]", seq_along(synthetic)))
}

check_assessed_table <- function(table, arg, call) {
  if (!is.data.frame(table)) {
    abort_input("{.arg {arg}} must be a data frame, not {describe_value(table)}.", call)
  }
  if (nrow(table) == 0 || length(table) == 0 || length(table) > limits$columns) {
    abort_input("{.arg {arg}} must have rows, and from 1 to {limits$columns} columns.", call)
  }
  if (!rlang::is_named(table) || anyDuplicated(names(table))) {
    abort_input("{.arg {arg}} must have a different name for each column.", call)
  }
  for (name in names(table)[is.na(vapply(table, assessed_kind, ""))]) {
    abort_input(
      c(
        "Column {.val {name}} of {.arg {arg}} has class {.cls {class(table[[name]])}}.",
        i = "Drop it, or convert it to numbers, dates, logicals, text or a factor."
      ),
      call
    )
  }
}

# `declared` holds the arguments that name one column each, and `listed` those that name several.
check_assessed_names <- function(real, declared, listed, call) {
  for (arg in names(Filter(Negate(is.null), c(declared, listed)))) {
    check_column_names(c(declared, listed)[[arg]], real, arg, call, arg %in% names(listed))
  }
  if (!is.null(declared$time) && is.null(declared$id)) {
    abort_input(
      c("{.arg time} needs {.arg id}.", i = "Leave out both for a table of one row per subject."),
      call
    )
  }
  given <- declared[lengths(declared) > 0]
  if (length(given) > 1) check_distinct(given, call)
}

check_same_columns <- function(table, real, arg, call) {
  absent <- setdiff(names(real), names(table))
  extra <- setdiff(names(table), names(real))
  if (length(absent) + length(extra) > 0) {
    abort_input(
      c(
        "{.arg {arg}} and {.arg real} must have the same columns.",
        x = if (length(absent)) "{.arg {arg}} lacks {.val {absent}}.",
        x = if (length(extra)) "{.arg real} lacks {.val {extra}}.",
        i = "Rename them, or drop them from both."
      ),
      call
    )
  }
}

check_outcome <- function(declared, censored, call) {
  if (!is.null(censored) && (is.null(declared$event) || !is.atomic(censored))) {
    abort_input("{.arg censored} must be a value of the {.arg event} column.", call)
  }
  if (!is.null(declared$event) && is.null(declared$follow_up %||% declared$time)) {
    abort_input(
      "{.arg event} needs {.arg follow_up} or {.arg time}, to say when it happened.",
      call
    )
  }
}

check_follow_up_times <- function(real, declared, call) {
  if (is.null(declared$follow_up)) {
    return()
  }
  if (is_category(real[[declared$follow_up]])) {
    abort_input("The {.arg follow_up} column {.val {declared$follow_up}} must hold times.", call)
  }
  if (!is.null(declared$time)) check_follow_up(real, declared$time, declared$follow_up, call)
}
