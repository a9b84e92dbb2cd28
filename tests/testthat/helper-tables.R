# One row per subject, with a column of each kind.
mixed_table <- function(n = 400, seed = 1) {
  withr::local_seed(seed)
  level <- rnorm(n)
  data.frame(
    name = sprintf("person %d", seq_len(n)),
    weight = round(70 + 10 * level + rnorm(n, 0, 4), 1),
    marker = replace(exp(level + rnorm(n, 0, 0.5)), runif(n) < plogis(level - 1), NA),
    visits = rpois(n, exp(level / 2)),
    ward = sample(c("north", "east", "south"), n, replace = TRUE),
    grade = cut(level + rnorm(n), c(-Inf, -1, 1, Inf), c("low", "mid", "high"), ordered = TRUE),
    died = runif(n) < plogis(2 * level),
    born = as.Date("1950-01-01") + sample(9000, n, replace = TRUE),
    site = 7L
  )
}

# Predictors of each kind, and a `signal` that depends on all but `noise`.
learner_table <- function(n, seed = 1) {
  withr::local_seed(1000 + seed)
  data <- data.frame(
    a = rnorm(n),
    b = runif(n),
    count = rpois(n, 3),
    group = factor(sample(letters[1:6], n, replace = TRUE)),
    noise = rnorm(n)
  )
  effect <- c(0, 1, -1, 0.5, 0, 2)[data$group]
  data$signal <- sin(2 * data$a) + (data$b > 0.3) * data$count / 2 + effect
  data
}

with_response <- function(data, y) cbind(data[names(data) != "signal"], y)

area_under_curve <- function(p, y) (mean(rank(p)[y == 1]) - (sum(y) + 1) / 2) / sum(y == 0)
