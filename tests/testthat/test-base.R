test_that("streams match xoshiro256++ seeded by SplitMix64", {
  # The top 52 bits of the first outputs for seed 1234567, from exact integer arithmetic.
  expected <- c(106712845374810, 1984170169918079, 4425944906987195, 62193994095098)
  expect_identical(.Call(ffi_random_uniform, c(0L, 1234567L), 0L, 4L) * 2^52 - 0.5, expected)
})

test_that("neighbouring streams are uniform and unrelated", {
  draws <- sapply(0:19, function(stream) .Call(ffi_random_uniform, c(1L, 2L), stream, 5000L))
  expect_gt(ks.test(draws, "punif")$p.value, 0.001)
  expect_lt(max(abs(cor(draws)[upper.tri(diag(20))])), 4 / sqrt(5000))
})

test_that("a bad thread option is refused", {
  expect_input_error(
    with_threads(0, synthesize(trial_cohort(20), "id", "day")),
    "longsynth.threads"
  )
})

test_that("a forked child gives the parent's result", {
  skip_on_os("windows")
  data <- trial_cohort(300)
  parent <- with_threads(2, synthesize(data, "id", "day", seed = 1))
  job <- parallel::mcparallel(with_threads(2, synthesize(data, "id", "day", seed = 1)))
  child <- parallel::mccollect(job, wait = FALSE, timeout = 60)
  if (is.null(child)) {
    tools::pskill(job$pid)
  }
  expect_identical(child[[1]], parent)
})

test_that("an interrupt stops long C work and frees its memory", {
  skip_on_cran()
  skip_on_os("windows")
  model <- synthesizer(trial_cohort(), "id", "day", seed = 1)
  session <- callr::r_session$new()
  withr::defer(session$close())
  session$run(args = list(model), function(model) {
    loadNamespace("longsynth")
    assign("model", model, globalenv())
    NULL
  })
  megabytes <- function() session$run(function() sum(gc()[, 2]))
  before <- megabytes()
  session$call(function() {
    tryCatch(nrow(stats::simulate(globalenv()$model, n = 5e6)[[1]]), interrupt = function(e) {
      "stopped"
    })
  })
  Sys.sleep(1)
  session$interrupt()
  session$poll_process(60000)
  expect_identical(session$read()$result, "stopped")
  expect_lt(megabytes() - before, 10)
})
