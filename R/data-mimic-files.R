# Finds a table in a MIMIC folder and reads it a piece at a time: fread() maps its whole
# input into memory, and MIMIC-IV's labevents unpacks to over 10 GB.

mimic_ids <- c("subject_id", "itemid")

# The header comes within this many lines.
header_search_lines <- 100L

check_folder <- function(dir, call) {
  if (!rlang::is_string(dir)) {
    abort_input("{.arg dir} must be the path of a folder, not {describe_value(dir)}.", call)
  }
  if (!dir.exists(dir)) {
    abort_input(
      c(
        "{.arg dir} is not a folder: {.file {dir}}.",
        i = "Give the folder that holds the MIMIC tables."
      ),
      call
    )
  }
}

# Looks in `dir` and then in its subfolders, as MIMIC-IV keeps its tables in hosp/.
find_table <- function(dir, table, call, required = TRUE) {
  pattern <- paste0("^", table, "\\.csv(\\.gz)?$")
  for (folders in list(dir, list.dirs(dir, recursive = FALSE))) {
    paths <- list.files(folders, pattern, full.names = TRUE, ignore.case = TRUE)
    paths <- paths[!dir.exists(paths)]
    if (length(unique(dirname(paths))) > 1) {
      abort_input(
        c(
          "{.arg dir} holds more than one {table} table: {.file {paths}}.",
          i = "Give the folder of one release."
        ),
        call
      )
    }
    if (length(paths)) {
      return(paths[which.min(nchar(paths))])
    }
  }
  if (required) {
    abort_input(
      c(
        "{.file {dir}} has no {.file {paste0(table, '.csv')}} or {.file {paste0(table, '.csv.gz')}},
         in either letter case.",
        i = "Give the unzipped folder of a MIMIC-III or MIMIC-IV release."
      ),
      call
    )
  }
}

# Letter case, spaces and underscores do not tell columns apart.
column_key <- function(names) {
  tolower(gsub("[^A-Za-z0-9]", "", names, perl = TRUE, useBytes = TRUE))
}

# The first line that names the column `key`, with its separator and the number of lines above it.
find_header <- function(path, key, call) {
  lines <- guard_reading(
    readLines(path, header_search_lines, warn = FALSE, skipNul = TRUE),
    path,
    call
  )
  for (row in grep(column_key(key), column_key(lines), fixed = TRUE)) {
    for (sep in c(",", ";", "\t", "|")) {
      keys <- column_key(strsplit(lines[row], sep, fixed = TRUE, useBytes = TRUE)[[1]])
      if (length(keys) > 1 && column_key(key) %in% keys) {
        return(list(line = lines[row], skip = row - 1L, sep = sep, keys = keys))
      }
    }
  }
  problem <- if (length(lines)) "has no header with the column {.val {key}}." else "is empty."
  abort_file(paste("{.file {path}}", problem), call)
}

abort_file <- function(problem, call, envir = parent.frame()) {
  abort_input(c(problem, i = "Use the file as PhysioNet ships it."), call, envir = envir)
}

# A reader's warning means that rows were lost. It is held until the reader has cleaned up.
guard_reading <- function(code, path, call) {
  trouble <- NULL
  note <- function(condition) trouble <<- trouble %||% condition
  result <- tryCatch(
    withCallingHandlers(code, warning = function(warning) {
      note(warning)
      invokeRestart("muffleWarning")
    }),
    error = note
  )
  if (!is.null(trouble)) {
    abort_damaged(path, iconv(conditionMessage(trouble), "UTF-8", "UTF-8", sub = "?"), call)
  }
  result
}

abort_damaged <- function(path, reason, call) {
  abort_file(c("{.file {path}} is damaged, or is not one table.", x = "{reason}"), call)
}

# gzfile() is silent when a download stops early. A whole gzip file ends with the size of its text,
# or of only the last part if it was written in parts, and then that part ends a line.
is_cut_short <- function(path, size, last_byte) {
  source <- withr::local_connection(file(path, "rb", raw = TRUE))
  if (!identical(readBin(source, "raw", 2), as.raw(c(0x1f, 0x8b)))) {
    return(FALSE)
  }
  seek(source, -4, "end")
  stated <- sum(as.integer(readBin(source, "raw", 4)) * 256^(0:3))
  stated != size %% 2^32 && (stated > size || !all(last_byte == charToRaw("\n")))
}

# A data frame with `columns`, and those of `optional` that the file has: integer ids,
# date-times if they are all spelt as in a release, and text. The first of `columns` marks the
# header. `keep` returns the rows of a piece that are wanted.
read_mimic_table <- function(
  path,
  columns,
  call,
  optional = character(),
  keep = identity,
  piece_bytes = 2^25
) {
  header <- find_header(path, columns[1], call)
  columns <- union(columns, optional[column_key(optional) %in% header$keys])
  for (column in columns) {
    count <- sum(header$keys == column_key(column))
    if (count != 1) {
      abort_file(
        "{.file {path}} has {if (count) 'more than one' else 'no'} column {.val {column}}.",
        call
      )
    }
  }
  progress <- local_progress()
  rows <- 0
  pieces <- map_pieces(path, header, piece_bytes, call, function(piece, skip) {
    table <- guard_reading(read_piece(piece, skip, header, columns), path, call)
    rows <<- rows + nrow(table)
    progress$report(paste(basename(path), format_count(rows), "rows"))
    table <- without_empty_rows(table)
    for (name in intersect(columns, mimic_ids)) {
      table[[name]] <- id_column(table, name, list(path = path, call = call))
    }
    keep(table)
  })
  if (rows == 0) {
    abort_file("{.file {path}} has a header but no rows.", call)
  }
  bind_pieces(pieces)
}

# A column that is text in any piece becomes text in all, so that its spellings are judged together.
bind_pieces <- function(pieces) {
  is_text <- Reduce(`|`, lapply(pieces, vapply, is.character, TRUE))
  as_text <- function(x) if (is.character(x)) x else format(x, "%Y-%m-%d %H:%M:%OS6")
  pieces <- lapply(pieces, function(piece) replace(piece, is_text, lapply(piece[is_text], as_text)))
  vctrs::vec_rbind(!!!pieces)
}

without_empty_rows <- function(table) {
  is_empty <- function(x) if (is.character(x)) !nzchar(x) else is.na(x)
  empty <- which(is_empty(table[[1]]))
  empty <- empty[Reduce(`&`, lapply(table, function(x) is_empty(x[empty])))]
  if (length(empty)) vctrs::vec_slice(table, -empty) else table
}

# Ids and times are left for fread() to type, which is much faster. It would take a year of two
# digits at its word, so times that it does not settle are read again as text.
read_piece <- function(piece, skip, header, columns) {
  is_id <- columns %in% mimic_ids
  is_time <- grepl("time$|^dob$", columns)
  table <- read_columns(piece, skip, header, columns, !is_id & !is_time)
  earliest <- as.double(as.POSIXct("1000-01-01", "UTC"))
  is_settled <- function(x) inherits(x, "POSIXct") && !any(unclass(x) < earliest, na.rm = TRUE)
  again <- is_time & !vapply(table, function(x) is.character(x) || is_settled(x), TRUE)
  if (any(again)) {
    table[again] <- read_columns(piece, skip, header, columns, !is_id)[again]
  }
  table
}

read_columns <- function(piece, skip, header, columns, as_text) {
  places <- match(column_key(columns), header$keys)
  table <- data.table::fread(
    file = piece,
    sep = header$sep,
    skip = skip,
    header = TRUE,
    select = places,
    colClasses = list(character = places[as_text]),
    tz = "UTC",
    integer64 = "character",
    na.strings = NULL,
    blank.lines.skip = TRUE,
    encoding = "UTF-8",
    showProgress = FALSE,
    data.table = FALSE,
    nThread = thread_count()
  )
  # fread() starts further down, in silence, if one of the first rows is too long or too short.
  if (!identical(column_key(names(table)), column_key(columns))) {
    stop("A row has another number of fields than the header.")
  }
  rlang::set_names(table, columns)
}

# Calls `read(piece, skip)` on files that each hold the header and the next whole rows of `path`.
map_pieces <- function(path, header, piece_bytes, call, read) {
  source <- withr::local_connection(gzfile(path, "rb"))
  piece <- withr::local_tempfile(fileext = ".csv")
  results <- list()
  carried <- raw()
  repeat {
    block <- guard_reading(readBin(source, "raw", piece_bytes), path, call)
    is_last <- length(block) < piece_bytes
    size <- length(results) * piece_bytes + length(block)
    if (is_last && is_cut_short(path, size, block[length(block)])) {
      abort_damaged(path, "It ends early, as when a download is interrupted.", call)
    }
    end <- if (is_last) length(block) else last_row_end(block, carried)
    withr::with_connection(list(sink = file(piece, "wb")), {
      writeBin(carried, sink)
      writeBin(empty_space_lines(readBin(block, "raw", end)), sink)
    })
    results <- c(results, list(read(piece, if (length(results)) 0L else header$skip)))
    if (is_last) {
      return(results)
    }
    carried <- c(charToRaw(header$line), charToRaw("\n"), block[end + seq_len(length(block) - end)])
  }
}

# fread() skips empty lines, but stops at a line of spaces.
empty_space_lines <- function(bytes) {
  first <- grepRaw("\n ", bytes, fixed = TRUE, all = TRUE) + 1L
  after <- first
  open <- seq_along(first)
  while (length(open)) {
    after[open] <- after[open] + 1L
    open <- open[bytes[after[open]] == charToRaw(" ")]
  }
  blank <- after > length(bytes) | bytes[after] %in% charToRaw("\r\n")
  if (any(blank)) {
    bytes[sequence(after[blank] - first[blank], first[blank])] <- charToRaw("\n")
  }
  bytes
}

# The last line end outside quotes. After a stray quote there is none, and the very last serves.
last_row_end <- function(block, carried) {
  find <- function(mark, bytes, from = 1L) grepRaw(mark, bytes, from, fixed = TRUE, all = TRUE)
  from <- max(1L, length(block) - 2^18)
  ends <- find("\n", block, from)
  quotes <- length(find("\"", carried)) + findInterval(ends, find("\"", block))
  outside <- ends[quotes %% 2 == 0]
  if (length(ends)) max(if (length(outside)) outside else ends) else length(block)
}
