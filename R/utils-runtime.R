thread_count <- function() {
  threads <- getOption("longsynth.threads", 2L)
  check_whole_number(threads, 1, 1024, arg = "options(longsynth.threads)", call = NULL)
  as.integer(threads)
}

# Names a family of C random streams, so that set.seed() governs them.
draw_seed <- function() sample.int(.Machine$integer.max, 2L, replace = TRUE)

# With a seed, the caller's random stream is restored when `envir` exits.
local_optional_seed <- function(seed, envir = parent.frame()) {
  if (!is.null(seed)) withr::local_seed(seed, .local_envir = envir)
}

# Beside a large cohort, R would let the garbage of many blocks pile up. Collecting only the young
# objects takes a few milliseconds.
release_scratch <- function(full = FALSE) invisible(gc(verbose = FALSE, full = full))

# A progress bar whose `report()` names the stage now running. It shows in interactive use only,
# once the work has taken a few seconds.
local_progress <- function(envir = parent.frame()) {
  if (!rlang::is_interactive()) {
    return(list(report = report_nothing))
  }
  bar <- cli::cli_progress_bar(
    format = "{cli::pb_spin} {cli::pb_status} {if (!is.na(cli::pb_total)) cli::pb_bar} \\
              [{cli::pb_elapsed}]",
    auto_terminate = FALSE,
    .envir = envir
  )
  shows_at <- Sys.time() + getOption("cli.progress_show_after", 2)
  shown <- ""
  report <- function(stage) {
    # A new stage is drawn at once, as the next report may be long in coming.
    words <- gsub("[0-9]", "", as.vector(stage))
    is_new <- words != shown && Sys.time() >= shows_at
    shown <<- words
    cli::cli_progress_update(
      id = bar,
      set = attr(stage, "done") %||% 0,
      total = attr(stage, "total") %||% NA,
      status = as.vector(stage),
      force = is_new,
      .envir = envir
    )
  }
  list(report = with_stand_in(report, function(report) report_nothing))
}

report_nothing <- function(stage) NULL

# A stage whose length is known, so that the bar can show how far it has come.
partway <- function(stage, done, total) structure(stage, done = done, total = total)
