lab_lines <- c(
  '"ROW_ID","SUBJECT_ID","ITEMID","CHARTTIME","VALUE","VALUENUM"',
  '1,7,50983,2150-01-31 18:00:00,"___",139',
  '2,7,50912,2150-01-30 06:00:00,"1.2",1.2',
  '3,7,50912,2150-01-30 06:00:00,"9",9',
  '4,7,50971,2150-01-29 06:00:00,"LESS THAN 0.4",',
  '5,7,50822,2150-01-28 06:00:00,"4, ""or so""",4',
  '6,3,50971,2201-05-20 00:00:00,"4.5",4.5',
  '7,3,51221,2201-05-20 00:00:00,"30",30'
)

expected_labs <- data.frame(
  subject_id = c(3L, 7L, 7L),
  day = c(0, 0, 1.5),
  creatinine = c(NA, 1.2, NA),
  potassium = c(4.5, NA, NA),
  sodium = c(NA, NA, 139),
  hematocrit = c(30, NA, NA)
)

# A folder with a file for each named vector of lines.
local_mimic <- function(..., envir = parent.frame()) {
  dir <- withr::local_tempfile(.local_envir = envir)
  files <- list(...)
  for (name in names(files)) {
    path <- file.path(dir, name)
    dir.create(dirname(path), showWarnings = FALSE, recursive = TRUE)
    connection <- if (endsWith(name, "gz")) gzfile(path, "wb") else file(path, "wb")
    writeLines(files[[name]], connection, useBytes = TRUE)
    close(connection)
  }
  dir
}

labs_from <- function(lines, ...) read_mimic_labs(local_mimic(LABEVENTS.csv = lines), ...)

test_that("labs become one row per patient and time, in either layout", {
  expect_identical(labs_from(lab_lines), expected_labs)
  dir <- local_mimic(`hosp/labevents.csv.gz` = tolower(lab_lines))
  expect_identical(read_mimic_labs(dir), expected_labs)
  stamps <- c("2201-05-20 00:00", "2150-01-30 06:00", "2150-01-31 18:00")
  expect_identical(read_mimic_labs(dir, time = "stamp")$charttime, as.POSIXct(stamps, tz = "UTC"))
})

test_that("results from outside hospital can be left out", {
  with_stays <- function(...) paste(lab_lines, c("HADM_ID", ...), sep = ",")
  lines <- with_stays(11, "", "", 11, 11, 12, 12)
  expect_identical(labs_from(lines), expected_labs)
  expected <- data.frame(expected_labs[c(1, 3), ], row.names = NULL)
  expected$day <- 0
  expect_warning(inside <- labs_from(lines, in_hospital = TRUE), "no numbers for \"creatinine")
  expect_identical(inside, expected)
  expect_error(labs_from(lab_lines, in_hospital = TRUE), "no column \"hadm_id")
  expect_error(labs_from(with_stays(rep("", 7)), in_hospital = TRUE), "leave out `in_hospital`")
  expect_error(labs_from(lines, in_hospital = NA), "in_hospital")
})

test_that("a file saved again gives the same result", {
  semicolons <- gsub("(\\d)\\.(\\d)", "\\1,\\2", chartr(",", ";", lab_lines))
  saved <- list(
    semicolons,
    chartr(",", "\t", lab_lines),
    paste0(lab_lines, "\r"),
    paste0(lab_lines, ","),
    c(paste0("\ufeff", lab_lines[1]), lab_lines[-1]),
    c("Labs by subject id", "", lab_lines[1:3], "", "   ", ",,,,,", lab_lines[-(1:3)], ""),
    c("Row id, Subject ID ,Item ID,Chart time,Value,Value num", lab_lines[-1]),
    sub("(\\d{4})-(\\d\\d)-(\\d\\d)", "\\3/\\2/\\1", lab_lines),
    sub(",50983,", ",50983.0,", lab_lines)
  )
  for (lines in saved) {
    expect_identical(labs_from(lines), expected_labs)
  }
})

test_that("the size of the pieces does not matter, even with line breaks in quotes", {
  rows <- sprintf('%d,"a\n""b"", c\nd %d",%d,,', 1:60, 1:60, 60:1)
  for (end in c("", "\r")) {
    lines <- paste0(c("Title", "", "subject_id,comments,itemid,flag,unit", rows), end)
    path <- file.path(local_mimic(t.csv.gz = lines), "t.csv.gz")
    for (bytes in c(64, 65, 77, 200, sum(nchar(lines) + 1), 1e4)) {
      table <- read_mimic_table(path, c("itemid", "subject_id"), NULL, piece_bytes = bytes)
      expect_identical(table, data.frame(itemid = 60:1, subject_id = 1:60))
    }
  }
})

test_that("times are the same whichever pieces spell them as a release does", {
  times <- .POSIXct(5e9 + 86400 * 1:40 + 61 * 1:40, "UTC")
  text <- c(format(times[1:20]), format(times[21:30], "%d %b %Y %H:%M:%S"), rep("", 10))
  path <- file.path(local_mimic(t.csv = c("subject_id,intime", paste0("1,", text))), "t.csv")
  for (bytes in c(40, 100, 1e4)) {
    table <- read_mimic_table(path, c("subject_id", "intime"), NULL, piece_bytes = bytes)
    expect_identical(any_column(table, "intime", list(path = path)), replace(times, 31:40, NA))
  }
})

test_that("a category takes its commonest spelling, counted over rows", {
  table <- data.frame(ward = c("icu", "Icu", "ICU ", "", "ICU", "Icu", " ICU", "NA", "Home"))
  expected <- factor(c("ICU", "ICU", "ICU", NA, "ICU", "ICU", "ICU", NA, "Home"))
  expect_identical(category_column(table, "ward", list()), expected)
})

test_that("labs are chosen by id or label", {
  items <- c(
    "itemid,label,fluid,category",
    '50822,"Potassium, Whole Blood",Blood,Blood Gas',
    "1,Glucose,Blood,Chemistry",
    "2,Glucose,Urine,Hematology"
  )
  dir <- local_mimic(labevents.csv = lab_lines, d_labitems.csv = items)
  expect_identical(read_mimic_labs(dir, 50822)$potassium_whole_blood, 4)
  expect_identical(read_mimic_labs(dir, c(k = "potassium, whole blood"))$k, 4)
  expect_identical(read_mimic_labs(dir, c(k = 50822, k = 50971))$k, c(4.5, 4))
  expect_warning(labs <- read_mimic_labs(dir, c(1, 2, 50983)), "no numbers for")
  expect_named(labs, c("subject_id", "day", "glucose_1", "glucose_2", "sodium"))
  expect_input_error(read_mimic_labs(dir, "Glucose"), "1 \\(Blood, Chemistry\\).*item's id")
  expect_input_error(read_mimic_labs(dir, "Zinc"), "Zinc.*d_labitems")
  expect_input_error(read_mimic_labs(dir, 3), "not in the d_labitems")
  expect_input_error(read_mimic_labs(dir, 1), "no numbers")
  expect_input_error(read_mimic_labs(dir, 1.5), "item ids or labels")
  expect_input_error(read_mimic_labs(dir, c(a = 1, b = 1)), "more than once")
  expect_input_error(read_mimic_labs(dir, c(day = 1)), "cannot name")
})

test_that("admissions get their types, and patients their gender and age", {
  admissions <- c(
    "subject_id,admittime,dischtime,admission_type,admission_location,discharge_location,flag",
    "2,2150-03-01 12:00:00,2150-03-02 00:00:00,URGENT,CLINIC,,1",
    "2,2150-02-27 00:00:00,,urgent ,CLINIC,HOME,0",
    "1,2180-01-01 00:00:00,,URGENT,ER,HOME,0"
  )
  expected <- data.frame(
    subject_id = c(1L, 2L, 2L),
    day = c(0, 0, 2.5),
    admission_type = factor("URGENT"),
    admission_location = factor(c("ER", "CLINIC", "CLINIC")),
    discharge_location = factor(c("HOME", "HOME", NA)),
    gender = factor(c("F", "M", "M")),
    age = c(91L, 49L, 49L)
  )
  third <- c("subject_id,gender,dob", "1,F,1880-01-01 00:00:00", "2,M,2100-02-28 00:00:00")
  fourth <- c("subject_id,gender,anchor_age,anchor_year", "1,F,91,2185", "2,M,47,2148")
  for (patients in list(third, fourth)) {
    dir <- local_mimic(ADMISSIONS.csv = admissions, PATIENTS.csv.gz = patients)
    expect_identical(read_mimic_admissions(dir), expected)
  }
  more <- read_mimic_admissions(dir, c("DISCHTIME", "flag"), time = "stamp")
  expect_identical(as.double(more$dischtime - more$admittime, units = "hours"), c(NA, NA, 12))
  expect_identical(more$flag, c(0, 0, 1))
  expect_input_error(read_mimic_admissions(dir, "race"), "no column \"race\"")
  dir <- local_mimic(admissions.csv = admissions, patients.csv = third[1:2])
  expect_warning(read_mimic_admissions(dir), "lacks 1 patient")
})

test_that("ambiguous and damaged files are refused with the cause", {
  refuses <- function(lines, pattern) expect_input_error(labs_from(lines), pattern)
  stamped <- function(day) sub("\\d{4}-\\d\\d-\\d\\d", day, lab_lines)
  refuses(stamped("01/02/2150"), "charttime.*day or the month first.*PhysioNet")
  refuses(stamped("1/31/20"), "charttime.*four digits")
  refuses(stamped("20-01-31"), "charttime")
  refuses(stamped("2150-02-30"), "charttime.*2150-02-30")
  refuses(sub("2150-01-31 18:00:00", "91343.75", lab_lines), "charttime.*91343.75.*a date")
  refuses(sub("2150-01-31 18:00:00", "", lab_lines), "charttime.*empty field")
  refuses(sub(",139", ",about 139", lab_lines), "valuenum.*about 139")
  refuses(sub(",139", ",Inf", lab_lines), "valuenum.*Inf")
  refuses(sub(",50983,", ",50.983,", lab_lines), "itemid.*50.983")
  refuses(sub("VALUENUM", "NUMBER", lab_lines), "no column \"valuenum\"")
  refuses(lab_lines[-1], "no header")
  refuses(lab_lines[1], "no rows")
  refuses(character(), "is empty")
  for (row in c(2, 5, 8)) {
    refuses(replace(lab_lines, row, "8,3,512"), "damaged")
  }
})

test_that("a download that was cut short is refused", {
  dir <- local_mimic(labevents.csv.gz = c(lab_lines, paste0(1:5000, ",3,1,2201-05-20,,30")))
  path <- file.path(dir, "labevents.csv.gz")
  bytes <- readBin(path, "raw", 1e6)
  for (size in length(bytes) %/% 2 + 0:30) {
    writeBin(bytes[seq_len(size)], path)
    expect_input_error(read_mimic_labs(dir), "damaged")
  }
})

test_that("the folder must hold one release", {
  expect_input_error(read_mimic_labs(), "path of a folder")
  dir <- local_mimic(`a/labevents.csv` = lab_lines, `b/LABEVENTS.csv` = lab_lines)
  expect_input_error(read_mimic_labs(file.path(dir, "c")), "not a folder")
  expect_input_error(read_mimic_labs(dir), "more than one labevents")
  expect_input_error(read_mimic_admissions(dir), "admissions.csv.gz")
})

test_that("results go straight into synthesize()", {
  dir <- system.file("extdata", "mimic", package = "longsynth")
  for (real in list(read_mimic_labs(dir), read_mimic_admissions(dir))) {
    fake <- suppressMessages(synthesize(real, "subject_id", "day", seed = 1))
    expect_identical(lapply(fake, class), lapply(real, class))
  }
})

test_that("the open demos give the yardstick's cohorts", {
  yardstick <- new.env(parent = globalenv())
  withr::local_package("data.table")
  sys.source(shared_path("yardstick", "cohorts.R"), yardstick)
  cohort <- function(name) yardstick$cohorts[[name]](shared_path("data"))$data
  for (release in c("mimic3", "mimic4")) {
    expected <- cohort(paste0(release, "_labs"))
    labs <- read_mimic_labs(shared_path("data", paste0(release, "-demo")))
    expect_equal(labs[names(expected)], expected)
  }
  admissions <- read_mimic_admissions(shared_path("data", "mimic4-demo"))
  expect_equal(admissions[1:6], cohort("mimic4_admissions")[1:6], ignore_attr = "names")
  expect_identical(sum(read_mimic_admissions(shared_path("data", "mimic3-demo"))$day == 0), 100L)
})
