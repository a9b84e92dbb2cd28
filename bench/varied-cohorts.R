# Cohorts of other kinds than the yardstick's, in its format. Needs geepack and msm.
source("bench/cohorts.R")
source("bench/known-models.R")

# Repeat dosing with trough and peak samples, in the layout of a pharmacokinetic data set.
dosing_cohort <- function(n) {
  plan <- data.frame(
    hour = c(0, 1, 4, 12, 23.5, 24, 47.5, 48, 49, 52, 60, 72),
    is_dose = c(1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 0, 0) == 1
  )
  subjects <- data.frame(id = seq_len(n), weight = round(rnorm(n, 75, 12), 1))
  subjects$dose <- sample(c(100, 200, 400), n, TRUE)
  data <- merge(subjects, plan, by = NULL)
  data$hour <- round(data$hour + runif(nrow(data), -0.3, 0.3) * !data$is_dose, 2)
  volume <- 0.5 * data$weight * rlnorm(n, 0, 0.2)[data$id]
  since <- pmax(outer(data$hour, plan$hour[plan$is_dose], `-`), 0)
  left <- rowSums(exp(-rlnorm(n, log(0.08), 0.3)[data$id] * since) - exp(-1.2 * since))
  level <- round(data$dose / volume * left * rlnorm(nrow(data), 0, 0.1), 2)
  cbind(data, amount = ifelse(data$is_dose, data$dose, NA), level = ifelse(data$is_dose, NA, level))
}

# Purchases on calendar dates, with a favourite department and a running total.
transaction_cohort <- function(n) {
  count <- 1 + rnbinom(n, size = 1, mu = 12)
  id <- rep(seq_len(n), count)
  prices <- c(food = 20, fuel = 50, clothes = 70, books = 15, travel = 400)
  any_kind <- function(size) sample(names(prices), size, TRUE, c(5, 3, 2, 1, 0.5))
  kind <- ifelse(runif(length(id)) < 0.5, any_kind(n)[id], any_kind(length(id)))
  amount <- round(prices[kind] * rlnorm(n, 0, 0.4)[id] * rlnorm(length(id), 0, 0.5), 2)
  gaps <- 1 + rgeom(length(id), (count / (count + 365))[id])
  data.frame(
    id,
    date = as.Date("2020-01-01") + sample(365, n, TRUE)[id] + ave(gaps, id, FUN = cumsum),
    member = (runif(n) < count / (count + 10))[id],
    kind = factor(kind),
    amount,
    total = round(ave(amount, id, FUN = cumsum), 2),
    row.names = NULL
  )
}

new_cohort <- yardstick$new_cohort

cohort_of <- function(data, id, time, declared = list()) {
  data <- data.frame(lapply(data, c))
  data[[id]] <- match(data[[id]], unique(data[[id]]))
  is_fixed <- vapply(
    data,
    function(x) nrow(unique(data.frame(data[[id]], x))) == max(data[[id]]),
    NA
  )
  new_cohort(data, id, time, setdiff(names(data)[is_fixed], id), declared)
}

packaged <- function(name, package, id, time, drop = NULL) {
  function() {
    data <- getExportedValue(package, name)
    cohort_of(data[setdiff(names(data), drop)], id, time)
  }
}

simulated <- function(draw, time = "year", declared = list()) {
  function() cohort_of(withr::with_seed(1, draw(1000)), "id", time, declared)
}

other_cohorts <- c(
  list(
    chicks = packaged("ChickWeight", "datasets", "Chick", "Time"),
    pigs = packaged("dietox", "geepack", "Pig", "Time", drop = "Litter"),
    milk = packaged("Milk", "nlme", "Cow", "Time"),
    trees = packaged("Sitka89", "MASS", "tree", "Time"),
    epilepsy = packaged("epil", "MASS", "subject", "period", drop = c("lbase", "lage")),
    respiratory = function() {
      cohort_of(transform(geepack::respiratory, id = paste(center, id)), "id", "visit")
    },
    wheeze = packaged("ohio", "geepack", "id", "age"),
    bacteria = packaged("bacteria", "MASS", "ID", "week"),
    transplants = packaged("cav", "msm", "PTNUM", "years"),
    phenobarbital = packaged("Phenobarb", "nlme", "Subject", "time"),
    quinidine = packaged("Quinidine", "nlme", "Subject", "time"),
    dosing = simulated(dosing_cohort, "hour"),
    transactions = simulated(transaction_cohort, "date")
  ),
  lapply(known_models, function(model) simulated(model$draw, declared = model$declared))
)
