test_that("a function goes to a worker with only what it names", {
  cohort <- runif(1e6)
  call <- environment()
  scale <- 2
  blocks <- new_blocks(3L, function(i) cohort, report_nothing)
  count_down <- function(n) if (n == 0) blocks$least else count_down(n - 1)
  task <- function(x) list(x * scale + count_down(2), call)
  bytes <- serialize(utils::removeSource(portable(task)), NULL)
  expect_lt(length(bytes), 1e6)
  expect_identical(unserialize(bytes)(1)[[1]], 5)
})

test_that("workers give the results of a serial run", {
  local_block_rows(400)
  real <- trial_cohort(300)
  real$total <- ave(real$score, real$id, FUN = cumsum)
  real$years <- round(real$age + real$day / 365.25, 1)
  folder <- local_files(real, real$id %% 2)
  x <- withr::with_seed(1, rnorm(12) %o% rnorm(8) %o% rnorm(6) + rnorm(576, sd = 0.1))
  rules <- list(~ attacks <= 40)
  run <- function() {
    withr::local_seed(1, .rng_kind = "Wichmann-Hill")
    model <- synthesizer(real, "id", "day", rules = rules)
    parts <- simulate(model, n = 50, dir = withr::local_tempdir(), part_size = 20)[[1]]
    list(
      model = model,
      from_files = synthesizer(folder, "id", "day", rank = 1, sampler = "copula"),
      copies = simulate(model, nsim = 3, n = 20, given = list(arm = "drug")),
      parts = lapply(parts, readLines),
      table = simulate(gaussian_copula(cars, tolerance = 0.1), nsim = 3),
      restarts = gcp(x, 2, starts = 3)$factors,
      ranks = gcp_rank(x),
      ridges = gcp_rank(x, 1:3, ridge = NULL),
      stream = runif(1)
    )
  }
  serial <- run()
  local_workers()
  expect_identical(expect_silent(run()), serial)

  blocks <- new_blocks(4L, identity, report_nothing)
  processes <- sum_blocks(blocks, "", function(block) Sys.getpid(), c)
  expect_length(setdiff(processes, Sys.getpid()), 2)
  impossible <- synthesizer(real, "id", "day", rank = 0, rules = ~ age > 200) |> suppressWarnings()
  expect_error(simulate(impossible, nsim = 2), "cannot be met", class = "longsynth_error")
})

test_that("a worker that dies gives a clear error, and leaves no files", {
  model <- synthesizer(trial_cohort(60), "id", "day", rank = 0, seed = 1)
  dir <- withr::local_tempdir()
  local_workers()
  # Each worker ends itself as it starts on its second part.
  doom <- function() {
    parts <- 0
    die <- function() if ((parts <<- parts + 1) == 2) tools::pskill(Sys.getpid(), tools::SIGKILL)
    where <- asNamespace("longsynth")
    suppressMessages(trace("file_bytes", as.call(list(die)), print = FALSE, where = where))
  }
  environment(doom) <- globalenv()
  future::value(lapply(1:2, function(i) future::future(doom())))
  expect_error(
    simulate(model, n = 4e5, dir = dir, part_size = 5e4),
    "A worker stopped",
    class = "longsynth_worker_error"
  )
  expect_length(list.files(dir, all.files = TRUE, no.. = TRUE), 0)
})

test_that("progress shows in interactive use only", {
  local_block_rows(400)
  real <- trial_cohort()
  withr::local_options(cli.progress_show_after = 0, cli.dynamic = FALSE)
  expect_silent(synthesize(real, "id", "day", rank = 0))
  rlang::local_interactive()
  shown <- capture_messages({
    report <- local_progress()$report
    for (stage in list("Looking", partway("Drawing", 1, 2), partway("Filling", 2, 2), "Growing")) {
      report(stage)
    }
  })
  expect_match(shown, "Drawing +[^ []", all = FALSE)
  expect_match(shown, "Growing +\\[", all = FALSE)
})
