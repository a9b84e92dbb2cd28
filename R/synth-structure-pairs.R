# Relations between two columns: recodings and orderings.

max_steps <- 12L

# Logical matrices over the columns of `x` (src/synth/pairs.h). Without `max_runs`, only `covered`.
screen_pairs <- function(x, max_runs = NULL) {
  table <- list(n = nrow(x), p = ncol(x), values = x, max_runs = max_runs)
  if (!is.null(max_runs)) {
    table$order <- vapply(
      seq_len(ncol(x)),
      function(j) order(x[, j], method = "radix"),
      integer(nrow(x))
    )
  }
  lapply(Filter(length, .Call(ffi_screen_pairs, table, thread_count())), function(flag) {
    matrix(flag > 0, ncol(x), dimnames = list(colnames(x), colnames(x)))
  })
}

find_recodings <- function(search) {
  x <- search$sample
  units <- ifelse(search$is_baseline, length(search$some$start) - 1L, nrow(x))
  runs <- ifelse(search$distinct <= 0.9 * units, pmax(search$distinct, max_steps), max_steps)
  search$pairs <- screen_pairs(x, as.integer(runs))
  for (name in rev(open_columns(search))) {
    keys <- names(which(search$pairs$determines[, name]))
    keys <- keys[order(!search$is_baseline[keys], !keys %in% search$names, search$distinct[keys])]
    for (key in utils::head(keys, 3)) {
      if (adopt_recoding(search, name, key)) break
    }
  }
}

adopt_recoding <- function(search, name, key) {
  inputs <- all.vars(search$terms[[key]])
  # A baseline column that visits give away stays in the fit, and the visits keep to it.
  known <- c(is_baseline = search$is_baseline[[key]], is_column = key %in% search$names)
  is_source <- search$is_baseline[[name]] & !all(known)
  if (any(!may_derive(search, name, inputs), is_source & !any(known))) {
    return(FALSE)
  }
  expr <- recoding(search, name, search$terms[[key]], search$is_baseline[[key]])
  if (is.null(expr)) {
    return(FALSE)
  }
  text <- sprintf("%s is a function of %s", name, term_text(search, key))
  if (!is_source) {
    return(add_derived(search, new_rule(text, expr, name)))
  }
  if (!are_related(search, name, key)) {
    relate(search, name, key)
    add_condition(search, text, call("==", as.name(name), expr))
  }
  TRUE
}

# An expression that gives column `name` from `term`, if there is a convincing one.
recoding <- function(search, name, term, is_baseline) {
  per_subject <- is_baseline && search$is_baseline[[name]]
  rows <- search$all$is_first | !per_subject
  x <- plain_values(expression_values(search, term))[rows]
  y <- plain_values(term_values(search, name))[rows]
  table <- recoding_table(x, y, search$all$owner[rows], search$least)
  if (is.null(table)) {
    return(NULL)
  }
  units <- if (search$is_baseline[[name]]) length(search$all$start) - 1L else length(y)
  evidence <- (units - table$size) * surprise(y)
  if (per_subject) {
    # Of all the ways to deal the values to the subjects, few make a table of this size.
    counts <- tabulate(vctrs::vec_group_id(y))
    ways <- lfactorial(units) - sum(lfactorial(counts))
    evidence <- max(
      evidence,
      ways - table$size * log(length(counts)) - is.double(x) * lchoose(units, table$size - 1)
    )
  }
  if (is_convincing(search, evidence, 2)) {
    call(if (is.double(x)) "stepped" else "recoded", term, table$from, table$to)
  }
}

# For categories, each one's value. For numbers, the starts of the steps and their values, and last
# the value for a missing number. Entries that few subjects share are left out; NULL if many are.
recoding_table <- function(x, y, owner, least) {
  group <- match(x, x)
  if (!all(is_same(y, y[group]))) {
    return(NULL)
  }
  at <- unique(group)
  at <- at[order(x[at], method = "radix")]
  run <- seq_along(at)
  if (is.double(x)) {
    run <- cumsum(c(TRUE, !is_same(y[at][-1], y[at][-length(at)]) | is.na(x[at][-1])))
  }
  runs <- run[match(group, at)]
  common <- tabulate(runs[!duplicated(owner * (max(run) + 1) + runs)], max(run)) >= least
  if (mean(common[runs]) < 0.8 || sum(common) < 2 || sum(common) > limits$levels) {
    return(NULL)
  }
  first <- at[!duplicated(run)][common]
  if (!is.double(x)) {
    return(list(from = x[first], to = y[first], size = max(run)))
  }
  ends <- x[at[!duplicated(run, fromLast = TRUE)][common]]
  seen <- !is.na(x[first])
  steps <- seq_len(sum(seen))[-1]
  starts <- Map(
    function(a, b) simplest_number(a + (b - a) * 1e-6, b),
    ends[steps - 1],
    x[first][steps]
  )
  list(from = c(-Inf, unlist(starts)), to = c(y[first][seen], y[first][!seen][1]), size = max(run))
}

# Leaves out a <= c where a <= b and b <= c say as much, for a column b among `through`.
without_implied <- function(related, through) {
  strict <- related & !t(related)
  linked <- which(through & rowSums(strict) > 0 & colSums(strict) > 0)
  strict & !(strict[, linked, drop = FALSE] %*% strict[linked, , drop = FALSE] > 0)
}

find_orderings <- function(search) {
  keys <- intersect(c(search$declared$time, search$names), names(which(search$is_number)))
  x <- search$sample[, keys, drop = FALSE]
  ends <- subject_ends(c(x), nrow(x) * 0:ncol(x))
  scales <- vapply(
    keys,
    function(key) sub("integer", "number", column_type(search$some$typed(key))),
    ""
  )
  # A flag is not on the scale of a measurement.
  scales <- paste(scales, ends$least == 0 & ends$greatest == 1 & search$ticks[keys] == 1)
  ordered <- search$pairs$ordered[keys, keys, drop = FALSE] &
    outer(ends$greatest, ends$least, `>`) &
    outer(scales, scales, `==`)
  ordered[is.na(ordered)] <- FALSE
  pairs <- which(without_implied(ordered, search$is_complete[keys]), arr.ind = TRUE)
  sorted <- list()
  for (j in unique(c(pairs))) {
    sorted[[j]] <- sort.int(x[, j], method = "quick")
  }
  # How often a value of the lower column is above one of the higher, from another row.
  chances <- vapply(seq_len(nrow(pairs)), FUN.VALUE = 0, function(i) {
    low <- sorted[[pairs[i, 1]]]
    high <- sorted[[pairs[i, 2]]]
    sum(findInterval(low, high, left.open = TRUE)) / length(low) / length(high)
  })
  for (i in which(is_convincing(search, chances * search$all$n, 2))) {
    adopt_ordering(search, keys[pairs[i, 1]], keys[pairs[i, 2]], chances[i])
  }
}

adopt_ordering <- function(search, low, high, chance) {
  declared <- search$declared
  if (any(are_related(search, low, high), low == declared$time & high %in% declared$follow_up)) {
    return()
  }

  a <- term_numbers(search, low)
  b <- term_numbers(search, high)
  rows <- which(!is.na(a + b) & (search$all$is_first | !all(search$is_baseline[c(low, high)])))
  # Subjects who have a value that the other column reaches could have broken it.
  at_risk <- rows[a[rows] > min(b[rows], Inf)]
  if (any(a > b, na.rm = TRUE) || !has_subjects(search, at_risk)) {
    return()
  }
  if (is_convincing(search, min(chance * length(rows), length(at_risk)), 2)) {
    ends <- all(low == declared$time, is.null(declared$follow_up), on_time_scale(search, high))
    if (ends && high %in% open_columns(search, search$is_baseline)) {
      set_follow_up(search, high)
    }
    add_ordering(search, low, high, all(a < b, na.rm = TRUE))
  }
}

add_ordering <- function(search, low, high, strictly) {
  relate(search, low, high)
  relate(search, high, low)
  search$orderings <- c(search$orderings, if (!strictly) list(c(low, high)))
  sign <- if (strictly) "<" else "<="
  add_condition(search, paste(low, sign, high), call(sign, as.name(low), as.name(high)))
}
