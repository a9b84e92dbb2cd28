utc <- function(text) as.POSIXct(text, tz = "UTC")

expect_reads <- function(text, type, values, written = text) {
  parsed <- parse_text(text, "x")
  expect_identical(parsed$type, type)
  expect_equal(parsed$values, values, tolerance = 1e-14)
  expect_identical(spell_values(parsed$values, parsed$spelling), written)
}

test_that("numbers are read, and written back in their own spelling", {
  expect_reads(c("0", "-12", "3.25", "0.00001"), "number", c(0, -12, 3.25, 1e-5))
  expect_reads(c("1.50", "20.00"), "number", c(1.5, 20))
  expect_reads(c("1.020", "1.005"), "number", c(1.02, 1.005))
  expect_reads(c("12,5", "1,234", "7"), "number", c(12.5, 1.234, 7))
  expect_reads(c("0,125", "1,234"), "number", c(0.125, 1.234))
  expect_reads(c("1,234.5678", "12", "-1,000,000"), "number", c(1234.5678, 12, -1e6))
  expect_reads(c("1.234,5", "0,5"), "number", c(1234.5, 0.5))
  expect_reads(c("1'234", "5"), "number", c(1234, 5))
  expect_reads(c("1\u00a0234,5", "\u22122"), "number", c(1234.5, -2), c("1 234,5", "-2"))
  expect_reads(c("1.422e+04", " .5 ", "+3"), "number", c(14220, 0.5, 3), c("14220", "0.5", "3"))
})

test_that("dates are read, and written back in their own spelling", {
  days <- as.Date(c("2024-01-31", "1969-09-05"))
  spellings <- list(
    c("2024-01-31", "1969-09-05"),
    c("2024/1/31", "1969/9/5"),
    c("31/01/2024", "05/09/1969"),
    c("1/31/2024", "9/5/1969"),
    c("1/31/24", "9/5/69"),
    c("31.01.2024", "05.09.1969"),
    c("31 Jan 2024", "5 Sep 1969"),
    c("31-Jan-24", "05-Sep-69"),
    c("31JAN2024", "05SEP1969"),
    c("31jan2024", "05sep1969"),
    c("2024-Jan-31", "1969-Sep-05"),
    c("January 31, 2024", "September 5, 1969")
  )
  for (text in spellings) {
    expect_reads(text, "date", days)
  }
  mixed <- c("31/01/2024", "1969-09-05", "01/02/2024")
  expect_reads(mixed, "date", c(days, days[1] + 1), replace(mixed, 2, "05/09/1969"))
  expect_reads("03/03/2024", "date", as.Date("2024-03-03"))
})

test_that("date-times keep their clock and zone, whatever the session's zone", {
  withr::local_timezone("America/New_York")
  times <- utc(c("2024-03-10 02:30:00", "1950-12-31 12:05:00"))
  spellings <- list(
    c("2024-03-10 02:30:00", "1950-12-31 12:05:00"),
    c("2024-03-10T02:30:00.000Z", "1950-12-31T12:05:00.000Z"),
    c("2024-03-09T21:00-05:30", "1950-12-31T06:35-05:30"),
    c("3/10/2024 2:30 AM", "12/31/1950 12:05 PM"),
    c("10.03.2024, 02:30", "31.12.1950, 12:05"),
    c("10MAR2024:02:30:00", "31DEC1950:12:05:00")
  )
  for (text in spellings) {
    expect_reads(text, "date-time", times)
  }
  offsets <- c("2024-03-10T04:30+02:00", "1950-12-31T13:05+01:00")
  expect_reads(offsets, "date-time", times, c("2024-03-10T02:30+00:00", "1950-12-31T12:05+00:00"))
  midnight <- c("2024-01-31 00:00", "2024-01-31 08:00")
  expect_reads(c("2024-01-31", midnight[2]), "date-time", utc(midnight), midnight)
  spelling <- parse_text(midnight, "x")$spelling
  expect_identical(spell_values(utc("2023-12-31 23:59:45"), spelling), "2024-01-01 00:00")
})

test_that("random values survive any spelling, which holds none of them", {
  withr::local_seed(1)
  for (format in c("%Y-%m-%d %H:%M:%S", "%d/%m/%Y %H:%M:%S", "%m-%d-%YT%H:%M:%SZ")) {
    draw <- function() .POSIXct(round(runif(500, -3e9, 7e9)), "UTC")
    times <- draw()
    expect_reads(format(times, format), "date-time", times)
    expect_identical(
      parse_text(format(times, format), "x")$spelling,
      parse_text(format(draw(), format), "x")$spelling
    )
  }
  numbers <- round(rnorm(500) * 10^sample(0:8, 500, replace = TRUE), 2) + 0
  text <- formatC(numbers, format = "f", digits = 2, big.mark = ".", decimal.mark = ",")
  expect_reads(text, "number", numbers)
})

test_that("blanks are missing, and so are markers among numbers and dates", {
  written <- c("1", NA, NA, NA, NA)
  expect_reads(c("1", "", " ", "n/a", NA), "number", as.double(written), written)
  sparse <- replace(character(5000), 2, "2024-01-31")
  expect_identical(which(!is.na(parse_text(sparse, "x")$values)), 2L)
  expect_identical(
    parse_text(factor(c("2", "", "10"), c("", "10", "2", "a")), "x")$values,
    c(2, NA, 10)
  )
  expect_identical(parse_text(c("a", " ", "N/A"), "x")$values, c("a", NA, "N/A"))
  expect_identical(parse_text(factor(c("a", "", "b")), "x")$values, factor(c("a", NA, "b")))
  expect_identical(parse_text(c("", NA), "x")$values, c(NA_character_, NA))
  expect_identical(parse_text(character(), "x")$type, "text")
  expect_identical(spell_values(NA, parse_text("1", "x")$spelling), NA_character_)
})

test_that("codes and words stay text", {
  columns <- list(
    c("007", "120"),
    c("E11.9", "250.0"),
    c("12E3", "14E1"),
    "12345678901234567",
    c("1.2.3", "10.1.12"),
    c("1,2,3", "1,2"),
    c("40-47-84", "20-00-00"),
    c("1+", "2+"),
    c("Inf", "0x1A"),
    c("120/80", "10:30"),
    c("caf\xe9", "1"),
    replace(as.character(1:5000), 2, "one")
  )
  for (x in columns) {
    expect_identical(parse_text(x, "x"), list(type = "text", values = x, spelling = NULL))
  }
})

test_that("ambiguous and impossible values name the column and the cure", {
  refuses <- function(text, pattern) {
    expect_input_error(parse_text(text, "a {b}"), paste0("a \\{b\\}.*", pattern))
  }
  refuses(c("01/02/2024", "03/04/2024"), "01/02/2024.*day or the month first.*as.Date")
  refuses(c("24-01-31", "23-02-15"), "year first or last")
  refuses(c("1/31/55", "2/1/71"), "century.*four digits")
  refuses(c("13/01/2024", "14/01/2024", "01/13/2024"), "01/13/2024.*not a date")
  refuses(c("2023-02-28", "2023-02-29"), "2023-02-29.*not a date")
  refuses("2023-02-28 25:00", "not a time of day")
  refuses(c("12", "1,234"), "1,234.*decimal comma.*as.numeric")
  refuses(c("1.5", "2,5"), "2,5.*decimal point")
  expect_input_error(parse_text("1,234", "x", cure = "Save it again."), "Save it again")
})
