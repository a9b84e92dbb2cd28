# The assessments' verdicts on copies whose faults are known: counts of pass / warn / fail.
# Usage, from the project's root: Rscript bench/assess.R [--splits=20] [--why=TRUE]
#   [--only=pattern] [cohort ...]
# Sound copies get every split, and faulty ones a quarter. --why counts the measures that object to
# a sound copy. --only keeps the rows whose names match, such as "privacy" or "synthesize".
for (file in c("arguments.R", "scoring.R", "varied-cohorts.R")) {
  source(file.path("bench", file))
}
options(longsynth.threads = 1, width = 120)

random_parts <- function(cohort, n) {
  id <- cohort$data[[cohort$id]]
  split(cohort$data, match(id, sample(unique(id))) %% n)
}

shuffle_values <- function(data, cohort) {
  replace(data, cohort$varying, data[sample(nrow(data)), cohort$varying, drop = FALSE])
}

# Follow-up stays, or visits after its end would give the shuffle away.
shuffle_baseline <- function(data, cohort) {
  id <- data[[cohort$id]]
  donors <- match(sample(unique(id)), id)[match(id, unique(id))]
  baseline <- setdiff(cohort$baseline, cohort$declared$follow_up)
  replace(data, baseline, data[donors, baseline, drop = FALSE])
}

reverse_time <- function(data, cohort) {
  replace(data, cohort$time, list(ave(data[[cohort$time]], data[[cohort$id]], FUN = rev)))
}

jitter_numbers <- function(data, cohort) {
  numbers <- setdiff(names(Filter(is.numeric, data)), cohort$id)
  jitter <- function(x) x + rnorm(length(x), 0, 0.05 * sd(x, na.rm = TRUE))
  replace(data, numbers, lapply(data[numbers], jitter))
}

# They get new ids, which makes them harder to find.
leak_subjects <- function(real, other, cohort) {
  subjects <- unique(real[[cohort$id]])
  leaked <- real[real[[cohort$id]] %in% sample(subjects, ceiling(0.05 * length(subjects))), ]
  rbind(other, replace(leaked, cohort$id, -leaked[[cohort$id]]))
}

# Each makes a copy from the `real` subjects and from `other` ones.
of_real <- function(change) function(real, other, cohort) change(real, cohort)
of_other <- function(change) function(real, other, cohort) change(other, cohort)
unchanged <- function(data, cohort) data
sound <- list(independent = of_other(unchanged), `synthesize()` = of_real(our_copy))
faults <- list(
  utility = list(
    `values shuffled` = of_real(shuffle_values),
    `baseline shuffled` = of_real(shuffle_baseline),
    `independent, values shuffled` = of_other(shuffle_values),
    `independent, baseline shuffled` = of_other(shuffle_baseline),
    `time backwards` = of_real(reverse_time)
  ),
  privacy = list(
    copy = of_real(unchanged),
    jittered = of_real(jitter_numbers),
    `5% verbatim` = leak_subjects
  )
)

assessments <- list(
  utility = function(make_copy, cohort) {
    halves <- random_parts(cohort, 2)
    tables <- list(make_copy(halves[[1]], halves[[2]], cohort), halves[[1]])
    do.call(longsynth::assess_utility, c(tables, cohort[c("id", "time")], cohort$declared))
  },
  privacy = function(make_copy, cohort) {
    thirds <- random_parts(cohort, 3)
    fake <- make_copy(thirds[[1]], thirds[[3]], cohort)
    longsynth::assess_privacy(fake, thirds[[1]], thirds[[2]], cohort$id, cohort$time)
  }
)

count_verdicts <- function(make_copy, assess, cohort, splits, explain = FALSE) {
  found <- lapply(1000 + seq_len(splits), function(seed) {
    withr::with_seed(seed, assess(make_copy, cohort))
  })
  counts <- table(factor(sapply(found, `[[`, "verdict"), c("pass", "warn", "fail")))
  objections <- table(unlist(lapply(found, function(one) {
    c(
      one$measures$measure[one$measures$status %in% c("warn", "fail")],
      if (length(one$cautions)) "caution"
    )
  })))
  paste(paste(counts, collapse = "/"), if (explain) toString(paste(names(objections), objections)))
}

splits <- option("splits", 20)
choices <- c(names(yardstick$cohorts), names(other_cohorts))
for (name in chosen_names(choices, names(yardstick$cohorts)[1:4])) {
  cohort <- if (name %in% names(other_cohorts)) other_cohorts[[name]]() else load_cohort(name)
  counts <- unlist(Map(assessments, faults, names(faults), f = function(assess, faults, kind) {
    chosen <- function(rows) rows[grepl(option("only", ""), paste0(kind, ".", names(rows)))]
    c(
      lapply(chosen(sound), count_verdicts, assess, cohort, splits, option("why", FALSE)),
      lapply(chosen(faults), count_verdicts, assess, cohort, ceiling(splits / 4))
    )
  }))
  cat("", name, paste(format(names(counts)), counts), sep = "\n")
}
