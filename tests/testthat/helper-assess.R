# A trial cohort with a date, a name and an outcome. Different seeds give independent samples.
assessed_cohort <- function(n = 150, seed = 1) {
  data <- trial_cohort(n, seed)
  withr::local_seed(seed + 1000)
  data$name <- sprintf("Person %d-%d", seed, data$id)
  data$born <- as.Date("2020-01-01") - data$age * 365 - sample(0:364, n, TRUE)[data$id]
  data$end <- stats::ave(data$day, data$id, FUN = max) + sample(1:90, n, TRUE)[data$id]
  data$died <- (stats::runif(n) < 0.4)[data$id]
  data$id <- data$id + seed * 1e4
  data
}

status_of <- function(assessment, measure) {
  assessment$measures$status[assessment$measures$measure == measure]
}

value_of <- function(assessment, measure) {
  assessment$measures$value[assessment$measures$measure == measure]
}

# Gives each subject another's `columns`.
swap_baselines <- function(data, columns) {
  subjects <- unique(data$id)
  data[columns] <- data[match(sample(subjects), data$id)[match(data$id, subjects)], columns]
  data
}

jitter_columns <- function(data, columns, amount = 0.05) {
  data[columns] <- lapply(data[columns], function(x) {
    x + stats::rnorm(length(x), 0, amount * stats::sd(x, na.rm = TRUE))
  })
  data
}
