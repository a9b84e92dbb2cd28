# One subject with a name, a category, a value and a history that no one else has.
planted_cohort <- function() {
  real <- trial_cohort(100)
  planted <- real[rep(1, 400), ]
  planted[c("id", "day", "arm", "score")] <- list(777123L, 1:400, "zq-unique-arm", 98765.4)
  real <- rbind(real, planted)
  real$arm <- factor(real$arm)
  real$name <- paste0("zq-name-", real$id)
  real$weight <- withr::with_seed(1, rnorm(101, 70, 10))[match(real$id, unique(real$id))]
  attr(real$age, "note") <- "zq-attribute"
  real
}

test_that("nothing particular to one subject reaches the model or a copy", {
  real <- planted_cohort()
  expect_message(
    model <- synthesizer(real, "id", "day", seed = 1),
    "name",
    class = "longsynth_withheld"
  )
  copies <- simulate(model, nsim = 20, seed = 1)
  expect_length(grepRaw("zq-", serialize(list(model, copies), NULL), fixed = TRUE), 0)
  numbers <- rapply(unclass(model), as.double, c("numeric", "integer", "matrix"), how = "unlist")
  expect_length(intersect(numbers, c(777123, 98765.4, 987654, real$weight)), 0)

  fake <- do.call(rbind, copies)
  expect_true(all(is.na(fake$name)))
  expect_false(anyNA(fake$arm))
  expect_lt(max(fake$score), 20)
  expect_length(intersect(fake$weight, real$weight), 0)
  expect_lte(max(vapply(copies, function(copy) max(table(copy$id)), 0)), 9)
})

test_that("a model holds plain data, and nothing per subject or per row", {
  real <- trial_cohort(1237)
  model <- unclass(synthesizer(real, "id", "day", rank = 2, seed = 1))
  expect_true(all(rapply(model, is.atomic, how = "unlist")))
  sizes <- rapply(model, function(x) c(length(x), dim(x)), how = "unlist")
  expect_length(intersect(sizes, c(1237, 1238, nrow(real))), 0)
})

test_that("a column that too few subjects have comes back empty", {
  real <- trial_cohort(50)
  real$rare <- ifelse(real$id <= 2, real$score, NA)
  expect_message(
    fake <- synthesize(real, "id", "day", seed = 1),
    "rare",
    class = "longsynth_withheld"
  )
  expect_identical(fake$rare, rep(NA_real_, nrow(fake)))
})

test_that("a saved model gives the same copies in a new R process", {
  skip_on_cran()
  model <- synthesizer(trial_cohort(), "id", "day", seed = 1)
  path <- withr::local_tempfile(fileext = ".rds")
  saveRDS(model, path)
  elsewhere <- callr::r(args = list(path), function(path) {
    loadNamespace("longsynth")
    stats::simulate(readRDS(path), seed = 2)
  })
  expect_identical(elsewhere, simulate(model, seed = 2))
})

test_that("a damaged model is an error and never a crash", {
  model <- synthesizer(trial_cohort(60), "id", "day", rank = 2, seed = 1)
  expect_input_error(simulate(modifyList(model, list(format = 99L))), "later version")
  looping <- model
  looping$steps[[3]]$tree <- list(
    feature = c(0L, 0L),
    threshold = c(0, 0),
    child = c(1L, 1L, 1L, 1L)
  )
  expect_error(simulate(looping), "damaged")

  withr::local_seed(1)
  damage <- function(x) {
    if (is.list(x) && length(x) && runif(1) < 0.95) {
      at <- sample.int(length(x), 1)
      return(replace(x, at, list(damage(x[[at]]))))
    }
    sample(
      list(
        NULL,
        "text",
        x[-1],
        c(x, x),
        if (is.numeric(x)) list(x * NA, -x, x + 1000L)[[sample(3, 1)]]
      ),
      1
    )[[1]]
  }
  outcomes <- replicate(300, {
    part <- sample(c("layout", "steps"), 1)
    broken <- replace(model, part, list(damage(model[[part]])))
    tryCatch(class(suppressWarnings(simulate(broken, n = 5))), error = function(e) "error")
  })
  expect_setequal(outcomes, c("error", "list"))
})
