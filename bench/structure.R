# The cost of searching for exact structure, beside the whole of synthesize(), in CPU seconds.
library(longsynth)
options(longsynth.threads = 1)
source(file.path("bench", "cohorts.R"))
inner <- asNamespace("longsynth")

seconds <- function(run, times) {
  sum(system.time(
    for (i in seq_len(times)) {
      run()
    }
  )[c("user.self", "sys.self")]) /
    times
}

report <- function(name, data, declared) {
  search <- function() {
    cohort <- inner$frame_cohort(data, declared, 3L, inner$report_nothing, NULL)
    inner$confirmed_search(cohort, declared, list(), character(), NULL)
  }
  whole <- function() suppressMessages(do.call(synthesize, c(list(data), declared)))
  times <- if (nrow(data) * length(data) < 1e5) 10 else 1
  if (times > 1) {
    whole()
  }
  spent <- c(seconds(search, times), seconds(whole, times))
  cat(sprintf(
    "| %s | %.3f | %.3f | %.0f%% |\n",
    name,
    spent[1],
    spent[2],
    100 * spent[1] / spent[2]
  ))
}

# Correlated measurements, counts, baseline numbers and categories, some with missing values.
mixed_cohort <- function(n_subjects, n_columns) {
  id <- rep(seq_len(n_subjects), each = 5)
  level <- rnorm(length(id))
  columns <- lapply(seq_len(n_columns), function(j) {
    x <- switch(
      j %% 4 + 1,
      round(50 + 10 * (level + rnorm(length(id))), 1),
      rpois(length(id), 3),
      round(rlnorm(n_subjects), 2)[id],
      sample(letters[1:4], length(id), TRUE)
    )
    replace(x, j %% 3 == 0 & j %% 4 != 2 & runif(length(id)) < 0.3, NA)
  })
  data.frame(id, day = 1:5, stats::setNames(columns, paste0("x", seq_len(n_columns))))
}

set.seed(1)
for (name in names(yardstick$cohorts)) {
  cohort <- half_cohort(name)
  report(name, cohort$data, c(cohort[c("id", "time")], cohort$declared))
}
report("nafld2, one row per test", survival::nafld2, list(id = "id", time = "days"))
report("5,000 rows, 500 columns", mixed_cohort(1000, 500), list(id = "id", time = "day"))
report("2 million rows, 8 columns", mixed_cohort(4e5, 8), list(id = "id", time = "day"))
