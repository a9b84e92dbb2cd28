# The values that a number may take at each level of a category that sets its scale
# (R/synth-structure-scales.R). The rule's condition guards the walk, and its `scales` say how to
# finish the drawn values: the number's `name`, the `key`, and for each of its `levels`, the
# `lower` and `upper` bound and either its `codes` or its `tick`.

adopt_scales <- function(search, name, key, surveys) {
  levels <- Filter(length, lapply(surveys, level_scale, search$least))
  if (!length(levels)) {
    return()
  }
  # Rounding could undo what the walk has kept.
  is_fragile <- function(rule) {
    rule$declared || any(c("<", "<=", ">", ">=") %in% called_functions(rule$expr))
  }
  if (any(vapply(conditions_on(search, name), is_fragile, TRUE))) {
    levels <- lapply(levels, `[`, c("level", "lower", "upper"))
  }
  labels <- unlist(lapply(levels, `[[`, "level"))
  levels <- levels[order(labels, method = "radix")]
  scales <- list(name = name, key = key, levels = levels)
  rule <- new_rule(scales_text(search, scales), scales_condition(scales))
  add_rule(search, c(rule, list(scales = scales)))
  # Other things being equal, columns are drawn in their order.
  places <- seq_along(search$data)
  at <- match(name, names(search$data))
  is_late <- names(search$data) %in% ancestors(search, key) & places > at
  search$data <- search$data[order(replace(places, is_late, at - 0.5))]
}

# NULL if the level has one value but for a few exceptions.
level_scale <- function(survey, least) {
  range <- shared_range(survey, least)
  if (is.null(range) || (diff(range) == 0 && survey$lowest[1] < survey$highest[1])) {
    return(NULL)
  }
  bounded <- function(range) list(level = survey$level, lower = range[1], upper = range[2])
  tally <- survey$tally
  is_shared <- tally$subjects >= max(least, min_subjects)
  if (length(is_shared) %in% 1:max_codes && all(is_shared)) {
    return(c(bounded(range), list(codes = sort(tally$label))))
  }
  tick <- precision_tick(survey$precision)
  range <- level_range(survey, least, tick)
  if (!is.null(range)) c(bounded(range), list(tick = if (tick > 0) tick))
}

# As for a column, the range that several subjects reach, with an end that is one subject's value
# moved to a round number. Where that would cut off much of a small level, it has room for a tail.
level_range <- function(survey, least, tick) {
  is_small <- survey$counts[["subjects"]] < 30 * max(least, min_subjects)
  range <- c(-level_end(survey, -1, least, is_small), level_end(survey, 1, least, is_small))
  ends <- list(survey$lowest, survey$highest)
  is_shared <- mapply(function(end, ends) sum(ends == end, na.rm = TRUE) >= least, range, ends)
  unit <- if (tick > 0) tick else 1
  in_units <- function(x) signif(x / unit, 14)
  inside <- in_units(range)
  if (tick > 0) {
    inside <- c(ceiling(inside[1]), floor(inside[2]))
  }
  if (inside[1] >= inside[2]) {
    return(NULL)
  }
  values <- in_units(sort(unique(unlist(ends))))
  signif(round_range(inside, values, inside[is_shared], tick > 0) * unit, 14)
}

# Signed, as tail_of() is.
level_end <- function(survey, side, least, is_small) {
  tail <- tail_of(survey, side, least)
  is_edge <- tail[1] == 0 || sum(tail == tail_of(survey, side)[1]) > min_subjects
  if (!is_small || is_edge) {
    return(tail[1])
  }
  # A tail that falls towards zero does not cross it.
  if (tail[1] < 0) {
    return(tail[1] * exp(-3 * tail_scale(-log(-tail))))
  }
  tail[1] + 3 * tail_scale(tail)
}

scales_condition <- function(scales) {
  part <- function(name) unlist(lapply(scales$levels, `[[`, name))
  labels <- part("level")
  key <- as.name(scales$key)
  by_level <- function(values) {
    if (!is.double(labels)) {
      return(call("recoded", key, labels, values))
    }
    starts <- rbind(labels, labels) + c(-1, 1) * max(float_noise(labels), 1e-300)
    call("stepped", key, c(-Inf, starts), c(NA, rbind(values, NA), NA))
  }
  x <- as.name(scales$name)
  lower <- part("lower") - 1e-11 * abs(part("lower"))
  upper <- part("upper") + 1e-11 * abs(part("upper"))
  bquote(.(x) >= .(by_level(lower)) & .(x) <= .(by_level(upper)))
}

scales_text <- function(search, scales, most = 12L) {
  show <- function(x) vapply(x, format, "", digits = 12, scientific = 5)
  parts <- vapply(utils::head(scales$levels, most), FUN.VALUE = "", function(level) {
    values <- if (length(level$codes) %in% 1:4) {
      paste(show(level$codes), collapse = " or ")
    } else {
      paste(show(unique(c(level$lower, level$upper))), collapse = " to ")
    }
    paste(values, "for", as_written(search, scales$key, level$level))
  })
  more <- length(scales$levels) - length(parts)
  sprintf(
    "%s has its own range at each level of %s: %s",
    scales$name,
    scales$key,
    paste(c(parts, if (more) sprintf("and %d more", more)), collapse = "; ")
  )
}

# Gives each level's values its precision or codes. Any that no guard could keep in range, such as
# those of a baseline column, are moved to its ends.
on_scales <- function(x, key, scales, range) {
  labels <- unlist(lapply(scales$levels, `[[`, "level"))
  groups <- vctrs::vec_group_loc(match(plain_values(key), labels))
  for (i in which(!is.na(groups$key))) {
    rows <- groups$loc[[i]]
    x[rows] <- as.vector(on_scale(x[rows], scales$levels[[groups$key[i]]], range), typeof(x))
  }
  x
}

# The whole column's `range` holds too.
on_scale <- function(x, level, range) {
  clamp <- function(x, ends) pmin(pmax(x, ends[1]), ends[2])
  codes <- level$codes
  if (!is.null(codes)) {
    return(codes[findInterval(x, (codes[-1] + codes[-length(codes)]) / 2) + 1L])
  }
  ends <- clamp(range, c(level$lower, level$upper))
  tick <- level$tick
  if (is.null(tick)) {
    return(clamp(x, ends))
  }
  ends <- signif(ends / tick, 14)
  signif(clamp(round(x / tick), c(ceiling(ends[1]), floor(ends[2]))) * tick, 15)
}
