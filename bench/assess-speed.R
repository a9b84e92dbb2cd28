# The CPU time and memory that the assessments and the report take.
# Usage, from the project's root: Rscript bench/assess-speed.R [cohort ... tall wide]
source("bench/arguments.R")
source("bench/scoring.R")
options(longsynth.threads = 1, width = 120)

simulated_table <- function(n, width) {
  id <- rep(seq_len(n), sample(2:8, n, TRUE))
  values <- round(rnorm(n)[id] + matrix(rnorm(length(id) * (width - 4)), length(id)), 2)
  data <- data.frame(id, day = sequence(tabulate(id)) * 30 + sample(0:9, length(id), TRUE), values)
  cbind(data, age = sample(20:90, n, TRUE)[id], sex = sample(c("f", "m"), n, TRUE)[id])
}

time_assessments <- function(fake, real, holdout, id, time, declared = list()) {
  seconds <- function(code) sum(system.time(code)[1:2])
  tables <- list(fake, real, holdout)
  before <- sum(gc(reset = TRUE)[, 2])
  times <- c(
    utility = seconds(
      useful <- do.call(longsynth::assess_utility, c(tables[1:2], id, time, declared))
    ),
    privacy = seconds(private <- longsynth::assess_privacy(fake, real, holdout, id, time))
  )
  peak <- gc()
  data.frame(
    subjects = useful$subjects[["real"]],
    rows = nrow(real),
    columns = ncol(real),
    t(times),
    peak_mb = sum(peak[, ncol(peak)]) - before,
    report = seconds(longsynth::write_report(useful, private, tempfile())),
    verdicts = paste(useful$verdict, private$verdict)
  )
}

# Subjects and columns. Another sample stands in for the copy.
shapes <- list(tall = c(1e5, 10), wide = c(1000, 1000))
usual <- c("pbcseq", "icu_labs", "icu_vitals", "icu_wide", names(shapes))
chosen <- chosen_names(c(names(yardstick$cohorts), names(shapes)), usual)
set.seed(1)
rows <- lapply(setNames(nm = chosen), function(name) {
  if (name %in% names(shapes)) {
    tables <- replicate(3, simulated_table(shapes[[name]][1], shapes[[name]][2]), FALSE)
    return(time_assessments(tables[[1]], tables[[2]], tables[[3]], "id", "day"))
  }
  cohort <- load_cohort(name)
  halves <- yardstick$split_cohort(cohort, 1)
  fake <- our_copy(halves$train, cohort)
  time_assessments(fake, halves$train, halves$holdout, cohort$id, cohort$time, cohort$declared)
})
print(do.call(rbind, rows), digits = 2)
