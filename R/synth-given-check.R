# Checks the `given` argument against a model, and encodes it for R/synth-given.R.

# NULL, or the `values` in the columns' own types, their `codes`, the `places` in the layout of
# those that are drawn, which are `exact`ly matched, which are known only after the visits (`late`),
# and which subjects lie beyond the real range.
check_given <- function(given, model, n, call) {
  if (is.null(given)) {
    return(NULL)
  }
  if (!(is.list(given) || is.atomic(given)) || !rlang::is_named(given)) {
    abort_input(
      c(
        "{.arg given} must be a named list or a data frame, not {describe_value(given)}.",
        i = "For example, {.code given = list(arm = \"placebo\")}."
      ),
      call
    )
  }
  check_unique_names(given, "given", call)
  entries <- given_entries(names(given), model, call)
  if (n == 0 || !all(lengths(given) %in% c(1, n))) {
    abort_input(
      "Each column of {.arg given} must have one value, or one for each of the {n} subjects.",
      call
    )
  }
  values <- Map(labelled_values, as.list(given), model$shell$forms[names(given)])
  values <- Map(given_column, values, entries, names(given), MoreArgs = list(call = call))
  values <- lapply(values, rep, length.out = n)
  codes <- Map(function(entry, x) encode(entry$codec, x, 0:n), entries, values)
  beyond <- Map(entries, codes, f = function(entry, x) {
    !is.na(x) & (x < margin_range(entry$margin)[1] | x > margin_range(entry$margin)[2])
  })
  drawn <- drawing_order(model$schema)$baseline
  computed <- vapply(subject_rules(model$structure$derived, drawn), `[[`, "", "column")
  places <- match(names(given), replace(drawn, drawn %in% computed, NA))
  names(places) <- names(given)
  at_entry <- intersect(names(given), names(entry_columns(model)))
  places[at_entry] <- model$layout$clock$entry + 1L
  list(
    entries = entries,
    values = values,
    codes = codes,
    places = places[!is.na(places)],
    exact = vapply(entries, function(entry) margin_is_discrete(entry$margin), TRUE),
    late = setdiff(names(given), c(drawn, computed, at_entry, with_role(model$schema, "constant"))),
    is_extreme = Reduce(`|`, beyond)
  )
}

# The number of subjects that `given` implies, if any.
given_count <- function(given) {
  if (is.data.frame(given)) {
    nrow(given)
  } else if (any(lengths(given) > 1)) {
    max(lengths(given))
  }
}

given_rows <- function(given, rows) {
  for (part in c("values", "codes")[!is.null(given)]) {
    given[[part]] <- lapply(given[[part]], `[`, rows)
  }
  given$is_extreme <- given$is_extreme[rows]
  given
}

# Columns that repeat the time of the first visit, described as the model draws that time.
entry_columns <- function(model) {
  time <- model$schema[[model$declared$time]]
  first <- call("first", as.name(model$declared$time))
  rules <- Filter(function(rule) identical(rule$expr, first), model$structure$derived)
  entries <- model$structure$columns[vapply(rules, `[[`, "", "column")]
  lapply(Filter(function(entry) entry$type == time$type, entries), function(entry) {
    entry$codec <- time$codec
    entry$margin <- model$layout$columns[[model$layout$clock$entry + 1L]]$margin
    entry
  })
}

given_entries <- function(names, model, call) {
  kept <- model$structure
  visible <- visible_schema(model)
  check_column_names(names, visible, "given", call, several = TRUE)
  drawn <- with_role(model$schema, "baseline", "constant")
  derived <- subject_rules(kept$derived, drawn)
  # One that sums up the visits is met by drawing whole histories, so it must have few values.
  is_coarse <- function(x) x$role == "baseline" && margin_is_discrete(x$margin)
  usable <- c(drawn, vapply(derived, `[[`, "", "column"), names(Filter(is_coarse, kept$columns)))
  at_entry <- entry_columns(model)
  usable <- intersect(names(visible), c(usable, names(at_entry)))
  entries <- c(at_entry, model$schema, kept$columns)[names]
  for (name in names[!names %in% usable | vapply(entries, function(x) is.null(x$margin), TRUE)]) {
    abort_input(
      c(
        "{.arg given} names {.val {name}}, which is not drawn once per subject.",
        i = if (length(usable)) "It can fix {.val {usable}}."
      ),
      call
    )
  }
  for (rule in Filter(function(rule) rule$column %in% names, derived)) {
    inputs <- setdiff(all.vars(rule$expr), c(names, with_role(model$schema, "constant")))
    if (length(inputs) && !margin_is_discrete(entries[[rule$column]]$margin)) {
      abort_input(
        c(
          "{.arg given} names {.val {rule$column}}, which is computed from other columns.",
          i = "Give {.val {inputs}} in its place."
        ),
        call
      )
    }
  }
  entries
}

# A labelled column can be given by its labels.
labelled_values <- function(x, form) {
  labels <- form$attributes[["labels"]]
  if (is_text(x) && all(x %in% names(labels)) && !any(x %in% labels)) {
    x <- unname(labels[as.character(x)])
  }
  x
}

given_column <- function(x, entry, name, call) {
  refuse <- function(problem) {
    abort_input(
      c(
        paste("{.arg given} has", problem, "for column {.val {name}}."),
        i = "The model has, for this {entry$type} column: {describe_values(entry)}."
      ),
      call,
      envir = parent.frame()
    )
  }
  if (!is.atomic(x) || (anyNA(x) && entry$missing == 0)) {
    refuse(if (is.atomic(x)) "a missing value" else "{describe_value(x)}")
  }
  codec <- entry$codec
  if (is.null(codec$labels)) {
    values <- given_numbers(x, entry, name, call)
    if (is.null(values)) {
      refuse("a value of class {.cls {class(x)}}")
    }
    unknown <- !is.na(x) & !is_plausible(values, entry)
  } else {
    values <- decode(codec, match(as.character(x), codec$labels) - 1)
    unknown <- !is.na(x) & is.na(values)
  }
  if (any(unknown)) {
    refuse("{.val {format(x[unknown][1])}}, which too few real subjects have or come near,")
  }
  if (is.null(codec$labels)) restore_type(values, codec$prototype) else values
}

# As plain numbers; NULL for the wrong type.
given_numbers <- function(x, entry, name, call) {
  prototype <- entry$codec$prototype
  if (!is.logical(x)) {
    x <- read_column(x, name, "time", function(x, values) !logical(length(values)), call)$values
  }
  if (inherits(x, "difftime") && entry$type == "duration") {
    return(as.double(x, units = units(prototype)))
  }
  same_kind <- identical(column_type(x), entry$type) || (is.numeric(x) && is.numeric(prototype))
  if (same_kind || all(is.na(x))) as.double(x)
}

# Real subjects lie a little beyond the range that a model keeps, so given ones may too.
is_plausible <- function(x, entry) {
  margin <- entry$margin
  ticks <- to_ticks(entry$codec, x)
  ends <- margin_range(margin)
  fits <- is.finite(x) & (!is.integer(entry$codec$prototype) | x == round(x))
  if (margin_is_discrete(margin) && length(margin$lower) <= 6) {
    return(fits & ticks %in% margin$lower & nearly_equal(from_ticks(entry$codec, ticks), x))
  }
  fits & ticks >= ends[1] - diff(ends) & ticks <= ends[2] + diff(ends)
}
