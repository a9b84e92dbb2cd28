# The visit schedule: how many visits, how far apart, and over how long.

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
    c(vapply(series(cohort), FUN.VALUE = numeric(9), function(one) {
      stats::quantile(clamp_to(one$x, shown_range(one$x, one$owner)), 1:9 / 10, na.rm = TRUE)
    }))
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
