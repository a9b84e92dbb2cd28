# Numbers whose scale depends on a category, such as a result by test or a dose by drug. Each level
# then gets its own range and precision, as a column would (R/synth-structure-ranges.R). Real values
# lie beyond a protected range, so these rules come from a survey of every block and not from a
# search for exceptions.

scale_limits <- list(
  subjects = 10L, # the fewest at a level that is given a range
  screened = 1e7 # rows times numbers times categories
)

add_level_scales <- function(search, blocks) {
  pairs <- scaled_pairs(search)
  least <- search$least
  if (length(pairs) && blocks$n > 1) {
    columns <- lapply(pairs, `[`, c("name", "key"))
    in_block <- function(block) {
      view <- block_view(block)
      list(lapply(columns, function(pair) survey_levels(view, pair$name, pair$key, least)))
    }
    parts <- sum_blocks(blocks, "Confirming the structure", in_block, c)
    for (i in seq_along(pairs)) {
      pairs[[i]]$surveys <- merge_level_surveys(lapply(parts, `[[`, i), least)
    }
  }
  # A number can be another's key, and then has fewer values.
  for (pair in pairs[order(-search$distinct[names(pairs)])]) {
    adopt_scales(search, pair$name, pair$key, separate_levels(search, pair))
  }
}

# For each number that has one in the sample: its `name`, the `key` that tells most scales apart,
# and the `surveys` of its levels.
scaled_pairs <- function(search) {
  candidates <- scale_candidates(search)
  pairs <- list()
  # Surveys that find nothing must cost little beside the fit.
  patience <- min(20, 2 + search$all$n * length(search$names) / 2e4)
  for (i in order(-as.double(candidates$evidence))) {
    pair <- list(name = candidates$name[i], key = candidates$key[i])
    best <- pairs[[pair$name]]$n_scales %||% 0L
    if (search$distinct[[pair$key]] <= best || is_overruled(search, pair$name)) {
      next
    }
    pair$surveys <- survey_levels(
      search$all,
      pair$name,
      pair$key,
      search$least,
      scale_limits$subjects
    )
    pair$n_scales <- length(separate_levels(search, pair))
    if (pair$n_scales > best) {
      pairs[[pair$name]] <- pair
    }
    patience <- patience - (pair$n_scales == 0)
    if (patience < 0) break
  }
  pairs
}

# A declared rule that the real data break may leave a level no value in its real range.
is_overruled <- function(search, name) {
  rules <- Filter(function(rule) rule$declared, conditions_on(search, name))
  any(vapply(rules, FUN.VALUE = TRUE, function(rule) {
    !all(evaluate_rule(rule, search$all$typed, search$scope), na.rm = TRUE)
  }))
}

conditions_on <- function(search, name) {
  Filter(function(rule) !derives(rule) && name %in% all.vars(rule$expr), search$rules)
}

# The `name`, `key` and `evidence` of each pair that is worth a survey.
scale_candidates <- function(search) {
  open <- open_columns(search)
  names <- open[search$is_number[open] & search$distinct[open] > 3]
  names <- names[vapply(search$data[names], is.numeric, TRUE)]
  keys <- without_outcomes(search, search$names)
  keys <- keys[!search$is_number[keys] | keys %in% level_terms(search)]
  keys <- keys[!vapply(keys, is_stage, TRUE, search = search)]
  if (!length(names) || !length(keys)) {
    return(NULL)
  }
  n_rows <- max(200, scale_limits$screened / length(names) / length(keys))
  rows <- which(evenly_spread(seq_len(search$some$n)) < n_rows / search$some$n)
  x <- search$sample[rows, names, drop = FALSE]
  x[duplicated(search$some$owner[rows]), search$is_baseline[names]] <- NA
  share <- length(rows) / search$all$n
  found <- lapply(keys, function(key) {
    is_usable <- search$is_baseline[[key]] >= search$is_baseline[names] &
      (!search$is_number[[key]] | search$distinct[[key]] < search$distinct[names])
    evidence <- screen_scales(x[, is_usable, drop = FALSE], search$sample[rows, key], share)
    evidence <- evidence[is_convincing(search, evidence)]
    list(name = names(evidence), key = rep(key, length(evidence)), evidence = unname(evidence))
  })
  do.call(Map, c(list(c), found))
}

# Whether a column only names the visit or the stretch of time, so that nobody returns to a level.
is_stage <- function(search, key) {
  inputs <- ancestors(search, key)
  is_timed <- length(inputs) == 1 || search$declared$time %in% inputs
  if (!key %in% names(search$inputs) || !is_timed) {
    return(FALSE)
  }
  visits <- vctrs::data_frame(owner = search$all$owner, level = term_numbers(search, key))
  attr(vctrs::vec_identify_runs(visits), "n") == vctrs::vec_unique_count(visits)
}

# The columns of `x` in which one level's mean is beyond all of another's values, each with the
# evidence in those values keeping to so small a part of the column. `x` has this `share` of rows.
screen_scales <- function(x, levels, share) {
  rows <- order(levels, na.last = NA, method = "radix")
  if (!length(x) || !length(rows)) {
    return(double())
  }
  x <- x[rows, , drop = FALSE]
  level <- vctrs::vec_group_id(levels[rows])
  n <- attr(level, "n")
  counts <- rowsum(1L - is.na(x), level, reorder = FALSE)
  means <- replace(rowsum(x, level, reorder = FALSE, na.rm = TRUE) / counts, counts < 3, NA)
  ends <- subject_ends(c(x), run_starts(rep(tabulate(level), ncol(x))))
  centres <- lapply(subject_ends(c(means), n * 0:ncol(x)), rep, each = n)
  # Few values cannot show a sharp edge, and so need a wide gap.
  room <- pmin(100 * share / counts, 1.5)
  is_beyond <- centres$greatest - ends$greatest > room * (ends$greatest - means) |
    ends$least - centres$least > room * (means - ends$least)
  cells <- which(
    is_beyond & counts >= max(5, scale_limits$subjects * share) & ends$least < ends$greatest
  )
  if (!length(cells)) {
    return(double())
  }
  values <- t(x[, col(counts)[cells], drop = FALSE])
  inside <- rowMeans(values >= ends$least[cells] & values <= ends$greatest[cells], na.rm = TRUE)
  evidence <- sort(-(counts[cells] - 2) * log(inside), decreasing = TRUE)
  evidence[!duplicated(names(evidence))]
}

# The surveys of the levels that are on another scale than some other level: one's median is far
# beyond anything that the other's tail could reach. An ordinary difference between groups is not.
separate_levels <- function(search, pair) {
  enough <- max(scale_limits$subjects, 3L * search$least)
  surveys <- Filter(function(survey) survey$counts[["subjects"]] >= enough, pair$surveys)
  surveys <- surveys[order(vapply(surveys, `[[`, 0, "middle"))]
  middles <- vapply(surveys, `[[`, 0, "middle")
  if (length(surveys) < 2) {
    return(list())
  }
  lowest <- vapply(surveys, function(survey) survey$lowest[1], 0)
  highest <- vapply(surveys, function(survey) survey$highest[1], 0)
  # Cutting the number into bands always parts them. Only a gap between neighbours is news.
  is_cut <- pair$name %in% ancestors(search, pair$key) && !is.unsorted(rbind(lowest, highest))
  above <- if (is_cut) lowest else middles
  below <- if (is_cut) highest else middles
  evidence <- vapply(surveys, FUN.VALUE = middles, function(survey) {
    pmax(out_of_reach(survey, 1, above), out_of_reach(survey, -1, below))
  })
  is_apart <- is_convincing(search, evidence, 2) &
    (!is_cut | abs(row(evidence) - col(evidence)) == 1)
  is_apart <- is_apart | t(is_apart)
  if (!is_trend(search$all$typed(pair$key), surveys, is_apart)) surveys[rowSums(is_apart) > 0]
}

# The ends of a steep trend, such as height by year of age, are far apart too, but not its steps.
is_trend <- function(key, surveys, is_apart) {
  if (is_category(key) && !is.ordered(key)) {
    return(FALSE)
  }
  labels <- unlist(lapply(surveys, `[[`, "level"))
  places <- match(labels, plain_values(sort(unique(key))))
  !any(is_apart & outer(places, places, `-`) == 1)
}

# Minus the log of the chance that a subject who passes all others on this `side` reaches each of
# the `targets`, if the tail is exponential with a scale that is known only from these subjects.
out_of_reach <- function(survey, side, targets) {
  # A level with one value is find_fixed_levels()'s to judge.
  if (survey$lowest[1] == survey$highest[1]) {
    return(0 * targets)
  }
  tail <- tail_of(survey, side)
  # Coarse values hide the tail, unless many subjects stop at the same one.
  scale <- max(
    tail_scale(tail),
    precision_tick(survey$precision) / log1p(sum(tail == tail[1])),
    float_noise(c(tail, targets))
  )
  n <- length(tail) - 1
  n * log1p(pmax(side * targets - tail[1], 0) / scale / n)
}
