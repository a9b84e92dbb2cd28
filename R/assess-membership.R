# Membership inference. Every attack scores members and non-members by one rule, in which neither
# group has a special place, so any difference comes from the synthetic data.

assess_membership <- function(study) {
  targets <- attacked_subjects(study, 4000)
  is_member <- study$is_member[targets]
  nearest <- nearest_distances(study, targets)
  scores <- list(
    distance = -nearest$synthetic,
    relative = -(nearest$synthetic + 1e-9) / (nearest$person + 1e-9),
    values = reappearing_share(study, function(cohort) cohort$values[columns_in(study)])[targets]
  )
  varying <- columns_in(study, "varying")
  if (length(varying) > 1) {
    scores$visits <- reappearing_share(study, function(cohort) {
      list(hash_rows(cohort$values[varying]))
    })[targets]
  }
  attacks <- list(
    membership_auc = membership_auc,
    membership_tpr = membership_tpr,
    membership_f1 = membership_f1
  )
  risks <- Map(attacks, names(attacks), f = function(attack, measure) {
    judge_risks(
      measure,
      bind_frames(lapply(scores, attack, is_member, study$settings)),
      names(scores)
    )
  })
  near <- judge_risks(
    "near_copies",
    compare_success(nearest$synthetic < nearest$person / 3, is_member)
  )
  near$status <- sub("fail", "warn", near$status)
  membership <- bind_frames(risks)
  names(membership)[names(membership) == "worst"] <- "attack"
  shares <- 1:19 / 20
  list(
    measures = rbind(bind_frames(lapply(risks, worst_risk)), near),
    membership = membership,
    roc = bind_frames(Map(roc_points, scores, list(is_member), names(scores))),
    distances = data.frame(
      share = shares,
      members = stats::quantile(nearest$synthetic[is_member], shares, names = FALSE),
      holdout = stats::quantile(nearest$synthetic[!is_member], shares, names = FALSE)
    )
  )
}

# From each target to the nearest synthetic subject, and to the nearest other target.
nearest_distances <- function(study, targets) {
  profile <- subject_profiler(study, c("level", "drift", "bend", "scatter", "coverage"))
  people <- profile_points(for_people(study, profile), study$people$n)[targets, , drop = FALSE]
  list(
    synthetic = nearest_rows(
      people,
      profile_points(for_copies(study, profile), released_subjects(study))
    )$distance,
    person = nearest_rows(people)$distance
  )
}

released_subjects <- function(study) sum(vapply(study$copies, `[[`, 1, "n"))

# Of the values that are a person's alone, the share that the synthetic data hold.
reappearing_share <- function(study, series) {
  people <- study$people
  counts <- Map(series(people), for_copies(study, series), f = function(x, released) {
    # Only the first row with a value has it as its code.
    is_own <- !is.na(x) & subjects_per_code(match(x, x), people$owner, length(x)) == 1
    cbind(
      tabulate(people$owner[is_own], people$n),
      tabulate(people$owner[is_own][x[is_own] %in% released], people$n)
    )
  })
  counts <- Reduce(`+`, counts)
  counts[, 2] / (counts[, 1] + 1)
}

# With DeLong's standard error for the interval, and Mann and Whitney's for the test.
membership_auc <- function(score, is_member, settings) {
  pooled <- rank(score)
  placed <- function(side) (pooled[side] - rank(score[side])) / sum(!side)
  members <- placed(is_member)
  others <- placed(!is_member)
  se <- sqrt(stats::var(members) / length(members) + stats::var(others) / length(others))
  auc <- mean(members)
  ends <- clamp_to(auc + c(-1, 1) * stats::qnorm(0.975) * se, c(0, 1))
  figures <- risk_figures(auc, ends, 0.5, se)
  figures$z <- (auc - 0.5) /
    max(sqrt(stats::var(pooled) / length(score) / length(members) / length(others)), 1e-9)
  figures
}

# The attacker may name as many non-members as the rate allows. That threshold is itself a draw, so
# the evidence is the chance that so many members come before the first non-member too many.
membership_tpr <- function(score, is_member, settings) {
  others <- sort(score[!is_member], decreasing = TRUE)
  threshold <- others[floor(settings$false_positive_rate * length(others)) + 1]
  named <- score > threshold
  figures <- compare_success(named, is_member)
  found <- sum(named & is_member)
  chance <- stats::phyper(found - 1, sum(is_member), length(others), sum(named), lower.tail = FALSE)
  figures$z <- stats::qnorm(clamp_to(chance, c(1e-300, 0.5)), lower.tail = FALSE)
  figures
}

membership_f1 <- function(score, is_member, settings) {
  fraction <- settings$sampling_fraction
  weight <- ifelse(is_member, fraction / sum(is_member), (1 - fraction) / sum(!is_member))
  ranked <- order(score, decreasing = TRUE)
  named <- score > score[ranked][which.max(cumsum(weight[ranked]) > fraction * (1 + 1e-9))]
  rates <- compare_success(named, is_member)
  f1 <- function(tpr, fpr) 2 * fraction * tpr / (fraction * (1 + tpr) + (1 - fraction) * fpr)
  ends <- f1(c(rates$lower, rates$upper), rev(wilson_interval(rates$reference, sum(!is_member))))
  figures <- risk_figures(f1(rates$value, rates$reference), ends, fraction, 1)
  figures[c("excess_lower", "excess_upper", "z")] <- list(
    figures$lower - fraction,
    figures$upper - fraction,
    rates$z
  )
  figures
}

roc_points <- function(score, is_member, attack) {
  thresholds <- stats::quantile(score, c(1 - 2^(-10:-4), 18:0 / 20), type = 1, names = FALSE)
  above <- function(side) c(0, 1 - stats::ecdf(score[side])(thresholds), 1)
  unique(data.frame(attack, false_positive = above(!is_member), true_positive = above(is_member)))
}
