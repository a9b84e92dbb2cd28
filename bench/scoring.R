# The yardstick's scores of a way of making copies, over random half splits of a cohort.
source("bench/cohorts.R")
sys.source(file.path(shared, "yardstick", "validity.R"), yardstick)

# The linter cannot see what a sourced file defines.
# nolint start: object_usage_linter.

load_cohort <- function(name) yardstick$cohorts[[name]](file.path(shared, "data"))

default_splits <- function(cohort) if (nrow(cohort$data) > 1e4) 3 else 20

# `settings` are further arguments for synthesize().
our_copy <- function(train, cohort, settings = list()) {
  arguments <- c(list(quote(train), cohort$id, cohort$time), cohort$declared, settings)
  suppressMessages(do.call(longsynth::synthesize, arguments))
}

score_copy <- function(seed, cohort, make_copy, ...) {
  halves <- yardstick$split_cohort(cohort, seed)
  seconds <- sum(system.time(fake <- make_copy(halves$train, cohort, ...))[1:2])
  broken <- yardstick$violations(fake, halves$train, cohort)
  # The yardstick correlates visits three apart, so it cannot score a copy that has none.
  can_score <- max(table(fake[[cohort$id]])) > 3
  scores <- yardstick$score(if (can_score) fake else halves$holdout, halves, cohort)
  structure(
    c(replace(scores, !can_score, NA), broken = length(broken), seconds = seconds),
    broken = broken
  )
}

# What the real holdout half scores, where that has a meaning.
score_holdout <- function(seed, cohort) {
  halves <- yardstick$split_cohort(cohort, seed)
  scores <- yardstick$score(halves$holdout, halves, cohort)
  c(replace(scores, c("detect", "member", "close"), NA), broken = NA, seconds = NA)
}

# A row of scores for each split.
split_scores <- function(splits, scorer, ...) {
  runs <- lapply(seq_len(splits), scorer, ...)
  broken <- unique(unlist(lapply(runs, attr, "broken")))
  if (length(broken)) {
    message("Broken: ", toString(broken))
  }
  do.call(rbind, runs)
}

mean_scores <- function(...) colMeans(split_scores(...), na.rm = TRUE)

print_scores <- function(name, scores) {
  cat("\n", name, "\n", sep = "")
  print(replace(round(scores, 3), is.na(scores), NA), width = 120, na.print = "")
}

subject_features <- function(data, like, cohort) {
  view <- yardstick$numeric_view(data, like, cohort)
  shapes <- c("mean", "first", "min", "max", "sd", "step", "change", "missing")
  series <- c(names(view$varying), "gap", "blanks")
  features <- yardstick$subject_features(view)
  colnames(features) <- c(
    "visits",
    "first time",
    "last time",
    names(view$baseline),
    paste(rep(series, each = length(shapes)), shapes)
  )
  features
}

# The subject features that tell a copy from the half that it was fitted to, which differ by no
# sampling error of their own, with each one's mean and SD in both.
giveaways <- function(cohort, make_copy, ..., copies = 3, top = 4) {
  train <- yardstick$split_cohort(cohort, 1)$train
  real <- subject_features(train, train, cohort)
  fakes <- lapply(seq_len(copies), function(copy) make_copy(train, cohort, ...))
  fake <- do.call(rbind, lapply(fakes, subject_features, train, cohort))
  x <- yardstick$rank_scale(rbind(real, fake), real)
  forest <- ranger::ranger(
    x = as.data.frame(x),
    y = factor(seq_len(nrow(x)) > nrow(real)),
    probability = TRUE,
    num.trees = 200,
    importance = "permutation",
    num.threads = 1
  )
  moments <- function(x) cbind(mean = colMeans(x, na.rm = TRUE), sd = apply(x, 2, sd, na.rm = TRUE))
  table <- data.frame(
    importance = forest$variable.importance,
    real = moments(real),
    copy = moments(fake)
  )
  rownames(table) <- colnames(real)
  signif(head(table[order(-table$importance), ], top), 3)
}

# nolint end
