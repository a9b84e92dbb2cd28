# Turns a cohort's files into the blocks that one data frame of all their rows would give. Only one
# file or block is in memory at a time, and a few numbers for each subject. The rest waits in a
# temporary folder, the spool, which goes when `envir` exits.

# Returns the `cohort`, with the `shell` and `declared` of read_cohort().
file_cohort <- function(paths, declared, least, report, call, envir = parent.frame()) {
  files <- cohort_files(paths, call)
  # `id` marks a CSV file's header, so it is checked before there are columns to check it against.
  check_declared(rlang::set_names(list(NULL), declared$id[1] %||% ""), declared["id"], call)
  spool <- list(dir = withr::local_tempdir("longsynth-", .local_envir = envir), report = report)
  scans <- scan_files(files, declared, spool, call)
  prototype <- common_prototype(scans, call)
  reader <- column_reader(scans, prototype, declared, least, call)
  sorted <- lapply(seq_along(scans), function(i) {
    report(partway("Sorting the files", i - 1, length(scans)))
    withCallingHandlers(
      in_file(scans[[i]]$path, sort_file(scans[[i]], prototype, declared, reader, spool, call)),
      longsynth_row_order = function(message) if (i > 1) invokeRestart("muffleMessage")
    )
  })
  c(
    sorted[[1]][c("shell", "declared")],
    list(cohort = deal_files(scans, sorted, least, spool, call))
  )
}

spool_put <- function(spool, name, x, mode = "wb") {
  sink <- withr::local_connection(file(file.path(spool$dir, name), mode))
  serialize(x, sink, xdr = FALSE)
}

# A list of the first `n` objects under a name.
spool_get <- function(spool, name, n = 1) {
  source <- withr::local_connection(file(file.path(spool$dir, name), "rb"))
  lapply(seq_len(n), function(i) unserialize(source))
}

spool_take <- function(spool, name, n = 1) {
  on.exit(unlink(file.path(spool$dir, name)))
  spool_get(spool, name, n)
}

# Spools each file with rows. A CSV file does not say what type a column has, so where files seem
# to disagree it is read again as text: "<0.5" in one file does not make the others wrong.
scan_files <- function(files, declared, spool, call) {
  scan <- function(i, as_text = character()) {
    spool$report(partway("Reading the files", i - 1, length(files)))
    table <- read_cohort_file(files[[i]], declared$id, as_text, call)
    if (nrow(table) > 0) {
      in_file(files[[i]]$path, scan_table(table, files[[i]]$path, i, declared, spool, call))
    }
  }
  scans <- Filter(length, lapply(seq_along(files), scan))
  if (!length(scans)) {
    abort_input("The files in {.arg data} have no rows.", call)
  }
  check_same_names(scans, call)
  mixed <- mixed_columns(lapply(scans, `[[`, "kinds"))
  lapply(scans, function(first) {
    typed <- mixed[!first$kinds[mixed] %in% c("text", "empty")]
    if (!first$is_csv || !length(typed)) {
      return(first)
    }
    replace(
      scan(first$number, typed),
      "first_types",
      list(vapply(first$prototype[typed], column_type, ""))
    )
  })
}

scan_table <- function(table, path, number, declared, spool, call) {
  check_frame(table, call)
  check_declared(table, declared, call)
  name <- paste0("file-", number)
  spool_put(spool, name, table)
  texts <- Filter(is_text, table[names(table) != declared$id])
  list(
    path = path,
    number = number,
    name = name,
    is_csv = !is_parquet(path),
    kinds = vapply(table, stored_kind, ""),
    prototype = vctrs::vec_slice(table, 0),
    texts = lapply(texts, text_tally, table[[declared$id]])
  )
}

# Spools a file as plain columns, and the order of its rows by subject and time.
sort_file <- function(scan, prototype, declared, reader, spool, call) {
  spooled <- spool_get(spool, scan$name)[[1]]
  table <- without_empty_types(spooled)
  columns <- Map(prototype, table[names(prototype)], f = function(type, x) {
    if (identical(vctrs::vec_slice(x, 0), type)) x else vctrs::vec_cast(x, type)
  })
  read <- read_cohort(
    new_frame(columns, "data.frame", nrow(table)),
    declared,
    1L,
    call,
    reader = reader
  )
  visits <- sort_visits(read$data, read$declared$id, read$declared$time)
  start <- run_starts(visits$counts)
  if (!identical(read$data, spooled)) {
    spool_put(spool, scan$name, read$data)
  }
  spool_put(spool, paste0(scan$name, "-order"), visits$rows)
  ids <- read$data[[declared$id]][visits$rows[first_rows(start)]]
  c(read[c("shell", "declared")], list(ids = ids, counts = visits$counts))
}

# Subjects go to blocks at random, whichever file they are in.
deal_files <- function(scans, sorted, least, spool, call) {
  paths <- vapply(scans, `[[`, "", "path")
  id <- sorted[[1]]$declared$id
  subjects <- join_columns(lapply(sorted, `[`, c("ids", "counts")))
  subjects$file <- rep(seq_along(sorted), vapply(sorted, function(file) length(file$ids), 0L))
  in_order <- subject_order(subjects, paths, id, call)
  counts <- subjects$counts[in_order]
  check_visit_counts(counts, id, call, least)
  place <- order(in_order)
  block <- deal_subjects(counts, block_rows(length(sorted[[1]]$shell$forms)), least)[place]
  rows_before <- c(0, cumsum(rowsum(as.double(subjects$counts), subjects$file)))
  n_pieces <- integer(max(block))
  for (own in split(seq_along(place), subjects$file)) {
    i <- subjects$file[own[1]]
    spool$report(partway("Dealing subjects to blocks", i - 1, length(scans)))
    rows <- spool_take(spool, paste0(scans[[i]]$name, "-order"))[[1]]
    data <- as.list(spool_take(spool, scans[[i]]$name)[[1]])
    whole <- new_block(run_starts(subjects$counts[own]), data, rows, rows + rows_before[i])
    for (members in split(seq_along(own), block[own])) {
      to <- block[own[members[1]]]
      piece <- gathered(block_part(whole, members))[c("start", "data", "origin")]
      spool_put(spool, paste0("pieces-", to), list(piece, place[own[members]]), "ab")
      n_pieces[to] <- n_pieces[to] + 1L
    }
  }
  new_cohort(spooled_blocks(spool, n_pieces, least), counts, subjects$ids, id, function(row) {
    file <- findInterval(row - 1, rows_before)
    sprintf("row %.0f of %s", row - rows_before[file], paths[file])
  })
}

subject_order <- function(subjects, paths, id, call) {
  sorted <- sort_visits(subjects, "ids", "file")
  repeated <- which(sorted$counts > 1)
  if (length(repeated)) {
    at <- sorted$rows[repeated[1] + 0:1]
    example <- format(subjects$ids[at[1]], scientific = FALSE)
    abort_shared_subjects(length(repeated), id, example, paths[subjects$file[at]], call)
  }
  sorted$rows
}

abort_shared_subjects <- function(n, id, example, paths, call) {
  abort_input(
    c(
      "{format_count(n)} {cli::qty(n)}subject{?s} {?is/are} in more than one file.",
      x = "{.field {id}} {.val {example}} is in {.file {paths}}.",
      i = "Put all of a subject's rows in one file. If files number their own subjects, make the
           ids differ."
    ),
    call
  )
}

# Joins each block's pieces once, with its subjects in the order of their ids.
spooled_blocks <- function(spool, n_pieces, least) {
  for (i in seq_along(n_pieces)) {
    spool$report(partway("Joining the blocks", i - 1, length(n_pieces)))
    pieces <- spool_take(spool, paste0("pieces-", i), n_pieces[i])
    block <- join_blocks(lapply(pieces, function(piece) do.call(new_block, piece[[1]])))
    block <- gathered(block_part(block, order(unlist(lapply(pieces, `[[`, 2)))))
    spool_put(spool, paste0("block-", i), block[c("start", "data", "origin")])
  }
  new_blocks(length(n_pieces), report = spool$report, least = least, read = function(i) {
    do.call(new_block, spool_get(spool, paste0("block-", i))[[1]])
  })
}
