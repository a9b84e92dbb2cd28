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

# 150 subjects who each answer yes or no at every visit, with a chance of their own.
answer_cohort <- function(n_visits, from = 0) {
  id <- rep(1:150, each = n_visits)
  data.frame(
    id = from + id,
    day = seq_len(n_visits),
    smokes = stats::rbinom(150, 1, 0.4)[id],
    ill = stats::rbinom(length(id), 1, stats::rbeta(150, 2, 3)[id])
  )
}
