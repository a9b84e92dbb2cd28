# Sets an attack's success on members beside its success on the holdout.

# `success` is from 0 to 1 for each subject, or NA if the attack does not apply to them. The excess
# has Agresti and Caffo's interval, which holds up when successes are rare.
compare_success <- function(success, is_member) {
  sides <- lapply(list(is_member, !is_member), function(side) {
    stats::na.omit(as.double(success[side]))
  })
  if (any(lengths(sides) == 0)) {
    return(NULL)
  }
  padded <- lapply(sides, c, 0, 1)
  se <- sqrt(sum(vapply(padded, function(x) stats::var(x) / length(x), 1)))
  rates <- vapply(sides, mean, 1)
  ends <- wilson_interval(rates[1], length(sides[[1]]))
  risk_figures(rates[1], ends, rates[2], se, mean(padded[[1]]) - mean(padded[[2]]))
}

wilson_interval <- function(share, n, z = stats::qnorm(0.975)) {
  reach <- z * sqrt(share * (1 - share) / n + z^2 / (4 * n^2))
  clamp_to((share + z^2 / (2 * n) + c(-1, 1) * reach) / (1 + z^2 / n), c(0, 1))
}

risk_figures <- function(value, ends, reference, se, centre = value - reference) {
  excess <- value - reference
  reach <- stats::qnorm(0.975) * se
  data.frame(
    value,
    lower = min(ends[1], value),
    upper = max(ends[2], value),
    reference,
    excess,
    excess_lower = max(min(centre - reach, excess), -1),
    excess_upper = min(max(centre + reach, excess), 1),
    z = centre / se
  )
}

# `figures` has a row for each of the `items` tried. The more there are, the more one must show.
# The best of several noisy estimates overstates the risk, so its interval's lower end is judged.
judge_risks <- function(measure, figures, items = NA_character_) {
  if (is.null(figures)) {
    return(NULL)
  }
  limits <- stats::qnorm(1 - c(0.004, 0.0004) / nrow(figures))
  tolerance <- privacy_measures[[measure]]$tolerance
  status <- grade_status(figures$z, limits, figures$excess_lower, tolerance)
  data.frame(measure, figures, status, worst = items, row.names = NULL)
}

worst_risk <- function(risks) {
  if (!is.null(risks)) risks[order(-match(risks$status, verdicts), -risks$excess)[1], ]
}

# The subjects of `study$people` that the searches attack. Cohorts are in random order.
attacked_subjects <- function(study, most) {
  c(seq_len(min(study$real$n, most)), study$real$n + seq_len(min(study$holdout$n, most)))
}

# `describe(cohort)` gives a list of vectors. These join them over the people, or over the copies.
for_people <- function(study, describe) stack_lists(lapply(study[c("real", "holdout")], describe))
for_copies <- function(study, describe) stack_lists(lapply(study$copies, describe))
