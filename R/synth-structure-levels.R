# What always holds at some levels of another column.

# The terms that have levels: the visit's number, and any column with few values.
level_terms <- function(search) {
  keys <- c(names(search$terms)[1:2], search$names)
  keys[search$distinct[keys] <= 30 | keys == keys[2]]
}

# A condition on how follow-up ends would have it drawn before the visits.
without_outcomes <- function(search, keys) {
  setdiff(keys, unlist(search$declared[c("event", "follow_up")]))
}

# For each column of `flags`, up to three of `keys` at some of whose levels it is TRUE in all the
# sampled rows. The most telling come first.
telling_terms <- function(search, flags, keys) {
  names <- colnames(flags)
  against <- cbind(1L, !flags)
  best <- list()
  for (key in if (length(names)) keys) {
    x <- search$sample[, key]
    level <- match(x, x, 0L, incomparables = NA)
    sums <- rowsum(against, level, reorder = FALSE)[unique(level) > 0, , drop = FALSE]
    sizes <- sums[, 1]
    rows <- colSums((sums[, -1, drop = FALSE] == 0 & sizes >= search$least) * sizes)
    share <- colSums(sums)[-1] / pmax(1, sum(sizes) - rows)
    evidence <- -rows * log(1 - pmin(share, 0.99))
    for (j in which(is_convincing(search, evidence) & names != key)) {
      best[[names[j]]] <- c(best[[names[j]]], rlang::set_names(evidence[j], key))
    }
  }
  lapply(best, function(evidence) utils::head(names(sort(-evidence)), 3))
}

# Calls `adopt()` with the flagged_levels() of each key that explains more of the `flags`.
each_set_of_levels <- function(search, flags, keys, adopt, elsewhere = pooled_share) {
  unexplained <- TRUE
  for (key in keys) {
    found <- flagged_levels(search, flags, key, unexplained, elsewhere)
    if (!is.null(found)) {
      adopt(found)
      unexplained <- unexplained & !found$rows
    }
  }
}

# The levels of `key` at which no flag is FALSE: their `rows`, the condition `when` that picks them
# and its `text`, and whether flags are TRUE `only` there. Flags cluster in subjects, so subjects
# are the evidence, against the share of exceptions `elsewhere`.
flagged_levels <- function(search, flags, key, unexplained, elsewhere) {
  x <- plain_values(term_values(search, key))
  levels <- sort(setdiff(x[which(flags)], x[which(!flags)]))
  owner <- search$all$owner
  level <- match(x, levels)
  counted <- which(!is.na(level) & unexplained & flags)
  counted <- counted[!duplicated(owner[counted] * (length(levels) + 1) + level[counted])]
  subjects <- tabulate(level[counted], length(levels))
  others <- which(is.na(level) & !is.na(x) & !is.na(flags))
  share <- min(0.99, elsewhere(!flags[others], x[others]))
  # One level must convince alone; others then need less.
  evidence <- -subjects * log(1 - share)
  levels <- levels[evidence >= 6 & subjects >= search$least]
  if (!any(is_convincing(search, evidence, 2)) || !length(levels) || length(levels) > 100) {
    return(NULL)
  }
  rows <- x %in% levels
  only <- identical(rows, flags) && !anyNA(x)
  text <- sprintf(
    "%swhere %s is %s",
    if (only) "exactly " else "",
    term_text(search, key),
    paste(as_written(search, key, levels), collapse = " or ")
  )
  list(
    key = key,
    rows = rows,
    only = only,
    when = call("%in%", search$terms[[key]], levels),
    text = text
  )
}

pooled_share <- function(exceptions, levels) mean(exceptions)

# If another level has hardly any exceptions, a level with none is only the end of a trend.
least_share <- function(exceptions, levels) {
  sums <- rowsum(cbind(exceptions, rep(1, length(levels))), levels)
  min(mean(exceptions), (sums[, 1] / sums[, 2])[sums[, 2] >= 10])
}

# Plain `values` of a term, with dates as dates.
as_written <- function(search, key, values) {
  prototype <- if (key %in% c(search$declared$time, search$names)) search$some$typed(key)
  if (inherits(prototype, date_classes)) {
    format(restore_type(values, prototype_of(prototype)))
  } else {
    values
  }
}

# Columns that have their usual value at some levels of another, such as no dose under placebo.
find_fixed_levels <- function(search) {
  x <- search$sample[, open_columns(search), drop = FALSE]
  usual <- vapply(colnames(x), function(name) c(most_common(x[!is.na(x[, name]), name]), NA)[1], 0)
  flags <- x == rep(unname(usual), each = nrow(x))
  flags <- flags[, colMeans(flags & !is.na(flags)) >= 0.05, drop = FALSE]
  keys <- without_outcomes(search, level_terms(search))
  keys <- utils::head(keys, max(5, 5000 %/% max(1, ncol(flags))))
  keys <- telling_terms(search, flags | is.na(flags), keys)
  for (name in names(keys)) {
    value <- plain_values(search$some$typed(name))[match(usual[[name]], x[, name])]
    adopt_fixed_levels(search, name, value, keys[[name]])
  }
}

adopt_fixed_levels <- function(search, name, value, keys) {
  # A grouping of a fine column leaves room beside the value, but says all there is of a coarse one.
  is_grouping <- search$distinct[[name]] > max_codes & search$distinct[keys] <= max_steps
  is_new <- is_grouping | !vapply(keys, are_related, TRUE, search = search, name)
  keys <- keys[is_new & search$is_baseline[keys] >= search$is_baseline[[name]]]
  # Nor is part of a recoding kept if the whole has an exception.
  x <- search$sample[, name]
  keys <- Filter(function(key) sum(modal_counts(x, search$sample[, key])) < 0.95 * length(x), keys)
  flags <- plain_values(search$all$typed(name)) == value
  each_set_of_levels(search, flags, keys, elsewhere = least_share, function(found) {
    relate(search, name, found$key)
    text <- sprintf("%s is %s %s", name, as_written(search, name, value), found$text)
    holds <- call("==", as.name(name), value)
    add_condition(search, text, implied_condition(holds, found$when, found$only))
  })
}

# At each of the `levels`, in their order of appearance, how often `x` has its commonest value.
modal_counts <- function(x, levels) {
  vapply(split(match(x, x), vctrs::vec_group_id(levels)), function(x) max(tabulate(x)), 0)
}

# Ordered columns that meet at some levels of a third, as the times to progression and to death do
# for those who never progress.
find_equal_levels <- function(search) {
  for (pair in search$orderings) {
    name <- intersect(pair, open_columns(search))[1]
    other <- setdiff(pair, name)
    if (is.na(name) || !all(search$is_complete[pair], search$distinct[pair] > max_codes)) {
      next
    }
    flags <- matrix(search$sample[, name] == search$sample[, other], dimnames = list(NULL, name))
    keys <- level_terms(search)
    is_usable <- search$is_complete & search$is_baseline >= search$is_baseline[[name]]
    key <- if (is_usable[[other]]) telling_terms(search, flags, keys[is_usable[keys]])[[name]][1]
    if (!is.null(key) && may_derive(search, name, c(other, key))) {
      adopt_equal_levels(search, name, other, key)
    }
  }
}

adopt_equal_levels <- function(search, name, other, key) {
  x <- term_numbers(search, name)
  flags <- x == term_numbers(search, other)
  is_complete <- !anyNA(c(flags, term_numbers(search, key)))
  found <- if (is_complete) flagged_levels(search, flags, key, TRUE, least_share)
  # Two columns that both start at 0 have not met.
  if (length(unique(x[found$rows])) > max_steps) {
    text <- sprintf("%s equals %s %s", name, other, sub("^exactly ", "", found$text))
    expr <- call("ifelse", found$when, as.name(other), as.name(name))
    add_derived(search, new_rule(text, expr, name))
  }
}
