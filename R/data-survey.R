# What one pass over the blocks learns about a column. A "series" is list(values, start): numbers,
# and the offsets at which each subject's begin.

survey_series <- function(series, least = min_subjects) {
  survey <- .Call(ffi_survey_column, series$values, series$start)
  list(
    counts = c(
      rows = length(series$values),
      all_subjects = length(survey$least),
      subjects = sum(!is.na(survey$least)),
      first_values = sum(!is.na(series$values[first_rows(series$start)])),
      unlist(survey[grep("^(n|subjects)_", names(survey))])
    ),
    lowest = smallest(survey$least, least),
    highest = -smallest(-survey$greatest, least),
    precision = if (survey$decimals >= 0) c(decimals = survey$decimals, step = survey$step)
  )
}

# The decimals of an extreme value would show in everyone's, so it has no say in the precision.
# Times need all of theirs to stay apart.
survey_column <- function(x, start, least, is_time) {
  if (!is_category(x)) {
    values <- as.double(x)
    survey <- survey_series(list(values = values, start = start), least)
    range <- shared_range(survey, least)
    if (!is_time && !is.null(range) && !identical(survey$precision, c(decimals = 0, step = 1))) {
      survey["precision"] <- list(precision_of(values[which(
        values >= range[1] & values <= range[2]
      )]))
    }
    return(survey)
  }
  coded <- code_labels(x)
  series <- list(values = as.double(coded$codes), start = start)
  tally <- count_cells(series, seq_len(max(1L, length(coded$labels))))
  used <- tally$rows > 0
  list(
    counts = survey_series(series)$counts,
    labels = list(coded$labels[used]),
    tally = list(cbind(rows = tally$rows[used], subjects = tally$subjects[used]))
  )
}

precision_of <- function(values) {
  survey_series(list(values = values, start = c(0L, length(values))))$precision
}

count_cells <- function(series, lower) {
  .Call(ffi_survey_cells, series$values, series$start, as.double(lower))
}

smallest <- function(x, least) {
  x <- x[!is.na(x)]
  if (length(x) > least) {
    x <- sort.int(x, partial = least)[seq_len(least)]
  }
  sort.int(x, method = "quick")
}

# Labels are only collected here. Adding them up at every block would take quadratic time on a
# column of free text.
merge_surveys <- function(a, b, least) {
  list(
    counts = a$counts + b$counts,
    lowest = smallest(as.double(c(a$lowest, b$lowest)), least),
    highest = -smallest(-as.double(c(a$highest, b$highest)), least),
    precision = merge_precisions(a$precision, b$precision),
    labels = c(a$labels, b$labels),
    tally = c(a$tally, b$tally)
  )
}

merge_precisions <- function(a, b) {
  if (is.null(a) || is.null(b)) {
    return(NULL)
  }
  decimals <- max(a[["decimals"]], b[["decimals"]])
  steps <- c(a[["step"]], b[["step"]]) * 10^(decimals - c(a[["decimals"]], b[["decimals"]]))
  if (max(steps) > 2^52) {
    return(NULL)
  }
  while (steps[2] > 0) {
    steps <- c(steps[2], steps[1] %% steps[2])
  }
  c(decimals = decimals, step = steps[1])
}

survey_blocks <- function(blocks, survey) {
  sum_blocks(blocks, "Surveying the columns", survey, function(a, b) {
    Map(merge_surveys, a, b, blocks$least)
  })
}

# The rows and distinct subjects behind each label.
label_counts <- function(survey) {
  labels <- unlist(survey$labels)
  distinct <- unique(labels)
  tally <- rowsum(do.call(rbind, survey$tally), match(labels, distinct))
  list(label = distinct, rows = unname(tally[, "rows"]), subjects = unname(tally[, "subjects"]))
}

# The widest range whose ends `least` subjects reach; NULL if there is none, or if it would
# be one subject's value.
shared_range <- function(survey, least = min_subjects) {
  range <- c(survey$lowest[least], survey$highest[least])
  if (anyNA(range) || range[1] > range[2]) {
    return(NULL)
  }
  one_median <- range[1] == range[2] &&
    survey$counts[["subjects"]] < 2 * least &&
    sum(c(survey$lowest, survey$highest) == range[1]) <= least
  if (!one_median) range
}
