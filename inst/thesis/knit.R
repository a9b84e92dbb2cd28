# Runs the thesis's experiments on MIMIC folders, and writes their pages and figures to `out`.
# `folders` are named by the data that they hold. `home` has the pages' sources and their functions.
# Returns the paths of the pages, which are R Markdown with nothing left to run.
knit_experiments <- function(
  folders,
  out,
  seeds = 1:10,
  home = system.file("thesis", package = "longsynth")
) {
  if (is.null(names(folders))) {
    names(folders) <- paste("folder", basename(folders))
  }
  folders[] <- normalizePath(folders, mustWork = TRUE)
  home <- normalizePath(home, mustWork = TRUE)
  shared <- list2env(list(folders = folders, seeds = seeds), parent = globalenv())
  for (file in c("cohorts.R", "experiment.R", "results.R", "figures.R")) {
    sys.source(file.path(home, file), shared, keep.source = TRUE)
  }
  shared$published <- utils::read.csv(
    file.path(home, "published.csv"),
    colClasses = "character",
    comment.char = "#"
  )

  dir.create(out, showWarnings = FALSE, recursive = TRUE)
  withr::local_dir(out)
  withr::local_options(knitr.kable.NA = "")
  knitr::opts_template$set(
    boxes = list(
      fig.width = 7,
      fig.height = 2.6,
      fig.alt = "Box plots of each method's correlation differences and Hellinger distances"
    ),
    pairs = list(
      fig.width = 4.2,
      fig.height = 4.2,
      fig.show = "hold",
      out.width = "47%",
      fig.alt = "Joint distributions of the variables, real and synthetic"
    ),
    modes = list(
      fig.width = 7.5,
      fig.height = 4.5,
      fig.alt = "Quartiles along patients, variables and visits, real and synthetic"
    )
  )
  before <- knitr::opts_chunk$get()
  withr::defer(knitr::opts_chunk$restore(before))
  knitr::opts_chunk$set(echo = FALSE, error = FALSE, fig.path = "mimic/", fig.cap = "", dpi = 96)
  # Warnings, as of chains that have not mixed, belong on the console and not in a page.
  knitr::opts_chunk$set(warning = NA, message = NA)
  # The first page reads the labs for the others.
  pages <- paste0("mimic-", c("dense", "incomplete", "admissions", "losses"), ".Rmd")
  for (page in pages) {
    knitr::knit(file.path(home, page), page, quiet = TRUE, envir = shared)
  }
  normalizePath(pages)
}
