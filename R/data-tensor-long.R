#' Go between a long data frame and a tensor
#'
#' `long_to_tensor()` makes a subject by variable by time tensor from a data frame with one row per
#' subject and visit. `as.data.frame()` goes back, also from the results of
#' [fitted()][fitted.longsynth_gcp] and [gcp_impute()].
#'
#' Numbers, logicals and dates become one variable each. A factor or text column becomes a 0-or-1
#' variable for each category, named as in `arm=placebo`, and comes back as its likeliest category.
#' Columns are read as in [synthesizer()], so text that spells numbers or dates counts as those.
#'
#' @inheritParams synthesizer
#' @param variables The names of the columns to take. By default, all but `id` and `time`.
#' @param align What the third mode is: the distinct values of `"time"`, or the number of the
#'   `"visit"`. `"auto"` takes time if there are no tied visits, and at most 4 times as many
#'   distinct times as any subject has visits.
#' @param ragged Whether to store only the visits that took place, so that memory follows the rows
#'   and not the longest history.
#' @param x A tensor from `long_to_tensor()`.
#' @param ... Not used.
#' @returns `long_to_tensor()` gives an array with dimnames, of class `longsynth_tensor`, with `NA`
#'   where there was no visit or no value. If `ragged`, it gives a `longsynth_ragged`, which
#'   [as.array()] expands.
#'
#'   `as.data.frame()` gives a row for each visit that took place or has a value, sorted by subject
#'   and time. A numbered visit that never took place has no time.
#' @references
#' Kolda, T. G. and Bader, B. W. (2009). Tensor decompositions and applications. *SIAM Review*,
#' 51(3), 455--500.
#' @examples
#' x <- long_to_tensor(ChickWeight, id = "Chick", time = "Time")
#' x
#' x["1", "weight", ]
#' head(as.data.frame(x))
#' @export
long_to_tensor <- function(
  data,
  id,
  time = NULL,
  variables = NULL,
  align = c("auto", "time", "visit"),
  ragged = FALSE
) {
  call <- environment()
  check_frame(if (!missing(data)) data, call)
  declared <- list(id = column_argument(id, "id", call), time = column_argument(time, "time", call))
  check_declared(data, declared, call)
  variables <- checked_variables(variables, data, c(id, time), call)
  check_flag(ragged)
  read <- read_cohort(data, declared, 1L, call, keep = variables)
  data <- read$data
  time <- read$declared$time
  visits <- sort_visits(data, id, time)
  subject <- rep.int(seq_along(visits$counts), visits$counts)
  times <- data[[time]][visits$rows]
  slots <- align_visits(subject, times, rlang::arg_match(align), time, call)
  schedule <- read$shell$forms[[time]][["schedule"]]
  if (!is.null(schedule) && !is.null(slots$grid)) {
    slots$labels <- schedule[slots$grid]
  }
  slices <- lapply(variables, function(name) column_slices_of(data[[name]], name, call))
  names <- unlist(lapply(slices, `[[`, "names"))
  dim <- c(length(visits$counts), length(names), length(slots$labels))
  check_array_size(c(nrow(data), dim[2]), "Choose fewer {.arg variables}.", call)
  subjects <- data[[id]][visits$rows[first_rows(run_starts(visits$counts))]]
  x <- structure(
    list(
      index = cbind(subject, slots$slot, deparse.level = 0),
      values = do.call(cbind, lapply(slices, function(slice) slice$read(visits$rows))),
      dim = dim,
      dimnames = stats::setNames(
        list(label_values(subjects), make.unique(names), slots$labels),
        c(id, "variable", slots$name)
      ),
      long = list(
        id = id,
        time = time,
        subjects = subjects,
        times = times,
        grid = slots$grid,
        forms = read$shell$forms,
        columns = stats::setNames(lapply(slices, `[[`, "column"), variables)
      )
    ),
    class = "longsynth_ragged"
  )
  if (ragged) x else expand_ragged(x, "Use {.code ragged = TRUE}.", call)
}

checked_variables <- function(variables, data, keys, call) {
  variables <- variables %||% names(data)
  check_column_names(variables, data, "variables", call, several = TRUE)
  variables <- setdiff(variables, keys)
  if (length(variables) == 0) {
    abort_input("There are no {.arg variables} beside {.arg id} and {.arg time}.", call)
  }
  variables
}

label_values <- function(x) {
  if (is.double(x) && !is.object(x)) {
    trimws(formatC(x, digits = 15, format = "fg"))
  } else {
    as.character(x)
  }
}

align_visits <- function(subject, times, align, time, call) {
  grid <- times[!duplicated(as.double(times))]
  grid <- grid[order(as.double(grid))]
  slot <- match(as.double(times), as.double(grid))
  tied <- which(diff(slot) == 0 & diff(subject) == 0)
  visit <- sequence(tabulate(subject))
  if (align == "visit" || (align == "auto" && (length(tied) || length(grid) > 4 * max(visit)))) {
    return(list(slot = visit, labels = as.character(seq_len(max(visit))), name = "visit"))
  }
  if (length(tied)) {
    abort_input(
      c(
        "A subject has two rows with {.val {time}} {format(times[tied[1]])}.",
        i = "Combine them, or use {.code align = \"visit\"}."
      ),
      call
    )
  }
  list(slot = slot, labels = label_values(grid), name = time, grid = grid)
}

# A column's variables: their `names`, a function to `read` their values, and the `column`'s type.
column_slices_of <- function(x, name, call) {
  if (!is.factor(x) && !is.character(x)) {
    read <- function(rows) matrix(as.double(x)[rows])
    return(list(names = name, read = read, column = list(prototype = prototype_of(x))))
  }
  labels <- if (is.factor(x)) levels(x) else sort(unique(x), method = "radix")
  if (!length(labels) %in% seq_len(limits$levels)) {
    abort_input(
      c(
        "Column {.val {name}} has {length(labels)} categories; it must have 1 to {limits$levels}.",
        i = "Leave it out of {.arg variables}."
      ),
      call
    )
  }
  list(
    names = paste0(name, "=", labels),
    read = function(rows) outer(match(x, labels)[rows], seq_along(labels), `==`) + 0,
    column = list(prototype = prototype_of(x, labels), labels = labels)
  )
}

# Where each of a ragged tensor's values lies in the array.
ragged_cells <- function(index, dim) {
  visits <- index[, 1] + prod(dim[1:2]) * (index[, 2] - 1)
  c(outer(visits, dim[1] * (seq_len(dim[2]) - 1), `+`))
}

# An array with the names and the origin of the tensor `x`.
array_like <- function(values, x) {
  long <- if (inherits(x, "longsynth_ragged")) c(x$long, x["index"]) else attr(x, "long")
  attributes(values) <- list(dim = dim(x), dimnames = dimnames(x))
  if (is.null(long)) {
    values
  } else {
    structure(values, long = long, class = c("longsynth_tensor", "array"))
  }
}

expand_ragged <- function(x, cure, call) {
  check_array_size(dim(x), cure, call)
  values <- rep(NA_real_, prod(dim(x)))
  values[ragged_cells(x$index, dim(x))] <- x$values
  array_like(values, x)
}

#' @export
as.array.longsynth_ragged <- function(x, ...) {
  expand_ragged(x, "Use {.fn as.data.frame} for its visits.", environment())
}

#' @export
dim.longsynth_ragged <- function(x) x$dim

#' @export
dimnames.longsynth_ragged <- function(x) x$dimnames

#' @export
print.longsynth_ragged <- function(x, ...) print_long_tensor(x, x$values, "ragged tensor")

#' @export
print.longsynth_tensor <- function(x, ...) print_long_tensor(x, x, "tensor")

print_long_tensor <- function(x, values, kind) {
  cat(sprintf(
    "A %s %s (%s), with %.0f%% of its cells observed.\nVariables: %s\n",
    format_dim(dim(x)),
    kind,
    paste(mode_names(x), collapse = " x "),
    100 * sum(!is.na(values)) / prod(dim(x)),
    toString(dimnames(x)[[2]], width = 200)
  ))
  invisible(x)
}

#' @rdname long_to_tensor
#' @export
as.data.frame.longsynth_tensor <- function(x, ...) {
  long <- attr(x, "long")
  by_visit <- matrix(aperm(unclass(x), c(3, 1, 2)), ncol = dim(x)[2])
  took_place <- (long$index[, 1] - 1) * dim(x)[3] + long$index[, 2]
  rows <- sort(union(took_place, which(rowSums(!is.na(by_visit)) > 0)))
  slot <- (rows - 1) %% dim(x)[3] + 1
  long$times <- if (is.null(long$grid)) long$times[match(rows, took_place)] else long$grid[slot]
  long_frame(long, (rows - 1) %/% dim(x)[3] + 1, by_visit[rows, , drop = FALSE])
}

#' @rdname long_to_tensor
#' @export
as.data.frame.longsynth_ragged <- function(x, ...) long_frame(x$long, x$index[, 1], x$values)

long_frame <- function(long, subject, values) {
  widths <- vapply(long$columns, function(column) max(1L, length(column$labels)), 1L)
  columns <- Map(
    long$columns,
    split(seq_len(sum(widths)), rep(seq_along(widths), widths)),
    f = function(column, at) {
      restore_column(column, values[, at, drop = FALSE])
    }
  )
  keys <- stats::setNames(list(long$subjects[subject], long$times), c(long$id, long$time))
  columns <- c(keys, columns)
  list2DF(Map(restore_form, columns, long$forms[names(columns)]))
}

# Integers and logicals stay numbers where a fit has made them fractions.
restore_column <- function(column, values) {
  prototype <- column$prototype
  if (!is.null(column$labels)) {
    codes <- max.col(values, "first")
    return(restore_type(if (is.factor(prototype)) codes else column$labels[codes], prototype))
  }
  values <- values[, 1]
  typed <- suppressWarnings(as.vector(values, typeof(prototype)))
  if (identical(as.double(typed), replace(values, is.na(values), NA)) || is.double(prototype)) {
    restore_type(typed, prototype)
  } else {
    values
  }
}
