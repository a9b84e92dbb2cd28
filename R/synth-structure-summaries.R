# Baseline columns that sum up a subject's visits, such as a peak, a total or whether it ever was.

visit_summaries <- c("visit_max", "visit_min", "visit_sum", "visit_mean")

find_summaries <- function(search) {
  is_amount <- search$is_number |
    vapply(names(search$terms), function(key) is.logical(search$data[[key]]), TRUE)
  names <- open_columns(search, is_amount, search$is_baseline)
  keys <- intersect(names(which(is_amount & !search$is_baseline)), search$names)
  if (!length(names) || !length(keys)) {
    return()
  }
  few <- search$few
  firsts <- first_rows(few$start)
  numbers <- function(names) {
    vapply(names, function(name) as.double(few$typed(name)), double(few$n))
  }
  wanted <- numbers(names)[firsts, , drop = FALSE]
  x <- numbers(keys)
  # The columns are stacked, so that each summary takes one call.
  stacked <- run_starts(rep(diff(few$start), length(keys)))
  for (summary in visit_summaries) {
    values <- history_functions(stacked)[[summary]](c(x))[first_rows(stacked)]
    values <- matrix(values, length(firsts))
    for (name in names[apply(wanted, 2, vctrs::vec_unique_count) > 1]) {
      y <- wanted[, name]
      is_near <- is_same(values, y, abs(values - y) <= search$ticks[[name]] / 2 + float_noise(y))
      for (key in utils::head(keys[colSums(!is_near) == 0], 3)) {
        adopt_summary(search, name, key, summary)
      }
    }
  }
}

adopt_summary <- function(search, name, key, summary) {
  expr <- call(summary, as.name(key))
  rule <- new_rule(paste(name, "=", deparse_rule(expr)), expr, name)
  if (!may_derive(search, name, key)) {
    return()
  }
  all <- search$all
  y <- as.double(all$typed(name))
  values <- evaluate_rule(rule, all$typed, search$scope)
  x <- as.double(all$typed(key))
  # A first value is better drawn with the subject (find_first_values()).
  telling <- which(all$is_first & !is_same(y, x))
  evidence <- sum(all$is_first & all$count > 1) * surprise(y[all$is_first])
  holds <- identical(is.na(y), is.na(values)) && !any(differs_from(y, values), na.rm = TRUE)
  is_sure <- holds && has_subjects(search, telling) && is_convincing(search, evidence, 2)
  if (is_sure && !sets_visits(y, x, all$visit)) {
    add_derived(search, rule)
  }
}

# An assigned arm or dose `y` is the peak of what was given, but it is the cause of `x`.
sets_visits <- function(y, x, visit) {
  cell <- vctrs::data_frame(y = y, visit = visit)
  is_planned <- all(is_same(x, x[vctrs::vec_duplicate_id(cell)])) &&
    vctrs::vec_unique_count(cell) < length(x) / 2
  is_planned || (length(unique(y)) > 2 && all(x == y | x == most_common(x), na.rm = TRUE))
}
