# A copy is drawn in parts of whole subjects, each from its own seed, and the parts are joined or
# written to files. Their size depends on the model alone, so neither threads nor workers change it.

part_cells <- 2e6

subject_cells <- function(model) margin_mean(model$layout$clock$visits) * length(model$schema)

copy_size <- function(model, n, given) n %||% given_count(given) %||% model$n_subjects

# The `sizes` of a copy's parts and the subjects `before` each, with what drawing them needs.
plan_parts <- function(model, n, given, call, part_size = NULL) {
  cells <- subject_cells(model)
  # Threads share out subjects, so a part needs many even if each is large.
  most <- part_size %||% ceiling(max(part_cells / cells, min(2048, 10 * part_cells / cells)))
  is_thesis <- inherits(model, "longsynth_thesis")
  if (is_thesis) {
    check_full_method(given, "given", call)
  }
  given <- check_given(given, model, n, call)
  ends <- c(seq(0, n - 1, by = most), n)
  list(
    n = n,
    sizes = diff(ends),
    before = ends[-length(ends)],
    subject_cells = cells,
    given = given,
    rules = if (!is_thesis) drawing_rules(model)
  )
}

# Calls `receive(finish(columns, part), copy, number)` for each part of each copy, in order. The id
# column has the subjects' places in the part. `finish` can run on a worker.
draw_parts <- function(model, plan, nsim, finish, receive, call) {
  report <- local_progress()$report
  n_parts <- length(plan$sizes)
  rules <- plan$rules
  number <- function(i) (i - 1) %% n_parts + 1
  run_tasks(
    nsim * n_parts,
    input = function(i) {
      size <- plan$sizes[number(i)]
      before <- plan$before[number(i)]
      list(size = size, before = before, given = given_rows(plan$given, before + seq_len(size)))
    },
    task = function(part) {
      columns <- if (inherits(model, "longsynth_thesis")) {
        as.list(draw_thesis_copy(model, part$size))
      } else {
        draw_ruled(model, rules, part$size, part$given, call)
      }
      finish(columns, part)
    },
    receive = function(result, i) {
      receive(result, (i - 1) %/% n_parts + 1, number(i))
      report(partway("Drawing", i, nsim * n_parts))
      # What a fit has just left behind is no longer young.
      if (n_parts > 1) release_scratch(full = i == 1)
    },
    batch = part_cells / (plan$subject_cells * plan$sizes[1])
  )
}

draw_copies <- function(model, nsim, n, given = NULL, call = caller_env()) {
  n <- copy_size(model, n, given)
  check_cell_count(
    subject_cells(model) * nsim * n,
    call,
    "Lower {.arg n} or {.arg nsim}, or give a {.arg dir} to write the copies to."
  )
  plan <- plan_parts(model, n, given, call)
  restore <- cohort_restorer(model, n)
  id <- model$declared$id
  copies <- vector("list", nsim)
  parts <- list()
  place_in_copy <- function(columns, part) {
    replace(columns, id, list(columns[[id]] + as.integer(part$before)))
  }
  collect <- function(columns, copy, number) {
    parts[[number]] <<- columns
    if (number == length(plan$sizes)) {
      copies[[copy]] <<- restore(if (number == 1) columns else join_columns(parts), seq_len(n))
      parts <<- list()
    }
  }
  draw_parts(model, plan, nsim, place_in_copy, collect, call)
  copies
}

# A function that gives drawn columns the shape of the real cohort. Their subjects have these
# `places` in a copy of `n`.
cohort_restorer <- function(model, n) {
  schema <- visible_schema(model)
  id <- model$declared$id
  codec <- schema[[id]]$codec
  typed_once <- names(Filter(function(entry) isTRUE(entry$first_row_only), schema))
  shell <- model$shell
  function(columns, places) {
    for (name in typed_once) {
      columns[[name]][duplicated(columns[[id]])] <- NA
    }
    columns[[id]] <- new_ids(codec, n, places)[columns[[id]]]
    restore_frame(new_frame(columns, "data.frame", length(columns[[id]])), shell)
  }
}

# Files get their names only when all are whole, so a run that fails leaves no part of a copy.
write_copies <- function(model, nsim, n, given, dir, format, part_size, call = caller_env()) {
  plan <- plan_parts(model, copy_size(model, n, given), given, call, part_size)
  check_cell_count(plan$subject_cells * plan$sizes[1], call, "Lower {.arg part_size}.")
  names <- part_names(nsim, length(plan$sizes), format, call)
  if (format == "parquet") {
    rlang::check_installed("nanoparquet", "to write Parquet files.", call = call)
  }
  staging <- local_staging_folder(dir, call)
  staged <- file.path(staging, seq_along(unlist(names)))
  restore <- cohort_restorer(model, plan$n)
  as_bytes <- function(columns, part) {
    file_bytes(restore(columns, part$before + seq_len(part$size)), format)
  }
  store <- function(bytes, copy, number) {
    write_bytes(bytes, staged[(copy - 1) * length(plan$sizes) + number], dir, call)
  }
  draw_parts(model, plan, nsim, as_bytes, store, call)
  paths <- lapply(names, function(name) file.path(dir, name))
  lapply(unique(dirname(unlist(paths))), dir.create, showWarnings = FALSE)
  if (!all(suppressWarnings(file.rename(staged, unlist(paths))))) {
    abort_unwritable(dir, call)
  }
  paths
}

# Several copies get a folder each. Names sort in order.
part_names <- function(nsim, n_parts, format, call) {
  if (nsim * n_parts > limits$files) {
    abort_input(
      c(
        "That would be {format_count(nsim * n_parts)} files; the limit is
         {format_count(limits$files)}.",
        i = "Raise {.arg part_size}, or lower {.arg nsim}."
      ),
      call
    )
  }
  numbered <- function(n) formatC(seq_len(n), width = nchar(as.integer(n)), flag = "0")
  files <- sprintf("part-%s-of-%d.%s", numbered(n_parts), n_parts, format)
  if (nsim == 1) list(files) else lapply(paste0("copy-", numbered(nsim)), file.path, files)
}

# A hidden folder inside `dir`, so that renaming never has to copy.
local_staging_folder <- function(dir, call, envir = parent.frame()) {
  if (!rlang::is_string(dir) || is.na(dir) || !nzchar(dir)) {
    abort_input("{.arg dir} must be the path of a folder, not {describe_value(dir)}.", call)
  }
  if (length(list.files(dir))) {
    abort_input(
      c(
        "{.arg dir} is not empty: {.file {dir}}.",
        i = "Give a new or empty folder, so that old and new parts cannot be mixed."
      ),
      call
    )
  }
  staging <- tempfile(".unfinished-", dir)
  if (!dir.create(staging, showWarnings = FALSE, recursive = TRUE)) {
    abort_unwritable(dir, call)
  }
  withr::defer(unlink(staging, recursive = TRUE), envir)
  staging
}

abort_unwritable <- function(dir, call) {
  abort_input(
    c(
      "Files cannot be written to {.arg dir}: {.file {dir}}.",
      i = "Check that it is a folder, that you may write to it and that its disk has room."
    ),
    call
  )
}

# Workers hand back a file's bytes, as they need not share a disk with this process.
file_bytes <- function(frame, format) {
  path <- withr::local_tempfile()
  frame <- as.data.frame(frame)
  if (format == "csv") {
    frame[] <- lapply(frame, function(x) if (inherits(x, "hms")) as.character(x) else x)
    data.table::fwrite(frame, path, scipen = 15, showProgress = FALSE, nThread = thread_count())
  } else {
    frame[] <- lapply(frame, function(x) if (inherits(x, "integer64")) x else unwrapped(x, "value"))
    nanoparquet::write_parquet(frame, path)
  }
  readBin(path, "raw", file.size(path))
}

# A full disk gives only a warning.
write_bytes <- function(bytes, path, dir, call) {
  tryCatch(suppressWarnings(writeBin(bytes, path)), error = function(error) NULL)
  if (!isTRUE(file.size(path) == length(bytes))) {
    abort_unwritable(dir, call)
  }
}
