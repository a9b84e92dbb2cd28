# Missing values: each column's share, and which columns are missing together.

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
