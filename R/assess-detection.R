# Whether a classifier tells synthetic from real: by one visit, or by a subject's whole profile.

assess_detection <- function(study) {
  list(
    measures = rbind(detect_visits(study), if (!is.null(study$declared$id)) detect_subjects(study))
  )
}

detect_visits <- function(study) {
  # One row a subject: a subject's rows in different folds would give each other away.
  tables <- classified_tables(study, function(cohort) {
    rows <- cohort$first + floor(stats::runif(cohort$n) * diff(cohort$start))
    lapply(study$columns[columns_in(study)], function(column) {
      x <- cohort$values[[column$name]][rows]
      if (is.null(column$labels)) x else factor(pmin(x, column$n_common + 1))
    })
  })
  classify <- function(synthetic, real) {
    folds <- min(5, nrow(synthetic), nrow(real))
    unlist(distinguishability(synthetic, real, folds)[c("score", "auc")])
  }
  found <- rowMeans(vapply(tables$copies, classify, numeric(2), tables$real))
  halves <- split(tables$real, seq_len(nrow(tables$real)) %% 2)
  reference <- classify(halves[[1]], halves[[2]])[["score"]]
  status <- detection_status("distinguishability", found[["auc"]], tables)
  measure_row("distinguishability", found[["score"]], reference, NA, status)
}

detect_subjects <- function(study) {
  traits <- c("level", "drift", "bend", "scatter", "roughness", "repeats", "coverage")
  tables <- classified_tables(study, subject_profiler(study, traits))
  auc <- mean(vapply(tables$copies, cross_validated_auc, 1, tables$real))
  status <- detection_status("detection", auc, tables)
  measure_row("detection", auc, 0.5, min(1, 0.5 + 3 * tables$auc_se), status)
}

# A few thousand subjects of a few copies, and a few hundred of their features, settle the matter.
classified_tables <- function(study, features) {
  tables <- lapply(c(list(study$real), utils::head(study$copies, 3)), features)
  kept <- sort(utils::head(sample.int(length(tables[[1]])), assess_limits$features))
  most <- min(2000, 2.5e5 %/% length(kept))
  tables <- lapply(tables, function(columns) {
    utils::head(list2DF(rlang::set_names(columns[kept], paste0("x", kept))), most)
  })
  # Cross-validation widens the Mann-Whitney standard error by about this much.
  auc_se <- 1.4 * sqrt((1 / nrow(tables[[1]]) + 1 / nrow(tables[[2]])) / 12)
  list(real = tables[[1]], copies = tables[-1], auc_se = auc_se)
}

# Small steps add up many faint differences. Their number is fixed: stopping at the best round
# would flatter the AUC, and hold it at 0.5 for a copy that is nearer than another sample.
cross_validated_auc <- function(synthetic, real, folds = 5) {
  pooled <- vctrs::vec_rbind(synthetic, real)
  is_synthetic <- seq_len(nrow(pooled)) <= nrow(synthetic)
  pooled$is_synthetic <- is_synthetic
  fold <- assign_folds(nrow(pooled), folds, is_synthetic)
  aucs <- vapply(split(seq_along(fold), fold), FUN.VALUE = 1, function(held) {
    fit <- boost(is_synthetic ~ ., pooled[-held, ], trees = 50, depth = 6, rate = 0.05, penalty = 0)
    rank_auc(stats::predict(fit, pooled[held, ], "link"), is_synthetic[held])
  })
  mean(aucs)
}

detection_status <- function(measure, auc, tables) {
  excess <- auc - 0.5
  grade_status(excess / tables$auc_se, c(3, 4), excess, utility_measures[[measure]]$tolerance)
}
