# Whether a classifier tells synthetic from real: by one visit, or by a subject's whole profile.

assess_detection <- function(study) {
  # One row a subject: a subject's rows in different folds would give each other away.
  one_visit <- function(cohort) {
    rows <- cohort$first + floor(stats::runif(cohort$n) * diff(cohort$start))
    lapply(study$columns[columns_in(study)], function(column) {
      x <- cohort$values[[column$name]][rows]
      if (is.null(column$labels)) x else factor(pmin(x, column$n_common + 1))
    })
  }
  visits <- classify_samples(study, one_visit, "score")
  rows <- list(detection_row("distinguishability", visits))
  if (!is.null(study$declared$id)) {
    profile <- subject_profiler(
      study,
      c("level", "drift", "bend", "scatter", "repeats", "coverage")
    )
    rows[[2]] <- detection_row("detection", classify_samples(study, profile, "auc"))
  }
  list(measures = bind_frames(rows))
}

# A few thousand subjects of a few copies settle the matter.
classify_samples <- function(study, features, figure) {
  as_table <- function(cohort) {
    columns <- features(cohort)
    most <- min(2000, max(300, 2.5e5 %/% length(columns)))
    names(columns) <- paste0("x", seq_along(columns))
    utils::head(list2DF(columns[seq_along(columns)]), most)
  }
  classify <- function(synthetic, real) {
    folds <- min(5, nrow(synthetic), nrow(real))
    unlist(distinguishability(synthetic, real, folds)[c("score", "auc")])
  }
  real <- as_table(study$real)
  copies <- lapply(utils::head(study$copies, 3), as_table)
  found <- rowMeans(vapply(copies, classify, numeric(2), real))
  halves <- split(real, seq_len(nrow(real)) %% 2)
  list(
    value = found[[figure]],
    auc = found[["auc"]],
    reference = classify(halves[[1]], halves[[2]])[[figure]],
    # Cross-validation widens the Mann-Whitney standard error by about this much.
    se = 1.4 * sqrt((1 / nrow(real) + 1 / nrow(copies[[1]])) / 12)
  )
}

detection_row <- function(measure, found) {
  excess <- found$auc - 0.5
  status <- grade_status(excess / found$se, c(3, 4), excess, utility_measures[[measure]]$tolerance)
  limit <- if (measure == "detection") min(1, 0.5 + 3 * found$se) else NA
  measure_row(measure, found$value, found$reference, limit, status)
}
