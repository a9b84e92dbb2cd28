# Simulated cohorts of any size. Each has the columns `id` and `day`.

simulated_visits <- function(n_subjects, n_visits) {
  gaps <- matrix(sample(60L, n_subjects * n_visits, replace = TRUE), n_visits)
  for (visit in seq_len(n_visits)[-1]) {
    gaps[visit, ] <- gaps[visit, ] + gaps[visit - 1, ]
  }
  data.frame(id = rep(seq_len(n_subjects), each = n_visits), day = as.vector(gaps))
}

# Factors, counts, logicals and measurements in turn. Every third column is a fifth missing.
mixed_cohort <- function(n_subjects, n_visits = 20, n_columns = 20, seed = 1) {
  set.seed(seed)
  data <- simulated_visits(n_subjects, n_visits)
  common <- rnorm(n_subjects)
  for (j in seq_len(n_columns)) {
    z <- 0.6 * (common + rnorm(n_subjects))[data$id] + rnorm(nrow(data), 0, 0.6)
    x <- switch(
      j %% 4 + 1,
      round(z, 2),
      cut(z, c(-Inf, -1, 0, 1, Inf)),
      rpois(length(z), exp(z / 2)),
      z > 0
    )
    data[[paste0("x", j)]] <- if (j %% 3 == 0) replace(x, runif(length(x)) < 0.2, NA) else x
  }
  data
}

# Rare codes, as 0 and 1. Each belongs to one of `n_conditions` lasting conditions, which makes it
# likelier, the more so at visits where the condition flares. Prevalences run from .1% to 3%.
coded_cohort <- function(n_subjects, n_visits = 10, n_codes = 1000, n_conditions = 20, seed = 1) {
  set.seed(seed)
  data <- simulated_visits(n_subjects, n_visits)
  risks <- lapply(seq_len(n_conditions), function(condition) {
    has <- (runif(n_subjects) < runif(1, 0.03, 0.15))[data$id]
    risk <- 1 + has * ifelse(runif(nrow(data)) < 0.3, 60, 10)
    risk / mean(risk)
  })
  codes <- lapply(seq_len(n_codes), function(code) {
    prevalence <- exp(runif(1, log(0.001), log(0.03)))
    as.integer(runif(nrow(data)) < prevalence * risks[[sample(n_conditions, 1)]])
  })
  cbind(data, setNames(codes, paste0("dx", seq_len(n_codes))))
}
