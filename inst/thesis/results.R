# An experiment's tables and sentences. Every number and verdict in the pages comes from here or
# from the experiment itself.

# Adding 0 takes the sign off a negative zero.
decimal <- function(x, digits = 3) {
  ifelse(is.na(x), NA, sprintf("%.*f", digits, round(x, digits) + 0))
}

percent <- function(x) ifelse(is.na(x), NA, sprintf("%.1f%%", 100 * x))

listed <- function(words) knitr::combine_words(words, oxford_comma = FALSE)

# As in "0.134 (copula) and 0.090 (trees)".
by_name <- function(x, format = decimal) listed(sprintf("%s (%s)", format(x), names(x)))

count_patients <- function(x) length(unique(x$real$patient))

measure_labels <- c(hellinger = "Hellinger distance", rmsdc = "RMSDC", missing = "Missing share")

markdown_table <- function(table, labels = 1) {
  align <- rep(c("l", "r"), c(labels, ncol(table) - labels))
  knitr::kable(table, "pipe", align = align, row.names = FALSE)
}

first_of_each <- function(labels) replace(labels, duplicated(labels), "")

target_table <- function(x) {
  rows <- x$targets
  figure <- function(value) ifelse(rows$measure == "missing", percent(value), decimal(value))
  table <- data.frame(
    Measure = first_of_each(measure_labels[rows$measure]),
    Variant = rows$variant,
    Published = figure(rows$published),
    `Thesis method` = figure(rows$thesis),
    Default = figure(rows$default),
    Resampled = figure(rows$resampled),
    Target = ifelse(rows$met, "met", "**missed**"),
    check.names = FALSE
  )
  markdown_table(table, 2)
}

# `tables` are the numbers of the thesis's tables in `published`, named by what they describe.
summary_table <- function(x, published, tables) {
  statistics <- c("min", "q1", "median", "mean", "q3", "max")
  cells <- function(table) c(t(table[match(x$variables, table$column), statistics]))
  ours <- function(utility, data) {
    as.character(signif(round(cells(utility$numbers[utility$numbers$data == data, ]), 2), 4))
  }
  columns <- c(
    list(first_of_each(rep(x$variables, each = 6)), rep(statistics, length(x$variables))),
    lapply(tables, function(number) cells(published[published$table == number, ])),
    list(ours(x$utility$Default, "real")),
    lapply(x$utility[names(x$titles)], ours, "synthetic")
  )
  labels <- c("Lab", " ", sprintf("Published: %s", names(tables)), "Real", x$titles)
  markdown_table(stats::setNames(data.frame(columns), labels), 2)
}

# The real value and each run's, for the rows of `tables`, which has one table for each run.
estimate_table <- function(x, tables, label, heading, format) {
  labels <- label(tables$Default)
  runs <- lapply(tables[names(x$titles)], function(table) {
    format(table$synthetic[match(labels, label(table))])
  })
  table <- data.frame(labels, format(tables$Default$real), runs)
  markdown_table(stats::setNames(table, c(heading, "Real", x$titles)))
}

correlation_table <- function(x) {
  heading <- paste(tools::toTitleCase(x$correlation), "correlation")
  label <- function(table) paste(table$first, "with", table$second)
  estimate_table(x, x$correlations, label, heading, function(r) decimal(r, 2))
}

missing_table <- function(x) {
  tables <- lapply(x$utility, `[[`, "missing")
  estimate_table(x, tables, function(table) table$column, "Missing", percent)
}

category_table <- function(x) {
  tables <- lapply(x$utility, `[[`, "categories")
  label <- function(table) paste0(table$column, ": ", tolower(table$category))
  estimate_table(x, tables, label, "Share of admissions", percent)
}

describe_data <- function(x) {
  sources <- x$cohort$source[!duplicated(x$cohort$patient)]
  sources <- table(factor(sources, unique(sources)))
  sprintf(
    "**Data:** %d patients by %d variables by %s visits; %s. Means of %d copies.",
    count_patients(x),
    length(x$variables),
    paste(unique(range(table(x$real$patient))), collapse = " to "),
    listed(sprintf("%d from the %s", sources, names(sources))),
    length(x$copies$Default)
  )
}

describe_targets <- function(x) {
  missed <- x$targets[!x$targets$met, ]
  if (nrow(missed) == 0) {
    return("The default meets every target.")
  }
  reasons <- vapply(split(missed, missed$measure), describe_miss, "", x)
  count <- sprintf("The default meets %d of these %d targets.", sum(x$targets$met), nrow(x$targets))
  paste(c(count, "", paste("*", reasons)), collapse = "\n")
}

describe_miss <- function(rows, x) {
  measure <- rows$measure[1]
  if (measure == "missing") {
    points <- decimal(100 * rows$distance[1], 1)
    return(sprintf("Its missing share is %s points from the real one.", points))
  }
  miss <- sprintf(
    "Its %s of %s misses the target of %s.",
    measure_labels[[measure]],
    decimal(rows$default[1], 4),
    by_name(stats::setNames(rows$limit, rows$variant), function(limit) decimal(limit, 4))
  )
  bias <- sprintf(
    "Many copies taken together score %s; the rest is chance in a single copy.",
    decimal(x$pooled[[measure]])
  )
  worst <- if (measure == "hellinger") {
    sprintf("Its furthest variable is %s.", names(which.max(x$distances$Default)))
  } else {
    describe_furthest_pair(x)
  }
  # Two samples differ by the chance in both, and a resample from its source by that in one.
  second_sample <- sqrt(2) * rows$resampled[1]
  context <- if (all(rows$limit < second_sample)) {
    sprintf(
      "The target asks for more than a second real sample would give, which is about %s.",
      decimal(second_sample)
    )
  }
  paste(c(miss, bias, worst, context), collapse = " ")
}

describe_furthest_pair <- function(x) {
  pairs <- x$correlations$Default
  pair <- pairs[which.max(abs(pairs$real - pairs$synthetic)), ]
  furthest <- sprintf(
    "Its furthest correlation is that of %s with %s: %s for the real %s.",
    pair$first,
    pair$second,
    decimal(pair$synthetic, 2),
    decimal(pair$real, 2)
  )
  if (sum(pairs$synthetic^2) >= sum(pairs$real^2)) {
    return(furthest)
  }
  paste(
    furthest,
    "The default shrinks weak correlations towards zero, the more so the fewer the patients,",
    "while the thesis method keeps the sample's own."
  )
}

# A published RMSDC is that of one copy, so it is held against the range of single copies.
describe_reproduction <- function(x, thesis_patients = 226) {
  published <- x$published$rmsdc
  ranges <- vapply(x$single_rmsdcs[names(published)], range, numeric(2))
  place <- c("below", "within", "above")[1 + (published >= ranges[1, ]) + (published > ranges[2, ])]
  lines <- sprintf(
    "* %s: the published RMSDC of %s is **%s** the range of our single copies, %s to %s.",
    tools::toTitleCase(names(published)),
    published,
    place,
    decimal(ranges[1, ]),
    decimal(ranges[2, ])
  )
  chance <- x$scores$rmsdc[["Resampled"]]
  size <- sprintf(
    "Chance alone gives an RMSDC of %s with these %d patients, and would give about %s with %d.",
    decimal(chance),
    count_patients(x),
    decimal(chance * sqrt(count_patients(x) / thesis_patients)),
    thesis_patients
  )
  causes <- c(
    if (any(place != "within")) {
      "The thesis has other patients, and its solver will have stopped at other factors."
    },
    if (any(place == "below")) size
  )
  paste(c(lines, "", causes), collapse = "\n")
}

# One statistic of one lab, in the real data and in each run.
lab_statistic <- function(x, lab, statistic) {
  value <- function(utility, data) {
    utility$numbers[[statistic]][utility$numbers$column == lab & utility$numbers$data == data]
  }
  runs <- vapply(x$utility[x$variants], value, 1, "synthetic")
  default <- x$utility$Default
  c(real = value(default, "real"), runs, default = value(default, "synthetic"))
}
