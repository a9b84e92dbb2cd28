# What the GCP factors add: each sampler at its chosen rank and at rank 0, on the same splits.
# Usage, from the project's root: Rscript bench/ablation.R [--splits=] [--sampler=] [cohort ...]
# `gain` is the score at rank 0 minus that with factors, so above 0 is better; `se` is its error.
source("bench/arguments.R")
source("bench/scoring.R")
options(longsynth.threads = 1)

for (name in chosen_names(names(yardstick$cohorts))) {
  cohort <- load_cohort(name)
  splits <- option("splits", default_splits(cohort))
  for (sampler in option("sampler", c("trees", "copula", "nuts"))) {
    with <- split_scores(splits, score_copy, cohort, our_copy, list(sampler = sampler))
    without <- split_scores(splits, score_copy, cohort, our_copy, list(sampler = sampler, rank = 0))
    gain <- without - with
    print_scores(
      paste0(name, ", ", sampler),
      rbind(
        factors = colMeans(with, na.rm = TRUE),
        `rank 0` = colMeans(without, na.rm = TRUE),
        gain = colMeans(gain, na.rm = TRUE),
        se = apply(gain, 2, sd, na.rm = TRUE) / sqrt(colSums(!is.na(gain)))
      )
    )
  }
}
