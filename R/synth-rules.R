#' Rules and structure in a synthetic cohort
#'
#' The `rules` argument of [synthesize()] and [synthesizer()] takes one rule or a list of them. They
#' hold in every row of every copy, or the call stops and names those that cannot be met. A rule
#' that the real data break gives a warning, and is kept all the same.
#'
#' @section Writing rules:
#' | Rule | Meaning |
#' |---|---|
#' | `~ low <= high`, `~ dose <= 2 * weight` | A condition on visit and baseline columns |
#' | `~ if (arm == "placebo") dose == 0` | A condition on some rows |
#' | `bmi ~ weight / height^2` | A derived column, rounded to its real precision |
#' | `age = c(18, 90)`, `rule_range(age, 18, 90)` | Bounds |
#' | `rule_rising(height)`, `rule_falling(teeth)` | A column that moves one way within a subject |
#' | `rule_absorbing(state, "dead")` | A state that is never left |
#' | `rule_forbid(state, "ill", "well")` | A transition that never happens |
#' | `rule_missing(psa, sex == "f")` | Structural missingness |
#'
#' A rule can also be text, as in `"low <= high"`, or come from [quote()] or [expression()]. It
#' holds in a row where a missing value leaves it undecided.
#'
#' Rules can use arithmetic, comparisons, `&`, `|`, `!`, `%in%`, `is.na()`, `ifelse()`, `cut()`,
#' `pmin()`, `pmax()`, rounding, logarithms and the like. These functions work within a subject:
#' `previous(x)` or `lag(x)` is the latest earlier value that is not missing, and `diff(x)` the
#' change since then; `visit_max(x)`, `visit_min(x)`, `visit_sum(x)` and `visit_mean(x)` sum up all
#' of its visits; `first(x)`, `last(x)`, `cumsum(x)`, `cummax(x)`, `cummin(x)`, `visit_number()` and
#' `visit_count()` are as named. Any part of a rule that names no column is evaluated once, when the
#' model is fitted, so a saved model holds its value and no environment.
#'
#' @section Structure that is found without rules:
#' What holds exactly in the real data is kept, and [summary()][summary.longsynth_model] lists it:
#'
#' * a schedule of visits, kept exactly or give or take a little;
#' * a visit counter, and an age or date that advances with time;
#' * a column that is a copy, recoding, grouping, running total, logarithm, weighted sum or product
#'   of powers of others, after rounding. Columns that a cluster such as a site shares are
#'   recodings of it;
#' * a date's weekday, day, month, year or hour;
#' * a baseline column that is the greatest, least, total or mean value of a subject's visits;
#' * a category that two others settle, such as the treatment by sequence and period;
#' * a column that has one value, or equals another, at certain levels of a third, such as no dose
#'   under placebo;
#' * a number's range and precision at each level of a category that sets its scale, such as a
#'   result by test or a dose by drug;
#' * start and stop times that join up, and other columns that repeat an earlier visit;
#' * an event that is only recorded on a subject's last row;
#' * columns that only rise or fall, absorbing states and one-way transitions;
#' * values that are missing at certain levels of another column, along with it, or wherever it has
#'   a value;
#' * orderings such as `low <= high`.
#'
#' One exception in the data is enough to leave a pattern to the model, except that a range never
#' covers what only a few subjects reach. A pattern that chance could well explain, or that rests on
#' too few subjects, is left too. Declare it if you know that it holds.
#'
#' A category sets a number's scale if one level's median lies far beyond anything that another
#' level's tail could reach: about 8 standard deviations apart for normal values, and less at a
#' sharp edge. Ordinary differences between groups, and trends along ordered levels, do not count.
#' Each such level with at least 10 subjects (and 3 times `min_subjects`) is then treated as a
#' column is. It keeps its few codes, or its precision and the range that several subjects reach.
#' With under 90 subjects (or 30 times `min_subjects`), that range is widened to leave room for its
#' tails, within the whole column's. A number follows one category only. Its precision is left to
#' the model if a rule or an ordering uses it. A baseline value out of range moves to its end.
#'
#' Rows with one time are ordered by any column that rises with time, such as a counter. The order
#' that they came in is used only if a running total or a repeated value shows in no other.
#'
#' @section How rules are kept:
#' Derived columns are left out of the fit and computed after the draw. A value that breaks a rule
#' is drawn again, given all that came before it; only if 40 draws fail is the nearest allowed value
#' taken. A subject who still breaks a rule is drawn again. Rules that use `last()`, `cummax()`,
#' `cummin()`, a summary of all visits, arithmetic on date-times or durations, or functions of text
#' are kept by that last step alone, which is slower and favours short histories.
#'
#' @param column A column's name, with or without quotes.
#' @param min,max The least and greatest values allowed. `NULL` sets no bound.
#' @param strictly Whether the value must change from each visit to the next.
#' @param states Values that, once reached, stay for the rest of a subject's visits.
#' @param from,to No value in `from` is followed by one in `to`.
#' @param when A condition on other columns, under which `column` is missing.
#' @param only Whether `column` is missing under that condition only.
#' @returns A one-sided formula, for the `rules` argument.
#' @references
#' Nowok, B., Raab, G. M. and Dibben, C. (2016). synthpop: bespoke creation of synthetic data in R.
#' *Journal of Statistical Software*, 74(11), 1--26.
#' @examplesIf requireNamespace("survival", quietly = TRUE)
#' real <- survival::pbcseq[c("id", "day", "sex", "bili", "albumin", "stage")]
#' real$ratio <- round(real$bili / real$albumin, 2)
#' real$stage <- ave(real$stage, real$id, FUN = cummax)
#' rules <- list(ratio ~ bili / albumin, rule_rising(stage), rule_range(albumin, min = 1))
#' model <- synthesizer(real, id = "id", time = "day", rules = rules, seed = 1)
#' summary(model)
#' @name rules
NULL

#' @rdname rules
#' @export
rule_range <- function(column, min = NULL, max = NULL) {
  column <- rule_column(rlang::enexpr(column))
  bounds <- list(min = min, max = max)
  for (arg in names(bounds)[!vapply(bounds, is.null, TRUE)]) {
    check_rule_values(bounds[[arg]], arg, single = TRUE)
  }
  sides <- c(
    if (!is.null(min)) call(">=", column, min),
    if (!is.null(max)) call("<=", column, max)
  )
  if (!length(sides) || isTRUE(min > max)) {
    abort_input("Give {.arg min}, {.arg max} or both, the smaller first.", rlang::current_env())
  }
  rule_formula(join_calls("&", sides))
}

#' @rdname rules
#' @export
rule_rising <- function(column, strictly = FALSE) {
  check_flag(strictly)
  column <- rule_column(rlang::enexpr(column))
  rule_formula(one_way_condition(column, TRUE, strictly))
}

#' @rdname rules
#' @export
rule_falling <- function(column, strictly = FALSE) {
  check_flag(strictly)
  column <- rule_column(rlang::enexpr(column))
  rule_formula(one_way_condition(column, FALSE, strictly))
}

#' @rdname rules
#' @export
rule_absorbing <- function(column, states) {
  column <- rule_column(rlang::enexpr(column))
  check_rule_values(states, "states")
  rule_formula(join_calls("&", lapply(as.vector(states), absorbing_condition, column = column)))
}

#' @rdname rules
#' @export
rule_forbid <- function(column, from, to) {
  column <- rule_column(rlang::enexpr(column))
  check_rule_values(from, "from")
  check_rule_values(to, "to")
  rule_formula(forbidden_condition(column, as.vector(from), as.vector(to)))
}

#' @rdname rules
#' @export
rule_missing <- function(column, when, only = FALSE) {
  column <- rule_column(rlang::enexpr(column))
  rlang::check_required(when)
  check_flag(only)
  when <- rlang::enexpr(when)
  if (rlang::is_formula(when)) {
    when <- rlang::f_rhs(when)
  }
  rule_formula(missing_condition(column, when, only), parent.frame())
}

rule_formula <- function(condition, env = baseenv()) rlang::new_formula(NULL, condition, env)

rule_column <- function(column, call = caller_env()) {
  if (rlang::is_missing(column) || !(is.name(column) || rlang::is_string(column))) {
    abort_input("{.arg column} must be the name of one column.", call)
  }
  as.name(column)
}

check_rule_values <- function(x, arg, single = FALSE, call = caller_env()) {
  if (missing(x) || !is.atomic(x) || any(!length(x), anyNA(x), single & length(x) > 1)) {
    abort_input(
      "{.arg {arg}} must be {if (single) 'one value' else 'values'} of the column, not missing.",
      call
    )
  }
}

join_calls <- function(operator, parts) Reduce(function(a, b) call(operator, a, b), parts)

one_way_condition <- function(column, rising, strictly) {
  call(paste0(if (rising) ">" else "<", if (!strictly) "="), column, call("previous", column))
}

absorbing_condition <- function(column, state) {
  bquote(previous(.(column)) != .(state) | .(column) == .(state))
}

forbidden_condition <- function(column, from, to) {
  bquote(!(previous(.(column)) %in% .(from) & .(column) %in% .(to)))
}

implied_condition <- function(holds, when, only) {
  if (only) bquote(.(holds) == (.(when))) else bquote(!(.(when)) | .(holds))
}

missing_condition <- function(column, when, only) {
  implied_condition(call("is.na", column), when, only)
}
