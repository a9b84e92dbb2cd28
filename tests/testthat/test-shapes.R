test_that("without a time, rows are visits in their order", {
  real <- data.frame(id = rep(1:30, 4), step = round(5 * sin(1:120) - 1:120))
  expect_message(fake <- synthesize(real, "id", seed = 1), class = "longsynth_row_order")
  expect_named(fake, names(real))
  expect_lt(cor(fake$step, rep(1:4, 30)), -0.8)
  tensor <- suppressMessages(long_to_tensor(real, "id"))
  expect_equal(unname(tensor[1, "step", ]), real$step[real$id == 1])
})

test_that("a value typed only on the first row is a baseline value, and stays on that row", {
  real <- trial_cohort(80)
  real$arm[duplicated(real$id)] <- ""
  model <- synthesizer(real, "id", "day", seed = 1)
  expect_identical(model$schema$arm$role, "baseline")
  fake <- simulate(model)[[1]]
  expect_identical(is.na(fake$arm), duplicated(fake$id))
})

test_that("a baseline column's shares count subjects, not visits", {
  group <- rep(c("long", "short", NA), c(10, 20, 10))
  visits <- rep(c(20, 1, 2), c(10, 20, 10))
  real <- data.frame(id = rep(1:40, visits), day = sequence(visits), group = rep(group, visits))
  entry <- synthesizer(real, "id", "day", seed = 1)$schema$group
  expect_identical(entry$codec$labels, c("short", "long"))
  expect_equal(entry$margin$share, c(2, 1) / 3)
  expect_equal(entry$missing, 1 / 4)
})

test_that("rare visit counts are smoothed, and rare codes are not", {
  visits <- c(rep(1:3, c(40, 15, 8)), 4:9, 10, 10, 10)
  real <- data.frame(id = rep(seq_along(visits), visits), day = sequence(visits))
  real$code <- c(1, 2, 3, 10, 20, 30, 40, 50, 60, 99)[visits][real$id]
  model <- synthesizer(real, "id", "day", seed = 1)
  counts <- model$layout$clock$visits
  expect_equal(margin_mean(counts), mean(visits))
  expect_identical(model$schema$code$margin$lower, c(1, 2, 3, 99))
})

test_that("odd shapes keep every promise", {
  withr::local_seed(1)
  cohort <- function(visits, ...) {
    data.frame(id = rep(seq_along(visits), visits), day = sequence(visits) - 3, ...)
  }
  shapes <- list(
    keys_only = cohort(rep(3, 10)),
    one_visit = cohort(rep(1, 20), y = rnorm(20)),
    degenerate = cohort(rep(2, 10), none = NA, blank = NA_character_, same = "a", zero = 0),
    many_levels = cohort(rep(4, 300), code = factor(sample(300, 1200, TRUE))),
    one_long = cohort(c(5000, rep(2:4, 10)), y = round(rnorm(5090), 1))
  )
  for (name in names(shapes)) {
    real <- shapes[[name]]
    for (method in c("full", "thesis")) {
      fake <- suppressMessages(synthesize(real, "id", "day", method = method))
      expect_identical(broken_promises(fake, real, "id", "day"), character(), info = name)
      expect_identical(colSums(is.na(fake)) > 0, colSums(is.na(real)) > 0, info = name)
    }
  }
  wide <- cohort(rep(3, 10), matrix(round(rnorm(30 * 500), 1), 30))
  expect_identical(broken_promises(synthesize(wide, "id", "day"), wide, "id", "day"), character())
})

test_that("the promises hold on random schemas, for any method and sampler", {
  skip_if_not_installed("tibble")
  dress <- list(
    function(x) structure(x, label = "A label"),
    function(x) if (inherits(x, "Date")) as.POSIXct(format(x), tz = "Asia/Kolkata") else x,
    function(x) if (is.numeric(x)) as.difftime(x, units = "days") else x,
    identity
  )
  for (seed in 1001:1060) {
    real <- random_cohort(seed)
    withr::local_seed(seed)
    extra <- startsWith(names(real), "x")
    real[extra] <- lapply(real[extra], function(x) sample(dress, 1)[[1]](x))
    names(real)[extra] <- paste(names(real)[extra], sample(c("`a`", "\u00e9", "{b}"), 1))
    real$id <- sample(list(identity, as.character, factor), 1)[[1]](real$id)
    real <- sample(list(identity, tibble::as_tibble), 1)[[1]](real[sample(nrow(real)), ])
    follow_up <- if ("end" %in% names(real)) "end"
    fake <- suppressMessages(suppressWarnings(
      classes = "longsynth_mcmc_warning",
      synthesize(
        real,
        "id",
        "time",
        follow_up = follow_up,
        sampler = sample(names(sampler_functions), 1, prob = c(3, 3, 1)),
        method = sample(c("full", "thesis"), 1)
      )
    ))
    expect_identical(class(fake), class(real))
    expect_identical(lapply(fake, attr, "label"), lapply(real, attr, "label"))
    expect_identical(broken_promises(fake, real, "id", "time", follow_up), character(), info = seed)
  }
})

test_that("a forked process gives the copy that its parent gives", {
  skip_on_cran()
  skip_on_os("windows")
  real <- trial_cohort(100)
  copy <- function(seed) with_threads(2, synthesize(real, "id", "day", seed = seed))
  here <- lapply(1:2, copy)
  expect_identical(parallel::mclapply(1:2, copy, mc.cores = 2), here)
})
