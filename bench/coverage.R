# Coverage of 95% intervals pooled over synthetic copies of cohorts drawn from known models.
# Usage, from the project's root:
#   Rscript bench/coverage.R [--replicates=200] [--subjects=500] [--copies=20]
#     [--sampler=] [--rank=] [mixed counts joint multistate panel]
#
#   real, cover  how often the real cohort's interval, and the pooled one, holds the truth
#   width        the pooled interval's mean width over the real one's
#   bias, sd     mean and SD of (pooled - real estimate), in real standard errors. A faithful model
#                has 0 and 1 / sqrt(copies), and a few replicates show how far off they are.
for (file in c("arguments.R", "known-models.R", "known-analyses.R")) {
  source(file.path("bench", file))
}
options(longsynth.threads = 1)
replicates <- option("replicates", 200)
subjects <- option("subjects", 500)
copies <- option("copies", 20)
settings <- model_options()

# An estimand that is no parameter of the model is the estimator's value on a very large cohort.
true_values <- function(model, analyse) {
  set.seed(0)
  truth <- analyse(model$draw(subjects))[, "truth"]
  if (anyNA(truth)) ifelse(is.na(truth), analyse(model$draw(1e5))[, "estimate"], truth) else truth
}

run_replicate <- function(seed, model, analyse, truth) {
  set.seed(seed)
  data <- model$draw(subjects)
  real <- analyse(data)
  fit <- do.call(longsynth::synthesizer, c(list(data, "id", "year"), model$declared, settings))
  pooled <- Reduce(`+`, lapply(simulate(fit, copies), analyse)) / copies
  real_se <- sqrt(real[, "variance"])
  pooled_se <- sqrt(pooled[, "variance"] * (1 + 1 / copies))
  cbind(
    real = abs(real[, "estimate"] - truth) <= qnorm(0.975) * real_se,
    cover = abs(pooled[, "estimate"] - truth) <= qnorm(0.975) * pooled_se,
    width = pooled_se / real_se,
    bias = (pooled[, "estimate"] - real[, "estimate"]) / real_se
  )
}

for (name in chosen_names(names(known_models))) {
  model <- known_models[[name]]
  analyse <- known_analyses[[name]]
  truth <- true_values(model, analyse)
  runs <- simplify2array(lapply(seq_len(replicates), run_replicate, model, analyse, truth))
  result <- cbind(
    truth,
    rowMeans(runs, dims = 2),
    sd = apply(runs[, "bias", , drop = FALSE], 1, sd)
  )
  cat(sprintf(
    "\n%s: coverage %.2f to %.2f, width at most %.2f, mean |bias| %.2f, mean sd %.2f\n",
    name,
    min(result[, "cover"]),
    max(result[, "cover"]),
    max(result[, "width"]),
    mean(abs(result[, "bias"])),
    mean(result[, "sd"])
  ))
  print(round(result, 2))
}
