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
