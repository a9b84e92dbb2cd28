test_that("surveys of blocks add up to the facts of the whole column", {
  withr::local_seed(1)
  id <- rep(1:600, sample(5, 600, replace = TRUE))
  n <- length(id)
  data <- data.frame(
    id,
    day = occurrence(id),
    fine = round(rnorm(n), 2),
    fives = 5L * rpois(n, 2),
    flag = runif(n) < 0.1,
    grade = factor(sample(c("c", "a"), n, TRUE), c("a", "b", "c")),
    word = sample(letters, n, TRUE)
  )
  data[-(1:2)] <- lapply(data[-(1:2)], function(x) replace(x, runif(n) < 0.2, NA))
  data <- data[sample(n), ]
  blocks <- frame_blocks(data, sort_visits(data, "id", "day"), 5L, report_nothing, size = 300)
  surveys <- survey_blocks(blocks, function(block) survey_block(block, names(data)[-1], "day", 3L))
  for (name in names(surveys)) {
    seen <- data[!is.na(data[[name]]), c("id", name)]
    survey <- surveys[[name]]
    expect_equal(
      survey$counts[c("n_missing", "subjects")],
      c(n - nrow(seen), length(unique(seen$id))),
      ignore_attr = TRUE
    )
    if (is.numeric(seen[[2]])) {
      expect_equal(survey$lowest, sort(unname(c(tapply(seen[[2]], seen$id, min))))[1:3])
      expect_equal(survey$highest, -sort(-unname(c(tapply(seen[[2]], seen$id, max))))[1:3])
    }
    if (name != "fine") {
      labels <- as.character(survey$tally$label)
      expect_setequal(labels, as.character(seen[[2]]))
      expect_equal(survey$tally$rows, as.vector(table(seen[[2]])[labels]))
      expect_equal(survey$tally$subjects, as.vector(table(unique(seen)[[2]])[labels]))
    }
  }
  expect_identical(surveys$fine$precision, c(decimals = 2, step = 1))
  expect_identical(surveys$fives$precision, c(decimals = 0, step = 5))
})

test_that("a code too rare for the first block keeps its prevalence", {
  data <- data.frame(id = rep(1:2000, each = 2), day = 1:2)
  data[paste0("dx", 1:10)] <- lapply(1:10, function(j) as.integer(1:4000 %in% (j + 700 * 0:4)))
  schema <- withr::with_seed(1, fit_in_blocks(data, "id", "day", 200, rank = 0))$schema
  shares <- vapply(schema[-(1:2)], function(entry) entry$margin$share[2], 0)
  expect_equal(unname(shares), rep(5 / 4000, 10))
})

test_that("the screen of pairs agrees with their definitions", {
  withr::local_seed(1)
  x <- matrix(as.double(rbinom(70 * 6, 2, 0.1)), 70)
  x <- cbind(
    x,
    x[, 1] + x[, 2],
    x[, 3] > 0,
    replace(x[, 4], 60:70, NA),
    replace(-x[, 4], 66, NA),
    NA
  )
  pairs <- screen_pairs(x, rep(70L, ncol(x)))
  for_pairs <- function(test) {
    outer(
      seq_len(ncol(x)),
      seq_len(ncol(x)),
      Vectorize(function(a, b) a != b && test(x[, a], x[, b]))
    )
  }
  expect_equal(unname(pairs$ordered), for_pairs(function(a, b) all(a <= b, na.rm = TRUE)))
  expect_equal(unname(pairs$covered), for_pairs(function(a, b) all(is.na(a) | !is.na(b))))
  is_function <- function(a, b) identical(b, b[match(a, a)]) && length(unique(b)) > 1
  expect_equal(unname(pairs$determines), for_pairs(is_function))
})

test_that("recoding gives missing values for whatever it cannot look up", {
  how <- list(table = c(10, NA, 30), first = 1L)
  expect_identical(recode(c(3L, NA, 1L, 2L, 4L, 0L), NULL, how), c(30, NA, 10, NA, NA, NA))
  expect_identical(recode(c(1, 3), c(2L, 3L, 0L, NA, 1L), how, integer()), c(30L, NA, NA, NA, 10L))
  x <- c(NA, 1e10, seq(-5, 5, length.out = 40000))
  expect_identical(
    recode(x, NULL, rescaling(100, 5, TRUE, c(-60, Inf))),
    pmax(round(x * 100) / 5, -60)
  )
  expect_identical(recode(x[1:3], NULL, rescaling(1, 1), integer()), c(NA, NA, -5L))
  expect_error(.Call(ffi_join_values, list(1L, 2), 1L), "parts")
})
