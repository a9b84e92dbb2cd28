# Gives the text of a MIMIC table its types. `file` is a list of the `path` and the user's `call`.

file_cure <- paste(
  "Use the file as PhysioNet ships it, or write dates like 2150-01-31 09:30:00 and numbers like",
  "1234.5."
)

abort_column <- function(file, name, value, wanted) {
  found <- if (is.na(value) || !nzchar(value)) "an empty field" else "{.val {value}}"
  abort_input(
    c(
      paste("Column {.val {name}} of {.file {file$path}} has", found, "in place of {wanted}."),
      i = file_cure
    ),
    file$call
  )
}

parse_column <- function(table, name, file) {
  x <- table[[name]]
  if (inherits(x, "POSIXct")) {
    return(list(type = "date-time", values = x))
  }
  parse_text(x, name, file$call, file_cure)
}

# `shape` only serves to find the value at fault.
typed_column <- function(table, name, file, types, shape, wanted) {
  parsed <- parse_column(table, name, file)
  if (!parsed$type %in% types) {
    text <- bare_text(unique(table[[name]]))
    text <- text[!is.na(text)]
    if (length(text)) {
      abort_column(file, name, text[which.min(has_shape(text, shape))], wanted)
    }
    return(rep(NA_real_, nrow(table)))
  }
  # MIMIC's years run from 2100 to past 2200, so two digits cannot hold them.
  if (isTRUE(parsed$spelling$day$short_year)) {
    abort_column(
      file,
      name,
      table[[name]][which.min(is.na(parsed$values))],
      "a year of four digits"
    )
  }
  as.double(parsed$values) * if (parsed$type == "date") 86400 else 1
}

number_column <- function(table, name, file) {
  typed_column(table, name, file, "number", number_shape, "a number")
}

id_column <- function(table, name, file) {
  if (is.integer(table[[name]]) && !anyNA(table[[name]])) {
    return(table[[name]])
  }
  table[[name]] <- as.character(table[[name]])
  ids <- typed_column(table, name, file, "number", number_shape, "an id")
  wrong <- is.na(ids) | ids != trunc(ids) | abs(ids) > .Machine$integer.max
  if (any(wrong)) {
    abort_column(file, name, table[[name]][which.max(wrong)], "an id")
  }
  as.integer(ids)
}

# Seconds since 1970.
time_column <- function(table, name, file, complete = TRUE) {
  seconds <- typed_column(table, name, file, c("date", "date-time"), date_shape, "a date")
  if (complete && anyNA(seconds)) {
    abort_column(file, name, table[[name]][which.max(is.na(seconds))], "a date")
  }
  seconds
}

# Labels that differ only in letter case or spaces are one level, in its commonest spelling.
category_column <- function(table, name, file) {
  rows <- vctrs::vec_group_id(table[[name]])
  text <- vctrs::vec_unique(table[[name]])
  if (!all(validUTF8(text))) {
    abort_input(
      c("Column {.val {name}} of {.file {file$path}} is not UTF-8 text.", i = "Save it as UTF-8."),
      file$call
    )
  }
  text <- blanks_as_missing(trimws(gsub("[ \u00a0]+", " ", text)))
  text[text %in% "NA"] <- NA
  counts <- rowsum(tabulate(rows, length(text)), match(text, text), reorder = FALSE)
  spellings <- setdiff(unique(text)[order(-counts)], NA)
  levels <- sort(spellings[!duplicated(toupper(spellings))], method = "radix")
  factor(levels[match(toupper(text), toupper(levels))], levels)[rows]
}

any_column <- function(table, name, file) {
  parsed <- parse_column(table, name, file)
  if (parsed$type == "text") category_column(table, name, file) else parsed$values
}
