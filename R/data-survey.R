# What one pass over the blocks learns about a column. A "series" is list(values, start): numbers,
# and the offsets at which each subject's begin.

# A survey has the `counts` of src/synth/survey.h, the `lowest` and `highest` ends of `least`
# subjects, a `precision`, and for labels and a short range of whole numbers, a `tally` of each.
#
# The decimals of an extreme value would show in everyone's, so where a column `trims`, it has no
# say in the precision.
survey_columns <- function(columns, start, rows, least, trims) {
  trims <- as.integer(rep_len(trims, length(columns)))
  block <- list(columns = columns, start = start, rows = rows, least = least, trims = trims)
  rlang::set_names(.Call(ffi_survey_columns, block, thread_count()), names(columns))
}

survey_series <- function(series, least = min_subjects) {
  survey_columns(list(series$values), series$start, NULL, least, FALSE)[[1]]
}

# The `times` need all of their decimals to stay apart.
survey_block <- function(block, names, times, least) {
  columns <- block$data[names]
  is_labelled <- vapply(columns, is_category, TRUE)
  is_direct <- !vapply(
    columns,
    function(x) is.character(x) || anyNA(levels(x)) || nlevels(x) > 256,
    TRUE
  )
  surveys <- rlang::rep_named(names, list(NULL))
  surveys[is_direct] <- survey_columns(
    columns[is_direct],
    block$start,
    block$rows,
    least,
    !names[is_direct] %in% times
  )
  for (j in which(is_direct & is_labelled)) {
    codes <- surveys[[j]]$tally$label
    surveys[[j]]$tally$label <- if (is.factor(columns[[j]])) {
      levels(columns[[j]])[codes]
    } else {
      as.character(codes == 1)
    }
  }
  surveys[!is_direct] <- lapply(names[!is_direct], function(name) {
    survey_labels(block$column(name), block$start)
  })
  surveys
}

survey_labels <- function(x, start) {
  coded <- code_labels(x)
  series <- list(values = as.double(coded$codes), start = start)
  tally <- count_cells(series, seq_len(max(1L, length(coded$labels))))
  tally <- lapply(c(list(label = coded$labels), tally), `[`, tally$rows > 0)
  list(counts = survey_series(series)$counts, tally = tally)
}

precision_of <- function(values) .Call(ffi_survey_precision, values)

# Each subject's `least` and `greatest` value.
subject_ends <- function(values, start) .Call(ffi_survey_ends, values, start)

count_cells <- function(series, lower) {
  .Call(ffi_survey_cells, series$values, series$start, as.double(lower), thread_count())
}

# One column's surveys of several blocks, as one.
merge_surveys <- function(surveys, least) {
  each <- function(part) lapply(surveys, `[[`, part)
  smallest <- function(x) x[order(x, method = "radix")[seq_len(min(least, length(x)))]]
  list(
    counts = Reduce(`+`, each("counts")),
    lowest = smallest(as.double(unlist(each("lowest")))),
    highest = -smallest(-as.double(unlist(each("highest")))),
    precision = Reduce(merge_precisions, unique(each("precision"))),
    tally = if (all(lengths(each("tally")) > 0)) merge_tallies(each("tally"))
  )
}

merge_tallies <- function(tallies) {
  all <- do.call(Map, c(list(c), tallies))
  labels <- unique(all$label)
  sums <- unname(rowsum(cbind(all$rows, all$subjects), match(all$label, labels)))
  list(label = labels, rows = sums[, 1], subjects = sums[, 2])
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

# Surveys are merged only at the end. Doing so at every block would take quadratic time on a column
# of free text.
survey_blocks <- function(blocks, survey) {
  parts <- sum_blocks(blocks, "Surveying the columns", function(block) list(survey(block)), c)
  if (length(parts) == 1) {
    return(parts[[1]])
  }
  lapply(rlang::set_names(seq_along(parts[[1]]), names(parts[[1]])), function(j) {
    merge_surveys(lapply(parts, `[[`, j), blocks$least)
  })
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
