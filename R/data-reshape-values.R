# Columns of several types share the one value column of an event table, and get their types back.

# The `values` of `columns` end to end and, unless those show them, their `types` as empty vectors.
pool_values <- function(columns) {
  types <- slice_columns(columns, 0L)
  if (all(vapply(types, identical, TRUE, types[[1]]))) {
    values <- vctrs::list_unchop(unname(columns))
    return(list(
      values = vctrs::vec_restore(values, types[[1]]),
      types = if (is_text(values)) types
    ))
  }
  is_plain_number <- function(x) !is.object(x) && (is.numeric(x) || is.logical(x))
  pool <- if (all(vapply(types, is_plain_number, TRUE))) as.double else values_as_text
  list(values = unlist(lapply(columns, pool), use.names = FALSE), types = types)
}

# Text that reads back as the same values; date-times to the microsecond.
values_as_text <- function(x) {
  if (is_text(x) || inherits(x, "integer64") || !is.double(x) && !is.object(x)) {
    return(as.character(x))
  }
  number <- as.double(unclass(x))
  if (inherits(x, c("Date", "POSIXct"))) {
    fraction <- if (any(number %% 1 != 0, na.rm = TRUE)) ".000000"
    model <- paste0("2000-01-01", if (inherits(x, "POSIXct")) paste0(" 00:00:00", fraction, "Z"))
    return(spell_values(number, parse_text(model, "")$spelling))
  }
  distinct <- unique(number[!is.na(number)])
  text <- sprintf("%.15g", distinct)
  inexact <- as.double(text) != distinct
  text[inexact] <- sprintf("%.17g", distinct[inexact])
  text[match(number, distinct)]
}

# One variable's values, in the type that pool_values() noted if they still fit it.
unpool_values <- function(x, type, label, call) {
  restored <- if (!is.null(type) && (is_text(x) || !is.object(x))) {
    restore_values(x, type, label, call)
  }
  if (!is.null(restored) && identical(is.na(restored), is.na(x))) {
    return(restored)
  }
  if (is_text(x)) infer_type(x, label, call) else x
}

infer_type <- function(x, label, call) {
  parsed <- parse_text(x, label, call)
  x <- parsed$values
  if (parsed$type == "text" && all(x %in% c("TRUE", "FALSE", NA))) {
    as.logical(x)
  } else if (is.factor(x) && !is.ordered(x)) {
    droplevels(x)
  } else {
    x
  }
}

# Values that do not fit `type` become NA.
restore_values <- function(x, type, label, call) {
  x <- as.vector(x)
  if (inherits(type, "integer64")) {
    return(vctrs::vec_restore(methods::as(x, "integer64"), type))
  }
  if (is.factor(type)) {
    x <- match(x, levels(type))
  } else if (inherits(type, c("Date", "POSIXct")) && is.character(x)) {
    x <- unclass(parse_text(x, label, call)$values)
  }
  data <- suppressWarnings(as.vector(x, typeof(type)))
  if (is.double(x)) {
    data[data != x] <- NA
  }
  attributes(data) <- attributes(type)[names(attributes(type)) != "names"]
  data
}
