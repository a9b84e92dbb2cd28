# One column of each kind that has to be unwrapped or read, from whole numbers `x` from 1 to 5.
typed_columns <- function(x) {
  words <- c(none = 1, mild = 2, some = 3, much = 4, all = 5)
  list(
    big = bit64::as.integer64(x) * 1000000007L,
    coded = haven::labelled(as.double(x), words, label = "Pain"),
    counted = haven::labelled(x, c(least = 1L)),
    spss = haven::labelled_spss(as.double(x), words[1:2], na_values = 99),
    lettered = haven::labelled(letters[x], c(first = "a")),
    titled = structure(x / 2, label = "Dose (mg)", format.stata = "%9.0g"),
    hmisc = structure(x, label = "Stage", class = c("labelled", "integer")),
    kept = I(x),
    clock = hms::hms(hours = x),
    early = as.POSIXct("1931-05-01 10:00", tz = "America/Toronto") + 3600 * x,
    wait = as.difftime(x, units = "weeks"),
    stage = ordered(x, 1:5, names(words)),
    written = format(as.Date("1969-12-20") + 7 * x, "%d/%m/%Y"),
    decimal = sprintf("%d,50", x)
  )
}

skip_without_types <- function() {
  for (package in c("bit64", "haven", "hms")) {
    skip_if_not_installed(package)
  }
}

bare_values <- function(x) as.vector(unclass(x))

expect_like <- function(fake, real) {
  expect_identical(names(fake), names(real))
  for (name in names(real)) {
    expect_mapequal(
      c(attributes(fake[[name]]), type = typeof(fake[[name]])),
      c(attributes(real[[name]]), type = typeof(real[[name]]))
    )
    expect_setequal(bare_values(fake[[name]]), bare_values(real[[name]]))
  }
}

test_that("every type comes back as itself, as a baseline or a varying column", {
  skip_without_types()
  withr::local_seed(1)
  id <- rep(1:60, each = 3)
  for (x in list(sample(5L, 60, TRUE)[id], sample(5L, 180, TRUE))) {
    real <- list2DF(c(list(id = id, day = rep(1:3, 60)), typed_columns(x)))
    expect_like(synthesize(real, "id", "day", n = 300)[-1], real[-1])
    expect_like(simulate(sequential_trees(real[-1]), n = 500)[[1]], real[-1])
    expect_like(simulate(gaussian_copula(real[-1]), n = 500)[[1]], real[-1])
    expect_identical(as.data.frame(long_to_tensor(real, "id", "day")), real)
  }
})

test_that("every type that has an order can be the time and the end of follow-up", {
  skip_without_types()
  withr::local_seed(1)
  last <- rep(2:5, 10)
  real <- data.frame(id = rep(1:40, last), y = round(rnorm(sum(last)), 1))
  times <- typed_columns(sequence(last))
  ends <- typed_columns(last[real$id])
  for (name in setdiff(names(times), "lettered")) {
    real$time <- times[[name]]
    real$end <- ends[[name]]
    fake <- synthesize(real, "id", "time", follow_up = "end")
    expect_like(fake["time"], real["time"])
    place <- function(x) match(bare_values(x), bare_values(typed_columns(1:5)[[name]]))
    expect_true(all(place(fake$time) <= place(fake$end)), info = name)
    expect_true(all(diff(place(fake$time))[diff(fake$id) == 0] > 0), info = name)
  }
  before_after <- data.frame(id = rep(1:20, each = 2), after = c(FALSE, TRUE), y = rnorm(40))
  expect_identical(synthesize(before_after, "id", "after")$after, before_after$after)
})

test_that("integer64 and labelled ids tell subjects apart, and are replaced", {
  skip_without_types()
  real <- trial_cohort(30)
  ids <- list(
    bit64::as.integer64("9007199254740993000") + real$id,
    bit64::as.integer64(-real$id),
    haven::labelled(real$id, c("zq-person" = 1L))
  )
  for (id in ids) {
    real$id <- id
    fake <- synthesize(real, "id", "day", seed = 1)
    expect_identical(class(fake$id), class(id))
    expect_length(setdiff(as.character(fake$id), as.character(id)), 30)
    expect_length(attr(fake$id, "labels"), 0)
  }
})

test_that("value labels and named visits need several subjects", {
  skip_without_types()
  real <- data.frame(id = c(rep(1:20, each = 2), 20), visit = c(rep(c("a", "c"), 20), "zq-b"))
  real$visit <- ordered(real$visit, c("a", "zq-b", "c"))
  real$answer <- haven::labelled(c(rep(1:2, 20), 3L), c(no = 1L, yes = 2L, "zq-rare" = 3L))
  model <- synthesizer(real, "id", "visit", seed = 1)
  expect_length(grepRaw("zq-", serialize(model, NULL), fixed = TRUE), 0)
  expect_identical(attr(simulate(model)[[1]]$answer, "labels"), c(no = 1L, yes = 2L))
})

test_that("grouped tibbles and data.tables come back as such, and are not changed", {
  skip_if_not_installed("dplyr")
  real <- trial_cohort(40)
  plain <- synthesize(real, "id", "day", seed = 1)
  grouped <- dplyr::group_by(real, id, arm)
  expect_identical(synthesize(grouped, "id", "day", seed = 1), dplyr::group_by(plain, id, arm))
  table <- data.table::as.data.table(real)
  expect_equal(synthesize(table, "id", "day", seed = 1), data.table::as.data.table(plain))
  expect_identical(as.data.frame(table), real)
  expect_s3_class(simulate(gaussian_copula(table[, -1]))[[1]], "data.table")
})

test_that("a frame read as text gives the copy that a clean one gives", {
  clean <- trial_cohort(60)[c("id", "day", "arm", "score", "marker")]
  clean$day <- as.Date("2019-12-13") + clean$day
  clean$arm[clean$id %% 7 == 0] <- NA
  as_text <- function(data) {
    transform(
      data,
      day = format(day, "%d.%m.%Y"),
      marker = ifelse(is.na(marker), NA, sprintf("%.2f", marker))
    )
  }
  messy <- as_text(clean)
  messy$arm[is.na(messy$arm)] <- ""
  messy$marker[is.na(messy$marker)] <- " "
  blank <- data.frame(id = NA, day = "", arm = "", score = NA, marker = "")
  messy <- rbind(messy[1:9, ], blank, messy[-(1:9), ], blank)
  copy <- function(data) synthesize(data, "id", "day", seed = 1)
  expect_identical(copy(messy), as_text(copy(clean)))
  rows <- function(data) simulate(sequential_trees(data[-1], seed = 1), seed = 1)[[1]]
  expect_identical(rows(messy), as_text(rows(clean)))
  messy$day <- factor(messy$day)
  expect_identical(as.character(copy(messy)$day), as_text(copy(clean))$day)
})

test_that("detection limits keep their spelling and their share", {
  withr::local_seed(1)
  level <- round(rlnorm(900), 2)
  real <- data.frame(id = rep(1:300, each = 3), day = 1:3, crp = sprintf("%.2f", level))
  real$crp[level < 0.5] <- "<0.50"
  fake <- synthesize(real, "id", "day", n = 1000)
  expect_near(mean(fake$crp == "<0.50"), mean(level < 0.5), 0.03)
  measured <- as.double(fake$crp[fake$crp != "<0.50"])
  expect_gte(min(measured), 0.5)
  expect_near(median(measured), median(level[level >= 0.5]), 0.15)
})
