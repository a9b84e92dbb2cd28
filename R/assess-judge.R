# Turns a comparison from compare_estimates() into a status.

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
  limit_of <- function(null) mean(null) + c(4, 5.5) * max(stats::sd(null), least / 2)
  copy_null <- comparison$copy_null %||% comparison$null
  limit <- pmax(limit_of(null), limit_of(stats::na.omit(combine(copy_null))), na.rm = TRUE)
  each <- item_distances(comparison)$distance
  noise <- root_mean_square(t(comparison$null))
  noise <- pmax(noise, 0.8 * stats::median(noise, na.rm = TRUE), 2 * least)
  noise <- pmax(noise, root_mean_square(t(copy_null)), na.rm = TRUE)
  item_limit <- stats::qnorm(1 - 1e-4 / length(each)) + c(0.25, 1)
  tolerance <- utility_measures[[measure]]$tolerance
  excess <- function(value, chance) sqrt(pmax(value^2 - chance^2, 0))
  evidence <- normal_equivalent(each / noise, comparison$degrees %||% Inf)
  statuses <- grade_status(evidence, item_limit, excess(each, noise), 2 * tolerance)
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

# The normal deviate that is as far into its tail as `t` is.
normal_equivalent <- function(t, degrees) {
  -stats::qnorm(stats::pt(-t, degrees, log.p = TRUE), log.p = TRUE)
}

# Whether the associations that are clear in the real data have, taken together, faded: a quarter
# warns and half fails. One test in a known direction sees far more than one test for each.
attenuation_status <- function(comparison) {
  real <- comparison$real
  # A strong association that rests on a few subjects varies too little between resamples.
  error <- root_mean_square(t(comparison$real_errors)) / pmax(1 - real^2, 0.3)
  error <- pmax(error, stats::median(error, na.rm = TRUE), 0.5 / sqrt(comparison$subjects))
  is_clear <- abs(real) > pmax(0.1, stats::qt(1 - 0.025 / length(real), comparison$degrees) * error)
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
