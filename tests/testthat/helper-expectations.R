expect_near <- function(actual, expected, within) {
  gap <- max(abs(actual - expected))
  expect(isTRUE(gap <= within), sprintf("Differs by %g, which is more than %g.", gap, within))
}

expect_input_error <- function(code, pattern) {
  withr::local_options(cli.width = 1000, cli.condition_width = Inf)
  expect_error(code, pattern, class = "longsynth_error")
}

# The promises that hold for any cohort; returns those that `fake` breaks.
broken_promises <- function(fake, real, id, time, follow_up = NULL) {
  values <- setdiff(names(real), id)
  every_column <- function(holds) all(mapply(holds, real[values], fake[values]))
  is_steady <- function(x, subject) all(tapply(x, subject, function(x) length(unique(x)) == 1))
  below_third <- function(x, y) {
    peaks <- sort(tapply(x[!is.na(x)], real[[id]][!is.na(x)], max), decreasing = TRUE)
    all(y <= c(peaks, -Inf, -Inf, -Inf)[3], na.rm = TRUE)
  }
  on_grid <- function(x, digits) {
    all(abs(x - round(x, digits)) < 1e-12 * abs(x) + 1e-300, na.rm = TRUE)
  }
  may_tie <- anyDuplicated(real[c(id, time)]) > 0
  holds <- c(
    types = identical(lapply(fake, class), lapply(real, class)),
    subjects = length(unique(fake[[id]])) == length(unique(real[[id]])),
    time = !any(tapply(fake[[time]], fake[[id]], is.unsorted, strictly = !may_tie)),
    baseline = every_column(function(x, y) !is_steady(x, real[[id]]) || is_steady(y, fake[[id]])),
    range = every_column(function(x, y) {
      is_category(x) ||
        (below_third(as.double(x), as.double(y)) && below_third(-as.double(x), -as.double(y)))
    }),
    precision = every_column(function(x, y) {
      !is.numeric(x) ||
        all(vapply(0:3, function(digits) !on_grid(x, digits) || on_grid(y, digits), TRUE))
    }),
    categories = every_column(function(x, y) !is_category(x) || all(y %in% c(as.character(x), NA))),
    complete = every_column(function(x, y) {
      anyNA(x) || !anyNA(y) || (is_category(x) && all(is.na(y)))
    }),
    follow_up = is.null(follow_up) || all(fake[[time]] <= fake[[follow_up]])
  )
  names(holds)[!holds]
}

# Runs `code()` with each level of vector kernel that this processor has.
at_each_simd_level <- function(code) {
  best <- .Call(ffi_simd_choose, 2L)
  withr::defer(.Call(ffi_simd_choose, best))
  lapply(0:best, function(level) {
    .Call(ffi_simd_choose, level)
    code()
  })
}

with_threads <- function(threads, code) withr::with_options(list(longsynth.threads = threads), code)
