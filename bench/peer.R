# A cohort's copy by synthpop, which needs one row per subject.

# The baseline columns, the number of visits, and the first `most` visits side by side. Times
# become gaps, so that they cannot run backwards.
one_row_each <- function(data, cohort, most) {
  by_subject <- function(x, f) ave(x, data[[cohort$id]], FUN = f)
  data$visits <- by_subject(seq_len(nrow(data)), length)
  data$visit <- by_subject(seq_len(nrow(data)), seq_along)
  data[[cohort$time]] <- by_subject(data[[cohort$time]], function(time) c(time[1], diff(time)))
  wide <- reshape(
    data[data$visit <= most, ],
    direction = "wide",
    idvar = cohort$id,
    timevar = "visit",
    v.names = c(cohort$time, cohort$varying)
  )
  wide[names(wide) != cohort$id]
}

run_synthpop <- function(wide) {
  capture.output(fake <- suppressWarnings(synthpop::syn(wide, print.flag = FALSE))$syn)
  fake
}

synthpop_copy <- function(train, cohort, most) {
  fake <- run_synthpop(one_row_each(train, cohort, most))
  fake[[cohort$id]] <- seq_len(nrow(fake))
  changing <- c(cohort$time, cohort$varying)
  visits <- lapply(seq_len(min(most, max(table(train[[cohort$id]])))), function(visit) {
    values <- setNames(fake[paste(changing, visit, sep = ".")], changing)
    cbind(fake[c(cohort$id, cohort$baseline)], values)[fake$visits >= visit, ]
  })
  long <- do.call(rbind, visits)[names(train)]
  long <- long[!is.na(long[[cohort$time]]), ]
  long[[cohort$time]] <- ave(long[[cohort$time]], long[[cohort$id]], FUN = cumsum)
  long
}
