#' Large cohorts: threads, workers and files
#'
#' A fit reads a cohort in blocks of subjects, and a copy is drawn in parts. So time grows in
#' proportion to the rows, the pieces can go to other processes or machines, and neither the cohort
#' nor its copy has to fit in memory.
#'
#' @section Sizing:
#' Count the values: subjects times visits times columns.
#'
#' | Values | Example | What to use |
#' |---|---|---|
#' | Up to 50 million | 100,000 x 20 x 20 | A data frame, on a laptop |
#' | Up to 500 million | A million x 20 x 20 | More threads; files if memory is short |
#' | More | | Files, `simulate(dir = )` and a [future::plan()] |
#'
#' * **From a data frame**, allow memory for 4 times its [object.size()], the frame and one copy
#'   included, and 500 MB at the least.
#' * **From files**, allow 4 times the largest file as a data frame, about 100 bytes a subject, and
#'   500 MB. Files of a few million rows each work well. [tempdir()] needs room for the whole
#'   cohort, at 4 to 8 bytes a value.
#' * **Each worker** holds one block or part: allow 500 MB, and more with over 100 columns.
#' * **Time** is best found by trial. Fit 10,000 and 20,000 subjects, and extend the line.
#'
#' @section Threads and workers:
#' `options(longsynth.threads = )` sets the threads, which are 2 by default. On one machine they are
#' quicker than workers, as nothing is copied.
#'
#' With the future package, your [future::plan()] decides where the work runs: local processes,
#' SSH hosts or a scheduler. Blocks of subjects, copies and their parts, the ranks of [gcp_rank()]
#' and the `starts` of [gcp()] run as futures. A cohort of one block, up to about 100,000 rows, is
#' fitted in your own session.
#'
#' * Results are identical under every plan and thread count, on the same CPU and BLAS.
#' * Workers need the same version of longsynth, but no shared disk. They use one thread each unless
#'   the option is set.
#' * **Workers receive real rows while fitting.** Use only machines that may hold them. While
#'   drawing, they receive only the model and `given`.
#' * If a worker dies, the call stops with an error of class `longsynth_worker_error`.
#'
#' @section Fitting to files:
#' `data` can be the paths of Parquet or CSV files, or of a folder of them. Parquet needs the
#' nanoparquet package. The model is the one that a data frame of all their rows would give, with
#' the same protections, structure and rules.
#'
#' * All of a subject's rows must be in one file, and all files must have the same columns and
#'   types. Anything else is an error that names the files.
#' * Files can be split in any way, such as by site or year: subjects are dealt to blocks at random.
#'   A subfolder named like `site=A` adds that column to its files. Other subfolders are left out.
#' * CSV files can be gzipped, have title rows, and be separated by commas, semicolons, tabs or
#'   bars. Numbers and dates are read in the spellings that [synthesizer()] takes as text, and come
#'   back as numbers and dates. A first column with no heading is taken for row names, and dropped.
#' * The real rows are copied to a folder in [tempdir()], which is deleted when the fit ends.
#' * `method = "thesis"` needs a data frame.
#'
#' @section Writing copies in parts:
#' `simulate(model, dir = )` writes files named like `part-1-of-8.csv`, and with `nsim` above 1, a
#' folder for each copy. Each part holds whole subjects, and ids are unique across a copy's parts.
#' Files get their names only once all are whole. With the default `part_size`, they hold the copy
#' that the same seed gives in memory.
#'
#' @inherit synthesizer references
#' @examples
#' real <- tempfile()
#' dir.create(real)
#' for (diet in split(ChickWeight, ChickWeight$Diet)) {
#'   write.csv(diet, file.path(real, paste0("diet-", diet$Diet[1], ".csv")), row.names = FALSE)
#' }
#' model <- synthesizer(real, id = "Chick", time = "Time", seed = 1)
#'
#' # With future::plan("multisession") first, the parts would be drawn side by side.
#' fake <- tempfile()
#' parts <- simulate(model, n = 1000, dir = fake, part_size = 400)[[1]]
#' basename(parts)
#' head(read.csv(parts[2]))
#' unlink(c(real, fake), recursive = TRUE)
#' @name large_cohorts
NULL
