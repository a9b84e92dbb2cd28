log <- transaction_log()

test_that("a running balance survives tied times, oldest or newest first", {
  for (data in list(log, log[rev(seq_len(nrow(log))), ])) {
    copy <- one_copy(quick_model(data))
    later <- duplicated(copy$id)
    expect_gt(anyDuplicated(copy[c("id", "day")]), 0)
    expect_equal((copy$balance - lagged(copy, "balance"))[later], copy$amount[later])
  }
})

test_that("a counter orders tied rows, whatever order they come in", {
  log$number <- ave(log$id, log$id, FUN = seq_along)
  model <- quick_model(log)
  expect_true("number counts the visits" %in% found_structure(model))
  shuffled <- log[withr::with_seed(1, sample(nrow(log))), ]
  expect_identical(one_copy(quick_model(shuffled)), one_copy(model))
})

test_that("tied rows are ordered in every block, and from files", {
  declared <- list(id = "id", time = "day")
  cohort <- frame_cohort(log, declared, 3L, report_nothing, NULL, size = 100)
  blocks <- with_ties_ordered(cohort, declared)$blocks
  expect_gt(blocks$n, 1)
  expect_false(is.unsorted(blocks$read(blocks$n)$origin))
  dir <- withr::local_tempdir()
  for (part in 0:1) {
    utils::write.csv(log[log$id %% 2 == part, ], file.path(dir, paste0(part, ".csv")))
  }
  expect_equal(one_copy(quick_model(dir)), one_copy(quick_model(log)))
})

test_that("parts of the calendar follow their date", {
  parts <- function(day) {
    data.frame(
      weekday = weekdays(day),
      month = format(day, "%b"),
      year = as.integer(format(day, "%Y"))
    )
  }
  day <- min(log$day) + 5 * (log$day - min(log$day))
  data <- data.frame(id = log$id, day, type = log$type, parts(day))
  copy <- one_copy(quick_model(data))
  expect_equal(copy[4:6], parts(copy$day))

  few <- transform(data[data$id <= 8, 1:2], month = as.POSIXlt(day)$mon + 1L)
  copy <- one_copy(quick_model(few))
  expect_identical(copy$month, as.POSIXlt(copy$day)$mon + 1L)

  weekend <- function(day) format(day, "%u") > "5"
  copy <- one_copy(quick_model(data[!weekend(data$day), ]))
  expect_equal(copy[4:6], parts(copy$day))
  expect_false(any(weekend(copy$day)))
})

test_that("an hour follows its time, in the time's own zone", {
  withr::local_seed(1)
  hour_of <- function(time) as.POSIXlt(time)$hour
  for (zone in c("Europe/Paris", "Asia/Kolkata")) {
    hours <- if (zone == "Europe/Paris") 0:23 else 8:18
    seconds <- 3600 * sample(hours, nrow(log), TRUE) + sample(3599, nrow(log), TRUE)
    data <- data.frame(id = log$id, day = as.POSIXct(format(log$day), zone) + seconds)
    data$hour <- hour_of(data$day)
    copy <- one_copy(quick_model(data))
    expect_identical(copy$hour, hour_of(copy$day))
    expect_setequal(copy$hour, hours)
  }
})

test_that("a value that is fixed at some level stays so, unless one row differs", {
  copy <- one_copy(quick_model(log), n = 500)
  expect_identical(copy$amount == -2.5, copy$type == "fee")
  data <- dosing_records()
  copy <- one_copy(quick_model(data), n = 500)
  expect_identical(copy$amount == 0, copy$is_dose == 0)
  expect_identical(copy$level == 0, copy$is_dose == 1)
  data$level[which(data$is_dose == 1)[1]] <- 1
  expect_false(any(startsWith(found_structure(quick_model(data)), "level is")))
})

test_that("a grade with no case is not forced beside one with hardly any", {
  withr::local_seed(1)
  grade <- rep(1:4, each = 100)
  data <- data.frame(id = sample(400), day = 0, grade, case = rbinom(400, 1, 0.6) * (grade > 2))
  expect_match(found_structure(quick_model(data)), "case is 0 where grade is 1 or 2", all = FALSE)
  data$case[150] <- 1
  expect_false(any(grepl("case is", found_structure(quick_model(data)))))
})

test_that("columns that never share a row never do", {
  data <- dosing_records()
  data <- transform(
    data,
    amount = replace(amount, !is_dose, NA),
    level = replace(level, is_dose == 1, NA),
    is_dose = NULL,
    pulse = id %% 7 + 60 + round(10 * sin(day))
  )
  copy <- one_copy(quick_model(data), n = 1000)
  expect_identical(is.na(copy$amount), !is.na(copy$level))
})

test_that("a crossover's treatment follows sequence and period, and keeps its effect", {
  withr::local_seed(1)
  id <- rep(1:90, each = 3)
  data <- data.frame(id, day = 1:3, sequence = sample(c("ABC", "BAC", "CBA", "ACB"), 90, TRUE)[id])
  data$drug <- substr(data$sequence, data$day, data$day)
  data$y <- round(rnorm(270) + 2 * (data$drug == "B"), 2)
  copy <- one_copy(quick_model(data), n = 1000)
  expect_identical(copy$drug, substr(copy$sequence, copy$day, copy$day))
  effect <- function(data) diff(tapply(data$y, data$drug == "B", mean))
  expect_equal(effect(copy), effect(data), tolerance = 0.2)
  data$drug[1] <- data$drug[2]
  expect_false(any(grepl("function of", found_structure(quick_model(data)))))
})

test_that("summaries of the visits are kept, and can be given if they have few values", {
  summaries <- function(data) {
    over <- function(x, f) ave(x, data$id, FUN = f)
    data.frame(
      peak = over(data$amount, max),
      mean = round(over(data$amount, mean), 1),
      fees = over(as.double(data$is_fee), sum)
    )
  }
  data <- data.frame(log[c("id", "day")], amount = abs(log$balance), is_fee = log$type == "fee")
  model <- quick_model(cbind(data, summaries(data)))
  copy <- one_copy(model, given = list(fees = 2))
  expect_equal(copy[c(5, 7)], summaries(copy)[-2])
  expect_lt(max(abs(copy$mean - ave(copy$amount, copy$id))), 0.0501)
  expect_true(all(copy$fees == 2))
})

test_that("an assigned dose is not taken for a summary of the doses given", {
  data <- dosing_records()[c("id", "day", "is_dose")]
  data$is_dose[!duplicated(data$id, fromLast = TRUE)] <- 1
  data$assigned <- c(50, 100, 200)[data$id %% 3 + 1]
  data$amount <- data$assigned * data$is_dose
  model <- quick_model(data)
  expect_identical(summary(model)$role[4], "baseline")
  copy <- one_copy(model)
  expect_equal(copy$amount, copy$assigned * copy$is_dose)
})

test_that("a time to progression equals follow-up in those who never progress", {
  skip_if_not_installed("survival")
  data <- transform(survival::mgus2[c("id", "age", "ptime", "pstat", "futime")], day = 0)
  copy <- one_copy(quick_model(data))
  expect_identical(copy$ptime[copy$pstat == 0], copy$futime[copy$pstat == 0])
  expect_true(all(copy$ptime <= copy$futime))
})

test_that("a percentage change of either sign is a formula", {
  data <- structured_cohort()[c("id", "day", "weight")]
  data$base <- ave(data$weight, data$id, FUN = function(x) x[1])
  data$change <- round(data$weight - data$base, 1)
  data$percent <- round(100 * data$change / data$base, 1)
  copy <- one_copy(quick_model(data))
  expect_lt(max(abs(copy$percent - 100 * copy$change / copy$base)), 0.0501)
  expect_lt(min(copy$percent), -1)
})

test_that("baseline formulas and groupings are judged by subjects, not rows", {
  skip_if_not_installed("nlme")
  found <- function(data, time) {
    found_structure(synthesizer(data, "Subject", time, rank = 0, seed = 1))
  }
  expect_match(
    found(nlme::Remifentanil[c("Subject", "Time", "Ht", "Wt", "BSA")], "Time"),
    "BSA = 0.007184 * (Ht^0.725 * Wt^0.425)",
    fixed = TRUE,
    all = FALSE
  )
  expect_true("ApgarInd is a function of Apgar" %in% found(nlme::Phenobarb, "time"))
})
