# Scores the three subject samplers on the yardstick's cohorts, and counts broken promises.
# Usage, from the project's root: Rscript bench/samplers.R [cohort ...]
source("bench/cohorts.R")
sys.source(file.path(shared, "yardstick", "validity.R"), yardstick)
options(longsynth.threads = 1)
measures <- c("marginal", "cross", "visits", "detect", "member")

score_split <- function(seed, cohort, sampler, yardstick) {
  halves <- yardstick$split_cohort(cohort, seed)
  arguments <- list(halves$train, cohort$id, cohort$time, sampler = sampler)
  fake <- do.call(longsynth::synthesize, c(arguments, cohort$declared))
  # The yardstick correlates visits three apart, so it cannot score a copy that has none.
  can_score <- max(table(fake[[cohort$id]])) > 3
  scores <- if (can_score) yardstick$score(fake, halves, cohort)[measures] else NA
  c(rep_len(scores, length(measures)), length(yardstick$violations(fake, halves$train, cohort)))
}

chosen <- commandArgs(trailingOnly = TRUE)
for (name in if (length(chosen)) chosen else names(yardstick$cohorts)) {
  cohort <- yardstick$cohorts[[name]](file.path(shared, "data"))
  seeds <- seq_len(if (nrow(cohort$data) > 1e4) 1 else 20)
  means <- sapply(c("trees", "copula", "nuts"), function(sampler) {
    rowMeans(sapply(seeds, score_split, cohort, sampler, yardstick), na.rm = TRUE)
  })
  rownames(means) <- c(measures, "broken")
  cat(name, "\n")
  print(round(t(means), 3))
}
