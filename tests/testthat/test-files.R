fit_quickly <- function(data, ...) synthesizer(data, "id", "day", rank = 1, seed = 1, ...)

test_that("files give the model of one frame, however they are split", {
  local_block_rows(400)
  real <- trial_cohort(300)
  real$grade <- as.character(real$grade)
  real$site <- c("north", "south", "west")[1 + (real$id > 100) + (real$id > 200)]
  real$marker[real$site == "north"] <- NA
  real$total <- round(ave(real$score, real$id, FUN = cumsum), 1)
  real$day <- as.Date("2020-01-01") + real$day
  real$dose <- ifelse(
    real$site == "west" & real$score < 7,
    "<7",
    format(real$score + 9, trim = TRUE)
  )
  rule <- ~ attacks < 50
  expected <- fit_quickly(real, rules = rule)
  write <- function(data, path) utils::write.csv(data, path, row.names = FALSE, quote = FALSE)
  expect_identical(fit_quickly(local_files(real, real$site, write), rules = rule), expected)

  skip_if_not_installed("nanoparquet")
  real$grade <- factor(real$grade)
  write <- function(data, path) nanoparquet::write_parquet(data, path)
  paths <- list.files(local_files(real, real$site, write, "parquet"), full.names = TRUE)
  expect_equal(simulate(fit_quickly(rev(paths)), seed = 1), simulate(fit_quickly(real), seed = 1))
  expect_length(list.files(tempdir(), "^longsynth-"), 0)
})

test_that("CSV files are read as people save them", {
  real <- trial_cohort(60)[c("id", "day", "arm", "score")]
  real$arm[real$arm == "drug"] <- "caf\u00e9 \"fort\""
  real$day <- as.Date("2020-01-01") + real$day
  copy <- function(write) simulate(fit_quickly(local_files(real, real$id %% 2, write)), seed = 1)
  expected <- copy(function(data, path) data.table::fwrite(data, path))
  writers <- list(
    function(data, path) utils::write.csv(data, path, fileEncoding = "CP1252"),
    function(data, path) data.table::fwrite(data, path, sep = "\t", compress = "gzip"),
    function(data, path) {
      writeLines(c("Export;;;", ""), path)
      data$day <- format(data$day, "%d.%m.%Y")
      data.table::fwrite(data, path, TRUE, sep = ";", dec = ",", eol = "\r\n", col.names = TRUE)
      cat(";;;\r\n", file = path, append = TRUE)
    }
  )
  for (write in writers[c(l10n_info()[["UTF-8"]], TRUE, TRUE)]) {
    expect_equal(copy(write), expected)
  }
})

test_that("a point beside decimal commas marks thousands, and a stray word is reported", {
  path <- withr::local_tempfile(lines = c("id;a;b;c", "1;1,5;1.898;1,250", "2;2;950;3"))
  table <- read_csv_file(path, "id", character(), NULL)
  expect_equal(as.list(table[-1]), list(a = c(1.5, 2), b = c(1898, 950), c = c(1.25, 3)))

  real <- trial_cohort(60)
  real$score[5] <- "about 9"
  dir <- local_files(real, "all")
  expect_warning(suppressMessages(fit_quickly(dir)), "score.*all.csv.*about 9")
})

test_that("a large CSV file's pieces agree on their types", {
  path <- withr::local_tempfile(lines = c("id,x,y", paste0(1:400, ",1.50,"), "401,<1,2"))
  table <- read_csv_file(path, "id", character(), NULL, piece_bytes = 1000)
  expect_identical(table$x, rep(c("1.50", "<1"), c(400, 1)))
  expect_identical(table$y, rep(c(NA, 2L), c(400, 1)))
})

test_that("folders named for a column's values add that column", {
  real <- trial_cohort(60)
  dir <- withr::local_tempdir()
  for (arm in unique(real$arm)) {
    dir.create(file.path(dir, paste0("arm=", arm)))
    part <- real[real$arm == arm, c("id", "day", "score")]
    write_csv_file(part, file.path(dir, paste0("arm=", arm), "part.csv"))
  }
  expect_setequal(simulate(fit_quickly(dir))[[1]]$arm, real$arm)
})

test_that("files that do not make one cohort are refused", {
  real <- trial_cohort(60)
  refuses <- function(change, pattern, ...) {
    dir <- local_files(real, ifelse(real$id <= 30, "a", "b"))
    write_csv_file(change(real[real$id > 30, ]), file.path(dir, "b.csv"))
    expect_error(fit_quickly(dir, ...), pattern, class = "longsynth_error")
  }
  refuses(function(b) rbind(b, real[real$id == 7, ]), "more than one file.*\"7\".*a.csv.*b.csv")
  refuses(function(b) b[names(b) != "age"], "disagree.*a.csv.*age.*b.csv")
  refuses(function(b) cbind(b, extra = 1), "disagree.*b.csv.*extra.*a.csv")
  refuses(function(b) transform(b, score = replace(score, 3, "high")), "score.*b.csv.*high")
  refuses(function(b) transform(b, score = Sys.Date()), "disagree.*score")
  refuses(function(b) transform(b, day = replace(day, 4, NA)), "row 4.*b.csv")
  refuses(function(b) b[-1], "b.csv.*header")
  refuses(identity, "data frame", method = "thesis")
  expect_error(fit_quickly(tempfile()), "no file or folder", class = "longsynth_error")
  expect_error(fit_quickly(withr::local_tempdir()), "no Parquet or CSV", class = "longsynth_error")
  dir <- local_files(real, real$id > 30)
  expect_error(synthesizer(dir), "`id` is missing", class = "longsynth_error")
  expect_error(synthesizer(dir, 1), "`id` must be", class = "longsynth_error")
  expect_warning(fit_quickly(dir, rules = ~ visit_number() < 9 | age < 0), "row \\d+ of .*TRUE.csv")
})

test_that("what few subjects share is counted over all files", {
  real <- trial_cohort(90)
  real$kind <- ifelse(real$id %in% c(1, 2, 3), "spread", ifelse(real$id %in% 4:5, "rare", "usual"))
  model <- fit_quickly(local_files(real, real$id %% 3))
  expect_setequal(model$schema$kind$codec$labels, c("spread", "usual"))
})

test_that("one exception in any block refutes a structure, and none keeps it", {
  local_block_rows(2500)
  real <- trial_cohort(1500)[c("id", "day", "age", "score", "attacks")]
  real$double <- 2 * real$score
  real$years <- round(real$age + 2 + real$day / 365.25, 1)
  real$dose <- ave(round(withr::with_seed(1, rexp(nrow(real))), 2), real$id, FUN = cumsum)
  real$died <- as.integer(!duplicated(real$id, fromLast = TRUE) & real$id %% 3 == 0)
  found <- function(data, seed) {
    withr::local_seed(seed)
    declared <- list(id = "id", time = "day")
    cohort <- frame_cohort(data, declared, 3L, report_nothing, NULL)
    search <- confirmed_search(cohort, declared, list(), character(), NULL)
    intersect(names(search$inputs), c("double", "years", "dose", "died"))
  }
  expect_setequal(found(real, 1), c("double", "years", "dose", "died"))
  second <- function(id) match(id, real$id) + 1
  real$double[second(10)] <- 3
  real$years[second(500)] <- 20
  real$dose[second(900)] <- -1
  real$died[second(1400) - 1] <- 1L
  for (seed in 1:2) {
    expect_identical(found(real, seed), character())
  }
})

test_that("a copy is written in parts with ids of its own", {
  real <- transform(trial_cohort(60), id = paste0("p", id))
  model <- fit_quickly(real)
  dir <- withr::local_tempdir()
  paths <- simulate(model, nsim = 2, n = 25, dir = dir, part_size = 10, seed = 1)
  expect_identical(paths[[2]], file.path(dir, "copy-2", sprintf("part-%d-of-3.csv", 1:3)))
  expect_length(list.files(dir, all.files = TRUE, recursive = TRUE, include.dirs = TRUE), 8)
  ids <- lapply(paths[[1]], function(path) unique(utils::read.csv(path)$id))
  expect_identical(unlist(ids), sprintf("synthetic-%02d", 1:25))
  expect_identical(lengths(ids), c(10L, 10L, 5L))
  expect_error(simulate(model, dir = dir), "not empty", class = "longsynth_error")
  expect_error(simulate(model, dir = paths[[1]][1]), "cannot be written", class = "longsynth_error")
  expect_error(simulate(model, part_size = 5), "only with `dir`", class = "longsynth_error")

  arms <- data.frame(arm = rep(c("drug", "placebo"), c(12, 8)))
  paths <- simulate(model, given = arms, dir = withr::local_tempdir(), part_size = 7)[[1]]
  fake <- do.call(rbind, lapply(paths, utils::read.csv))
  expect_identical(fake$arm[!duplicated(fake$id)], arms$arm)

  skip_if_not_installed("nanoparquet")
  path <- simulate(model, dir = withr::local_tempdir(), format = "parquet", seed = 1)[[1]]
  expect_equal(as.data.frame(nanoparquet::read_parquet(path)), simulate(model, seed = 1)[[1]])
})

test_that("a copy of several parts is one frame", {
  real <- data.frame(id = factor(rep(1:30, each = 2)), day = 1:2, x = c("a", "b", "b"))
  real[paste0("k", 1:400)] <- TRUE
  fake <- simulate(fit_quickly(real), n = 2600)[[1]]
  expect_identical(as.integer(fake$id), rep(1:2600, each = 2))
  expect_setequal(fake$x, real$x)
})

test_that("dates can be ids", {
  real <- transform(trial_cohort(30), id = as.Date("2020-01-01") + id)
  fake <- simulate(fit_quickly(real))[[1]]
  expect_s3_class(fake$id, "Date")
  expect_length(setdiff(fake$id, real$id), 30)
})
