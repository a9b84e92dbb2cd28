# The trial, with one column for each kind of exact structure.
structured_cohort <- function(n = 200, seed = 1) {
  data <- trial_cohort(n, seed)[c("id", "day", "arm", "score", "marker")]
  withr::local_seed(seed)
  id <- data$id
  rows <- nrow(data)
  within_subject <- function(x, f) ave(x, id, FUN = f)
  is_last <- !duplicated(id, fromLast = TRUE)
  data$visit <- within_subject(id, seq_along)
  data$age <- round(runif(n, 30, 80)[id] + data$day / 365.25, 1)
  data$date <- as.Date("2015-01-01") + sample(2000, n, TRUE)[id] + data$day
  data$height <- round(rnorm(n, 170, 9))[id]
  data$weight <- round(rnorm(n, 75, 10)[id] + rnorm(rows, 0, 2), 1)
  data$bmi <- round(data$weight / (data$height / 100)^2, 1)
  data$obese <- data$bmi >= 30
  data$log_marker <- round(log(data$marker), 3)
  data$low <- round(rnorm(rows, 50, 10))
  data$high <- data$low + rpois(rows, 3)
  data$dose <- sample(c(0, 25, 50), rows, TRUE)
  data$total <- within_subject(data$dose, cumsum)
  data$size <- within_subject(round(rexp(rows) + 20 * (data$visit == 1), 1), cumsum)
  data$state <- c("well", "ill")[1 + within_subject(as.double(runif(rows) < 0.15), cummax)]
  data$died <- as.integer(is_last & (runif(n) < 0.4)[id])
  data$sex <- factor(sample(c("f", "m"), n, TRUE))[id]
  data$psa <- ifelse(data$sex == "f" | runif(rows) < 0.1, NA, round(rlnorm(rows), 1))
  site <- sample(12, n, TRUE)[id]
  data$site <- LETTERS[site]
  data$region <- c("north", "south", "east")[site %% 3 + 1]
  data$beds <- sample(100:900, 12)[site]
  data
}

# Each row's value at the visit before; NA on a subject's first row.
lagged <- function(data, name) {
  data[[name]][ifelse(duplicated(data$id), seq_len(nrow(data)) - 1L, NA)]
}

is_last_row <- function(data) !duplicated(data$id, fromLast = TRUE)

found_structure <- function(model) attr(summary(model), "structure")$description

quick_model <- function(data, ..., time = "day") {
  synthesizer(data, "id", time, rank = 0, seed = 1, ...)
}

one_copy <- function(model, ...) simulate(model, seed = 1, ...)[[1]]

# Accounts with several transactions on some days, in the order that they took place.
transaction_log <- function(n = 100, seed = 1) {
  withr::local_seed(seed)
  id <- rep(seq_len(n), 3 + rpois(n, 6))
  rows <- length(id)
  type <- sample(c("deposit", "withdrawal", "fee"), rows, TRUE, c(0.45, 0.45, 0.1))
  amount <- round(rlnorm(rows, 4), 2) * ifelse(type == "deposit", 1, -1)
  amount[type == "fee"] <- -2.5
  days <- sample(700, n, TRUE)[id] + ave(rpois(rows, 1.5), id, FUN = cumsum)
  balance <- round(runif(n, 500, 2000), 2)[id] + ave(amount, id, FUN = cumsum)
  data.frame(id, day = as.Date("2020-01-01") + days, type, amount, balance = round(balance, 2))
}

# Doses and samples, each on a row of its own.
dosing_records <- function(n = 80, seed = 1) {
  withr::local_seed(seed)
  id <- rep(seq_len(n), 6 + rpois(n, 4))
  rows <- length(id)
  is_dose <- rbinom(rows, 1, 0.5)
  data.frame(
    id,
    day = round(ave(0.1 + rexp(rows), id, FUN = cumsum), 2),
    is_dose,
    amount = is_dose * round(runif(rows, 50, 250)),
    level = (1 - is_dose) * round(0.1 + rlnorm(rows), 2)
  )
}

# One row per measurement, on scales that differ by test.
lab_results <- function(n = 200, seed = 1) {
  withr::local_seed(seed)
  id <- rep(seq_len(n), 6 + rpois(n, 8))
  rows <- length(id)
  z <- 0.6 * rnorm(n)[id] + 0.8 * rnorm(rows)
  results <- cbind(
    sodium = round(140 + 4 * z),
    potassium = round(4.2 + 0.5 * z, 1),
    creatinine = round(exp(0.4 * z), 2),
    platelets = round(240 * exp(0.3 * z)),
    smoker = z > 0.5
  )
  test <- sample(5, rows, TRUE, c(3, 3, 3, 2, 1))
  data.frame(
    id,
    day = ave(1 + rpois(rows, 20), id, FUN = cumsum),
    test = colnames(results)[test],
    value = results[cbind(seq_len(rows), test)]
  )
}

prescriptions <- function(n = 200, seed = 1) {
  withr::local_seed(seed)
  doses <- list(
    statin = c(10, 20, 40, 80),
    metformin = c(500, 850, 1000),
    ramipril = c(2.5, 5, 10),
    aspirin = c(75, 300, 500)
  )
  id <- rep(seq_len(n), 3 + rpois(n, 5))
  drug <- sample(names(doses), length(id), TRUE)
  dose <- vapply(doses[drug], sample, 0, size = 1, USE.NAMES = FALSE)
  data.frame(id, day = ave(1 + rpois(length(id), 30), id, FUN = cumsum), dose, drug = factor(drug))
}
