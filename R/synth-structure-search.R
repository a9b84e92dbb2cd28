# The state that the finders share. Its `terms` are what others may be computed from: the time, a
# few functions of the visits, and the columns in `names`. `sample` has them as a matrix of numbers.

# Rows of a block: `at` picks some, which must include each picked subject's first.
block_view <- function(block, at = NULL) {
  start <- block$start
  counts <- diff(start)
  owner <- if (is.null(at)) row_owners(start) else findInterval(at - 1L, start)
  visit <- (at %||% seq_along(owner)) - start[owner]
  is_first <- visit == 1L
  list(
    n = length(owner),
    start = c(which(is_first) - 1L, length(owner)),
    owner = cumsum(is_first),
    visit = visit,
    count = counts[owner],
    is_first = is_first,
    is_last = visit == counts[owner],
    later = which(!is_first & c(0L, diff(visit)) == 1L),
    typed = if (is.null(at)) block$column else function(name) block$column(name)[at]
  )
}

screened_subjects <- function(n_columns) max(300, ceiling(1.3 * n_columns))

# The first few visits and the last one of evenly spaced subjects.
sampled_rows <- function(counts, n_columns, rows = 1200) {
  n <- min(length(counts), screened_subjects(n_columns))
  subjects <- round(seq(1, length(counts), length.out = n))
  before <- run_starts(counts)[subjects]
  early <- sequence(pmin(counts[subjects], max(3, rows %/% n)), before + 1L)
  sort(union(early, before + counts[subjects]))
}

as_numbers <- function(x) as.double(if (is_category(x)) code_labels(x)$codes else x)

first_of <- function(view, x) x[view$start[view$owner] + 1L]
last_of <- function(view, x) x[view$start[view$owner + 1L]]

# Two missing values are the same.
is_same <- function(a, b, same = a == b) {
  if (anyNA(same)) (same & !is.na(same)) | (is.na(a) & is.na(b)) else same
}

visit_terms <- function(time) {
  list(
    quote(visit_number()),
    quote(visit_count()),
    call("first", time),
    call("last", time),
    bquote(ifelse(.(is_first_visit), 0, diff(.(time))))
  )
}

# `all`, `some` and `few` are views of every row, the sampled rows and a few whole subjects.
# `data` has the columns that the model will be fitted to, without their values, and `recipes` say
# how to make those that are not real. `checks` are conditions that the rules take for granted.
new_search <- function(block, data, declared, least, excluded) {
  all <- block_view(block)
  at <- sampled_rows(diff(block$start), length(data))
  search <- rlang::env(
    emptyenv(),
    data = data,
    recipes = list(),
    checks = list(),
    declared = declared,
    least = least,
    all = all,
    some = block_view(block, at),
    few = block_view(first_subjects(block, 30L)),
    scope = rule_scope(all$start),
    fixed = unlist(declared[c("time", "follow_up", "event")]),
    rules = list(),
    inputs = list(),
    related = list(),
    orderings = list(),
    hidden = character()
  )
  names <- setdiff(names(data), c(declared$id, declared$time, excluded))
  columns <- lapply(rlang::set_names(names), function(name) as_numbers(search$some$typed(name)))
  kinds <- vapply(names, function(name) column_kind(search, name, columns[[name]]), "")
  search$names <- names[kinds != "unusable"]

  time <- as.double(all$typed(declared$time))
  first <- at - search$some$visit + 1L
  clock <- cbind(
    time[at],
    search$some$visit,
    search$some$count,
    time[first],
    time[first + search$some$count - 1L],
    time[at] - time[pmax(at - 1L, first)]
  )
  if (!all(abs(time) <= limits$magnitude)) {
    search$names <- character()
  }
  keys <- utils::tail(make.unique(c(names(data), rep("(visits)", 5))), 5)
  keys <- c(declared$time, keys, search$names)
  terms <- c(as.name(declared$time), visit_terms(as.name(declared$time)))
  search$terms <- rlang::set_names(c(terms, lapply(search$names, as.name)), keys)
  values <- c(clock, unlist(columns[search$names], use.names = FALSE))
  search$sample <- matrix(values, length(at), dimnames = list(NULL, keys))
  is_baseline <- c(FALSE, FALSE, TRUE, TRUE, TRUE, FALSE, kinds[search$names] == "baseline")
  search$is_baseline <- rlang::set_names(is_baseline, keys)
  is_number <- c(rep(TRUE, 6), !vapply(search$data[search$names], is_category, TRUE))
  search$is_number <- rlang::set_names(is_number, keys)
  columns <- lapply(rlang::set_names(keys), function(key) search$sample[, key])
  search$distinct <- vapply(columns, vctrs::vec_unique_count, 0L)
  search$is_complete <- !is.na(colSums(search$sample))
  search$ticks <- vapply(columns, tick_of, 0)
  search
}

# Baseline values that stand on only some of a subject's rows are filled in by the schema.
column_kind <- function(search, name, x) {
  is_dull <- all(is_same(x, x[1])) || any(abs(x) > limits$magnitude, na.rm = TRUE)
  if (is_dull || grepl("^[.][.]([.]|[0-9]+)$", name, useBytes = TRUE)) {
    return("unusable")
  }
  if (all(is_same(x, first_of(search$some, x)))) {
    x <- as_numbers(search$all$typed(name))
    if (all(is_same(x, first_of(search$all, x)))) {
      return("baseline")
    }
  }
  is_patchy <- name %in%
    unlist(search$declared[c("baseline", "follow_up")]) ||
    all(is.na(x[!rep_len(search$some$is_first, length(x))]))
  if (is_patchy) "unusable" else "varying"
}

expression_values <- function(search, expr) {
  evaluate_rule(new_rule("", expr), search$all$typed, search$scope)
}

term_values <- function(search, key) expression_values(search, search$terms[[key]])

term_numbers <- function(search, key) as_numbers(term_values(search, key))

term_text <- function(search, key) {
  if (key %in% search$names) key else deparse_rule(search$terms[[key]])
}

# The spacing of a column's values; 0 if they have none.
tick_of <- function(x) precision_tick(precision_of(x))

precision_tick <- function(precision) {
  if (is.null(precision)) 0 else max(1, precision[["step"]]) / 10^precision[["decimals"]]
}

float_noise <- function(x) 1e-11 * max(abs(x), 0, na.rm = TRUE)

rounding_slack <- function(x) tick_of(x) / 2 + float_noise(x)

# The columns that may still be derived, among those that `...` (logical, by term) select.
open_columns <- function(search, ...) {
  keys <- names(search$terms)[Reduce(`&`, list(...), TRUE)]
  keys[keys %in% search$names & !keys %in% c(names(search$inputs), search$fixed)]
}

# `evidence` is minus the log of the chance of the pattern, were there no such structure. It must
# stand out from all the columns, or pairs of them, that were tried.
is_convincing <- function(search, evidence, columns = 1) {
  !is.na(evidence) & evidence >= 6 + columns * log(length(search$names) + 1)
}

count_subjects <- function(view, rows) sum(diff(c(0L, view$owner[rows])) != 0)

has_subjects <- function(search, rows) count_subjects(search$all, rows) >= search$least

# Per value, the evidence in knowing `x` rather than guessing its commonest value.
surprise <- function(x) -log(max(tabulate(match(x, x))) / length(x))

ancestors <- function(search, names) {
  repeat {
    more <- union(names, unlist(search$inputs[intersect(names, names(search$inputs))]))
    if (length(more) == length(unique(names))) {
      return(more)
    }
    names <- more
  }
}

may_derive <- function(search, name, inputs, fixed = search$fixed) {
  !name %in% c(names(search$inputs), fixed, ancestors(search, inputs))
}

relate <- function(search, name, others) {
  search$related[[name]] <- union(search$related[[name]], others)
}

are_related <- function(search, a, b) {
  a %in%
    c(search$related[[b]], ancestors(search, b)) ||
    b %in% c(search$related[[a]], ancestors(search, a))
}

add_rule <- function(search, rule) {
  search$rules <- c(search$rules, list(rule))
  invisible(TRUE)
}

add_condition <- function(search, text, expr) {
  if (!any(vapply(search$rules, function(rule) identical(rule$expr, expr), TRUE))) {
    add_rule(search, new_rule(text, expr))
  }
}

# The column leaves the fit, unless its own draws are still needed: by the rule, as an `event`, or
# to say where it is missing.
add_derived <- function(search, rule, keeps_gaps = FALSE) {
  name <- rule$column
  search$inputs[[name]] <- setdiff(as.character(all.vars(rule$expr)), name)
  if (keeps_gaps || (name %in% search$fixed && !name %in% all.vars(rule$expr))) {
    rule$expr <- call("refilled", as.name(name), rule$expr)
  }
  if (!name %in% all.vars(rule$expr)) {
    search$data[[name]] <- NULL
  }
  add_rule(search, rule)
}

add_check <- function(search, expr) search$checks <- c(search$checks, list(new_rule("", expr)))

# In any block, column `name` will be `make(view, ...)`.
put_column <- function(search, name, make, ...) {
  search$recipes[[name]] <- list(make = make, arguments = list(...))
  search$data[[name]] <- make(search$all, ...)[0]
}

# A new column, `make(view, source, ...)`, for the model to draw in place of column `source`.
# Returns its symbol.
add_hidden <- function(search, source, suffix, make, ..., is_baseline = TRUE) {
  taken <- union(names(search$data), c(names(search$terms), names(search$inputs)))
  name <- utils::tail(make.unique(c(taken, paste(source, suffix))), 1)
  put_column(search, name, make, source, ...)
  search$hidden[[name]] <- source
  search$declared$baseline <- c(search$declared$baseline, name[is_baseline])
  as.name(name)
}

values_at_entry <- function(view, name) first_of(view, view$typed(name))
values_at_exit <- function(view, name) last_of(view, view$typed(name))

# The baseline column that has each subject's first or last value of column `name`, if any.
baseline_copy <- function(search, name, end_of) {
  keys <- intersect(names(which(search$is_baseline & search$is_number)), search$names)
  wanted <- end_of(search$some, search$sample[, name])
  keys <- keys[is_same(search$sample[1, keys], wanted[1]) & search$is_number[[name]]]
  for (key in Filter(function(key) all(is_same(search$sample[, key], wanted)), keys)) {
    values <- end_of(search$all, term_numbers(search, name))
    if (!name %in% ancestors(search, key) && all(is_same(term_numbers(search, key), values))) {
      return(key)
    }
  }
}

# An expression for each subject's first value of a column that is about to be derived.
origin_of <- function(search, name) {
  values <- values_at_entry(search$all, name)
  if (length(unique(values)) == 1) {
    return(plain_values(values[1]))
  }
  copy <- baseline_copy(search, name, first_of)
  if (is.null(copy)) add_hidden(search, name, "at entry", values_at_entry) else as.name(copy)
}

# The number with the fewest digits from `lower` to `upper`.
simplest_number <- function(lower, upper) {
  if (lower <= 0 && upper >= 0) {
    return(0)
  }
  middle <- (lower + upper) / 2
  tries <- signif(middle, 1:15)
  c(tries[tries >= lower & tries <= upper], middle)[1]
}

plus_constant <- function(expr, constant) {
  if (constant == 0) expr else call(if (constant > 0) "+" else "-", expr, abs(constant))
}

# Divides by the reciprocal where that is the shorter number.
times_constant <- function(expr, constant) {
  if (constant == 1) {
    return(expr)
  }
  digits <- function(x) match(TRUE, abs(signif(x, 1:12) / x - 1) < 1e-14, 13L)
  if (digits(1 / constant) < digits(constant)) {
    return(call("/", expr, signif(1 / constant, 12)))
  }
  call("*", constant, expr)
}
