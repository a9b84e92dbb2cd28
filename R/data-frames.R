# A data frame as it came, read into plain `data` and a `shell`: its class, its groups and the form
# of each column (R/data-forms.R). restore_frame() puts the shell on a plain copy.

# Also returns `declared`, less the arguments not given, and with a `time` in any case. Labels and
# named visits that fewer than `least` subjects have are left out. A `reader(x, name, role)` takes
# the place of read_column().
read_cohort <- function(data, declared, least, call, keep = names(data), reader = NULL) {
  check_declared(data, declared, call)
  declared <- lapply(declared[lengths(declared) > 0], as.vector)
  keys <- unlist(declared[c("id", "time")])
  columns <- .subset(data, names(data) %in% c(keys, keep))
  check_id(data, declared$id, call)
  subject <- read_column(data[[declared$id]], declared$id, "id", function(...) FALSE, call)$values
  read <- read_frame(data, columns, declared, reader %||% frame_reader(subject, least, call))
  blank <- checked_blank_rows(read$data, keys, call)
  if (is.null(declared$time)) {
    declared$time <- utils::tail(make.unique(c(names(data), "(row order)")), 1)
    read$data[[declared$time]] <- occurrence(subject)
    cli::cli_inform(
      c(i = "There is no {.arg time}, so each subject's rows are taken as visits in their order."),
      class = "longsynth_row_order"
    )
  }
  check_time(read$data, declared$time, call)
  schedule <- read$shell$forms[[declared$time]][["schedule"]]
  for (name in declared$follow_up) {
    if (!is.null(schedule) && is.ordered(data[[name]])) {
      visits <- levels(data[[declared$time]])
      read$data[[name]] <- findInterval(match(data[[name]], visits), match(schedule, visits))
      read$shell$forms[[name]]$schedule <- schedule
    }
    check_follow_up(read$data, declared$time, name, call)
  }
  rare <- if (!is.null(schedule)) which(read$data[[declared$time]] == 0L)
  read$data <- without_rows(read$data, union(blank, rare))
  c(read, list(declared = declared))
}

# In a table, a row with nothing in it can be a subject. It is taken for a blank line if the table
# has several columns, and one of them is otherwise complete.
read_table <- function(data, least, call) {
  read <- read_frame(data, as.list(data), list(), frame_reader(seq_len(nrow(data)), least, call))
  blank <- blank_rows(read$data)
  is_complete <- function(x) sum(is.na(x)) == length(blank)
  if (length(blank) && length(data) > 2 && any(vapply(read$data, is_complete, TRUE))) {
    read$data <- without_rows(read$data, blank)
  }
  read
}

read_frame <- function(data, columns, declared, reader) {
  roles <- ifelse(names(columns) %in% c(declared$time, declared$follow_up), "time", "value")
  roles[names(columns) %in% declared$id] <- "id"
  read <- Map(reader, columns, names(columns), roles)
  list(
    data = new_frame(lapply(read, `[[`, "values"), "data.frame", nrow(data)),
    shell = list(
      class = frame_class(data),
      data_table = inherits(data, "data.table"),
      groups = if (inherits(data, "grouped_df")) setdiff(names(attr(data, "groups")), ".rows"),
      forms = lapply(read, `[[`, "form")
    )
  )
}

frame_reader <- function(subject, least, call) {
  is_shared <- function(x, values) {
    if (length(values)) least == 1 | subjects_with(x, values, subject) >= least else logical()
  }
  function(x, name, role) read_column(x, name, role, is_shared, call)
}

# How many distinct subjects have each of `values` in `x`.
subjects_with <- function(x, values, subject) {
  pairs <- vctrs::data_frame(value = match(x, values, incomparables = NA), subject = subject)
  tabulate(vctrs::vec_unique(pairs)$value, length(values))
}

# The rows with nothing in any column. Few are left to look at after the `first` column.
blank_rows <- function(columns, first = 1L) {
  rows <- which(is_absent(columns[[first]]))
  for (x in columns) {
    rows <- rows[is_absent(x[rows])]
  }
  rows
}

# Those of a table whose `keys` must be complete in all other rows.
checked_blank_rows <- function(columns, keys, call) {
  if (!any(vapply(.subset(columns, unlist(keys)), function(x) anyNA(x) || is_text(x), TRUE))) {
    return(integer())
  }
  blank <- blank_rows(columns, keys[[1]])
  if (length(blank) == length(columns[[1]])) {
    abort_input("{.arg data} has only empty rows.", call)
  }
  for (arg in names(keys)) {
    lacking <- replace(is_absent(columns[[keys[[arg]]]]), blank, FALSE)
    check_complete(replace(lacking, lacking, NA), keys[[arg]], arg, call)
  }
  blank
}

without_rows <- function(data, rows) {
  if (length(rows) == 0) {
    return(data)
  }
  new_frame(lapply(data, `[`, -rows), "data.frame", nrow(data) - length(rows))
}

# Data that were plain from the start have no shell.
restore_frame <- function(copy, shell) {
  if (is.null(shell)) {
    return(copy)
  }
  columns <- Map(restore_form, .subset(copy, names(shell$forms)), shell$forms)
  frame <- new_frame(columns, shell$class, nrow(copy))
  if (shell$data_table) {
    frame <- data.table::as.data.table(frame)
  } else if (length(shell$groups) && rlang::is_installed("dplyr")) {
    frame <- dplyr::grouped_df(frame, shell$groups)
  }
  frame
}
