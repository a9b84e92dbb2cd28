#' Convert between one row per subject and one row per visit
#'
#' A wide table has one row per subject, and columns such as `sbp_1` and `sbp_2` for what is
#' measured repeatedly. `wide_to_long()` turns it into the table that [synthesize()] takes, with one
#' row per subject and visit. `long_to_wide()` turns it back. Both keep the columns' types.
#'
#' `wide_to_long()` stacks the columns whose names are a stem, `sep` and an ending: a number, a date
#' like `2024-01-31`, or one of `times`. It repeats the others on every row. A lone column with an
#' ending that no repeated stem has, such as `icd_10`, is not stacked. The endings fill the column
#' `time`, unless `time` is itself a stem, as with `day_1` and `day_2`. Visits with no value are
#' left out, but every subject keeps a row. Rows that are empty throughout are ignored.
#'
#' @param data A data frame with one row per subject, or for `long_to_wide()` one row per visit.
#' @param id The name of the column that tells subjects apart.
#' @param time The name of the time column of the table with one row per visit.
#' @param baseline Names of columns that have one value per subject. By default `long_to_wide()`
#'   takes all that never change within a subject.
#' @param sep What stands between a stem and its ending: for example `""` for `sbp1`, or `"_week"`
#'   for `sbp_week4`. Of several, `wide_to_long()` takes the one that most columns have.
#' @param times For endings that are not numbers, the time that each stands for, as in
#'   `c(pre = 0, post = 12)`; or just the endings in order, which become an ordered factor.
#' @param by What the endings are. With `"visit"`, each subject's visits are numbered from 1, and
#'   the times get columns of their own. With `"time"`, they are the times, which suits a schedule
#'   that all subjects share.
#' @returns A data frame, or a tibble for a tibble. It has the id, the baseline columns, and then
#'   the time and the repeated columns. Subjects keep their order, and visits are sorted.
#' @seealso [events_to_long()] for tables with one row per measurement.
#' @references
#' Wickham, H. (2014). Tidy data. *Journal of Statistical Software*, 59(10), 1--23.
#' @examples
#' wide <- data.frame(
#'   id = 1:3, sex = c("F", "M", "F"),
#'   sbp_0 = c(141, 128, 150), sbp_4 = c(135, NA, 144), sbp_12 = c(130, 125, NA)
#' )
#' long <- wide_to_long(wide, id = "id", time = "week")
#' long
#' long_to_wide(long, id = "id", time = "week", by = "time")
#' long_to_wide(long, id = "id", time = "week")
#' @export
wide_to_long <- function(
  data,
  id = "id",
  time = "time",
  baseline = NULL,
  sep = c("_", "."),
  times = NULL
) {
  call <- rlang::current_env()
  keys <- column_arguments("id", call)
  others <- column_arguments("baseline", call)
  check_reshape(if (!missing(data)) data, keys, others, "subject", call)
  check_new_name(column_arguments("time", call)$time, "time", call)
  check_sep(sep, several = TRUE, call)
  columns <- reshape_columns(data, keys, call)
  check_one_row_each(columns[[id]], id, call)
  layout <- wide_layout(
    setdiff(names(columns), c(id, baseline)),
    sep,
    ending_times(times, call),
    call
  )
  n <- length(columns[[id]])
  times <- sort(unique(layout$time))
  stems <- split(layout, factor(layout$stem, unique(layout$stem)))
  stacked <- lapply(stems, function(stem) {
    stack_columns(columns[stem$column], match(times, stem$time), call)
  })
  filled <- matrix(Reduce(`|`, lapply(stacked, function(x) !is_absent(x))), n)
  filled[rowSums(filled) == 0, 1] <- TRUE
  cell <- which(t(filled)) - 1
  subject <- cell %/% length(times) + 1
  visit <- cell %% length(times) + 1
  long <- c(
    slice_columns(columns[union(id, setdiff(names(columns), layout$column))], subject),
    if (!time %in% names(stems)) rlang::set_names(list(times[visit]), time),
    slice_columns(stacked, subject + n * (visit - 1))
  )
  reshaped_frame(long, data, call)
}

#' @rdname wide_to_long
#' @export
long_to_wide <- function(
  data,
  id = "id",
  time = "time",
  baseline = NULL,
  sep = "_",
  by = c("visit", "time")
) {
  call <- rlang::current_env()
  keys <- column_arguments(c("id", "time"), call)
  others <- column_arguments("baseline", call)
  check_reshape(if (!missing(data)) data, keys, others, "subject and visit", call)
  check_sep(sep, several = FALSE, call)
  by <- rlang::arg_match(by)
  columns <- reshape_columns(data, keys, call)
  subject <- as.vector(vctrs::vec_group_id(columns[[id]]))
  baseline <- wide_subject_columns(columns[setdiff(names(columns), keys)], baseline, subject, call)
  varying <- c(if (by == "visit") time, setdiff(names(columns), c(id, time, names(baseline))))
  slots <- wide_slots(columns, keys, subject, by, call)
  n <- max(subject)
  width <- length(varying) * length(slots$endings)
  check_reshape_size(n, width, "Use {.code by = \"visit\"}, or keep fewer visits.", call)
  rows <- matrix(NA_integer_, n, length(slots$endings))
  rows[cbind(subject, slots$slot)] <- seq_along(subject)
  spread <- lapply(varying, function(name) {
    parts <- lapply(seq_len(ncol(rows)), function(k) vctrs::vec_slice(columns[[name]], rows[, k]))
    rlang::set_names(parts, paste0(name, sep, slots$endings))
  })
  ids <- slice_columns(columns[id], match(seq_len(n), subject))
  reshaped_frame(c(ids, baseline, unlist(spread, recursive = FALSE)), data, call)
}

check_sep <- function(sep, several, call) {
  if (!is.character(sep) || anyNA(sep) || length(sep) == 0 || (!several && length(sep) > 1)) {
    abort_input("{.arg sep} must be text such as {.val _}, not {describe_value(sep)}.", call)
  }
}

check_one_row_each <- function(ids, id, call) {
  if (anyDuplicated(ids)) {
    abort_input(
      c(
        "Column {.val {id}} has {.val {values_as_text(ids[anyDuplicated(ids)])}} more than once.",
        i = "A wide table has one row per subject."
      ),
      call
    )
  }
}

# Times named by their endings, or NULL.
ending_times <- function(times, call) {
  if (is.character(times) && is.null(names(times))) {
    times <- rlang::set_names(ordered(times, unique(times)), times)
  }
  valid <- is.atomic(times) && rlang::is_dictionaryish(times) && !anyNA(times) && length(times) > 0
  if (!is.null(times) && !valid) {
    abort_input(
      "{.arg times} must be distinct endings, or times named by them, as in
       {.code c(pre = 0, post = 12)}.",
      call
    )
  }
  times
}

# A row for each column to stack: its `column` name, `stem` and `time`.
wide_layout <- function(names, sep, times, call) {
  literal <- function(text) gsub("(\\W)", "\\\\\\1", text, perl = TRUE)
  iso_date <- "\\d{4}-\\d\\d-\\d\\d(?: [\\d:.]+Z)?"
  endings <- if (is.null(times)) c("-?\\d+(?:\\.\\d+)?", iso_date) else literal(names(times))
  patterns <- sprintf("^(.+?)%s(%s)$", literal(sep), paste(endings, collapse = "|"))
  matches <- vapply(patterns, function(pattern) sum(grepl(pattern, names, perl = TRUE)), 1L)
  pattern <- patterns[which.max(matches)]
  column <- grep(pattern, names, perl = TRUE, value = TRUE)
  if (length(column) == 0) {
    abort_input(
      c(
        "No column of {.arg data} has a name like
         {.val {paste0('sbp', sep[1], c(names(times), 1)[1])}}.",
        i = "Set {.arg sep} to what stands before the endings, and {.arg times} if they are not
             numbers."
      ),
      call
    )
  }
  ending <- sub(pattern, "\\2", column, perl = TRUE)
  layout <- vctrs::data_frame(
    column = column,
    stem = sub(pattern, "\\1", column, perl = TRUE),
    time = if (is.null(times)) ending_values(ending, call) else unname(times[ending])
  )
  twins <- vctrs::vec_duplicate_detect(layout[c("stem", "time")])
  if (any(twins)) {
    abort_input(
      c("Columns {.val {column[twins]}} stand for the same times.", i = "Rename or drop one."),
      call
    )
  }
  repeated <- vctrs::vec_duplicate_detect(layout$stem)
  layout[!any(repeated) | layout$time %in% layout$time[repeated], ]
}

ending_values <- function(endings, call) {
  values <- utils::type.convert(endings, as.is = TRUE)
  values <- typed_values(values, "names(data)", call)
  if (is.character(values)) {
    abort_input(
      c(
        "The columns of {.arg data} end in both numbers and dates.",
        i = "Name those that stay apart in {.arg baseline}."
      ),
      call
    )
  }
  values
}

# `columns[slots]` end to end, in their common type. A slot that is NA gives missing values.
stack_columns <- function(columns, slots, call) {
  n <- length(columns[[1]])
  filled <- !vapply(columns, function(x) all(is_absent(x)), TRUE)
  # read.csv() and readxl type each column alone: an empty one as logical, a stray one as text.
  if (!all(vapply(columns[filled], is_text, TRUE))) {
    columns[filled] <- Map(typed_values, columns[filled], names(columns)[filled], list(call))
  }
  model <- columns[[which.max(filled)]]
  columns[!filled] <- list(vctrs::vec_init(model, n))
  values <- tryCatch(
    vctrs::list_unchop(unname(columns)),
    vctrs_error = function(error) {
      abort_input(
        c(
          "Columns {.val {names(columns)}} cannot be stacked: their types are
           {.val {unique(vapply(columns, vctrs::vec_ptype_full, ''))}}.",
          i = "Give them one type, or name those that stay apart in {.arg baseline}."
        ),
        call
      )
    }
  )
  if (length(unique(lapply(columns, attr, "label", exact = TRUE))) == 1) {
    attr(values, "label") <- attr(model, "label", exact = TRUE)
  }
  vctrs::vec_slice(values, rep(slots - 1L, each = n) * n + seq_len(n))
}

# The baseline columns, with one value per subject. A declared one may be typed on one row only.
wide_subject_columns <- function(columns, declared, subject, call) {
  names <- unique(declared) %||% names(columns)[are_constant(columns, match(subject, subject))]
  lapply(rlang::set_names(names), function(name) {
    x <- columns[[name]]
    known <- which(!is_absent(x))
    first <- known[match(seq_len(max(subject)), subject[known])]
    if (!all(vctrs::vec_equal(x[known], x[first[subject[known]]]))) {
      abort_input(
        c(
          "The {.arg baseline} column {.val {name}} changes within a subject.",
          i = "Leave it out of {.arg baseline}."
        ),
        call
      )
    }
    vctrs::vec_slice(x, first)
  })
}

# Each row's `slot` among the `endings` of the wide columns.
wide_slots <- function(columns, keys, subject, by, call) {
  times <- columns[[keys$time]]
  slot <- vctrs::vec_rank(typed_values(times, keys$time, call), ties = "dense")
  if (by == "visit") {
    slot[order(slot)] <- occurrence(subject[order(slot)])
    return(list(slot = slot, endings = seq_len(max(slot))))
  }
  tied <- which(occurrence(subject, slot) > 1)
  if (length(tied)) {
    abort_input(
      c(
        "Subject {.val {values_as_text(columns[[keys$id]][tied[1]])}} has more than one row at one
         value of {.val {keys$time}}.",
        i = "Use {.code by = \"visit\"}, or keep one row per time."
      ),
      call
    )
  }
  list(slot = slot, endings = values_as_text(times[match(seq_len(max(slot)), slot)]))
}
