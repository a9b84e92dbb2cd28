test_that("a copy has the real columns, types and number of subjects, and new ids", {
  real <- trial_cohort()
  untouched <- trial_cohort()
  fake <- synthesize(real, "id", "day", seed = 1)
  expect_identical(broken_promises(fake, real, "id", "day"), character())
  expect_identical(levels(fake$grade), levels(real$grade))
  expect_length(intersect(fake$id, real$id), 0)
  expect_identical(real, untouched)
})

test_that("the promises hold on random cohorts", {
  for (seed in 1:150) {
    real <- random_cohort(seed)
    follow_up <- if (!is.null(real$end)) "end"
    fake <- suppressMessages(synthesize(real, "id", "time", follow_up = follow_up, seed = seed))
    expect_identical(broken_promises(fake, real, "id", "time", follow_up), character(), info = seed)
  }
})

test_that("the promises hold when a cohort is fitted in blocks", {
  for (seed in 1:12) {
    withr::local_seed(seed)
    parts <- lapply(1:25, function(i) transform(random_cohort(seed), id = id + 100 * i))
    real <- do.call(rbind, parts)[runif(25 * nrow(parts[[1]])) < 0.7, ]
    fake <- simulate(fit_in_blocks(real, "id", "time", block_size = nrow(real) / 3))[[1]]
    expect_identical(broken_promises(fake, real, "id", "time"), character(), info = seed)
  }
})

test_that("the seed alone decides the result", {
  real <- trial_cohort(400)
  real$day <- real$day %/% 50
  one <- with_threads(1, synthesize(real, "id", "day", seed = 7))
  expect_identical(with_threads(2, synthesize(real, "id", "day", seed = 7)), one)
  shuffled <- real[withr::with_seed(1, sample(nrow(real))), ]
  expect_identical(synthesize(shuffled, "id", "day", seed = 7), one)
  expect_identical(withr::with_seed(7, synthesize(real, "id", "day")), one)
  expect_false(identical(synthesize(real, "id", "day", seed = 8), one))

  in_blocks <- function(data) withr::with_seed(1, fit_in_blocks(data, "id", "day", 600))
  expect_identical(with_threads(1, in_blocks(real)), with_threads(2, in_blocks(shuffled)))
})

test_that("a seed leaves the caller's random stream as it was", {
  real <- trial_cohort(30)
  withr::local_seed(1)
  before <- .Random.seed
  simulate(synthesizer(real, "id", "day", seed = 2), seed = 3)
  expect_identical(.Random.seed, before)
})

test_that("simulate() gives any number of copies and subjects", {
  model <- synthesizer(trial_cohort(), "id", "day", seed = 1)
  copies <- simulate(model, nsim = 3, n = 500, seed = 1)
  expect_identical(vapply(copies, function(copy) length(unique(copy$id)), 0L), rep(500L, 3))
  expect_false(identical(copies[[1]], copies[[2]]))
  expect_length(unique(simulate(model, n = 1)[[1]]$id), 1)
})

test_that("ids, dates and tibbles come back in their own types", {
  skip_if_not_installed("tibble")
  real <- tibble::as_tibble(trial_cohort(60))
  real$stamp <- as.POSIXct("1960-03-01 08:00", tz = "Asia/Tokyo") + 60 * real$day * real$age
  real$wait <- as.difftime(real$attacks / 2, units = "hours")
  real$day <- as.Date("2020-01-01") + real$day
  names(real)[5] <- "a `score` {x} é"
  for (as_id in list(as.double, as.character, factor)) {
    real$id <- as_id(real$id)
    fake <- synthesize(real, "id", "day", seed = 1)
    expect_identical(broken_promises(fake, real, "id", "day"), character())
    expect_identical(fake[0, -1], real[0, -1])
    expect_length(intersect(as.character(fake$id), as.character(real$id)), 0)
  }
})

test_that("a declared baseline value may be typed on one row only", {
  real <- trial_cohort()
  real$age[duplicated(real$id)] <- NA
  fake <- synthesize(real, "id", "day", baseline = "age", seed = 1)
  expect_false(anyNA(fake$age))
  expect_identical(nrow(unique(fake[c("id", "age")])), 200L)
})

test_that("histories of thousands of visits work beside single visits", {
  withr::local_seed(1)
  counts <- c(3000, 2600, 2500, 2400, rep(1, 30))
  real <- data.frame(id = rep(seq_along(counts), counts), day = sequence(counts))
  real$x <- round(c(arima.sim(list(ar = 0.9), nrow(real))), 1)
  fake <- synthesize(real, "id", "day", n = 100)
  expect_identical(range(table(fake$id)) %/% 1000, c(0, 2))
  expect_near(acf(fake$x, 1, plot = FALSE)$acf[2], 0.9, 0.03)
})

test_that("wide cohorts keep the associations that matter", {
  withr::local_seed(1)
  real <- data.frame(id = rep(1:150, each = 4), day = 1:4, matrix(round(rnorm(600 * 40), 1), 600))
  real$twin <- round(real$X3 + rnorm(600, 0, 0.5), 1)
  fake <- synthesize(real, "id", "day", n = 600)
  expect_near(cor(fake$X3, fake$twin), cor(real$X3, real$twin), 0.05)
})

test_that("the rank and the losses can be chosen", {
  real <- trial_cohort()
  model <- synthesizer(real, "id", "day", rank = 3, loss = c(attacks = "gaussian"), seed = 1)
  expect_identical(nrow(model$layout$factors$slices), 3L)
  expect_identical(model$schema$attacks$loss, "gaussian")
  plain <- synthesizer(real, "id", "day", rank = 0, seed = 1)
  expect_null(plain$layout$factors)
  expect_identical(
    vapply(plain$schema[c("score", "attacks", "fever")], `[[`, "", "loss"),
    c(score = "gaussian", attacks = "poisson_log", fever = "bernoulli_logit")
  )
})

test_that("the yardstick finds no broken promise on pbcseq", {
  yardstick <- new.env()
  sys.source(shared_path("yardstick", "validity.R"), yardstick)
  real <- survival::pbcseq
  cohort <- list(
    id = "id",
    time = "day",
    baseline = c("futime", "age"),
    declared = list(follow_up = "futime")
  )
  fake <- synthesize(real, "id", "day", follow_up = "futime", event = "status", seed = 1)
  expect_identical(yardstick$violations(fake, real, cohort), character())
})
