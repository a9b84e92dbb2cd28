# The aggregates behind the pairs and per-mode plots. Each cell rests on several subjects, of the
# synthetic data too: those may be copies of real ones.

assess_shapes <- function(study) {
  is_number <- vapply(study$views, function(view) is.na(view$code) && view$kind == "numbers", TRUE)
  numbers <- intersect(
    c(views_in(study, "varying"), views_in(study, "baseline")),
    names(which(is_number))
  )
  ranges <- lapply(study$real$scores[numbers], function(x) {
    clamp_to(
      stats::quantile(x, c(0.01, 0.99), TRUE, FALSE, type = 1),
      shown_range(x, study$real$owner)
    )
  })
  ranges <- Filter(function(range) range[2] - range[1] > 1e-6, ranges)
  # Quartiles and grids say little about a number that takes two values.
  is_binary <- vapply(study$real$scores[names(ranges)], FUN.VALUE = TRUE, function(x) {
    length(unique(x[!is.na(x)])) <= 2
  })
  ranges <- ranges[!is_binary | all(is_binary)]
  varying <- intersect(views_in(study, "varying"), names(ranges))
  both <- function(f, ...) {
    cohorts <- list(real = study$real, synthetic = study$copies[[1]])
    bind_frames(Map(cohorts, names(cohorts), f = function(cohort, data) {
      table <- f(cohort, ...)
      if (NROW(table)) data.frame(data, table)
    }))
  }
  list(
    densities = if (length(ranges)) both(pair_densities, utils::head(ranges, 6), study),
    modes = if (length(varying)) both(mode_quartiles, ranges[varying])
  )
}

# Shares of the rows in a grid over each pair of views. A view paired with itself is its histogram.
pair_densities <- function(cohort, ranges, study, n_cells = 14L) {
  views <- study$views
  grids <- Map(ranges, views[names(ranges)], f = function(range, view) {
    ends <- range * view$scale + view$centre
    # Cells that hold unequal numbers of a rounded column's values would show as stripes.
    distinct <- sort(unique(c(ends, clamp_to(view_values(view, study$real), ends))))
    step <- stats::median(diff(unique(signif(distinct, 10))))
    width <- ceiling(diff(ends) / (n_cells - 1) / step) * step
    list(from = ends[1] - step / 2, width = width)
  })
  cells <- Map(grids, views[names(ranges)], f = function(grid, view) {
    cell <- floor((view_values(view, cohort) - grid$from) / grid$width)
    replace(cell, cell < 0 | cell >= n_cells, NA)
  })
  pairs <- which(upper.tri(diag(length(ranges)), diag = TRUE), arr.ind = TRUE)
  bind_frames(Map(pairs[, 1], pairs[, 2], f = function(i, j) {
    code <- cells[[i]] + n_cells * cells[[j]] + 1
    kept <- which(subjects_per_code(code, cohort$owner, n_cells^2) >= min_subjects)
    middle <- function(grid, cell) grid$from + grid$width * (cell + 0.5)
    if (length(kept)) {
      data.frame(
        first = names(ranges)[i],
        second = names(ranges)[j],
        x = middle(grids[[i]], (kept - 1) %% n_cells),
        y = middle(grids[[j]], (kept - 1) %/% n_cells),
        width = grids[[i]]$width,
        height = grids[[j]]$width,
        share = tabulate(code, n_cells^2)[kept] / sum(!is.na(code))
      )
    }
  }))
}

# Quartiles of the standardised values along each mode of the subject by variable by visit tensor.
# Subjects are grouped in order of their mean value.
mode_quartiles <- function(cohort, ranges) {
  rows <- which(cohort$owner <= 5000)
  x <- do.call(
    cbind,
    Map(function(x, range) clamp_to(x[rows], range), cohort$scores[names(ranges)], ranges)
  )
  owner <- cohort$owner[rows]
  level <- rowsum(rowSums(x, na.rm = TRUE), owner) / rowsum(rowSums(!is.na(x)), owner)
  n_groups <- max(1, min(10, length(level) %/% assess_limits$shown_subjects))
  group <- ceiling(rank(level, "keep", "first") / sum(!is.na(level)) * n_groups)
  visit <- sequence(diff(cohort$start))[rows]
  x <- t(x)
  seen <- which(!is.na(x))
  at <- col(x)[seen]
  positions <- list(
    subjects = group[owner[at]],
    variables = row(x)[seen],
    visits = replace(visit, visit > 50, NA)[at]
  )
  bind_frames(Map(positions, names(positions), f = function(position, mode) {
    subjects <- subjects_per_code(position, owner[at], max(1, position, na.rm = TRUE))
    kept <- which(subjects >= assess_limits$shown_subjects)
    if (length(kept)) {
      values <- split(x[seen], as.integer(position))[as.character(kept)]
      quartiles <- vapply(unname(values), stats::quantile, numeric(3), 1:3 / 4, names = FALSE)
      label <- if (mode == "variables") names(ranges)[kept] else as.character(kept)
      data.frame(
        mode,
        position = kept,
        label,
        q1 = quartiles[1, ],
        median = quartiles[2, ],
        q3 = quartiles[3, ]
      )
    }
  }))
}
