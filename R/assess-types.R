# Brings other tools' columns to the types of the real ones.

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
  if (is.logical(like)) {
    x <- as_truth_values(x)
  }
  labels <- blanks_as_missing(enc2utf8(replace(as.character(x), is.na(x), NA)))
  if (
    is_category(x) || all(is.na(x)) || any(as.character(unique(like)) %in% stats::na.omit(labels))
  ) {
    labels
  }
}

# Other languages write them as 0 and 1, or as "True" and "false".
as_truth_values <- function(x) {
  read <- if (is.numeric(x)) c(FALSE, TRUE)[match(x, 0:1)] else as.logical(as.character(x))
  if (all(is.na(blanks_as_missing(as.character(x[is.na(read)]))))) read else x
}

# Numbers are rounded so that a value still equals itself after a trip through a text file.
plain_numbers <- function(x, like, name, call) {
  if (all(is.na(x))) {
    return(rep(NA_real_, length(x)))
  }
  zone <- c(attr(like, "tzone"), "")[1]
  if (is.character(x) || is.factor(x)) {
    parsed <- parse_measurements(x, name, call)
    # A file holds the clock times of the real column's zone, unless it names another.
    is_local <- parsed$type == "date-time" && !nzchar(parsed$spelling$clock$zone)
    x <- if (is_local) in_zone(parsed$values, zone) else parsed$values
  }
  numbers <- switch(
    paste(assessed_kind(x), "for", assessed_kind(like)),
    `categories for numbers` = if (is.logical(x)) as.double(x),
    `date-times for dates` = as.double(as.Date(as.POSIXlt(x))),
    `dates for date-times` = as.double(in_zone(x, zone)),
    `durations for durations` = as.double(x, units = units(like)),
    `numbers for durations` = as.double(x),
    if (assessed_kind(x) == assessed_kind(like)) as.double(x)
  )
  if (is.integer(x) || is.null(numbers)) numbers else signif(numbers, 13)
}

# The moments at which clocks in `zone` read as `x` does in UTC.
in_zone <- function(x, zone) {
  clock <- as.POSIXlt(x, tz = "UTC")
  minutes <- as.POSIXct(format(clock, "%Y-%m-%d %H:%M"), zone, format = "%Y-%m-%d %H:%M")
  minutes + clock$sec
}

# A copy on which the user's model has the same terms as on the real data. A column that cannot be
# converted is left for the model to object to.
with_real_types <- function(copy, real, id, call) {
  for (name in setdiff(names(real), id)) {
    copy[[name]] <- as_real_type(copy[[name]], real[[name]], name, call) %||% copy[[name]]
  }
  copy
}

as_real_type <- function(x, like, name, call) {
  if (is.factor(like)) {
    labels <- as.character(x)
    labels <- ifelse(labels %in% levels(like), labels, blanks_as_missing(labels))
    x <- factor(labels, union(levels(like), stats::na.omit(labels)), ordered = is.ordered(like))
    if (nlevels(x) == nlevels(like)) {
      attr(x, "contrasts") <- attr(like, "contrasts")
    }
    return(x)
  }
  if (identical(class(x), class(like)) && !inherits(x, "difftime")) {
    return(x)
  }
  if (is_category(like)) {
    return(if (is.logical(like)) as_truth_values(x) else as.character(x))
  }
  numbers <- plain_numbers(x, like, name, call)
  if (!is.null(numbers)) {
    switch(
      assessed_kind(like),
      dates = .Date(numbers),
      `date-times` = .POSIXct(numbers, attr(like, "tzone")[1]),
      durations = .difftime(numbers, units(like)),
      if (!is.numeric(x)) numbers
    )
  }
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
