# What two real samples would score.
#
# Nearly every measure is a function of sums over subjects. The real sums are kept by group of
# subjects, so resampling them is one small matrix product, whatever the size of the cohort.

reference_draws <- 100

# Adds to the study the groups, and the `weights` that make samples of the real and synthetic sizes.
add_resampling <- function(study) {
  n <- study$real$n
  sizes <- c(real = n, synthetic = study_outline(study)$subjects[["synthetic"]])
  group_size <- max(1, min(sizes) %/% 150)
  n_groups <- min(n %/% group_size, 300)
  # Subjects beyond the last whole group count in the real estimates, but are not resampled.
  study$real$group <- as.integer(pmin((seq_len(n) - 1) %/% group_size + 1, n_groups + 1))
  study$real$n_groups <- n_groups + 1
  resample <- function(size, shares) t(stats::rmultinom(reference_draws, size, shares))
  study$weights <- lapply(round(sizes / group_size), resample, c(rep(1, n_groups), 0))
  # The first copy is resampled too: it may have an odd subject of a kind that the real data lack.
  copy_groups <- c(min(study$copies[[1]]$n, 100), rep(1, length(study$copies) - 1))
  study$copies <- Map(study$copies, copy_groups, f = function(copy, n_groups) {
    c(copy, list(group = ceiling(seq_len(copy$n) * n_groups / copy$n), n_groups = n_groups))
  })
  study$copy_weights <- resample(copy_groups[1], rep(1, copy_groups[1]))
  study$size_ratio <- sizes[["synthetic"]] / n
  study
}

# `tally(cohort)` gives a row of sums per group. `estimate()` turns rows of sums into rows of
# estimates, and `distance()` two such matrices into a row of distances, one per `item`.
compare_estimates <- function(study, items, tally, estimate, distance = function(a, b) abs(a - b)) {
  sums <- tally(study$real)
  real <- estimate(rbind(colSums(sums)))
  copy_sums <- lapply(study$copies, tally)
  copies <- estimate(do.call(rbind, lapply(copy_sums, colSums)))
  first <- copies[rep(1, reference_draws), , drop = FALSE]
  first_resampled <- estimate(resampled_sums(study$copy_weights, copy_sums[[1]]))
  copy_scale <- sqrt(1 + study$size_ratio)
  resampled <- lapply(study$weights, function(weights) estimate(resampled_sums(weights, sums)))
  undefined <- !distance(real, real) %in% 0
  defined <- function(distances) {
    distances[, undefined] <- NA
    distances
  }
  list(
    items = items,
    real = real[1, ],
    synthetic = colMeans(copies, na.rm = TRUE),
    resampled = resampled$synthetic,
    distance = defined(distance(real[rep(1, nrow(copies)), , drop = FALSE], copies)),
    null = defined(distance(resampled$real, resampled$synthetic)),
    copy_null = defined(distance(first, first_resampled)) * copy_scale,
    degrees = if (study$real$n <= 500) {
      degrees_of_freedom(sums, estimate, distance)
    } else {
      rep(Inf, length(items))
    },
    real_errors = sweep(resampled$real, 2, real),
    null_gaps = resampled$real - resampled$synthetic,
    copy_gaps = (first - first_resampled) * copy_scale,
    subjects = min(study_outline(study)$subjects)
  )
}

resampled_sums <- function(weights, sums) dense_product(weights + 0, sums + 0)

# A resampled error is itself uncertain if a few subjects sway the estimate, as long histories do in
# a small cohort. This is Satterthwaite's count from leaving out each group, scaled so that normal
# influences count in full.
degrees_of_freedom <- function(sums, estimate, distance) {
  totals <- matrix(colSums(sums), nrow(sums), ncol(sums), byrow = TRUE)
  influence <- distance(estimate(totals), estimate(totals - sums))^2
  degrees <- 3 * colSums(influence, na.rm = TRUE)^2 / colSums(influence^2, na.rm = TRUE)
  pmax(replace(degrees, is.na(degrees), Inf), 10)
}

join_comparisons <- function(comparisons) {
  comparisons <- Filter(Negate(is.null), comparisons)
  join <- function(...) if (is.matrix(..1)) cbind(...) else c(...)
  utils::modifyList(do.call(Map, c(join, comparisons)), comparisons[[1]]["subjects"])
}

# `x` has a row for each of `owner`'s entries.
group_sums <- function(x, owner, cohort, cell = 1L, n_cells = 1L) {
  key <- (cell - 1L) * cohort$n_groups + cohort$group[owner]
  sums <- matrix(0, cohort$n_groups * n_cells, ncol(x))
  sums[sort(unique(key)), ] <- rowsum(x, key, na.rm = TRUE)
  matrix(sums, cohort$n_groups)
}

group_counts <- function(cell, n_cells, owner, cohort) {
  key <- (cell - 1L) * cohort$n_groups + cohort$group[owner]
  matrix(tabulate(key, cohort$n_groups * n_cells), cohort$n_groups)
}

# Cuts a matrix into equal blocks of columns.
column_blocks <- function(sums, names) {
  width <- ncol(sums) / length(names)
  lapply(rlang::set_names(seq_along(names), names), function(k) {
    sums[, (k - 1) * width + seq_len(width), drop = FALSE]
  })
}

# Hellinger distances. `cells(cohort)` gives, for each of `sizes`, a `cell` and `owner` per value.
compare_shares <- function(study, sizes, cells) {
  item <- rep(seq_along(sizes), sizes)
  item_sums <- function(x) t(rowsum(t(x), item))
  tally <- function(cohort) {
    do.call(
      cbind,
      Map(cells(cohort), sizes, f = function(found, size) {
        group_counts(found$cell, size, found$owner, cohort)
      })
    )
  }
  shares <- function(sums) sums / pmax(item_sums(sums), 1)[, item, drop = FALSE]
  hellinger <- function(a, b) sqrt(pmax(round(1 - item_sums(sqrt(a * b)), 12), 0))
  c(compare_estimates(study, names(sizes), tally, shares, hellinger), list(item = item))
}

root_mean_square <- function(x) sqrt(rowMeans(x^2, na.rm = TRUE))

# Each item's distance, beside that of two real samples.
item_distances <- function(comparison) {
  data.frame(
    distance = unname(colMeans(comparison$distance, na.rm = TRUE)),
    reference = unname(colMeans(comparison$null, na.rm = TRUE))
  )
}

# The estimates, with the range that holds 95% of real samples of the synthetic size.
item_estimates <- function(comparison) {
  range <- apply(
    comparison$resampled,
    2,
    stats::quantile,
    c(0.025, 0.975),
    na.rm = TRUE,
    names = FALSE
  )
  data.frame(
    real = unname(comparison$real),
    synthetic = unname(comparison$synthetic),
    lower = range[1, ],
    upper = range[2, ],
    row.names = NULL
  )
}
