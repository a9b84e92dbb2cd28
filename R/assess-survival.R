# Kaplan-Meier curves: of the time to each kind of event, or else of the time under observation.

assess_survival <- function(study, censored, call) {
  declared <- study$declared
  if (is.null(declared$follow_up) && (is.null(declared$time) || !has_histories(study))) {
    return(NULL)
  }
  outcomes <- survival_outcomes(study, censored, call)
  real <- sort(time_followed(study$real, study))
  # Curves are read at round times, so that their steps do not show when one subject had an event.
  last <- rev(real)[assess_limits$shown_subjects]
  if (!isTRUE(last > 0) || length(outcomes) == 0) {
    return(NULL)
  }
  shown <- Filter(function(time) time <= last, pretty(c(0, last), 20))
  pooled <- unique(c(real, unlist(lapply(study$copies, time_followed, study))))
  if (length(pooled) > 1000) {
    pooled <- stats::quantile(pooled, 0:500 / 500, na.rm = TRUE, names = FALSE)
  }
  grid <- sort(unique(c(pooled, shown)))
  tally <- function(cohort) {
    cell <- findInterval(time_followed(cohort, study), grid, left.open = TRUE) + 1L
    count <- function(who) group_counts(cell[who], length(grid), which(who), cohort)
    events <- lapply(outcomes, function(happened) happened(cohort))
    do.call(cbind, lapply(c(list(!is.na(events[[1]])), events), function(who) count(who %in% TRUE)))
  }
  estimate <- function(sums) {
    sums <- column_blocks(sums, as.character(0:length(outcomes)))
    at_risk <- apply(sums[[1]], 1, function(leaving) rev(cumsum(rev(leaving))))
    do.call(
      cbind,
      lapply(sums[-1], function(events) {
        t(apply(1 - t(events) / pmax(at_risk, 1), 2, cumprod)[match(shown, grid), , drop = FALSE])
      })
    )
  }
  curve <- rep(names(outcomes), each = length(shown))
  comparison <- compare_estimates(study, curve, tally, estimate)
  list(
    measures = judge_comparison("survival", comparison),
    survival = data.frame(curve, time = shown, item_estimates(comparison))
  )
}

time_followed <- function(cohort, study) {
  declared <- study$declared
  if (is.null(declared$follow_up)) {
    return(visit_timing(cohort, study)$span)
  }
  entry <- if (is.null(declared$time)) 0 else cohort$values[[declared$time]][cohort$first]
  cohort$values[[declared$follow_up]][cohort$start[-1]] - entry
}

# For each curve, a function that says which subjects had its event, going by their last rows.
survival_outcomes <- function(study, censored, call) {
  if (is.null(study$declared$event)) {
    return(list(`under observation` = function(cohort) rep(TRUE, cohort$n)))
  }
  column <- study$columns[[study$declared$event]]
  ending <- function(cohort) cohort$values[[column$name]][cohort$start[-1]]
  real <- ending(study$real)
  codes <- sort(unique(real))
  labels <- column$labels[codes] %||% as.character(codes)
  is_censored <- labels %in% as.character(censored)
  if (length(codes) > 20 || !any(is_censored) && length(codes) > 1) {
    abort_input(
      c(
        "The {.arg event} column {.val {column$name}} must have at most 20 values, and one that
         means censored.",
        i = "Give that value as {.arg censored}."
      ),
      call
    )
  }
  shown <- !is_censored & tabulate(match(real, codes), length(codes)) >= min_subjects
  outcomes <- lapply(codes[shown], function(code) function(cohort) ending(cohort) == code)
  rlang::set_names(outcomes, sprintf("free of %s = %s", column$name, labels[shown]))
}

usual_censored <- function(event) {
  if (!is_category(event)) {
    return(min(event, Inf, na.rm = TRUE))
  }
  labels <- levels(as.factor(event))
  usual <- grep("^(0|false|no|none|alive|cens.*)$", labels, ignore.case = TRUE, value = TRUE)
  c(usual, levels(event))[1]
}
