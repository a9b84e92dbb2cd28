# Real worker processes load the installed package, so they cannot test one that is only sourced.
local_workers <- function(envir = parent.frame()) {
  skip_on_cran()
  skip_if_not_installed("future")
  skip_if_not(dir.exists(file.path(getNamespaceInfo("longsynth", "path"), "Meta")), "Not installed")
  withr::local_options(parallelly.maxWorkers.localhost = Inf, .local_envir = envir)
  before <- future::plan(future::multisession, workers = 2)
  withr::defer(suppressWarnings(future::plan(before)), envir)
}

# Lets a few hundred subjects fill several blocks.
local_block_rows <- function(rows, envir = parent.frame()) {
  swap <- function(value) utils::assignInNamespace("block_rows", value, "longsynth")
  before <- utils::getFromNamespace("block_rows", "longsynth")
  withr::defer(swap(before), envir)
  swap(function(n_columns) rows)
}

write_csv_file <- function(data, path) utils::write.csv(data, path, row.names = FALSE)

# A folder with a file for each value of `by`.
local_files <- function(data, by, write = write_csv_file, type = "csv", envir = parent.frame()) {
  dir <- withr::local_tempdir(.local_envir = envir)
  parts <- split(data, by)
  for (name in names(parts)) {
    write(parts[[name]], file.path(dir, paste0(name, ".", type)))
  }
  dir
}
