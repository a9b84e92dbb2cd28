# Tries the declared rules on the real cohort, before they join the search for structure.

refuse_rule <- function(rule, problem, call, ...) {
  abort_input(c("The rule {.code {rule$text}} cannot be used.", x = problem), call, ...)
}

# Each `rule`, and for a derived column whether it `keeps_gaps`, as it does if they are its own.
tried_rules <- function(rules, cohort, call) {
  if (!length(rules)) {
    return(rules)
  }
  try_block <- function(block) lapply(rules, try_rule, block, rule_scope(block$start), call)
  trials <- sum_blocks(cohort$blocks, "Trying the rules", try_block, function(a, b) {
    Map(rbind, a, b)
  })
  warn_unused_labels(rules, cohort, call)
  Map(rules, trials, f = function(rule, trial) {
    if (!derives(rule) && sum(trial[, "decided"]) == 0) {
      refuse_rule(rule, "It is undecided in every real row. Check the types of its columns.", call)
    }
    if (sum(trial[, "broken"]) > 0) {
      warn_broken(rule, sum(trial[, "broken"]), cohort$locate(min(trial[, "first"])), call)
      rule$text <- paste(rule$text, "(which the real data break)")
    }
    list(rule = rule, keeps_gaps = sum(trial[, "gaps"]) > 0)
  })
}

try_rule <- function(rule, block, scope, call) {
  values <- tryCatch(evaluate_rule(rule, block$column, scope), error = function(error) {
    refuse_rule(rule, "It fails on the real data.", call, parent = error)
  })
  if (!length(values) %in% c(1, max(block$start)) || !(derives(rule) || is.logical(values))) {
    refuse_rule(
      rule,
      "It must give {if (derives(rule)) 'a value' else 'TRUE or FALSE'} for each row.",
      call
    )
  }
  real <- if (derives(rule)) block$column(rule$column)
  if (all(derives(rule), !is_category(real), !is.logical(values), is_category(values))) {
    refuse_rule(rule, "It gives categories, but {.val {rule$column}} holds numbers.", call)
  }
  broken <- which(if (derives(rule)) differs_from(real, values) else !values)
  cbind(
    decided = sum(!is.na(values)),
    broken = length(broken),
    first = min(block$origin[broken], Inf),
    gaps = sum(is.na(real) != is.na(values))
  )
}

# Adds one of the tried_rules() to the search (R/synth-structure.R).
adopt_rule <- function(search, tried, call) {
  rule <- tried$rule
  if (!derives(rule)) {
    return(add_rule(search, rule))
  }
  if (!may_derive(search, rule$column, all.vars(rule$expr), fixed = NULL)) {
    refuse_rule(rule, "{.val {rule$column}} is derived twice, or from itself.", call)
  }
  add_derived(search, rule, tried$keeps_gaps)
}

differs_from <- function(real, values, leeway = 1) {
  if (is_category(real)) {
    return(as.character(real) != as.character(if (is.logical(real)) as.logical(values) else values))
  }
  abs(as.double(real) - as.double(values)) > leeway * rounding_slack(as.double(real))
}

warn_broken <- function(rule, n, place, call) {
  cli::cli_warn(
    c(
      "The real data break the rule {.code {rule$text}} in {n} row{?s}, first in {place}.",
      i = "Synthetic rows will keep to it all the same."
    ),
    class = "longsynth_rule_broken",
    call = call
  )
}

# A misspelt label would leave its rule true of every row, and so without effect.
warn_unused_labels <- function(rules, cohort, call) {
  labelled <- names(Filter(is_text, cohort$columns))
  tests <- unique(unlist(lapply(rules, function(rule) label_tests(rule$expr, labelled)), FALSE))
  if (!length(tests)) {
    return()
  }
  matches <- sum_blocks(cohort$blocks, "Trying the rules", function(block) {
    vapply(tests, function(test) sum(block$column(test$column) %in% test$labels), 0)
  })
  for (test in tests[matches == 0]) {
    cli::cli_warn(
      c(
        "A rule compares {.field {test$column}} with {.val {test$labels}}, which no real row has.",
        i = "Check the spelling."
      ),
      class = "longsynth_rule_label",
      call = call
    )
  }
}

# Each `column` among those `labelled` that an expression compares with `labels`.
label_tests <- function(expr, labelled) {
  if (!is.call(expr)) {
    return(list())
  }
  parts <- as.list(expr)[-1]
  if (!rlang::is_call(expr, c("==", "!=", "%in%")) || !is.atomic(parts[[2]])) {
    return(unlist(lapply(unname(parts), label_tests, labelled), recursive = FALSE))
  }
  column <- all.vars(parts[[1]])
  is_plain <- all(called_functions(parts[[1]]) %in% c("previous", "first", "last"))
  if (is_plain && isTRUE(column %in% labelled)) list(list(column = column, labels = parts[[2]]))
}
