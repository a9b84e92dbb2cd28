# The yardstick's scores on other kinds of cohort: growth curves, trials with fixed schedules,
# counts, binary outcomes, multi-state histories, dosing records and transaction logs.
# Usage, from the project's root:
#   Rscript bench/other-cohorts.R [--splits=5] [--why=TRUE] [--sampler=] [--rank=] [cohort ...]
# --why lists the subject features that give a copy away.
for (file in c("arguments.R", "scoring.R", "varied-cohorts.R")) {
  source(file.path("bench", file))
}
options(longsynth.threads = 1, width = 120)

splits <- option("splits", 5)
for (name in chosen_names(names(other_cohorts))) {
  cohort <- other_cohorts[[name]]()
  print_scores(
    sprintf("%s: %d subjects, %d rows", name, max(cohort$data[[cohort$id]]), nrow(cohort$data)),
    rbind(
      copy = mean_scores(splits, score_copy, cohort, our_copy, model_options()),
      holdout = mean_scores(splits, score_holdout, cohort)
    )
  )
  if (option("why", FALSE)) print(giveaways(cohort, our_copy, model_options()))
}
