real <- structured_cohort()

for (sampler in c("trees", "copula", "nuts")) {
  test_that(paste("exact structure is kept by", sampler), {
    copy <- one_copy(quick_model(real, sampler = sampler))
    expect_identical(lapply(copy, class), lapply(real, class))
    expect_length(unique(copy$id), 200)
    spread <- function(x) max(tapply(x, copy$id, function(x) diff(range(x))))
    expect_equal(copy$visit, sequence(rle(copy$id)$lengths))
    expect_lte(spread(copy$age - copy$day / 365.25), 0.1)
    expect_equal(spread(as.double(copy$date) - copy$day), 0)
    expect_equal(copy$bmi, round(copy$weight / (copy$height / 100)^2, 1))
    expect_identical(copy$obese, copy$bmi >= 30)
    expect_equal(copy$log_marker, round(log(copy$marker), 3))
    expect_true(all(copy$low <= copy$high))
    expect_equal(copy$total, ave(copy$dose, copy$id, FUN = cumsum))
    expect_true(all(copy$size >= lagged(copy, "size"), na.rm = TRUE))
    expect_true(all(copy$state[lagged(copy, "state") %in% "ill"] == "ill"))
    expect_true(all(copy$died[!is_last_row(copy)] == 0))
    expect_true(all(is.na(copy$psa[copy$sex == "f"])))
    cluster <- function(data) unique(do.call(paste, data[c("site", "region", "beds")]))
    expect_true(all(cluster(copy) %in% cluster(real)))
    for (name in c("age", "bmi", "total", "size", "log_marker")) {
      peaks <- sort(tapply(real[[name]], real$id, function(x) max(x, -Inf, na.rm = TRUE)), TRUE)
      expect_lte(max(copy[[name]], na.rm = TRUE), peaks[[3]])
    }
  })
}

test_that("keeping structure keeps the statistics", {
  copy <- one_copy(quick_model(real), n = 3000)
  statistics <- function(data) {
    c(
      died = mean(data$died[is_last_row(data)]),
      step = mean(data$size - lagged(data, "size"), na.rm = TRUE),
      width = mean(data$high - data$low),
      bmi = stats::sd(data$bmi),
      ill = mean(data$state == "ill"),
      visits = nrow(data) / length(unique(data$id))
    )
  }
  expect_lt(max(abs(statistics(copy) / statistics(real) - 1)), 0.15)
})

test_that("summary() lists the structure, and only the real columns", {
  model <- quick_model(real)
  expect_identical(summary(model)$column, names(real))
  expect_length(found_structure(model), 14)
  expect_output(print(summary(model)), "Found in the data, and kept: low <= high")
})

test_that("near-regularities and coincidences are not forced", {
  near <- real[c("id", "day", "visit", "height", "weight", "bmi", "low", "high", "died", "size")]
  row <- which(near$visit == 4)[1] - 1
  near[row, c("visit", "bmi", "low", "died", "size")] <- list(20, 21, 200, 1, 0)
  expect_length(found_structure(quick_model(near)), 0)
  for (seed in 1:10) {
    expect_length(found_structure(quick_model(trial_cohort(c(8, 25)[seed %% 2 + 1], seed))), 0)
  }
})

test_that("an exception outside the screened sample is noticed", {
  data <- structured_cohort(1500)[c("id", "day", "height", "weight", "bmi", "low", "high")]
  row <- setdiff(seq_len(nrow(data)), sampled_rows(rle(data$id)$lengths, length(data)))[1]
  expect_length(found_structure(quick_model(data)), 2)
  data[row, c("bmi", "low")] <- c(data$bmi[row] + 0.2, data$high[row] + 1)
  expect_length(found_structure(quick_model(data)), 0)
})

test_that("sums, differences, means and changes of units are found in any column order", {
  withr::local_seed(1)
  data <- real[c("id", "day", "score", "weight", "marker")]
  items <- replicate(5, sample(0:3, nrow(data), TRUE))
  data <- data.frame(data, total = rowSums(items), item = items)
  data$first <- ave(data$score, data$id, FUN = function(x) x[1])
  data$change <- data$score - data$first
  data$pounds <- round(data$weight * 2.20462)
  data$mean <- round((data$score + data$weight) / 2, 2)
  data$ratio <- round(data$marker / data$weight, 4)
  data$years <- round(data$day / 365.25, 2)
  copy <- one_copy(quick_model(data))
  expect_equal(copy$total, rowSums(copy[paste0("item.", 1:5)]), ignore_attr = TRUE)
  expect_equal(copy$first, ave(copy$score, copy$id, FUN = function(x) x[1]))
  expect_equal(copy$change, copy$score - copy$first)
  expect_lt(max(abs(copy$pounds - copy$weight * 2.20462)), 0.52)
  expect_equal(copy$mean, round((copy$score + copy$weight) / 2, 2))
  expect_equal(copy$ratio, round(copy$marker / copy$weight, 4))
  expect_lt(max(abs(copy$years - copy$day / 365.25)), 0.0052)
})

test_that("a few points are kept as they are, and not as a formula that comes near them", {
  data <- data.frame(id = rep(1:30, each = 4), day = 1:4, dose = c(9, 7, 5, 1))
  copy <- one_copy(quick_model(data))
  expect_identical(copy$dose, c(9, 7, 5, 1)[copy$day])
})

test_that("intervals join up, whichever end is the time", {
  data <- survival::cgd[c("id", "tstart", "tstop", "status", "treat", "enum")]
  for (time in c("tstart", "tstop")) {
    copy <- one_copy(quick_model(data, time = time))
    later <- duplicated(copy$id)
    expect_identical(copy$tstart[later], lagged(copy, "tstop")[later])
    expect_true(all(copy$tstart[!later] == 0) && all(copy$tstart < copy$tstop))
    expect_equal(mean(copy$tstop[is_last_row(copy)]), 293, tolerance = 0.1)
  }
})

test_that("a fixed schedule, and follow-up that ends at the last visit, are kept", {
  data <- real[c("id", "score")]
  data$day <- c(0, 7, 14, 28, 56, 84, 168, 252, 365)[real$visit]
  data$end <- ave(data$day, data$id, FUN = max)
  copy <- one_copy(quick_model(data, follow_up = "end"))
  expect_equal(copy$day, sort(unique(data$day))[sequence(rle(copy$id)$lengths)])
  expect_equal(copy$end, ave(copy$day, copy$id, FUN = max))
})

test_that("competing risks keep their shares and times, in a baseline column or on the last row", {
  withr::local_seed(2)
  data <- trial_cohort(600)[c("id", "day", "score")]
  cause <- sample(c("censored", "relapse", "death"), 600, TRUE, c(5, 3, 2))
  data$cause <- cause[data$id]
  data <- data[data$cause != "death" | data$day < 100, ]
  ends <- function(data) data[is_last_row(data), ]
  on_last_row <- transform(data, cause = ifelse(is_last_row(data), cause, "censored"))
  for (input in list(data, on_last_row)) {
    copy <- ends(one_copy(quick_model(input, event = "cause"), n = 3000))
    expect_equal(c(table(copy$cause)) / 3000, c(table(cause)) / 600, tolerance = 0.1)
    expect_equal(
      c(tapply(copy$day, copy$cause, mean)),
      c(tapply(ends(data)$day, ends(data)$cause, mean)),
      tolerance = 0.1
    )
  }
})

test_that("entry dates spread over calendar time keep their follow-up", {
  withr::local_seed(3)
  data <- real[c("id", "date", "score")]
  data$end <- ave(data$date, data$id, FUN = max) + sample(0:30, 200, TRUE)[data$id]
  lengths <- function(data) {
    first <- data[!duplicated(data$id), ]
    last <- data[is_last_row(data), ]
    c(
      entry = stats::sd(first$date),
      span = mean(as.double(last$date - first$date)),
      total = mean(as.double(first$end - first$date)),
      spread = stats::sd(as.double(first$end - first$date))
    )
  }
  copy <- one_copy(quick_model(data, time = "date", follow_up = "end"), n = 2000)
  expect_true(all(copy$date <= copy$end))
  expect_lt(max(abs(lengths(copy) / lengths(data) - 1)), 0.15)
})

test_that("a cluster of too few subjects leaves nothing in the model", {
  data <- real[c("id", "day", "score", "site", "beds")]
  data[data$id %in% 1:2, c("site", "beds")] <- list("Tiny clinic", 4321L)
  model <- quick_model(data)
  expect_identical(found_structure(model), "beds is a function of site")
  expect_no_match(paste(deparse(model$structure), collapse = ""), "Tiny|4321")
})

test_that("nothing is computed from a column that comes back empty", {
  data <- real[c("id", "day", "score")]
  data$mrn <- 7000000 + data$id
  data$ward <- ifelse(data$id > 100, "east", "west")
  copy <- one_copy(suppressMessages(quick_model(data)))
  expect_true(all(is.na(copy$mrn)) && !anyNA(copy$ward))
})
