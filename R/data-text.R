# Numbers, dates and date-times held as text: parse_text() reads them, spell_values() writes them.

# A text column is recognised from this many of its values.
text_sample_size <- 200L

# Missing among numbers or dates. Among words, any of these could be a category.
missing_markers <- c("NA", "N/A", "#N/A", "NAN", "NULL", ".", "-", "?")

# `x` is a character vector or a factor. Returns a list of
# * `type`: "number", "date", "date-time" or "text";
# * `values`: doubles, a Date or a POSIXct in UTC; for text, `x` with its blanks missing;
# * `spelling`: for spell_values(), a plain list that holds none of the values; NULL for text.
# An ambiguous column is an error, in which `cure` replaces the advice to convert the column in R.
parse_text <- function(x, name, call = caller_env(), cure = NULL) {
  refuse <- function(problem, value, advice) {
    abort_input(
      c(paste("Column {.val {name}} has {.val {value}},", problem), i = cure %||% advice),
      call
    )
  }
  spread <- seq(1, length(x), length.out = min(length(x), text_sample_size))
  if (!is.null(text_reader(bare_text(as.character(x[spread]))))) {
    distinct <- if (is.factor(x)) levels(droplevels(x)) else unique(as.vector(x))
    text <- bare_text(distinct)
    present <- !is.na(text)
    reader <- if (any(present)) text_reader(text)
    parsed <- if (!is.null(reader)) reader(text[present], refuse)
    if (!is.null(parsed)) {
      values <- parsed$values[match(x, distinct[present])]
      return(list(type = parsed$spelling$type, values = values, spelling = parsed$spelling))
    }
  }
  list(type = "text", values = blanks_as_missing(x), spelling = NULL)
}

# The inverse of parse_text(), for any values of the same type. Missing values become NA.
spell_values <- function(values, spelling) {
  values <- as.double(values)
  distinct <- unique(values[is.finite(values)])
  spell <- if (spelling$type == "number") spell_numbers else spell_dates
  if (length(distinct) == 0) {
    return(rep(NA_character_, length(values)))
  }
  spell(distinct, spelling)[match(values, distinct)]
}

# The reader for the shape that all of `text` has, if there is one.
text_reader <- function(text) {
  text <- text[!is.na(text)]
  if (all(has_shape(text, number_shape))) {
    read_numbers
  } else if (all(has_shape(text, date_shape))) {
    read_dates
  }
}

# Patterns see bytes, so that text in any encoding, valid or not, is simply not a match.
has_shape <- function(text, pattern) grepl(pattern, text, perl = TRUE, useBytes = TRUE)

# The groups that `pattern` names, as a list of character vectors. Absent groups are "".
capture_groups <- function(text, pattern) {
  found <- regexpr(pattern, text, perl = TRUE, useBytes = TRUE)
  start <- attr(found, "capture.start")
  end <- start + attr(found, "capture.length") - 1L
  lapply(rlang::set_names(setdiff(colnames(start), "")), function(group) {
    substr(text, start[, group], end[, group])
  })
}

# ASCII white space, and the no-break spaces of spreadsheets in UTF-8.
space_shape <- "(?:[ \\t\\r\\n]|\\xc2\\xa0|\\xe2\\x80\\xaf)"

# Trimmed, with plain spaces and minus signs, and NA for blanks and missing markers.
bare_text <- function(text) {
  odd <- which(has_shape(text, "^ | $|  |[^ -~]"))
  clean <- enc2utf8(text[odd])
  swaps <- c(" ", "", "-")
  patterns <- c(paste0(space_shape, "+"), "^ | $", "\\xe2\\x88\\x92")
  for (i in seq_along(swaps)) {
    clean <- gsub(patterns[i], swaps[i], clean, perl = TRUE, useBytes = TRUE)
  }
  text[odd] <- clean
  markers <- paste0("\\Q", missing_markers, "\\E", collapse = "|")
  text[has_shape(text, paste0("^(?i:", markers, ")?$"))] <- NA
  text
}

blanks_as_missing <- function(x) {
  is_blank <- function(text) has_shape(text, paste0("^", space_shape, "*$"))
  if (is.factor(x)) {
    levels(x)[is_blank(levels(x))] <- NA
  } else {
    distinct <- unique(as.vector(x))
    blanks <- distinct[is_blank(distinct)]
    if (length(blanks)) x[x %in% blanks] <- NA
  }
  x
}

most_common <- function(x) {
  distinct <- unique(x)
  distinct[which.max(tabulate(match(x, distinct)))]
}
