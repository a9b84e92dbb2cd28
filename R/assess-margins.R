# One column at a time: distributions, descriptive tables, missing values and the visit schedule.
# Here and in the other families of measures, a function returns its rows of `measures` and its
# tables.

# Cuts at the real quantiles, or between the values if they are few. Values well outside the real
# range get cells of their own.
number_cuts <- function(x, n_cells = min(20, max(4, round(length(x)^(1 / 3))))) {
  x <- sort(x)
  distinct <- unique(x)
  if (length(distinct) == 0) {
    return(numeric())
  }
  below <- if (length(distinct) <= 2 * n_cells) {
    seq_along(distinct)
  } else {
    unique(match(x[ceiling(length(x) * seq_len(n_cells - 1) / n_cells)], distinct))
  }
  below <- below[below < length(distinct)]
  margin <- max(diff(range(x)) / 2, abs(x[1]) * 1e-9, 1e-300)
  c(x[1] - margin, (distinct[below] + distinct[below + 1]) / 2, x[length(x)] + margin)
}

# A column's `size` cells, and the function that finds a value's.
column_cells <- function(x, n_common = NULL) {
  if (!is.null(n_common)) {
    return(list(size = n_common + 1, find = function(x) pmin(x, n_common + 1)))
  }
  cuts <- number_cuts(x[!is.na(x)])
  list(size = length(cuts) + 1, find = function(x) findInterval(x, cuts) + 1L)
}

# `series(cohort)` gives a named list of values `x` with their `owner`.
compare_series <- function(study, series, n_common = list(NULL)) {
  cells <- Map(function(one, n) column_cells(one$x, n), series(study$real), n_common)
  compare_shares(study, vapply(cells, `[[`, 1, "size"), function(cohort) {
    Map(
      function(one, cells) list(cell = cells$find(one$x), owner = one$owner),
      series(cohort),
      cells
    )
  })
}

mean_distance <- function(distances) rowMeans(distances, na.rm = TRUE)

assess_distributions <- function(study) {
  columns <- study$columns[columns_in(study)]
  series <- function(cohort) lapply(columns, counted_values, cohort = cohort)
  comparison <- compare_series(study, series, lapply(columns, `[[`, "n_common"))
  shares <- split(item_estimates(comparison), comparison$item)
  categories <- Map(columns, shares, f = function(column, shares) {
    if (!is.null(column$labels)) {
      category <- c(column$labels[seq_len(column$n_common)], "(other)")
      data.frame(column = column$name, category, shares)[shares$real + shares$synthetic > 0, ]
    }
  })
  list(
    measures = judge_comparison("hellinger", comparison, mean_distance),
    hellinger = data.frame(
      column = names(columns),
      role = unname(vapply(columns, `[[`, "", "role")),
      item_distances(comparison)
    ),
    numbers = bind_frames(lapply(
      Filter(function(column) is.null(column$labels), columns),
      summarise_numbers,
      study
    )),
    categories = bind_frames(categories)
  )
}

summarise_numbers <- function(column, study) {
  describe <- function(cohort) {
    x <- stats::na.omit(counted_values(cohort, column)$x)
    quartiles <- stats::quantile(x, names = FALSE)
    c(
      rlang::set_names(quartiles, c("min", "q1", "median", "q3", "max")),
      mean = mean(x),
      sd = stats::sd(x)
    )
  }
  data.frame(
    column = column$name,
    kind = column$kind,
    data = c("real", "synthetic"),
    subjects = column$subjects,
    rbind(describe(study$real), rowMeans(vapply(study$copies, describe, numeric(7)), na.rm = TRUE))
  )
}

assess_missing <- function(study) {
  names <- columns_in(study, c("baseline", "varying"))
  if (length(names) == 0) {
    return(NULL)
  }
  tally <- function(cohort) {
    count <- function(rows) group_counts(1L, 1L, cohort$owner[rows], cohort)
    do.call(cbind, c(list(count(TRUE)), lapply(cohort$values[names], function(x) count(is.na(x)))))
  }
  shares <- compare_estimates(study, names, tally, function(sums) {
    sums[, -1, drop = FALSE] / sums[, 1]
  })
  patterns <- compare_patterns(study, names)
  list(
    measures = rbind(judge_comparison("missing", shares), judge_comparison("patterns", patterns)),
    missing = data.frame(column = names, item_estimates(shares)),
    missing_share = c(real = mean(shares$real), synthetic = mean(shares$synthetic)),
    patterns = data.frame(
      missing = patterns$labels,
      item_estimates(patterns)[seq_along(patterns$labels), ]
    )
  )
}

# Which columns a row lacks, among the commonest real patterns, and how many.
compare_patterns <- function(study, names) {
  lacking <- function(cohort) lapply(cohort$values[names], function(x) as.double(is.na(x)))
  real <- lacking(study$real)
  keys <- hash_rows(real)
  distinct <- unique(keys)
  code <- match(keys, distinct)
  subjects <- subjects_per_code(code, study$real$owner, length(distinct))
  common <- distinct[utils::head(order(-subjects), min(12, sum(subjects >= min_subjects)))]
  labels <- vapply(match(common, keys), FUN.VALUE = "", function(row) {
    absent <- names[vapply(real, `[`, 1, row) == 1]
    if (length(absent)) toString(absent) else "(nothing)"
  })
  counts <- column_cells(Reduce(`+`, real))
  sizes <- c(`which columns` = length(common) + 1, `how many columns` = counts$size)
  comparison <- compare_shares(study, sizes, function(cohort) {
    absent <- lacking(cohort)
    cells <- list(
      match(hash_rows(absent), common, length(common) + 1L),
      counts$find(Reduce(`+`, absent))
    )
    lapply(cells, function(cell) list(cell = cell, owner = cohort$owner))
  })
  c(comparison, list(labels = c(labels, "(other)")))
}

assess_visits <- function(study) {
  if (is.null(study$declared$id)) {
    return(NULL)
  }
  labels <- c(visits = "number of visits", gap = "gap between visits", span = "time observed")
  labels <- labels[c(TRUE, rep(!is.null(study$declared$time) && has_histories(study), 2))]
  series <- function(cohort) {
    timing <- visit_timing(cohort, study)[names(labels)]
    owners <- list(visits = seq_len(cohort$n), gap = cohort$owner, span = seq_len(cohort$n))
    rlang::set_names(Map(list, x = timing, owner = owners[names(labels)]), labels)
  }
  deciles <- function(cohort) {
    c(vapply(
      series(cohort),
      function(one) stats::quantile(one$x, 1:9 / 10, na.rm = TRUE),
      numeric(9)
    ))
  }
  comparison <- compare_series(study, series)
  list(
    measures = judge_comparison("visits", comparison, mean_distance),
    visits = data.frame(quantity = unname(labels), item_distances(comparison)),
    visit_deciles = data.frame(
      quantity = rep(unname(labels), each = 9),
      share = 1:9 / 10,
      real = deciles(study$real),
      synthetic = rowMeans(vapply(study$copies, deciles, numeric(9 * length(labels))), na.rm = TRUE)
    )
  )
}

has_histories <- function(study) study$real$n < length(study$real$owner)
