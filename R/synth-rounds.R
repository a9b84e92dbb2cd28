# Rounds that recur, such as morning blood tests or weekly orders, fall at a phase that differs
# between subjects. It is drawn with the subject. Each visit is then before the next round, at it
# give or take an offset, or after it. In the last case its gap counts from the end of that round.

round_reach <- 0.06 # of the period, either way

# Visits count by how much was measured at them, and entry comes when it will.
visit_weights <- function(layout, cohort) {
  measured <- rep(0.1, length(cohort$time))
  for (values in utils::head(cohort$values[-seq_len(layout$n_subject_columns + 1L)], 50)) {
    measured <- measured + !is.na(values)
  }
  first <- first_rows(cohort$start)
  replace(measured^2, first, 0.3 * measured[first]^2)
}

# The period in ticks, or 0 if there is none or a schedule says more. It is a time between visits
# that stands out from those near it, where the same gaps in another order would not do so.
find_period <- function(layout, cohort, most_rows = 30000L) {
  if (!is.null(layout$clock$schedule)) {
    return(0)
  }
  rows <- seq_len(min(length(cohort$time), most_rows))
  owner <- findInterval(rows - 1L, cohort$start)
  weight <- visit_weights(layout, cohort)
  gaps <- diff(cohort$time[rows])
  later <- which(diff(owner) == 0)
  if (length(unique(owner[later])) < max(200, layout$min_subjects)) {
    return(0)
  }
  shuffled <- replace(gaps, later, gaps[later][order((later * (sqrt(5) - 1) / 2) %% 1)])
  counts <- lapply(list(gaps, shuffled), lag_counts, owner, weight, layout$clock$unit)
  window <- function(x, half) stats::filter(x, rep(1, 2 * half + 1)) / (2 * half + 1)
  sharpness <- lapply(counts, function(x) {
    window(x[, "weight"], 3) / (window(x[, "weight"], 12) + 1e-9)
  })
  errors <- (sharpness[[1]] - 1) * sqrt(7 * window(counts[[1]][, "pairs"], 12))
  is_peak <- sharpness[[1]] > 1.25 & errors > 8
  lags <- layout$clock$unit * exp(lag_step * (seq_along(is_peak) - 0.5))
  # A round must be well beyond the usual gap, and a few ticks wide.
  is_peak <- which(is_peak & lags > 1.2 * layout$clock$unit & lags >= 50 * layout$clock$time$whole)
  if (!any(sharpness[[1]][is_peak] > 1.25 * sharpness[[2]][is_peak])) {
    return(0)
  }
  # A bin of the log scale grows with the lag, which would favour multiples of the period.
  around <- is_peak[which.max((window(counts[[1]][, "weight"], 3) / lags)[is_peak])] + -3:3
  if (subjects_with_lag(gaps, owner, range(lags[around])) < layout$min_subjects) {
    return(0)
  }
  stats::weighted.mean(lags[around], counts[[1]][around, "weight"])
}

# How many subjects have two visits whose distance is in this range.
subjects_with_lag <- function(gaps, owner, range) {
  time <- c(0, cumsum(replace(gaps, diff(owner) != 0, 2 * range[2])))
  length(unique(owner[findInterval(time + range[2], time) > findInterval(time + range[1], time)]))
}

lag_step <- 0.02

# Pairs of one subject's visits by the time between them, on a log scale from the usual gap.
lag_counts <- function(gaps, owner, weight, unit, n_bins = 200L) {
  time <- c(0, cumsum(gaps))
  counts <- matrix(0, n_bins, 2, dimnames = list(NULL, c("pairs", "weight")))
  for (lag in seq_len(min(30, length(gaps)))) {
    from <- which(owner[-seq_len(lag)] == utils::head(owner, -lag))
    bins <- ceiling(log(pmax(time[from + lag] - time[from], 0) / unit) / lag_step)
    from <- from[bins %in% seq_len(n_bins)]
    bins <- bins[bins %in% seq_len(n_bins)]
    pairs <- matrix(c(rep(1, length(from)), weight[from + lag] * weight[from]), ncol = 2)
    counts[unique(bins), ] <- counts[unique(bins), ] + rowsum(pairs, bins, reorder = FALSE)
  }
  counts
}

# Over long histories a slightly wrong period would drift, so the one that is round in any usual
# unit is taken.
round_period <- function(period, time) {
  units <- c(1, 7, 24, 60, 168, 365.25, 1440, 3600, 86400, 604800, 1 / 24, 1 / 7, 1 / 12)
  candidates <- c(units, signif(from_ticks(time$codec, period), 2)) / from_ticks(time$codec, 1)
  candidates[which.max(
    abs(candidates - period) <= 0.03 * period | seq_along(candidates) > length(units)
  )]
}

# Each subject's `phase`, as a share of the period since entry: where most was measured. For each
# later visit, its side of the next `round`, and its `offset` in reaches or the time `beyond`.
round_series <- function(layout, cohort, n_bins = 50L) {
  start <- cohort$start
  n <- length(start) - 1L
  owner <- row_owners(start)
  turns <- since_entry(cohort$time, start) / layout$clock$period
  weight <- visit_weights(layout, cohort)
  cells <- owner + n * floor(n_bins * (turns %% 1))
  binned <- matrix(0, n, n_bins)
  binned[unique(cells)] <- rowsum(weight, cells, reorder = FALSE)
  around <- function(x) (x + 0.5) %% 1 - 0.5
  apart <- abs(around(outer(1:n_bins, 1:n_bins, `-`) / n_bins))
  phase <- (max.col(binned %*% pmax(1 - (apart / (1.2 * round_reach))^2, 0), "first") - 0.5) /
    n_bins
  away <- around(turns - phase[owner])
  weight <- weight * (abs(away) < round_reach) + 1e-9
  sums <- rowsum(cbind(weight, weight * away, weight^2), owner)
  # A phase that fitted its few visits exactly would make rounds too punctual, so it gets its error.
  noise <- stats::qnorm((seq_len(n) * (sqrt(5) - 1) / 2) %% 1)
  phase <- unname(phase + (sums[, 2] + 0.4 * round_reach * sqrt(sums[, 3]) * noise) / sums[, 1]) %%
    1

  turns <- turns - phase[owner]
  offset <- (turns - c(NA, floor(turns + round_reach)[-length(turns)]) - 1) / round_reach
  offset[first_rows(start)] <- NA
  is_round <- abs(offset) < 1
  list(
    phase = list(values = phase, start = 0:n),
    round = list(values = (offset > -1) + as.double(offset >= 1), start = start),
    offset = list(values = replace(offset, !is_round, NA), start = start),
    beyond = ifelse(offset >= 1, (offset - 1) * layout$clock$reach, NA)
  )
}

# Adds the phase as the last subject column. The layout gets the margins of the `sequels` and each
# cohort their values, for add_sequels().
add_rounds <- function(layout, cohorts, time) {
  period <- find_period(layout, cohorts$first)
  if (period == 0) {
    return(list(layout = layout, cohorts = cohorts))
  }
  layout$clock$period <- round_period(period, time)
  layout$clock$reach <- round_reach * layout$clock$period
  before <- layout$n_subject_columns
  plain <- layout
  series <- map_blocks(cohorts, function(cohort, i) round_series(plain, cohort)[1:3])
  margins <- fit_inner_margins(series, c(FALSE, TRUE, FALSE), fallback = 0)
  layout$columns <- append(layout$columns, list(layout_column(margins$phase)), before)
  layout$n_subject_columns <- before + 1L
  layout$sequels <- margins[c("round", "offset")]
  with_rounds <- map_blocks(cohorts, function(cohort, i) {
    series <- round_series(plain, cohort)
    values <- lapply(series[1:3], `[[`, "values")
    after <- which(!is.na(series$beyond))
    cohort$values[[before + 1L]][after] <- series$beyond[after]
    cohort$values <- append(cohort$values, list(values$phase), before)
    cohort$sequels <- values[c("round", "offset")]
    cohort
  })
  list(layout = layout, cohorts = with_rounds)
}
