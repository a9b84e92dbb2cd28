# Verdicts on copies whose faults are known, and the time that the assessments take.
# Usage: Rscript bench/assess.R [verdicts] [speed]
library(longsynth)
source(file.path("bench", "cohorts.R"))
options(longsynth.threads = 1, width = 120)
sections <- if (length(commandArgs(TRUE))) commandArgs(TRUE) else c("verdicts", "speed")

load_cohort <- function(name) yardstick$cohorts[[name]](file.path(shared, "data"))

random_parts <- function(cohort, n) {
  id <- cohort$data[[cohort$id]]
  split(cohort$data, match(id, sample(unique(id))) %% n)
}

utility <- function(fake, real, cohort) {
  do.call(assess_utility, c(list(fake, real, cohort$id, cohort$time), cohort$declared))
}

privacy <- function(fake, parts, cohort) {
  assess_privacy(fake, parts[[1]], parts[[2]], cohort$id, cohort$time)
}

sound_verdicts <- function(cohort) {
  halves <- random_parts(cohort, 2)
  thirds <- random_parts(cohort, 3)
  c(
    `utility: independent` = utility(halves[[2]], halves[[1]], cohort)$verdict,
    `privacy: independent` = privacy(thirds[[3]], thirds, cohort)$verdict
  )
}

utility_faults <- function(cohort) {
  real <- random_parts(cohort, 2)[[1]]
  id <- real[[cohort$id]]
  donors <- match(sample(unique(id)), id)[match(id, unique(id))]
  # Follow-up stays, or visits after its end would give the shuffle away.
  baseline <- setdiff(cohort$baseline, cohort$declared$follow_up)
  fakes <- list(
    `utility: values shuffled` = replace(
      real,
      cohort$varying,
      real[sample(nrow(real)), cohort$varying]
    ),
    `utility: baseline shuffled` = replace(real, baseline, real[donors, baseline, drop = FALSE]),
    `utility: time backwards` = replace(real, cohort$time, ave(real[[cohort$time]], id, FUN = rev))
  )
  vapply(fakes, function(fake) utility(fake, real, cohort)$verdict, "")
}

privacy_faults <- function(cohort) {
  parts <- random_parts(cohort, 3)
  real <- parts[[1]]
  subjects <- unique(real[[cohort$id]])
  leaked <- real[real[[cohort$id]] %in% sample(subjects, ceiling(0.05 * length(subjects))), ]
  numbers <- setdiff(names(Filter(is.numeric, real)), cohort$id)
  jitter <- function(x) x + rnorm(length(x), 0, 0.05 * sd(x, na.rm = TRUE))
  fakes <- list(
    `privacy: copy` = real,
    `privacy: jittered` = replace(real, numbers, lapply(real[numbers], jitter)),
    `privacy: 5% verbatim` = rbind(parts[[3]], leaked)
  )
  vapply(fakes, function(fake) privacy(fake, parts, cohort)$verdict, "")
}

# Counts of pass / warn / fail.
count_verdicts <- function(trial, cohort, seeds) {
  verdicts <- sapply(seeds, function(seed) withr::with_seed(seed, trial(cohort)))
  apply(verdicts, 1, function(x) paste(table(factor(x, c("pass", "warn", "fail"))), collapse = "/"))
}

if ("verdicts" %in% sections) {
  seeds <- c(pbcseq = 30, mimic3_labs = 30, mimic4_labs = 30, mimic4_admissions = 30, icu_labs = 10)
  print(noquote(sapply(names(seeds), function(name) {
    cohort <- load_cohort(name)
    few <- 100 + seq_len(seeds[[name]] / 5)
    c(
      count_verdicts(sound_verdicts, cohort, 100 + seq_len(seeds[[name]])),
      count_verdicts(utility_faults, cohort, few),
      count_verdicts(privacy_faults, cohort, few)
    )
  })))
}

simulated_cohort <- function(n) {
  id <- rep(seq_len(n), sample(2:8, n, TRUE))
  values <- round(rnorm(n)[id] + matrix(rnorm(length(id) * 6), ncol = 6), 2)
  data <- data.frame(id, day = sequence(tabulate(id)) * 30 + sample(0:9, length(id), TRUE), values)
  data$age <- sample(20:90, n, TRUE)[id]
  data$sex <- sample(c("f", "m"), n, TRUE)[id]
  list(data = data, id = "id", time = "day")
}

time_assessments <- function(cohort, parts, fake) {
  seconds <- function(code) sum(system.time(code)[1:2])
  force(fake)
  before <- sum(gc(reset = TRUE)[, 2])
  times <- c(
    utility = seconds(useful <- utility(fake, parts[[1]], cohort)),
    privacy = seconds(private <- privacy(fake, parts, cohort))
  )
  peak <- gc()
  data.frame(
    subjects = useful$subjects[["real"]],
    rows = nrow(parts[[1]]),
    t(times),
    peak_mb = sum(peak[, ncol(peak)]) - before,
    report = seconds(write_report(useful, private, tempfile())),
    verdicts = paste(useful$verdict, private$verdict)
  )
}

if ("speed" %in% sections) {
  set.seed(1)
  real <- lapply(setNames(nm = c("pbcseq", "icu_labs", "icu_vitals", "icu_wide")), function(name) {
    cohort <- load_cohort(name)
    parts <- random_parts(cohort, 2)
    fake <- do.call(synthesize, c(list(parts[[1]], cohort$id, cohort$time), cohort$declared))
    time_assessments(cohort, parts, fake)
  })
  large <- simulated_cohort(3e5)
  parts <- random_parts(large, 3)
  print(
    do.call(rbind, c(real, list(simulated = time_assessments(large, parts, parts[[3]])))),
    digits = 2
  )
}
