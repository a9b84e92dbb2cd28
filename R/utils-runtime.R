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

# A progress bar whose `report()` names the stage now running. It shows in interactive use only,
# once the work has taken a few seconds.
local_progress <- function(envir = parent.frame()) {
  if (!rlang::is_interactive()) {
    return(list(report = function(stage) NULL))
  }
  bar <- cli::cli_progress_bar(
    format = "{cli::pb_spin} {cli::pb_status} [{cli::pb_elapsed}]",
    .envir = envir
  )
  list(report = function(stage) cli::cli_progress_update(id = bar, status = stage, .envir = envir))
}
