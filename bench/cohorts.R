# The real cohorts, from the shared folder beside the project. Needs data.table.
shared <- file.path("..", "shared")
yardstick <- new.env()
for (file in c("cohorts.R", "score.R", "validity.R")) {
  sys.source(file.path(shared, "yardstick", file), yardstick)
}

# Half of a cohort's subjects, as the yardstick fits them.
half_cohort <- function(name) {
  cohort <- yardstick$cohorts[[name]](file.path(shared, "data"))
  cohort$data <- yardstick$split_cohort(cohort, seed = 1)$train
  cohort
}
