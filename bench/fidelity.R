# The yardstick's scores for synthesize(), synthpop and the real holdout, on the same splits.
# Usage, from the project's root: Rscript bench/fidelity.R [--splits=] [--visits=10] [cohort ...]
# synthpop is slow, so the default is pbcseq alone. It stops on visits that few subjects reach, so
# it gets only each subject's first ones, which counts against its `visits` score.
for (file in c("arguments.R", "scoring.R", "peer.R")) {
  source(file.path("bench", file))
}
options(longsynth.threads = 1)

for (name in chosen_names(names(yardstick$cohorts), "pbcseq")) {
  cohort <- load_cohort(name)
  splits <- option("splits", default_splits(cohort))
  print_scores(
    name,
    rbind(
      longsynth = mean_scores(splits, score_copy, cohort, our_copy),
      synthpop = mean_scores(splits, score_copy, cohort, synthpop_copy, option("visits", 10)),
      holdout = mean_scores(splits, score_holdout, cohort)
    )
  )
}
