# Prints each target for size, memory, scaling and threads beside the measured figure.
# Each run has a new R process, whose peak memory is read from /proc, so this needs Linux and callr.
# Usage, from the project's root: Rscript bench/resources.R [part ...] [share of the full sizes]
# The parts are listed at the end. Those with a million subjects run only if named.
cohorts <- new.env()
sys.source("bench/cohorts.R", cohorts)
sys.source("bench/simulated.R", cohorts)
arguments <- commandArgs(TRUE)
share <- c(as.numeric(grep("^[0-9.]+$", arguments, value = TRUE)), 1)[1]

# `path` is a saved cohort, or with `from_files`, a folder; the copy then goes to files too.
fit_and_draw <- function(path, threads, declared, from_files, assess) {
  options(longsynth.threads = threads)
  status <- function(field) {
    line <- grep(paste0("^", field), readLines("/proc/self/status"), value = TRUE)
    as.numeric(gsub("\\D", "", line)) / 1024
  }
  load <- system.time(loadNamespace("longsynth"))[["elapsed"]]
  empty <- status("VmRSS")
  data <- if (from_files) path else readRDS(path)
  seconds <- function(code) system.time(code, gcFirst = FALSE)[["elapsed"]]
  fit <- seconds(model <- do.call(longsynth::synthesizer, c(quote(data), declared, seed = 1)))
  draw <- seconds(copy <- simulate(model, seed = 1, dir = if (from_files) tempfile())[[1]])
  figures <- c(load = load, fit = fit, draw = draw, both = fit + draw, peak = status("VmHWM"))
  c(
    figures,
    added = figures[["peak"]] - empty,
    input = as.numeric(object.size(data)) / 2^20,
    cells = prod(dim(copy)),
    if (!is.null(assess)) assess(data, copy)
  )
}

measure <- function(data, threads = 2, declared = list(id = "id", time = "day"), assess = NULL) {
  path <- data
  if (is.data.frame(data)) {
    saveRDS(data, path <- withr::local_tempfile(), compress = FALSE)
  }
  as.list(callr::r(fit_and_draw, list(path, threads, declared, is.character(data), assess)))
}

show <- function(what, value, unit, at_most = NULL, at_least = NULL) {
  target <- c(sprintf("at most %g", at_most), sprintf("at least %g", at_least), "")[1]
  verdict <- if (!nzchar(target)) {
    ""
  } else if (all(value <= at_most, value >= at_least)) {
    "met"
  } else {
    "MISSED"
  }
  cat(sprintf("| %-58s | %8.3g %-9s | %-13s | %-6s |\n", what, value, unit, target, verdict))
}

subjects <- function(n) ceiling(n * share)
count <- function(n) format(subjects(n), big.mark = ",", scientific = FALSE)

show_size <- function(name, run, seconds = NULL, times_input = NULL) {
  show(paste0(name, ": fit and generate"), run$both, "s", seconds)
  show("  of which fitting", run$fit, "s")
  show(sprintf("  peak memory, %.0f MB", run$peak), run$peak / run$input, "x input", times_input)
}

real_cohorts <- function() {
  pbcseq <- measure(survival::pbcseq)
  show("Loading the package", pbcseq$load, "s", 0.5)
  show("pbcseq, first call in a session", pbcseq$both, "s", 0.5)
  for (name in names(cohorts$yardstick$cohorts)) {
    cohort <- cohorts$half_cohort(name)
    run <- measure(cohort$data, declared = c(cohort[c("id", "time")], cohort$declared))
    show(sprintf("Half of %s, peak %.0f MB", name, run$peak), run$both, "s")
  }
}

large_cohort <- function() {
  data <- cohorts$mixed_cohort(subjects(1e5))
  two <- measure(data)
  one <- measure(data, threads = 1)
  show_size(paste(count(1e5), "x 20 x 20"), two, 60, 4)
  show("  generating, one thread", one$cells / one$draw / 1e6, "M cells/s", at_least = 5)
  show("  two threads against one, fitting", one$fit / two$fit, "x", at_least = 1.7)
  show("  two threads against one, generating", one$draw / two$draw, "x", at_least = 1.7)
}

# Memory is what a run adds to an R session that has loaded the package.
scaling <- function() {
  base <- measure(cohorts$mixed_cohort(subjects(1e4)))
  show(paste(count(1e4), "x 20 x 20: fit and generate"), base$both, "s")
  shapes <- list(subjects = c(1e5, 20, 20), visits = c(1e4, 200, 20), columns = c(1e4, 20, 200))
  for (name in names(shapes)) {
    shape <- shapes[[name]]
    run <- measure(cohorts$mixed_cohort(subjects(shape[1]), shape[2], shape[3]))
    most <- if (name == "columns") 30 else 12
    show(sprintf("  10 times the %s, time", name), run$both / base$both, "x", most)
    show(sprintf("  10 times the %s, memory", name), run$added / base$added, "x", most)
  }
}

# Each figure is also given for a second real sample, as no copy can be expected to beat that. Pairs
# of codes are counted in a visit, and ever in a subject.
compare_codes <- function(real, copy) {
  sparse <- function(data) {
    rows <- lapply(data[-(1:2)], function(x) which(x == 1))
    visits <- Matrix::sparseMatrix(
      unlist(rows, use.names = FALSE),
      rep(seq_along(rows), lengths(rows)),
      x = 1,
      dims = c(nrow(data), length(rows))
    )
    list(visit = visits, subject = sign(Matrix::fac2sparse(data$id) %*% visits))
  }
  correlations <- function(x) {
    p <- Matrix::colMeans(x)
    r <- (as.matrix(Matrix::crossprod(x)) / nrow(x) - tcrossprod(p)) / sqrt(tcrossprod(p * (1 - p)))
    replace(r, is.na(r), 0)[upper.tri(r)]
  }
  real <- sparse(real)
  copy <- sparse(copy)
  prevalence <- lapply(list(real, copy), function(x) Matrix::colMeans(x$visit))
  pairs <- Map(real, copy, f = function(real, copy) {
    a <- correlations(real)
    b <- correlations(copy)
    strong <- a >= stats::quantile(a, 0.99)
    c(agreement = stats::cor(a, b), strength = mean(b[strong]) / mean(a[strong]))
  })
  c(
    lost = sum(prevalence[[2]] == 0),
    error = sum(abs(prevalence[[2]] - prevalence[[1]])) / sum(prevalence[[1]]),
    unlist(pairs)
  )
}

sparse_codes <- function() {
  both <- cohorts$coded_cohort(2 * subjects(2e4))
  is_real <- both$id <= subjects(2e4)
  second <- compare_codes(both[is_real, ], both[!is_real, ])
  run <- measure(both[is_real, ], assess = compare_codes)
  show_size(paste(count(2e4), "x 10 x 1,000 rare codes"), run)
  measures <- c(
    lost = "codes that never occur",
    error = "relative error of prevalences",
    visit.agreement = "pairs in a visit, correlation with real",
    visit.strength = "the strongest 1%, share of real strength",
    subject.agreement = "pairs in a subject, correlation with real",
    subject.strength = "the strongest 1%, share of real strength"
  )
  for (name in names(measures)) {
    show(sprintf("  %s (real: %.3g)", measures[[name]], second[[name]]), run[[name]], "")
  }
}

cohort_in_files <- function(n = 1e5, n_files = 10) {
  dir <- withr::local_tempdir()
  size <- 0
  for (i in seq_len(n_files)) {
    part <- cohorts$mixed_cohort(subjects(n / n_files), seed = i)
    part$id <- part$id + (i - 1L) * max(part$id)
    size <- size + as.numeric(object.size(part)) / 2^20
    data.table::fwrite(part, file.path(dir, paste0(i, ".csv")))
  }
  name <- sprintf("%s x 20 x 20 in %d CSV files", count(n), n_files)
  show_size(name, replace(measure(dir), "input", size))
}

million <- function() {
  show_size(paste(count(1e6), "x 20 x 20"), measure(cohorts$mixed_cohort(subjects(1e6))))
}

parts <- list(
  real = real_cohorts,
  large = large_cohort,
  scaling = scaling,
  sparse = sparse_codes,
  files = cohort_in_files,
  million = million,
  million_files = function() cohort_in_files(1e6, 50)
)
chosen <- intersect(arguments, names(parts))
cat("| Measure | Measured | Target | |\n|---|---|---|---|\n")
for (name in if (length(chosen)) {
  chosen
} else {
  grep("million", names(parts), invert = TRUE, value = TRUE)
}) {
  parts[[name]]()
}
