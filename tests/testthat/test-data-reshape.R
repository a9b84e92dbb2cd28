typed_visits <- function(n = 40) {
  gaps <- function(x) replace(x, sample(n, n / 5), NA)
  visits <- data.frame(
    id = rep(sprintf("p%02d", seq_len(n / 4)), each = 4),
    time = as.Date("1969-12-01") + cumsum(sample(9, n, replace = TRUE)),
    number = gaps(rnorm(n)),
    `a {count}` = gaps(rpois(n, 3)),
    flag = gaps(runif(n) < 0.5),
    digits = gaps(sample(c("1", "2"), n, replace = TRUE)),
    grade = gaps(ordered(sample(3, n, replace = TRUE), 4:1)),
    day = gaps(.Date(round(rnorm(n, 0, 1e4)))),
    stamp = gaps(.POSIXct(round(rnorm(n, 0, 1e9)) + 0.25, "Asia/Tokyo")),
    stay = gaps(as.difftime(runif(n), units = "hours")),
    check.names = FALSE
  )
  attr(visits$number, "label") <- "A number"
  visits
}

test_that("any columns survive the way to events or to a wide table and back", {
  withr::local_seed(1)
  for (size in c(1, 1, 1, 2, 2, 3, 5, 8)) {
    visits <- typed_visits()
    visits <- visits[c(1, 2, 2 + sample(8, size))]
    shuffled <- vctrs::vec_slice(visits, sample(nrow(visits)))
    expect_identical(events_to_long(long_to_events(shuffled, drop_missing = FALSE)), visits)
    measured <- rowSums(!is.na(visits[-(1:2)])) > 0
    expect_identical(events_to_long(long_to_events(visits)), vctrs::vec_slice(visits, measured))
    expect_identical(wide_to_long(long_to_wide(visits))[names(visits)], visits)
  }
  for (name in names(typed_visits())[-(1:2)]) {
    visits <- typed_visits()[c("id", "time", name)]
    events <- long_to_events(visits, drop_missing = FALSE)
    expect_identical(events$value, visits[[name]])
    expect_identical(events_to_long(events), visits)
  }
})

test_that("each name in a text column of values gets its own type", {
  events <- data.frame(
    who = c(2, 2, 2, 2, 1, 1, NA),
    when = c(rep("1/31/2024", 4), "10/1/2024", "2/1/2024", ""),
    what = c("k", "icd", "seen", "well", "k", "k", " "),
    result = c("4.5", "007", "2024-01-31", "TRUE", "", "3", ""),
    sex = c("F", "F", "F", "F", "M", "M", ""),
    unit = c("mEq/L", "", "", "", "mEq/L", "mEq/L", "")
  )
  expected <- data.frame(
    who = c(1, 1, 2),
    when = c("2/1/2024", "10/1/2024", "1/31/2024"),
    sex = c("M", "M", "F"),
    k = c(3, NA, 4.5),
    icd = c(NA, NA, "007"),
    seen = as.Date(c(NA, NA, "2024-01-31")),
    well = c(NA, NA, TRUE)
  )
  expect_message(visits <- events_to_long(events, "who", "when", "what", "result"), "unit")
  expect_identical(visits, expected)
  back <- long_to_events(visits, "who", "when", "what", "result", keep = "sex")
  expect_named(back, c("who", "when", "sex", "what", "result"))
  expect_identical(back$result, c("3", "4.5", "007", "2024-01-31", "TRUE"))
})

test_that("values that no longer fit their noted type are not forced into it", {
  events <- long_to_events(data.frame(id = 1:2, time = 0, count = 1:2, dose = c(0.5, 1)))
  events$value <- events$value / 2
  expect_identical(events_to_long(events)$count, c(0.5, 1))
})

test_that("repeated events follow `ties`", {
  events <- data.frame(id = 1, time = 0, name = c("a", "b", "a", "a"), value = c(1, 5, 2, NA))
  expect_message(kept <- events_to_long(events), "2 events repeat")
  expect_identical(kept, data.frame(id = 1, time = 0, a = c(1, 2, NA), b = c(5, NA, NA)))
  value <- function(ties) events_to_long(events, ties = ties)$a
  expect_identical(vapply(c("first", "last", "mean"), value, 1), c(first = 1, last = 2, mean = 1.5))
  expect_input_error(value("error"), "first \"a\" for \"1\" at \"0\".*ties")
  events$value <- letters[1:4]
  expect_input_error(value("mean"), "not numbers")
})

test_that("wide tables agree with reshape()", {
  withr::local_seed(1)
  long <- data.frame(id = rep(3:1, each = 3), sex = rep(c("F", "M", "F"), each = 3))
  long <- cbind(long, time = c(-1, 0.5, 12), x = rnorm(9), pm2.5 = rnorm(9))[-5, ]
  rownames(long) <- NULL
  wide <- long_to_wide(long, by = "time", sep = ".")
  peer <- reshape(long, direction = "wide", idvar = c("id", "sex"), timevar = "time")
  expect_equal(wide[names(peer)], peer, ignore_attr = TRUE)
  expect_identical(wide_to_long(long_to_wide(long, by = "time")), long)
})

test_that("wide columns are found by their endings, and stacked in a common type", {
  wide <- data.frame(
    id = 1:3,
    icd_10 = "E11",
    spo2_1 = c(97L, 95L, NA),
    spo2_2 = c("96.5", "", ""),
    spo2_3 = NA,
    arm_2 = factor(c("a", "b", NA))
  )
  expected <- data.frame(
    id = c(1L, 1L, 2L, 2L, 3L),
    icd_10 = "E11",
    time = c(1L, 2L, 1L, 2L, 1L),
    spo2 = c(97, 96.5, 95, NA, NA),
    arm = factor(c(NA, "a", NA, "b", NA))
  )
  expect_identical(wide_to_long(wide), expected)
  expect_named(wide_to_long(wide, baseline = "arm_2"), c("id", "icd_10", "arm_2", "time", "spo2"))
  expect_identical(wide_to_long(data.frame(id = 1, x10 = 5, x2 = 6), sep = "")$time, c(2L, 10L))
  expect_named(
    wide_to_long(data.frame(id = 1, pm2.5 = 3, x_1 = 1, x_5 = 2)),
    c("id", "pm2.5", "time", "x")
  )
  dated <- data.frame(id = 1, time = as.Date("2024-01-31") + 0:1, x = 1:2)
  expect_identical(wide_to_long(long_to_wide(dated, by = "time")), dated)
  trial <- data.frame(id = 1, x_post = 5, x_pre = 6)
  expect_identical(wide_to_long(trial, times = c(pre = 0, post = 12))$time, c(0, 12))
  phases <- c("pre", "post")
  expect_identical(wide_to_long(trial, times = phases)$time, ordered(phases, phases))
})

test_that("a declared baseline may be typed on one row only", {
  long <- data.frame(id = c(1, 1, 2), time = c(2, 1, 1), sex = c("", "F", "M"), x = 1:3)
  wide <- long_to_wide(long, baseline = "sex")
  expect_identical(wide[c("sex", "x_1")], data.frame(sex = c("F", "M"), x_1 = 2:3))
  expect_input_error(long_to_wide(long, baseline = "x"), "\"x\" changes within a subject")
})

test_that("tibbles stay tibbles, and data.tables are read and left alone", {
  skip_if_not_installed("tibble")
  long <- data.frame(id = c(2, 1, 1), time = c(1, 2, 1), x = 1:3)
  expect_s3_class(events_to_long(long_to_events(tibble::as_tibble(long))), "tbl_df")
  expect_s3_class(wide_to_long(long_to_wide(tibble::as_tibble(long))), "tbl_df")
  table <- data.table::as.data.table(long)
  expect_identical(long_to_events(table), long_to_events(long))
  expect_identical(as.data.frame(table), long)
})

test_that("bad input names the column and the cure", {
  events <- data.frame(id = 1:2, time = 0, name = "a", value = 1)
  expect_input_error(events_to_long(), "must be a data frame")
  expect_input_error(events_to_long(events, "idd"), "Did you mean \"id\"")
  expect_input_error(events_to_long(events, patient), "in quotes")
  expect_input_error(events_to_long(events, time = "id"), "`id` and `time` cannot name the same")
  expect_input_error(
    events_to_long(transform(events, name = c("a", ""))),
    "\"name\" is missing.*row 2"
  )
  expect_input_error(events_to_long(transform(events, name = "time")), "two columns named \"time\"")
  expect_input_error(events_to_long(transform(events, value = "1,234")), "\"a\".*decimal comma")
  expect_input_error(events_to_long(transform(events, value = I(list(1, 2)))), "list or a matrix")
  expect_input_error(events_to_long(cbind(events, id = 1)), "own name")
  expect_input_error(events_to_long(events[c(NA, NA), ]), "only empty rows")
  many <- data.frame(id = 1:5e4, time = 0, name = 1:5e4, value = 1)
  expect_input_error(events_to_long(many), "limit")
  expect_input_error(long_to_events(events[1:2]), "no columns to turn into events")
  expect_input_error(long_to_events(events, name = 1), "`name` must be a name")
  expect_input_error(long_to_wide(events[c(1, 1), ], by = "time"), "more than one row.*visit")
  expect_input_error(long_to_wide(events, sep = NA), "`sep` must be text")
  expect_input_error(wide_to_long(events), "sbp_1.*sep")
  expect_input_error(wide_to_long(events, times = 1:2), "`times` must be")
  expect_input_error(wide_to_long(data.frame(id = c(1, 1), x_1 = 1)), "one row per subject")
  expect_input_error(wide_to_long(data.frame(id = 1, x_1 = 1, x_01 = 1)), "x_01.*same times")
  expect_input_error(wide_to_long(data.frame(id = 1, x_1 = 1, x_2 = "a")), "x_2.*one type")
})
