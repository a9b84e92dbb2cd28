# Time and peak memory of synthesize() on half of each real cohort, and on simulated large ones.
# Each runs in a new R process, whose peak is read from /proc, so this needs Linux and callr.
# Usage, from the project's root: Rscript bench/resources.R [subjects in each simulated cohort ...]
source("bench/cohorts.R")

simulated_cohort <- function(n_subjects, n_visits = 20, n_columns = 20) {
  set.seed(1)
  id <- rep(seq_len(n_subjects), each = n_visits)
  data <- data.frame(id, day = ave(sample(60, length(id), replace = TRUE), id, FUN = cumsum))
  common <- rnorm(n_subjects)
  for (j in seq_len(n_columns)) {
    z <- 0.6 * (common + rnorm(n_subjects))[id] + rnorm(length(id), 0, 0.6)
    x <- switch(
      j %% 4 + 1,
      round(z, 2),
      cut(z, c(-Inf, -1, 0, 1, Inf)),
      rpois(length(z), exp(z / 2)),
      z > 0
    )
    data[[paste0("x", j)]] <- replace(x, j %% 3 == 0 & runif(length(x)) < 0.2, NA)
  }
  list(data = data, id = "id", time = "day", declared = list())
}

measure <- function(cohort) {
  run <- function(cohort, threads) {
    options(longsynth.threads = threads)
    loadNamespace("longsynth")
    arguments <- c(list(quote(cohort$data), cohort$id, cohort$time), cohort$declared)
    seconds <- system.time(do.call(longsynth::synthesize, arguments))[["elapsed"]]
    peak <- grep("^VmHWM", readLines("/proc/self/status"), value = TRUE)
    c(seconds, as.numeric(gsub("\\D", "", peak)) / 1024)
  }
  one <- callr::r(run, list(cohort, 1))
  two <- callr::r(run, list(cohort, 2))
  data.frame(
    rows = nrow(cohort$data),
    columns = ncol(cohort$data),
    one_thread_s = round(one[1], 2),
    two_threads_s = round(two[1], 2),
    peak_mb = round(two[2])
  )
}

real <- lapply(setNames(nm = names(yardstick$cohorts)), function(name) measure(half_cohort(name)))
print(do.call(rbind, real))
for (n in as.numeric(commandArgs(TRUE))) {
  print(measure(simulated_cohort(n)))
}
