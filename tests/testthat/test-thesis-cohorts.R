# The helpers behind the MIMIC vignettes.
thesis_helpers <- function() {
  helpers <- new.env()
  for (file in c("cohorts.R", "experiment.R")) {
    sys.source(system.file("thesis", file, package = "longsynth"), helpers)
  }
  helpers
}

test_that("patients with the thesis's number of visits come first, then more, then fewer", {
  helpers <- thesis_helpers()
  counts <- c(2, 9, 4, 5, 3, 4)
  visits <- data.frame(patient = rep(seq_along(counts), counts), visit = sequence(counts))
  chosen <- function(n) tabulate(helpers$nearest_patients(visits, n, 4)$patient, 6)
  expect_equal(chosen(2), c(0, 0, 4, 0, 0, 4))
  expect_equal(chosen(3), c(0, 0, 4, 4, 0, 4))
  expect_equal(chosen(5), c(0, 4, 4, 4, 3, 4))
  expect_error(helpers$first_visits(visits, 4), "Fewer than 12 patients have 4 visits")
})

test_that("folders keep their patients apart, and imputation keeps what was observed", {
  helpers <- thesis_helpers()
  dir <- system.file("extdata", "mimic", package = "longsynth")
  labs <- names(helpers$lab_digits)
  visits <- helpers$read_visits(c(one = dir, two = dir), read_mimic_labs, labs)
  expect_identical(max(visits$patient), 2L * length(unique(read_mimic_labs(dir)$subject_id)))
  real <- as.matrix(visits[labs])
  filled <- as.matrix(helpers$impute_labs(visits)[labs])
  expect_true(anyNA(real) && !anyNA(filled))
  expect_equal(filled[!is.na(real)], real[!is.na(real)])
})

test_that("pooling copies removes chance and leaves bias", {
  helpers <- thesis_helpers()
  withr::local_seed(1)
  real <- data.frame(patient = rep(1:30, each = 3), visit = 1:3, a = rnorm(90))
  real$b <- real$a + rnorm(90)
  scores <- function(change) {
    x <- list(real = real, variables = c("a", "b"), correlation = "pearson")
    x$copies$Default <- lapply(split(real, real$patient %% 3), function(part) {
      change(transform(part, patient = match(patient, unique(patient))))
    })
    helpers$pooled_scores(x)
  }
  expect_near(unlist(scores(identity)), 0, 1e-5)
  expect_equal(scores(function(part) transform(part, b = -b))$rmsdc, 2 * cor(real$a, real$b))
})

test_that("targets are half the Hellinger distance, the same RMSDC and one point missing", {
  helpers <- thesis_helpers()
  met <- function(measure, default) {
    x <- list(variants = c("a", "b"), real_missing = 0.2)
    x$scores[[measure]] <- c(a = 0.1, b = 0.3, Default = default, Resampled = 0)
    x$published[[measure]] <- c(a = 0.4)
    helpers$target_rows(measure, x)$met
  }
  expect_identical(met("hellinger", 0.06), c(FALSE, TRUE))
  expect_identical(met("rmsdc", 0.1), c(TRUE, TRUE))
  expect_identical(met("rmsdc", 0.11), c(FALSE, TRUE))
  expect_identical(met("missing", 0.195), c(TRUE, TRUE))
  expect_identical(met("missing", 0.185), c(FALSE, FALSE))
})
