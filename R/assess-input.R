# Checks the tables of an assessment, and brings other tools' columns to the real ones' types.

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

assessed_kind <- function(x) {
  if (inherits(x, "POSIXlt")) {
    return("date-times")
  }
  kinds <- c(
    categories = is_category(x),
    dates = inherits(x, "Date"),
    `date-times` = inherits(x, "POSIXct"),
    durations = inherits(x, "difftime"),
    numbers = is.numeric(x)
  )
  names(kinds)[kinds & is.null(dim(x))][1]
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

# The columns of `table` as plain text or numbers, on the scales of `real`. Ids stay as they are.
plain_columns <- function(table, real, declared, arg, call) {
  check_same_columns(table, real, arg, call)
  columns <- lapply(rlang::set_names(names(real)), function(name) {
    if (name %in% declared$id) {
      return(table[[name]])
    }
    plain_column(table[[name]], real[[name]], name, arg, call)
  })
  for (name in c(declared$id, declared$time)) {
    if (anyNA(columns[[name]])) {
      abort_input(
        c(
          "Column {.val {name}} of {.arg {arg}} is missing in {sum(is.na(columns[[name]]))}
           row{?s}.",
          i = "Fill those rows in or drop them."
        ),
        call
      )
    }
  }
  columns
}

plain_column <- function(x, like, name, arg, call) {
  plain <- if (is_category(like)) plain_labels(x, like) else plain_numbers(x, like, name, call)
  if (is.null(plain)) {
    abort_input(
      c(
        "Column {.val {name}} holds {assessed_kind(like)} in {.arg real} but {assessed_kind(x)} in
         {.arg {arg}}.",
        i = "Convert one to the type of the other."
      ),
      call
    )
  }
  if (is.numeric(plain) && any(abs(plain) > limits$magnitude, na.rm = TRUE)) {
    abort_input(
      c(
        "Column {.val {name}} of {.arg {arg}} has infinite or enormous values.",
        i = "Replace them with {.code NA} or a real measurement."
      ),
      call
    )
  }
  plain
}

# A file turns coded categories into numbers, so numbers pass if some of them are real labels.
plain_labels <- function(x, like) {
  if (is.logical(like) && is.numeric(x) && all(x %in% c(0, 1, NA))) {
    x <- x == 1
  }
  labels <- blanks_as_missing(enc2utf8(replace(as.character(x), is.na(x), NA)))
  if (
    is_category(x) || all(is.na(x)) || any(as.character(unique(like)) %in% stats::na.omit(labels))
  ) {
    labels
  }
}

# Numbers are rounded so that a value still equals itself after a trip through a text file.
plain_numbers <- function(x, like, name, call) {
  if (all(is.na(x))) {
    return(rep(NA_real_, length(x)))
  }
  if (is.character(x) || is.factor(x)) {
    x <- parse_measurements(x, name, call)$values
  }
  if (assessed_kind(x) != assessed_kind(like)) {
    return(NULL)
  }
  numbers <- if (inherits(x, "difftime")) as.double(x, units = units(like)) else as.double(x)
  if (is.integer(x)) numbers else signif(numbers, 13)
}

# A detection limit such as "<0.5" counts as its number.
parse_measurements <- function(x, name, call) {
  parse_text(sub(limit_sign, "", x, useBytes = TRUE), name, call)
}

# Text that spells dates or many numbers is read as such. A few numbers are codes for categories.
with_text_read <- function(real, declared, call) {
  is_text <- vapply(real, inherits, TRUE, c("character", "factor"))
  for (name in setdiff(names(real)[is_text], declared$id)) {
    parsed <- parse_measurements(real[[name]], name, call)
    least <- if (name %in% c(declared$time, declared$follow_up)) 0 else 20
    if (parsed$type != "text" && length(unique(parsed$values)) > least) {
      real[[name]] <- parsed$values
    }
  }
  if (!is.null(declared$time)) {
    check_time(real, declared$time, call)
  }
  real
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

# The table without its blank rows, and without wrappers such as haven's labels.
bare_table <- function(table, declared, arg, call) {
  check_assessed_table(table, arg, call)
  columns <- Map(as.list(table), names(table), f = function(x, name) {
    role <- if (name %in% declared$id) "id" else "value"
    if (identical(class(x), plain_class(x))) x else unwrapped(x, role)
  })
  table <- vctrs::new_data_frame(columns, n = nrow(table))
  blank <- if (any(declared$id %in% names(table))) blank_rows(table, declared$id)
  if (length(blank)) vctrs::vec_slice(table, -blank) else table
}

# Named visits count in the order that `real` gives them.
with_visits_numbered <- function(table, real, declared) {
  if (!is.null(declared$time) && is.ordered(real[[declared$time]])) {
    for (name in intersect(c(declared$time, declared$follow_up), names(table))) {
      table[[name]] <- match(table[[name]], levels(real[[declared$time]]))
    }
  }
  table
}
