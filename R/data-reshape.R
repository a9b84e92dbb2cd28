# What the conversions to and from event tables and wide tables share.

# The arguments `args` of the function whose frame is `call`.
column_arguments <- function(args, call) {
  lapply(rlang::set_names(args), function(arg) column_argument(get(arg, call), arg, call))
}

# `keys` holds the arguments that each name one column; `others` those that name any number.
check_reshape <- function(data, keys, others, rows, call) {
  if (!is.data.frame(data) || nrow(data) == 0) {
    abort_input("{.arg data} must be a data frame with one row per {rows}.", call)
  }
  for (name in names(data)[duplicated(names(data)) | !rlang::have_name(data)]) {
    abort_input("Give each column of {.arg data} its own name, unlike {.val {name}}.", call)
  }
  for (name in names(data)[!vapply(data, function(x) is.atomic(x) && is.null(dim(x)), TRUE)]) {
    abort_input(
      c("Column {.val {name}} is a list or a matrix.", i = "Drop it, or make it plain columns."),
      call
    )
  }
  others <- others[lengths(others) > 0]
  declared <- c(keys, others)
  for (arg in names(declared)) {
    check_column_names(declared[[arg]], data, arg, call, several = arg %in% names(others))
  }
  named <- unlist(lapply(declared, unique), use.names = FALSE)
  for (name in named[duplicated(named)]) {
    declared <- Filter(function(columns) name %in% columns, declared)
    abort_input("{.arg {names(declared)}} cannot name the same column, {.val {name}}.", call)
  }
}

check_new_name <- function(x, arg, call) {
  if (!rlang::is_string(x) || !nzchar(x)) {
    abort_input("{.arg {arg}} must be a name for a column, not {describe_value(x)}.", call)
  }
}

# The columns as a plain list, without the rows that are empty throughout. `keys` must be complete.
reshape_columns <- function(data, keys, call) {
  columns <- rlang::set_names(lapply(seq_along(data), function(j) data[[j]]), names(data))
  empty <- checked_blank_rows(columns, keys, call)
  if (length(empty)) slice_columns(columns, -empty) else columns
}

is_text <- function(x) is.factor(x) || is.character(x)

is_absent <- function(x) is.na(if (is_text(x)) blanks_as_missing(x) else x)

slice_columns <- function(columns, rows) lapply(columns, vctrs::vec_slice, rows)

# Each row's visit, numbered in order of subject and time. Times held as text sort as times.
visit_numbers <- function(columns, id, time, call) {
  keys <- vctrs::data_frame(id = columns[[id]], time = typed_values(columns[[time]], time, call))
  vctrs::vec_rank(keys, ties = "dense")
}

typed_values <- function(x, name, call) {
  parsed <- if (is_text(x) && !is.ordered(x)) parse_text(x, name, call)
  if (is.null(parsed$spelling)) x else parsed$values
}

# For each row, how many rows up to and including it share its group.
occurrence <- function(...) data.table::rowidv(list(...))

# Whether each column has one value per group. `first` is each row's first row of its group.
are_constant <- function(columns, first) {
  vapply(
    columns,
    function(x) all(vctrs::vec_equal(x, vctrs::vec_slice(x, first), na_equal = TRUE)),
    TRUE
  )
}

reshaped_frame <- function(columns, data, call) {
  for (name in names(columns)[duplicated(names(columns))]) {
    abort_input(
      c("The result would have two columns named {.val {name}}.", i = "Rename one of them."),
      call
    )
  }
  new_frame(columns, frame_class(data), length(columns[[1]]))
}

check_reshape_size <- function(rows, columns, cure, call) {
  if (as.double(rows) * columns > limits$cells) {
    abort_input(
      c(
        "The result would have {format_count(rows)} rows and {format_count(columns)} columns; the
         limit is {format_count(limits$cells)} cells.",
        i = cure
      ),
      call
    )
  }
}
