# Finds and reads the Parquet and CSV files of a cohort. R/data-spool.R makes blocks of them.

# The `path` of each file, and the `keys` that folders named like "site=A" give its rows.
cohort_files <- function(paths, call) {
  absent <- paths[is.na(paths) | !file.exists(paths)]
  if (!length(paths) || length(absent)) {
    abort_input(
      c(
        "{.arg data} must be a data frame, or the paths of files or a folder.",
        x = if (length(absent)) "There is no file or folder {.file {absent[1]}}."
      ),
      call
    )
  }
  files <- unlist(
    recursive = FALSE,
    lapply(unname(paths), function(path) {
      if (dir.exists(path)) folder_files(path) else list(list(path = path))
    })
  )
  if (!length(files)) {
    abort_input("{.file {paths}} {?has/have} no Parquet or CSV files.", call)
  }
  files
}

# Spark and Excel start the names of their own files with "_" and "~".
folder_files <- function(dir, keys = list()) {
  names <- sort(list.files(dir, "^[^_~]"), method = "radix")
  unlist(
    recursive = FALSE,
    lapply(names, function(name) {
      path <- file.path(dir, name)
      if (!dir.exists(path)) {
        if (has_shape(name, "(?i)\\.(parquet|pq|[ct]sv(\\.gz)?)$")) {
          list(list(path = path, keys = keys))
        }
      } else if (has_shape(name, "^[^=]+=")) {
        value <- sub("^__HIVE_DEFAULT_PARTITION__$", "", utils::URLdecode(sub("^[^=]+=", "", name)))
        folder_files(path, replace(keys, sub("=.*", "", name), value))
      }
    })
  )
}

is_parquet <- function(path) identical(readBin(path, "raw", 4), charToRaw("PAR1"))

# Ends an input error with `hint`, after its own advice or in place of it.
with_hint <- function(code, hint, keep_advice = TRUE) {
  withCallingHandlers(code, longsynth_error = function(error) {
    error$body <- c(error$body[keep_advice | rlang::names2(error$body) != "i"], i = hint)
    stop(error)
  })
}

in_file <- function(path, code) with_hint(code, cli::format_inline("The file is {.file {path}}."))

# A CSV file's columns that are named in `as_text` are left as they are written.
read_cohort_file <- function(file, id, as_text, call) {
  path <- file$path
  table <- with_hint(
    if (guard_reading(is_parquet(path), path, call)) {
      read_parquet_file(path, id, call)
    } else {
      read_csv_file(path, id, as_text, call)
    },
    "Each file must be one table, in Parquet or CSV, with the column that `id` names.",
    keep_advice = FALSE
  )
  keys <- lapply(file$keys[!names(file$keys) %in% names(table)], rep, nrow(table))
  new_frame(c(as.list(table), keys), "data.frame", nrow(table))
}

read_parquet_file <- function(path, id, call) {
  rlang::check_installed("nanoparquet", "to read Parquet files.", call = call)
  table <- guard_reading(nanoparquet::read_parquet(path), path, call)
  ids <- table[[id]]
  if (identical(class(ids), "numeric") && any(abs(ids) >= 2^53, na.rm = TRUE)) {
    rlang::check_installed("bit64", "to read ids of over 15 digits.", call = call)
    exactly <- nanoparquet::parquet_options(read_int64_type = "integer64")
    table[[id]] <- as.character(nanoparquet::read_parquet(path, id, exactly)[[1]])
  }
  table
}

read_csv_file <- function(path, id, as_text, call, piece_bytes = 2^25) {
  header <- find_header(path, id, call)
  bytes <- min(piece_bytes, 2^16 + 20 * file.size(path))
  pieces <- map_pieces(path, header, bytes, call, function(piece, skip) {
    guard_reading(read_csv_piece(piece, skip, header, id, as_text), path, call)
  })
  in_file(path, check_unique_names(pieces[[1]], "data", call))
  kinds <- lapply(pieces, function(piece) vapply(piece, stored_kind, ""))
  mixed <- mixed_columns(kinds)
  if (length(mixed)) {
    return(read_csv_file(path, id, c(as_text, mixed), call, piece_bytes))
  }
  table <- vctrs::vec_rbind(!!!lapply(pieces, without_empty_types))
  # R and pandas write row names under no heading, and spreadsheets add empty columns.
  places <- seq_along(table)
  is_unnamed <- names(table) == paste0("V", places) & header$keys[places] %in% c("", NA)
  table <- table[!is_unnamed | (places > 1 & vapply(table, stored_kind, "") != "empty")]
  table[] <- lapply(table, function(x) if (is.character(x)) csv_text(x) else x)
  rlang::set_names(table, csv_text(names(table)))
}

read_csv_piece <- function(piece, skip, header, id, as_text) {
  read <- function(...) {
    data.table::fread(
      file = piece,
      sep = header$sep,
      skip = skip,
      header = TRUE,
      integer64 = "character",
      na.strings = c("NA", ""),
      blank.lines.skip = TRUE,
      logical01 = FALSE,
      tz = "UTC",
      encoding = "UTF-8",
      showProgress = FALSE,
      data.table = FALSE,
      nThread = thread_count(),
      ...
    )
  }
  classes <- if (length(as_text)) list(character = as_text)
  table <- read(keepLeadingZeros = TRUE, colClasses = classes)
  if (header$sep != "," && any(vapply(table, has_decimal_commas, TRUE))) {
    table <- read(keepLeadingZeros = TRUE, colClasses = classes, dec = ",")
    typed <- !names(table) %in% c(as_text, id)
    table[typed] <- lapply(table[typed], without_thousands_points)
  }
  # fread() starts further down, in silence, if one of the first rows is too long or too short.
  if (!column_key(id) %in% column_key(names(table))) {
    stop("A row has another number of fields than the header.")
  }
  # Keeping the zeros of codes such as 007 can also keep fread() from reading dates.
  is_dated <- function(x) is.character(x) && has_shape(x[which.min(is.na(x))][1], "^\\d{4}-\\d\\d-")
  dated <- which(vapply(table, is_dated, TRUE) & !names(table) %in% as_text)
  if (length(dated)) {
    table[dated] <- read(keepLeadingZeros = FALSE, select = unname(dated))
  }
  table[] <- lapply(table, function(x) if (inherits(x, "IDate")) .Date(as.double(x)) else x)
  table
}

# Three digits after a comma could also be thousands.
has_decimal_commas <- function(x) {
  text <- if (is.character(x)) stats::na.omit(utils::head(x, 1000))
  all(has_shape(text, number_pattern(",", "."))) && any(has_shape(text, ",(\\d\\d?|\\d{4,})$"))
}

# Beside decimal commas, 1.898 is a whole number.
without_thousands_points <- function(x) {
  text <- if (is.character(x)) x[!is.na(x)]
  is_grouped <- any(has_shape(text, "\\.")) && all(has_shape(text, number_pattern(",", ".")))
  if (is_grouped) {
    suppressWarnings(as.double(chartr(",", ".", gsub(".", "", x, fixed = TRUE))))
  } else {
    x
  }
}

# Text that is not UTF-8 comes from Windows. fread() leaves quotes doubled.
csv_text <- function(x) {
  distinct <- unique(x)
  text <- distinct
  is_foreign <- !validUTF8(text)
  text[is_foreign] <- iconv(text[is_foreign], "CP1252", "UTF-8", sub = "?")
  text <- gsub("\"\"", "\"", text, fixed = TRUE)
  if (identical(text, distinct)) x else text[match(x, distinct)]
}

# What must agree between the files that hold a column. An empty one agrees with any.
stored_kind <- function(x) {
  if (anyNA(x[1]) && all(is.na(x))) {
    return("empty")
  }
  if (!length(x)) {
    "empty"
  } else if (is_text(x)) {
    "text"
  } else {
    sub("integer", "number", column_type(x))
  }
}

# `kinds` has each table's stored_kind() by column.
mixed_columns <- function(kinds) {
  kinds <- do.call(cbind, lapply(kinds, `[`, names(kinds[[1]])))
  rownames(kinds)[apply(kinds, 1, function(kind) length(setdiff(kind, "empty")) > 1)]
}

# An empty column takes its type from the other tables.
without_empty_types <- function(table) {
  is_empty <- vapply(table, stored_kind, "") == "empty"
  table[is_empty] <- list(vctrs::unspecified(nrow(table)))
  table
}
