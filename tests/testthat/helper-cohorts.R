# A trial with irregular visits. `score` has a random intercept, and a slope that depends on `arm`.
trial_cohort <- function(n = 200, seed = 1) {
  withr::local_seed(seed)
  visits <- sample(2:9, n, replace = TRUE)
  id <- rep(seq_len(n), visits)
  day <- ave(sample(20:60, length(id), replace = TRUE), id, FUN = function(gap) {
    cumsum(gap) - gap[1]
  })
  arm <- sample(c("placebo", "drug"), n, replace = TRUE)
  level <- rnorm(n)[id]
  slope <- (rnorm(n, 0, 0.3) - (arm == "drug"))[id]
  score <- 10 + 2 * level + slope * day / 100 + rnorm(length(id), 0, 0.7)
  data.frame(
    id,
    day,
    arm = arm[id],
    age = as.integer(round(rnorm(n, 60, 10)))[id],
    score = round(score, 1),
    marker = replace(
      round(exp(level / 2 + rnorm(length(id), 0, 0.3)), 2),
      runif(length(id)) < 0.3,
      NA
    ),
    attacks = rpois(length(id), exp(level / 2)),
    grade = cut(score + rnorm(length(id)), c(-Inf, 8, 11, Inf), c("low", "middle", "high")),
    fever = runif(length(id)) < plogis(level - 1)
  )
}

# A cohort of random shape, with columns of random types and roles.
random_cohort <- function(seed) {
  withr::local_seed(seed)
  n <- sample(c(6, 7, 10, 30, 80), 1)
  id <- rep(seq_len(n), sample(sample(c(1, 2, 5, 40), 1), n, replace = TRUE))
  gaps <- sample(list(1, c(1, 2, 5), rexp(50), round(rexp(50), 2) + 0.01, c(0, 7)), 1)[[1]]
  entry <- sample(c(0, 0, 50), 1) * round(rnorm(n))
  data <- data.frame(
    id,
    time = entry[id] + ave(gaps[sample.int(length(gaps), length(id), TRUE)], id, FUN = cumsum)
  )
  makers <- list(
    function(n) rnorm(n) * 10^sample(c(-8, 0, 8), 1),
    function(n) round(rlnorm(n), sample(0:3, 1)),
    function(n) rpois(n, sample(c(0.2, 3, 500), 1)),
    function(n) runif(n) < runif(1),
    function(n) sample(letters[1:5], n, TRUE, 5:1),
    function(n) factor(sample(LETTERS[1:3], n, TRUE), ordered = runif(1) < 0.5),
    function(n) as.Date("1965-01-01") + sample(5000, n, TRUE),
    function(n) rep(2.5, n)
  )
  for (j in seq_len(sample(0:6, 1))) {
    make <- sample(makers, 1)[[1]]
    blank <- function(x) replace(x, runif(length(x)) < sample(c(0, 0, 0.3, 0.95), 1), NA)
    data[[paste0("x", j)]] <- if (runif(1) < 0.3) blank(make(n))[id] else blank(make(length(id)))
  }
  if (runif(1) < 0.4) {
    data$end <- ave(data$time, id, FUN = max) + sample(0:3, n, TRUE)[id]
  }
  data
}

fit_in_blocks <- function(data, id, time, block_size, rank = NULL, sampler = "trees", ...) {
  declared <- list(id = id, time = time, ...)
  cohort <- frame_cohort(data, declared, min_subjects, report_nothing, NULL, block_size)
  fit_model(cohort, declared, rank, NULL, NULL, sampler)
}

# The pieces that the C routines take, for a cohort in one block.
cohort_pieces <- function(data, id = "id", time = "day") {
  declared <- list(id = id, time = time)
  blocks <- frame_blocks(data, sort_visits(data, id, time), limits$visits, function(stage) NULL)
  schema <- fit_schema(blocks, data, declared, NULL)
  walk <- plan_walk(blocks, schema, declared)
  list(layout = add_sources(walk$layout, walk$cohorts$first), cohort = walk$cohorts$first)
}

shared_path <- function(...) {
  path <- test_path("..", "..", "..", "shared", ...)
  skip_if_not(file.exists(path), "The shared folder is not beside the project")
  path
}

# `times(i)` gives subject i's days. `y` has a level per subject.
timed_cohort <- function(n, times) {
  days <- lapply(seq_len(n), times)
  id <- rep(seq_len(n), lengths(days))
  data.frame(id, day = unlist(days), y = round(rnorm(n)[id] + rnorm(length(id)), 2))
}

last_rows <- function(data) data[!duplicated(data$id, fromLast = TRUE), ]
