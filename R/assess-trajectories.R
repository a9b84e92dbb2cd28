# Each variable's mean in each period of follow-up. The table is in the columns' own units, and the
# verdict uses grades, which one outlier cannot sway.

assess_trajectories <- function(study) {
  views <- views_in(study, "varying")
  if (length(views) == 0) {
    return(NULL)
  }
  elapsed <- function(cohort) {
    time <- visit_times(cohort, study)
    signif(time - time[cohort$first][cohort$owner], 8)
  }
  real <- elapsed(study$real)
  cuts <- inner_cuts(real, 6)
  n_periods <- length(cuts) + 1L
  period <- findInterval(real, cuts) + 1L
  variable <- rep(views, each = n_periods)
  means <- function(series, least) {
    tally <- function(cohort) {
      x <- do.call(cbind, series(cohort))
      group_sums(
        cbind(!is.na(x), x),
        cohort$owner,
        cohort,
        findInterval(elapsed(cohort), cuts) + 1L,
        n_periods
      )
    }
    compare_estimates(study, variable, tally, function(sums) {
      sums <- column_blocks(sums, c("n", "x"))
      replace(sums$x / sums$n, sums$n < least, NA)
    })
  }
  ranges <- lapply(study$real$scores[views], shown_range, study$real$owner)
  scores <- means(function(cohort) Map(clamp_to, cohort$scores[views], ranges), 1)
  subjects <- vapply(study$real$scores[views], FUN.VALUE = numeric(n_periods), function(x) {
    subjects_per_code(replace(period, is.na(x), NA), study$real$owner, n_periods)
  })
  scaling <- function(field) unname(vapply(study$views[variable], `[[`, 1, field))
  shown_time <- clamp_to(real, shown_range(real, study$real$owner))
  table <- data.frame(
    variable,
    time = vapply(seq_len(n_periods), function(k) mean(shown_time[period == k]), 1),
    item_estimates(scores) * scaling("scale") + scaling("centre")
  )
  list(
    measures = judge_comparison("trajectories", means(function(cohort) cohort$grades[views], 30)),
    trajectories = table[c(subjects) >= assess_limits$shown_subjects & !is.na(table$real), ]
  )
}
