#' Sparse tensors
#'
#' Makes a tensor from a list of its entries. Memory and the time that [gcp()] takes follow the
#' entries, not the dimensions.
#'
#' @param index A matrix or data frame with one row per entry and one column per mode. Positions
#'   count from 1. A factor or text column gives its mode's names.
#' @param values The value of each entry, which can be `NA`; or one value for all.
#' @param dim The size of each mode. By default, its largest position.
#' @param absent What the cells that are not listed are: `"zero"` or `"missing"`.
#' @param dimnames Names for the rows of each mode, as for an array.
#' @returns A tensor of class `longsynth_sparse`, with [dim()], [dimnames()], [as.array()] and
#'   [as.data.frame()] methods.
#' @seealso [long_to_tensor()] for subjects with repeated visits.
#' @references
#' Kolda, T. G. and Bader, B. W. (2009). Tensor decompositions and applications. *SIAM Review*,
#' 51(3), 455--500.
#' @examples
#' x <- sparse_tensor(rbind(c(1, 1, 2), c(3, 2, 1)), c(4, 1), dim = c(3, 2, 2))
#' x
#' as.data.frame(x)
#'
#' cells <- as.data.frame(Titanic)
#' cells <- cells[cells$Freq > 0, ]
#' gcp(sparse_tensor(cells[1:4], cells$Freq), rank = 2, loss = "poisson")
#' @export
sparse_tensor <- function(
  index,
  values,
  dim = NULL,
  absent = c("zero", "missing"),
  dimnames = NULL
) {
  call <- environment()
  absent <- rlang::arg_match(absent)
  positions <- read_positions(if (!missing(index)) index, call)
  n <- nrow(positions$index)
  if (
    missing(values) || !(is.numeric(values) || is.logical(values)) || !length(values) %in% c(1, n)
  ) {
    abort_input(
      "{.arg values} must have a number for each of the {n} row{?s} of {.arg index}.",
      call
    )
  }
  dim <- checked_sparse_dim(dim, positions, call)
  sorted <- sorted_cells(dim, positions$index)
  check_distinct_cells(sorted, call)
  given <- sorted$order
  structure(
    list(
      index = unname(positions$index[given, , drop = FALSE]),
      values = rep_len(as.double(values), n)[given],
      given = given,
      dim = dim,
      dimnames = checked_dimnames(dimnames %||% positions$dimnames, dim, call),
      absent = absent
    ),
    class = "longsynth_sparse"
  )
}

read_positions <- function(index, call) {
  if (!is.data.frame(index) && !is.matrix(index)) {
    abort_input(
      "{.arg index} must be a matrix or data frame with one row per entry, not
       {describe_value(index)}.",
      call
    )
  }
  check_tensor_dim(rep(1, ncol(index)), "index", call)
  modes <- seq_len(ncol(index))
  columns <- if (is.matrix(index)) lapply(modes, function(mode) index[, mode]) else as.list(index)
  columns <- lapply(unname(columns), function(column) {
    if (is.character(column)) factor(column, unique(column)) else column
  })
  dimnames <- stats::setNames(lapply(columns, levels), if (is.data.frame(index)) names(index))
  columns <- lapply(columns, function(column) if (is.factor(column)) as.integer(column) else column)
  largest <- vapply(modes, FUN.VALUE = 0, function(mode) {
    check_positions(columns[[mode]], .Machine$integer.max, mode, call)
  })
  is_plain <- is.integer(index) && !is.object(index)
  list(
    index = if (is_plain) index else do.call(cbind, lapply(columns, as.integer)),
    largest = largest,
    dimnames = if (is.data.frame(index) || any(lengths(dimnames) > 0)) dimnames
  )
}

# Returns the largest.
check_positions <- function(positions, size, mode, call) {
  largest <- if (is.numeric(positions)) max(positions, 0)
  fine <- isTRUE(largest <= size) &&
    min(positions, 1) == 1 &&
    (is.integer(positions) || all(positions == trunc(positions)))
  if (!fine) {
    inside <- if (is.numeric(positions)) positions >= 1 & positions <= size & positions %% 1 == 0
    for (row in max(1, which.min(inside %in% TRUE))) {
      abort_input(
        c(
          "Row {row} of {.arg index} has {format(positions[row])} for mode {mode}.",
          i = "Positions are whole numbers from 1 to {format_count(size)}."
        ),
        call
      )
    }
  }
  largest
}

checked_sparse_dim <- function(dim, positions, call) {
  largest <- positions$largest
  dim <- dim %||% pmax(largest, if (is.null(positions$dimnames)) 0 else lengths(positions$dimnames))
  most <- .Machine$integer.max
  if (length(dim) != length(largest) || !all(vapply(dim, is_whole_number, TRUE, 1, most))) {
    abort_input(
      "{.arg dim} must give a size from 1 to {format_count(most)} for each of the
       {length(largest)} columns of {.arg index}.",
      call
    )
  }
  for (mode in which(largest > unlist(dim))) {
    check_positions(positions$index[, mode], dim[[mode]], mode, call)
  }
  as.integer(unlist(dim))
}

check_distinct_cells <- function(sorted, call) {
  if (length(sorted$repeated)) {
    rows <- sorted$order[sorted$repeated[1] + 0:1]
    abort_input(
      c(
        sprintf("Rows %d and %d of {.arg index} are the same cell.", rows[1], rows[2]),
        i = "Combine their values, for example with {.fn aggregate}."
      ),
      call
    )
  }
}

checked_dimnames <- function(dimnames, dim, call) {
  if (is.null(dimnames)) {
    return(NULL)
  }
  if (
    !is.list(dimnames) ||
      length(dimnames) != length(dim) ||
      any(lengths(dimnames) > 0 & lengths(dimnames) != dim)
  ) {
    abort_input(
      "{.arg dimnames} must be a list with no names, or {dim} names, for the modes.",
      call
    )
  }
  lapply(dimnames, function(names) if (length(names)) as.character(names))
}

#' @export
dim.longsynth_sparse <- function(x) x$dim

#' @export
dimnames.longsynth_sparse <- function(x) x$dimnames

#' @export
print.longsynth_sparse <- function(x, ...) {
  cat(sprintf(
    "A sparse %s tensor with %s entries; absent cells are %s.\n",
    format_dim(dim(x)),
    format_count(length(x$values)),
    x$absent
  ))
  invisible(x)
}

format_dim <- function(dim) paste(format_count(dim), collapse = " x ")

mode_names <- function(x) {
  names <- names(dimnames(x)) %||% character(length(dim(x)))
  make.unique(ifelse(nzchar(names), names, paste0("mode", seq_along(names))))
}

check_array_size <- function(dim, cure, call = caller_env()) {
  if (prod(dim) > gcp_limits$array) {
    abort_input(
      c(
        "An array of {format_dim(dim)} would pass the limit of {format_count(gcp_limits$array)}
         cells.",
        i = cure
      ),
      call
    )
  }
}

#' @export
as.array.longsynth_sparse <- function(x, ...) {
  check_array_size(dim(x), "Use {.fn as.data.frame} for its entries.")
  blank <- if (x$absent == "zero") 0 else NA_real_
  replace(array(blank, dim(x), dimnames(x)), x$index, x$values)
}

#' @export
as.data.frame.longsynth_sparse <- function(x, ...) {
  as_given <- order(x$given)
  columns <- lapply(seq_along(dim(x)), function(mode) {
    rows <- x$index[as_given, mode]
    labels <- dimnames(x)[[mode]]
    if (is.null(labels)) rows else factor(labels, unique(labels))[rows]
  })
  list2DF(stats::setNames(
    c(columns, list(x$values[as_given])),
    make.unique(c(mode_names(x), "value"))
  ))
}
