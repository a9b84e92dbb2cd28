# The holdout AUC of ICU mortality models trained on a copy, and on the real half that it came from.
# Usage, from the project's root:
#   Rscript bench/mortality.R [--splits=3] [--sampler=] [--rank=] [icu_labs icu_vitals icu_wide]
# The forest sees every subject feature; the logistic model, baseline columns, means and changes.
source("bench/arguments.R")
source("bench/scoring.R")
options(longsynth.threads = 1)

learners <- list(
  forest = function(x, died, new) {
    fit <- ranger::ranger(x = x, y = factor(died), probability = TRUE, num.threads = 1, seed = 1)
    predict(fit, new, num.threads = 1)$predictions[, "TRUE"]
  },
  logistic = function(x, died, new) {
    kept <- !grepl(" (first|min|max|sd|step|missing)$", colnames(x))
    beta <- glm.fit(cbind(1, x[, kept]), died, family = binomial())$coefficients[-1]
    new[, kept] %*% replace(beta, is.na(beta), 0)
  }
)

for (name in chosen_names(grep("^icu", names(yardstick$cohorts), value = TRUE))) {
  cohort <- load_cohort(name)
  predictors <- replace(cohort, "baseline", list(setdiff(cohort$baseline, "died")))
  aucs <- lapply(seq_len(option("splits", 3)), function(seed) {
    tables <- yardstick$split_cohort(cohort, seed)
    tables$copy <- our_copy(tables$train, cohort, model_options())
    x <- lapply(tables, subject_features, tables$train, predictors)
    x <- lapply(x, function(one) array(yardstick$rank_scale(one, x$train), dim(one), dimnames(one)))
    died <- lapply(tables, function(table) as.vector(tapply(table$died, table[[cohort$id]], any)))
    sapply(learners, function(learn) {
      sapply(c(real = "train", copy = "copy"), function(source) {
        risk <- learn(x[[source]], died[[source]], x$holdout)
        yardstick$auc(risk[died$holdout], risk[!died$holdout])
      })
    })
  })
  means <- Reduce(`+`, aucs) / length(aucs)
  print_scores(name, rbind(means, loss = means["real", ] - means["copy", ]))
}
