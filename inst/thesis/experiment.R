# One experiment: the same cohort synthesized in several ways, each assessed over many copies.

# Arguments of synthesizer() for the published procedure.
thesis <- function(..., sampler = "trees", control = list()) {
  # Appendix B's normal model is of the factors themselves, and not of their normal scores.
  if (sampler == "nuts") {
    control$scores <- FALSE
  }
  control <- do.call(longsynth::thesis_control, control)
  list(method = "thesis", protect = FALSE, sampler = sampler, control = control, ...)
}

by_sampler <- function(..., label = NULL) {
  samplers <- c(copula = "copula", trees = "trees", HMC = "nuts")
  variants <- lapply(samplers, function(sampler) thesis(sampler = sampler, ...))
  stats::setNames(variants, trimws(paste(label, names(samplers))))
}

# `variants` is a named list of results of thesis(). The package's default is run beside them, and
# so is drawing the real patients with replacement. `rmsdc` and `missing` are the published
# figures, named by variant.
experiment <- function(
  cohort,
  variants,
  seeds,
  time = "visit",
  n = NULL,
  correlation = "pearson",
  rmsdc = numeric(),
  missing = numeric()
) {
  variables <- setdiff(names(cohort), c("patient", "visit", "source", "day"))
  real <- cohort[c("patient", time, variables)]
  runs <- lapply(c(variants, list(Default = list())), synthesize_seeds, real, seeds, n)
  copies <- lapply(runs, `[[`, "copies")
  copies$Resampled <- withr::with_seed(1, lapply(copies$Default, function(x) resample(real, n)))
  x <- list(
    cohort = cohort,
    variables = variables,
    variants = names(variants),
    titles = stats::setNames(c(paste("Thesis method:", names(variants)), "Default"), names(runs)),
    correlation = correlation,
    fit_scores = vapply(runs[names(variants)], function(run) mean(run$fit_scores), 1),
    published = list(hellinger = numeric(), rmsdc = rmsdc, missing = missing),
    real = real,
    copies = copies
  )
  x <- assessed(x)
  x$targets <- do.call(rbind, lapply(names(x$scores), target_rows, x))
  x$pooled <- if (!all(x$targets$met)) pooled_scores(x)
  x$single_rmsdcs <- sapply(names(rmsdc), single_rmsdcs, x, simplify = FALSE)
  x
}

synthesize_seeds <- function(arguments, real, seeds, n, copies_per_seed = 10) {
  models <- lapply(seeds, function(seed) {
    rlang::inject(longsynth::synthesizer(
      real,
      "patient",
      names(real)[2],
      !!!arguments,
      seed = seed
    ))
  })
  copies <- Map(stats::simulate, models, seed = seeds, MoreArgs = list(copies_per_seed, n = n))
  list(
    copies = do.call(c, copies),
    fit_scores = unlist(lapply(models, function(model) model[["values"]]$fit_score))
  )
}

resample <- function(real, n) {
  rows <- split(seq_len(nrow(real)), real$patient)
  rows <- sample(rows, if (is.null(n)) length(rows) else n, replace = TRUE)
  data.frame(patient = rep(seq_along(rows), lengths(rows)), real[unlist(rows), -1])
}

# Adds each run's `utility`, and from it the `distances` of the variables, the `correlations` of
# their pairs, and the `scores` that have targets.
assessed <- function(x) {
  time <- names(x$real)[2]
  x$utility <- lapply(x$copies, longsynth::assess_utility, x$real, "patient", time, seed = 1)
  x$distances <- lapply(x$utility, function(utility) {
    stats::setNames(utility$hellinger$distance, utility$hellinger$column)[x$variables]
  })
  x$correlations <- lapply(x$utility, function(utility) {
    utility$correlations[utility$correlations$method == x$correlation, ]
  })
  x$real_missing <- x$utility$Default$missing_share[["real"]]
  x$scores <- list(
    hellinger = vapply(x$distances, mean, 1),
    rmsdc = vapply(x$utility, function(utility) utility$rmsdc[[x$correlation]], 1),
    missing = vapply(x$utility, function(utility) utility$missing_share[["synthetic"]], 1)
  )
  x
}

# The default's scores with several copies as one cohort, which leaves its bias and little chance.
pooled_scores <- function(x, most = 20) {
  copies <- spaced_copies(x, "Default", most)
  for (i in seq_along(copies)) {
    copies[[i]]$patient <- length(copies) * copies[[i]]$patient + i
  }
  x$copies <- list(Default = list(do.call(rbind, copies)))
  lapply(assessed(x)$scores, `[[`, "Default")
}

single_rmsdcs <- function(variant, x, most = 40) {
  pairs <- function(data) {
    r <- stats::cor(data[x$variables], method = x$correlation)
    r[upper.tri(r)]
  }
  real <- pairs(x$real)
  vapply(spaced_copies(x, variant, most), function(copy) sqrt(mean((pairs(copy) - real)^2)), 1)
}

spaced_copies <- function(x, run, most) {
  copies <- x$copies[[run]]
  copies[unique(round(seq(1, length(copies), length.out = most)))]
}

# The default meets a target if its `distance` from the real data is within the `limit`.
target_rows <- function(measure, x) {
  score <- x$scores[[measure]]
  thesis <- unname(score[x$variants])
  real <- if (measure == "missing") x$real_missing else 0
  rows <- data.frame(
    measure,
    variant = x$variants,
    published = unname(x$published[[measure]][x$variants]),
    thesis,
    default = score[["Default"]],
    resampled = score[["Resampled"]],
    distance = abs(score[["Default"]] - real),
    limit = switch(measure, hellinger = thesis / 2, rmsdc = thesis, missing = 0.01)
  )
  rows$met <- rows$distance <= rows$limit
  if (measure != "missing" || any(score > 0)) rows
}

# The experiment with its categories as the thesis holds them: codes from 1, by falling frequency.
as_codes <- function(x) {
  levels <- lapply(x$real[x$variables], function(values) names(sort(-table(values))))
  recode <- function(data) replace(data, x$variables, Map(match, data[x$variables], levels))
  x$real <- recode(x$real)
  x$copies <- lapply(x$copies, lapply, recode)
  assessed(x)
}
