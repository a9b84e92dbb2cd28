test_that("nearest rows match a full distance matrix, at every vector level", {
  withr::local_seed(1)
  for (shape in list(c(1, 1, 1), c(70, 97, 3), c(130, 300, 17))) {
    queries <- matrix(rnorm(shape[1] * shape[3]), shape[1])
    candidates <- matrix(rnorm(shape[2] * shape[3]), shape[2])
    full <- as.matrix(dist(rbind(queries, candidates)))
    between <- unname(full[seq_len(shape[1]), -seq_len(shape[1]), drop = FALSE])
    for (found in at_each_simd_level(function() nearest_rows(queries, candidates))) {
      expect_equal(found$index, apply(between, 1, which.min))
      expect_equal(found$distance, apply(between, 1, min))
    }
  }
  among <- unname(as.matrix(dist(queries))) + diag(Inf, nrow(queries))
  expect_equal(nearest_rows(queries)$distance, apply(among, 1, min))
})

test_that("a history's traits have their closed forms", {
  wave <- 5 - 2 * sqrt(2) * cos(pi * (1:8 - 0.5) / 8)
  cohort <- new_subject_runs(c(9L, 2L, 3L), NULL)
  traits <- history_traits(c(NA, wave, NA, NA, 1, 1, 4), cohort)
  expect_equal(unname(traits[1, ]), c(8, 5, 2, 0, 2, (wave[8] - wave[1]) / 8, 0, wave[8]))
  expect_equal(unname(is.na(traits[2, ])), c(FALSE, rep(TRUE, 7)))
  expect_equal(unname(traits[3, c("level", "repeats", "latest")]), c(2, 1 / 3, 4))
})

test_that("hashes ignore the order of rows, but not of columns", {
  hashes <- hash_rows(list(c(1, 2, 2, 1, 3, NA), c(3, NA, NaN, 3, 1, 2)), c(0L, 2L, 4L, 6L))
  expect_equal(match(hashes, hashes), c(1, 1, 3))
  expect_identical(hash_rows(list(0)), hash_rows(list(-0)))
})

test_that("a code's holders are its distinct subjects", {
  withr::local_seed(1)
  owner <- sort(sample(30L, 200, TRUE))
  code <- sample(c(1:6, NA), 200, TRUE)
  expect_equal(subjects_per_code(code, owner, 7), c(unname(rowSums(table(code, owner) > 0)), 0))
  expect_error(subjects_per_code(code, owner, 5), "code")
})

test_that("the routines refuse inconsistent arguments", {
  pair <- list(first = 0L, second = 1L)
  expect_error(.Call(ffi_assess_kendall, list(c(1, 9), c(1, 2)), pair, 2, 1L), "ranks")
  expect_error(.Call(ffi_assess_kendall, list(c(1, 2)), pair, 2, 1L), "second")
  expect_error(hash_rows(list(1, c(1, 2))), "columns")
  expect_error(nearest_rows(matrix(1), matrix(1, 1, 2)), "candidates")
  expect_error(nearest_rows(matrix(NaN), matrix(1)), "queries")
})
