# Cohorts of `n` subjects drawn from known models. Columns named null_* affect nothing.

draw_subjects <- function(n) {
  data.frame(
    id = seq_len(n),
    arm = rbinom(n, 1, 0.5),
    age = round(rnorm(n, 60, 10)),
    null_group = rbinom(n, 1, 0.4),
    null_score = round(rnorm(n), 2)
  )
}

decades <- function(data) (data$age - 60) / 10

# Each subject's row once per visit, at the `planned` years give or take, from a visit at year 0.
draw_visits <- function(subjects, planned, end) {
  data <- subjects[rep(subjects$id, each = length(planned)), ]
  data$year <- round(planned + runif(nrow(data), -0.15, 0.15) * (planned > 0), 2)
  data[data$year < end[data$id], ]
}

# A measurement with a level of its own in each subject.
draw_covariate <- function(id) round(0.7 * rnorm(max(id))[id] + 0.7 * rnorm(length(id)), 2)

draw_lines <- function(n) {
  level <- rnorm(n)
  list(level = level, slope = 0.3 * (0.3 * level + sqrt(1 - 0.3^2) * rnorm(n)))
}

# Random intercepts and slopes, with dropout unrelated to the outcome.
mixed_cohort <- function(n) {
  data <- draw_visits(draw_subjects(n), 0:7, runif(n, 1.5, 10))
  own <- draw_lines(n)
  data$dose <- draw_covariate(data$id)
  data$null_lab <- draw_covariate(data$id)
  level <- 10 + 0.5 * data$arm + 0.3 * decades(data) + own$level[data$id]
  slope <- 0.4 - 0.2 * data$arm + own$slope[data$id]
  data$y <- round(level + slope * data$year + 0.3 * data$dose + rnorm(nrow(data), 0, 0.6), 2)
  data
}

# Poisson counts with a random intercept, on a fixed schedule.
count_cohort <- function(n) {
  data <- draw_subjects(n)[rep(seq_len(n), each = 6), ]
  data$year <- rep(0:5, n)
  frailty <- rgamma(n, 2, 2)
  rate <- exp(1 + 0.2 * decades(data) + (0.05 - 0.1 * data$arm) * data$year)
  data$y <- rpois(nrow(data), frailty[data$id] * rate)
  data
}

# The hazard follows a marker's true current value, which visits measure with error.
joint_cohort <- function(n) {
  subjects <- draw_subjects(n)
  own <- draw_lines(n)
  slope <- 0.2 - 0.1 * subjects$arm + own$slope
  first_hazard <- 0.05 * exp(0.8 * own$level - 0.3 * subjects$arm + 0.3 * decades(subjects))
  growth <- 0.8 * slope
  reach <- 1 + growth * rexp(n) / first_hazard
  death <- ifelse(reach > 0, log(abs(reach)) / growth, Inf)
  censoring <- runif(n, 4, 10)
  subjects$end <- ceiling(100 * pmin(death, censoring)) / 100
  subjects$died <- as.integer(death < censoring)
  data <- draw_visits(subjects, c(0, 0.5, 1:9), subjects$end)
  data$null_lab <- draw_covariate(data$id)
  data$y <- round(own$level[data$id] + slope[data$id] * data$year + rnorm(nrow(data), 0, 0.4), 2)
  data
}

# Illness and death with recovery: the log rate of each move, and the effects of arm and age on it.
moves <- rbind(
  onset = c(log(0.25), -0.5, 0.2),
  well_death = c(log(0.04), 0, 0.5),
  recovery = c(log(0.3), 0.4, 0),
  ill_death = c(log(0.2), 0, 0.3)
)

# Competing rates of leaving for the other living state, and of dying.
move_rates <- function(data) {
  rates <- exp(cbind(1, data$arm, decades(data)) %*% t(moves))
  is_ill <- data$state == "ill"
  cbind(ifelse(is_ill, rates[, 3], rates[, 1]), ifelse(is_ill, rates[, 4], rates[, 2]))
}

# `advance()` gives each living subject's next row, or none if follow-up has ended.
walk_states <- function(subjects, advance) {
  now <- cbind(subjects, year = 0, state = ifelse(runif(nrow(subjects)) < 0.2, "ill", "well"))
  rows <- list()
  while (NROW(now)) {
    rows <- c(rows, list(now))
    living <- now[now$state != "dead", ]
    now <- if (nrow(living)) advance(living)
  }
  data <- do.call(rbind, rows)
  data$state <- factor(data$state, c("well", "ill", "dead"))
  data[order(data$id, data$year), ]
}

moved <- function(state, rates) {
  dies <- runif(length(state)) < rates[, 2] / rowSums(rates)
  ifelse(dies, "dead", ifelse(state == "ill", "well", "ill"))
}

# In continuous time, with a row for each state entered.
multistate_cohort <- function(n) {
  censoring <- round(runif(n, 4, 10), 3)
  data <- walk_states(draw_subjects(n), function(now) {
    rates <- move_rates(now)
    now$year <- round(now$year + 0.001 + rexp(nrow(now), rowSums(rates)), 3)
    now$state <- moved(now$state, rates)
    now[now$year < censoring[now$id], ]
  })
  is_death <- data$state == "dead"
  data$end <- replace(censoring, data$id[is_death], data$year[is_death])[data$id]
  data$died <- as.integer(data$id %in% data$id[is_death])
  data[!is_death, ] |> droplevels()
}

# Seen yearly, with the rates as odds against staying, and death as a last row.
panel_cohort <- function(n) {
  censoring <- sample(4:10, n, TRUE)
  walk_states(draw_subjects(n), function(now) {
    odds <- move_rates(now)
    stays <- runif(nrow(now)) < 1 / (1 + rowSums(odds))
    now$state <- ifelse(stays, now$state, moved(now$state, odds))
    now$year <- now$year + 1
    now[now$year <= censoring[now$id], ]
  })
}

ends_in_death <- list(follow_up = "end", event = "died")

known_models <- list(
  mixed = list(draw = mixed_cohort),
  counts = list(draw = count_cohort),
  joint = list(draw = joint_cohort, declared = ends_in_death),
  multistate = list(draw = multistate_cohort, declared = ends_in_death),
  panel = list(draw = panel_cohort)
)
