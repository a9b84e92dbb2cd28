# Surveys (R/data-survey.R) of a number at each level of another column. Each also has its `level`,
# the median of its subjects' first values as `middle`, the ends of enough subjects to show the
# tails, and a `tally` only if there are a few values.

tail_subjects <- 20L

# `view` is from block_view(). Levels with under `fewest` rows are left out.
survey_levels <- function(view, name, key, least, fewest = 1L) {
  x <- as.double(view$typed(name))
  levels <- plain_values(view$typed(key))
  seen <- which(!is.na(x) & !is.na(levels))
  groups <- vctrs::vec_group_loc(levels[seen])$loc
  lapply(groups[lengths(groups) >= fewest], function(at) {
    rows <- seen[at]
    values <- x[rows]
    series <- list(values = values, start = c(0L, which(diff(view$owner[rows]) != 0), length(rows)))
    survey <- survey_series(series, tail_subjects + least)
    is_shared <- values >= survey$lowest[least] & values <= survey$highest[least]
    survey["precision"] <- list(precision_of(values[which(is_shared)]))
    codes <- unique(values)
    survey$tally <- if (length(codes) <= max_codes) {
      codes <- sort.int(codes, method = "quick")
      c(list(label = codes), count_cells(series, codes))
    }
    c(
      survey,
      list(level = levels[rows[1]], middle = stats::median(values[first_rows(series$start)]))
    )
  })
}

merge_level_surveys <- function(parts, least) {
  surveys <- unlist(parts, recursive = FALSE)
  lapply(vctrs::vec_group_loc(unlist(lapply(surveys, `[[`, "level")))$loc, function(at) {
    middle <- stats::median(vapply(surveys[at], `[[`, 0, "middle"))
    merged <- merge_surveys(surveys[at], tail_subjects + least)
    c(merged, list(level = surveys[[at[1]]]$level, middle = middle))
  })
}

# Subjects' extremes on one `side` (1 or -1), from rank `from` inwards, and times `side` so that
# they fall.
tail_of <- function(survey, side, from = 1L) {
  ends <- if (side > 0) survey$highest else -survey$lowest
  ends[from:min(from + tail_subjects, max(from, survey$counts[["subjects"]] %/% 2))]
}

tail_scale <- function(tail) mean(tail - tail[length(tail)])
