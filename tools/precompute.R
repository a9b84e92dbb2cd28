# Writes vignettes/mimic-*.Rmd and their figures from inst/thesis and the open MIMIC demos, with the
# installed longsynth and pngquant. Run from the project's root.
#
#   Rscript tools/precompute.R [--quick] [DATA]
#
# DATA holds mimic3-demo/ and mimic4-demo/, and is ../shared/data by default. With --quick, one seed
# is run and rendered in a temporary folder, and nothing is done if the data are absent.
arguments <- commandArgs(TRUE)
quick <- "--quick" %in% arguments
root <- c(setdiff(arguments, "--quick"), "../shared/data")[1]
folders <- file.path(root, c("mimic3-demo", "mimic4-demo"))
names(folders) <- c("MIMIC-III demo", "MIMIC-IV demo")

if (!all(dir.exists(folders))) {
  message("No mimic3-demo and mimic4-demo in ", root, ", so the MIMIC experiments were not run.")
  quit(status = !quick)
}

if (!quick && !nzchar(Sys.which("pngquant"))) {
  stop("Install pngquant, which takes two thirds off the size of the figures.", call. = FALSE)
}

source("inst/thesis/knit.R")
out <- tempfile()
pages <- knit_experiments(folders, out, seeds = if (quick) 1 else 1:10, home = "inst/thesis")
figures <- list.files(file.path(out, "mimic"), full.names = TRUE)
if (quick) {
  invisible(lapply(pages, rmarkdown::render, quiet = TRUE))
} else {
  stopifnot(system2("pngquant", c("--force --ext .png --nofs --strip 64", shQuote(figures))) == 0)
  unlink("vignettes/mimic", recursive = TRUE)
  stopifnot(file.copy(list.files(out, full.names = TRUE), "vignettes", recursive = TRUE))
}
megabytes <- sum(file.size(figures)) / 1e6
message(sprintf("%d pages; %d figures, %.2f MB.", length(pages), length(figures), megabytes))
