# One column at a time: distributions and descriptive tables.

# Cuts at the quantiles of `x`, or between its values if they are few.
inner_cuts <- function(x, n_cells) {
  x <- sort(x)
  distinct <- unique(x)
  below <- if (length(distinct) <= 2 * n_cells) {
    seq_along(distinct)
  } else {
    unique(match(x[ceiling(length(x) * seq_len(n_cells - 1) / n_cells)], distinct))
  }
  below <- below[below < length(distinct)]
  (distinct[below] + distinct[below + 1]) / 2
}

# Values well outside the real range get cells of their own.
number_cuts <- function(x) {
  if (length(x) == 0) {
    return(numeric())
  }
  ends <- range(x)
  margin <- max(diff(ends) / 2, abs(ends[1]) * 1e-9, 1e-300)
  c(ends[1] - margin, inner_cuts(x, clamp_to(round(length(x)^(1 / 3)), c(4, 20))), ends[2] + margin)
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
    counted <- counted_values(cohort, column)
    x <- counted$x[!is.na(counted$x)]
    quartiles <- stats::quantile(x, names = FALSE)
    c(
      rlang::set_names(quartiles, c("min", "q1", "median", "q3", "max")),
      mean = mean(x),
      sd = stats::sd(x),
      showable = are_showable(quartiles[2:4], counted)
    )
  }
  copies <- vapply(study$copies, describe, numeric(8))
  table <- data.frame(
    column = column$name,
    kind = column$kind,
    data = c("real", "synthetic"),
    rbind(describe(study$real), apply(copies, 1, stats::median, na.rm = TRUE))
  )
  table$showable <- c(table$showable[1] == 1, all(copies["showable", ] == 1))
  table
}

# Quartiles over rows are one person's values if that person has many of the rows.
are_showable <- function(quartiles, counted) {
  rows <- tabulate(counted$owner[!is.na(counted$x)])
  range <- shown_range(counted$x, counted$owner)
  sum(rows > 0) >= assess_limits$shown_subjects &&
    max(rows) < sum(rows) / 4 &&
    all(quartiles >= range[1] & quartiles <= range[2])
}
