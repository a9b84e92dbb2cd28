# Settles each column's type and reading from the scans of all files (R/data-spool.R).

# The distinct `values` that could spell numbers or times, and their `subjects`. Of a column with
# words in it a few are enough to say so, which keeps free text out of memory.
text_tally <- function(x, subject) {
  text <- as.character(x)
  values <- unique(text[!is.na(text)])
  bare <- bare_text(sub(limit_sign, "", values, useBytes = TRUE))
  is_word <- !is.na(bare) & !has_shape(bare, number_shape) & !has_shape(bare, date_shape)
  has_typos <- any(is_word) && sum(!is_word) > max(max_codes, 10 * sum(is_word))
  if (any(is_word) && !is.ordered(x)) {
    values <- c(values[is_word][1], utils::head(values[!is_word], text_sample_size))
  }
  list(
    values = values,
    subjects = subjects_with(text, values, subject),
    word = if (any(is_word)) values[1],
    has_typos = has_typos
  )
}

abort_disagreement <- function(problem, cure, call, envir = parent.frame()) {
  abort_input(c("The files' columns disagree.", x = problem, i = cure), call, envir = envir)
}

check_same_names <- function(scans, call) {
  for (scan in scans[-1]) {
    for (pair in list(list(scans[[1]], scan), list(scan, scans[[1]]))) {
      extra <- setdiff(names(pair[[1]]$kinds), names(pair[[2]]$kinds))
      if (length(extra)) {
        abort_disagreement(
          "{.file {pair[[1]]$path}} has {.val {extra}}, but {.file {pair[[2]]$path}} does not.",
          "Give every file the same columns, in any order.",
          call
        )
      }
    }
  }
}

# A frame with no rows whose columns can hold those of every file.
common_prototype <- function(scans, call) {
  columns <- lapply(rlang::set_names(names(scans[[1]]$kinds)), function(name) {
    holders <- Filter(function(scan) scan$kinds[[name]] != "empty", scans)
    first <- c(holders, scans)[[1]]
    common <- first$prototype[[name]]
    for (scan in holders[-1]) {
      own <- scan$prototype[[name]]
      if (identical(own, common)) {
        next
      }
      common <- if (
        scan$kinds[[name]] == first$kinds[[name]] && is.ordered(own) == is.ordered(common)
      ) {
        tryCatch(vctrs::vec_ptype2(common, own), vctrs_error = function(error) NULL)
      }
      if (is.null(common)) {
        abort_disagreement(
          "{.val {name}} has type {column_type(first$prototype[[name]])} in {.file {first$path}},
           and {column_type(own)} in {.file {scan$path}}.",
          "Give it one type in every file, and if it is ordered, the same levels.",
          call
        )
      }
    }
    common
  })
  new_frame(columns, "data.frame", 0)
}

# Stands in for read_column(). How text is read is settled once, from all files: one alone might not
# show whether the day or the month comes first, or how many subjects share a label.
column_reader <- function(scans, prototype, declared, least, call) {
  texts <- setdiff(names(Filter(is_text, prototype)), declared$id)
  readings <- lapply(rlang::set_names(texts), function(name) {
    role <- if (name %in% c(declared$time, declared$follow_up)) "time" else "value"
    reading <- read_tallies(scans, prototype[[name]], name, role, least, call)
    if (is_text(reading$values)) {
      check_mixed_text(scans, name, call)
      warn_typos(scans, name, call)
    } else if (all(vapply(scans, `[[`, TRUE, "is_csv")) && !length(reading$form$limits)) {
      # In a CSV file everything is text, so it does not have to come back as such.
      reading$form[c("spelling", "limits", "factor")] <- NULL
    }
    reading
  })
  function(x, name, role) {
    reading <- readings[[name]]
    if (is.null(reading)) {
      return(read_column(x, name, role, function(...) FALSE, call))
    }
    values <- if (is_text(reading$values)) {
      blanks_as_missing(x)
    } else {
      reading$values[match(as.character(x), reading$text)]
    }
    list(values = values, form = reading$form)
  }
}

read_tallies <- function(scans, prototype, name, role, least, call) {
  gather <- function(part) unlist(lapply(scans, function(scan) scan$texts[[name]][[part]]))
  all <- as.character(gather("values"))
  text <- unique(all)
  subjects <- c(rowsum(as.double(gather("subjects")), match(all, text)))
  is_shared <- function(x, values) least == 1 | values %in% x[subjects >= least]
  x <- if (is.factor(prototype)) {
    factor(text, levels(prototype), ordered = is.ordered(prototype))
  } else {
    text
  }
  read <- with_hint(read_column(x, name, role, is_shared, call), "Then save the files again.")
  c(read, list(text = text))
}

# Words in one file and only numbers in another can be codes, such as 1, 2 and "unknown". They are
# not taken for codes unless the files have some in common.
check_mixed_text <- function(scans, name, call) {
  is_typed <- vapply(scans, function(scan) name %in% names(scan$first_types), TRUE)
  if (!any(is_typed)) {
    return()
  }
  values <- function(scans) unique(unlist(lapply(scans, function(scan) scan$texts[[name]]$values)))
  types <- vapply(scans[is_typed], function(scan) scan$first_types[[name]], "")
  typed <- values(scans[is_typed])
  are_codes <- all(types %in% c("integer", "logical")) && length(typed) <= max_codes
  if (
    name_has(name, c("number", "code")) || (are_codes && any(typed %in% values(scans[!is_typed])))
  ) {
    return()
  }
  has_word <- function(scan) !is.null(scan$texts[[name]]$word)
  is_other <- function(scan) {
    !identical(scan$first_types[name], scans[is_typed][[1]]$first_types[name])
  }
  other <- Find(has_word, scans) %||% Find(is_other, scans)
  other$example <- c(other$texts[[name]]$word, other$texts[[name]]$values)[1]
  abort_disagreement(
    "{.val {name}} has type {types[1]} in {.file {scans[is_typed][[1]]$path}}, but
     {.file {other$path}} has {.val {other$example}}.",
    "Correct or blank such values. To keep them as labels, use Parquet files that hold text.",
    call
  )
}

# Whoever reads a data frame can see its types, but those of a CSV file never show.
warn_typos <- function(scans, name, call) {
  scan <- Find(function(scan) scan$is_csv && isTRUE(scan$texts[[name]]$has_typos), scans)
  if (!is.null(scan) && !name_has(name, c("number", "code"))) {
    cli::cli_warn(
      c(
        "Column {.val {name}} is read as text, because {.file {scan$path}} has
         {.val {scan$texts[[name]]$word}} among its numbers or dates.",
        i = "Unless the column holds codes, correct or blank such values."
      ),
      class = "longsynth_read_as_text",
      call = call
    )
  }
}
