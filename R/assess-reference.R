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
  first_resampled <- estimate(study$copy_weights %*% copy_sums[[1]])
  copy_scale <- sqrt(1 + study$size_ratio)
  resampled <- lapply(study$weights, function(weights) estimate(weights %*% sums))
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
    copy_noise = root_mean_square(t(distance(first, first_resampled))) * copy_scale,
    real_errors = sweep(resampled$real, 2, real),
    null_gaps = resampled$real - resampled$synthetic,
    copy_gaps = (first - first_resampled) * copy_scale,
    subjects = min(study_outline(study)$subjects)
  )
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

# One row of `$measures`. The items are judged together and, against twice the tolerance, one by
# one, so that a single broken column does not hide among many good ones.
judge_comparison <- function(
  measure,
  comparison,
  combine = root_mean_square,
  associations = FALSE
) {
  value <- mean(combine(comparison$distance), na.rm = TRUE)
  null <- stats::na.omit(combine(comparison$null))
  if (is.na(value) || length(null) < 2) {
    return(NULL)
  }
  # A resample cannot show what the real sample happens to lack, so no spread is taken as 0.
  least <- 1 / comparison$subjects
  limit <- mean(null) + c(3.5, 5) * max(stats::sd(null), least / 2)
  each <- item_distances(comparison)$distance
  noise <- root_mean_square(t(comparison$null))
  noise <- pmax(noise, 0.8 * stats::median(noise, na.rm = TRUE), 2 * least)
  noise <- pmax(noise, comparison$copy_noise %||% 0, na.rm = TRUE)
  item_limit <- stats::qnorm(1 - 1e-4 / length(each)) + c(0.25, 1)
  tolerance <- utility_measures[[measure]]$tolerance
  excess <- function(value, chance) sqrt(pmax(value^2 - chance^2, 0))
  statuses <- grade_status(each / noise, item_limit, excess(each, noise), 2 * tolerance)
  overall <- grade_status(value, limit, excess(value, mean(null)), tolerance)
  if (associations) {
    overall <- c(overall, attenuation_status(comparison))
  }
  worst <- order(-match(statuses, verdicts), -excess(each, noise))[1]
  measure_row(
    measure,
    value,
    mean(null),
    limit[1],
    worst_status(c(overall, statuses)),
    comparison$items[worst]
  )
}

# Whether the associations that are clear in the real data have, taken together, faded: a quarter
# warns and half fails. One test in a known direction sees far more than one test for each.
attenuation_status <- function(comparison) {
  real <- comparison$real
  # A strong association that rests on a few subjects varies too little between resamples.
  error <- root_mean_square(t(comparison$real_errors)) / pmax(1 - real^2, 0.3)
  error <- pmax(error, stats::median(error, na.rm = TRUE), 0.5 / sqrt(comparison$subjects))
  is_clear <- abs(real) > pmax(0.1, stats::qnorm(1 - 0.025 / length(real)) * error)
  clear <- which(is_clear & !is.na(comparison$synthetic))
  if (length(clear) == 0) {
    return("pass")
  }
  direction <- real[clear] / error[clear]^2
  fading <- function(gaps) colSums(t(gaps[, clear, drop = FALSE]) * direction, na.rm = TRUE)
  noise <- vapply(
    comparison[c("null_gaps", "copy_gaps")],
    function(gaps) stats::sd(fading(gaps)),
    1
  )
  lost <- fading(rbind(real - comparison$synthetic))
  grade_status(lost / max(noise), c(3.2, 3.7), lost / fading(rbind(real)), 0.25)
}

measure_row <- function(measure, value, reference, limit, status, worst = NA_character_) {
  data.frame(measure, value, reference, limit, status, worst, row.names = NULL)
}
