real <- trial_cohort(20)

test_that("a missing or misspelt id or time is named", {
  expect_input_error(synthesize(real, time = "day"), "`id` is missing")
  expect_input_error(synthesize(real, "id", follow_up = "age"), "`follow_up` needs `time`")
  expect_input_error(synthesize(real, "ID", "day"), "`id` names \"ID\".*Did you mean \"id\"")
  expect_input_error(synthesize(real, "id", "dya"), "`time` names \"dya\".*Did you mean \"day\"")
  expect_input_error(synthesize(real, "id", "{stop('x')}"), "not a column.*The columns are")
  expect_input_error(synthesize(real, 1, "day"), "`id` must be one column name")
  expect_input_error(synthesize(real, id = patient, time = "day"), "`id` must be.*in quotes")
  expect_input_error(synthesize(real, "id", "id"), "`id` and `time` cannot both")
})

test_that("data that is not a usable cohort is refused", {
  expect_input_error(synthesize(as.matrix(real), "id", "day"), "must be a data frame")
  expect_input_error(synthesize(real[0, ], "id", "day"), "`data` is empty")
  expect_input_error(synthesize(data.frame(), "id", "day"), "`data` is empty")
  expect_input_error(synthesize(real[real$id == 1, ], "id", "day"), "only 1 subject,")
  expect_input_error(
    synthesize(cbind(real, real["age"]), "id", "day"),
    "more than one column named \"age\""
  )
  long <- data.frame(id = c(1:9, rep(10, 20001)), day = 1:20010)
  expect_input_error(synthesize(long, "id", "day"), "20,001 visits; the limit is 20,000")
})

test_that("a bad column is named", {
  with_column <- function(name, value, ...) {
    synthesize(replace(real, name, list(value)), "id", "day", ...)
  }
  expect_input_error(
    with_column("id", replace(real$id, 4, NA)),
    "\"id\" is missing in 1 row, first in row 4"
  )
  expect_input_error(with_column("day", replace(real$day, 2:3, NA)), "\"day\" is missing in 2 rows")
  expect_input_error(with_column("day", paste("day", real$day)), "\"day\" has type text")
  expect_input_error(
    with_column("score", replace(real$score, 1, -Inf)),
    "\"score\" has values that are infinite"
  )
  expect_input_error(with_column("pair", cbind(real$age, 1)), "\"pair\" has class")
  expect_input_error(with_column("id", replace(paste(real$id), 3, " ")), "\"id\" is missing in 1")
  expect_input_error(with_column("seen", "01/02/2020"), "\"seen\".*day or the month first")
  expect_input_error(with_column("dose", "1,250"), "\"dose\".*decimal comma")
  expect_input_error(with_column("notes", as.list(real$id)), "\"notes\" has class")
  expect_input_error(
    with_column("end", 10, follow_up = "end"),
    "later than the `follow_up` column \"end\""
  )
  expect_input_error(
    with_column("end", Sys.Date(), follow_up = "end"),
    "not on the scale of \"day\""
  )
  expect_input_error(
    synthesize(real, "id", "day", baseline = "score"),
    "\"score\" changes within 20 subjects"
  )
  expect_input_error(
    synthesize(real, "id", "day", event = "fever"),
    "`event` column \"fever\" changes"
  )
})

test_that("a bad setting is named", {
  expect_input_error(
    synthesize(real, "id", "day", rank = 2.5),
    "`rank` must be a whole number.*not 2.5"
  )
  expect_input_error(synthesize(real, "id", "day", rank = 10), "too high for 20 subjects")
  expect_input_error(synthesize(real, "id", "day", protect = NA), "`protect` must be")
  expect_input_error(synthesize(real, "id", "day", min_subjects = 0), "`min_subjects` must be")
  expect_input_error(synthesize(real, "id", "day", min_subjects = 11), "At least 22 are needed")
  expect_input_error(synthesize(real, "id", "day", n = 0), "`n` must be")
  expect_input_error(synthesize(real, "id", "day", seed = "a"), "`seed` must be")
  expect_input_error(synthesize(real, "id", "day", loss = "huber"), "`loss` must give")
  expect_input_error(
    synthesize(real, "id", "day", loss = c(score = "poisson_log")),
    "for column \"score\""
  )
  expect_error(synthesize(real, "id", "day", sampler = "forest"), "`sampler` must be")
  model <- synthesizer(real, "id", "day")
  expect_input_error(simulate(model, nsim = NA), "`nsim` must be")
  expect_input_error(simulate(model, nsim = 1000, n = 1e8), "the limit for one call")
  expect_error(simulate(model, subjects = 5), "subjects")
})
