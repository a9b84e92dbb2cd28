# Copies that are the real values, dealt out to other subjects at random.
#
# A shuffle destroys every link that a column had, but in a small cohort most links are too weak for
# a correlation to show that they are gone. Such a copy needs no inference: what stayed in place
# says which real subject each synthetic one is.

assess_shuffles <- function(study) {
  if (is.null(study$declared$id)) {
    return(NULL)
  }
  found <- lapply(study$copies, shuffled_columns, study)
  share <- mean(lengths(found)) / length(columns_in(study))
  status <- grade_status(share, c(0, 0), share, utility_measures$shuffled$tolerance)
  list(measures = measure_row("shuffled", share, 0, NA, status, c(unlist(found), NA)[1]))
}

shuffled_columns <- function(copy, study) {
  links <- if (is_rearrangement(copy, study)) {
    link_subjects(copy, study) %||% link_in_place(copy, study)
  }
  if (is.null(links)) {
    return(character())
  }
  level <- function(cohort, view, subjects) {
    history_traits(cohort$grades[[view]], cohort)[subjects, "level"]
  }
  kept <- vapply(names(study$views), FUN.VALUE = 1, function(view) {
    pair <- stats::na.omit(cbind(
      level(study$real, view, links$real),
      level(copy, view, links$copy)
    ))
    varies <- nrow(pair) >= assess_limits$linked && all(apply(pair, 2, stats::sd) > 1e-9)
    if (varies) stats::cor(pair)[1, 2] else NA
  })
  column <- vapply(study$views, `[[`, "", "column")
  # Swaps between similar subjects keep the links, and so some likeness to the subject's own value.
  is_lost <- tapply(kept, factor(column, unique(column)), mean, na.rm = TRUE) <
    min(0.5, 3.5 / sqrt(length(links$real)))
  names(which(is_lost))
}

is_rearrangement <- function(copy, study) {
  differs <- function(column) {
    !have_same_values(counted_values(copy, column)$x, counted_values(study$real, column)$x)
  }
  copy$n == study$real$n && is.null(Find(differs, study$columns[columns_in(study)]))
}

# The subjects who can be told by their whole histories, or else their times or their baselines.
link_subjects <- function(copy, study) {
  for (roles in list(c("time", "varying"), "time", "baseline")) {
    keys <- lapply(list(real = study$real, copy = copy), function(cohort) {
      hash_rows(cohort$values[columns_in(study, roles)], cohort$start)
    })
    linked <- which(is_unique(keys$real))
    if (length(linked) >= assess_limits$linked && have_same_values(keys$real, keys$copy)) {
      return(list(real = linked, copy = match(keys$real[linked], keys$copy)))
    }
  }
}

# Histories of a few yes-or-no answers are nobody's own. They still link subjects if all of them
# stayed under the same ids, or in the same order, while whole records changed.
link_in_place <- function(copy, study) {
  cohorts <- list(real = study$real, copy = copy)
  keys <- function(names) lapply(cohorts, function(one) hash_rows(one$values[names], one$start))
  records <- keys(columns_in(study))
  histories <- keys(columns_in(study, c("time", "varying")))
  unusual <- copy$n - max(holders(histories$real, seq_len(copy$n)))
  if (have_same_values(records$real, records$copy) || unusual < assess_limits$linked) {
    return(NULL)
  }
  orders <- list(
    lapply(cohorts, function(one) order(as.character(one$id), method = "radix")),
    lapply(cohorts, function(one) order(one$rows[one$first]))
  )
  Find(function(links) identical(histories$real[links$real], histories$copy[links$copy]), orders)
}
