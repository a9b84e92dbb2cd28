# Re-expresses a cohort so that its exact structure survives any model, and fits the model to that.
# The model's `structure` then has the `derived` columns' rules in the order they are computed,
# their schema entries as `columns`, the `conditions` to keep, and the `names` of the real columns.
#
# The search sees a random sample of bounded size. Each finder screens a few of its rows, and
# confirms on all of them. The other blocks are then checked (R/synth-structure-blocks.R). Ranges by
# level come last (R/synth-structure-scales.R).

# `fit(cohort, declared)` gives a model.
fit_with_structure <- function(cohort, declared, rules, fit, call, excluded = character()) {
  search <- confirmed_search(cohort, declared, rules, excluded, call)
  if (!length(search$rules)) {
    return(fit(cohort, declared))
  }
  names <- names(cohort$columns)
  derived <- Filter(derives, search$rules)
  names(derived) <- vapply(derived, `[[`, "", "column")
  entries <- derived_entries(cohort, names(derived), declared, call)
  kept <- search$declared
  kept$baseline <- intersect(kept$baseline, names(search$data))
  conditions <- Filter(Negate(derives), search$rules)
  kept$foreseen <- if (any(vapply(conditions, ties_outcome, TRUE, kept))) TRUE
  model <- fit(recast_cohort(cohort, search), kept[lengths(kept) > 0])

  # Nothing can be computed from a column that comes back empty.
  found <- Filter(function(rule) !rule$declared, search$rules)
  used <- unlist(lapply(found, rule_columns))
  lost <- intersect(used, with_role(c(model$schema, entries), "identifier", "empty"))
  lost <- setdiff(c(lost, search$hidden[intersect(lost, names(search$hidden))]), excluded)
  if (any(lost %in% setdiff(names, declared$time))) {
    return(fit_with_structure(cohort, declared, rules, fit, call, c(excluded, lost)))
  }
  model$structure <- list(
    derived = unname(in_computing_order(derived)),
    columns = entries,
    conditions = conditions,
    names = names
  )
  model
}

# Whether a condition relates how follow-up ends to any column but time.
ties_outcome <- function(rule, declared) {
  used <- setdiff(all.vars(rule$expr), declared$time)
  is_outcome <- used %in% c(declared$event, declared$follow_up)
  any(is_outcome) && !all(is_outcome)
}

find_structure <- function(search) {
  finders <- list(
    find_counters,
    find_lags,
    find_calendar_parts,
    find_summaries,
    find_formulas,
    find_recodings,
    find_last_row_events,
    find_clocks,
    find_orderings,
    find_offsets,
    find_one_way_columns,
    find_transitions,
    find_first_values,
    find_equal_levels,
    find_tables,
    find_fixed_levels,
    find_missing_levels,
    find_shared_gaps,
    find_exclusive_columns
  )
  if (length(search$names)) {
    for (find in finders) {
      find(search)
    }
  }
}

derived_entries <- function(cohort, names, declared, call) {
  if (!length(names)) {
    return(list())
  }
  columns <- cohort$columns[c(declared$id, names)]
  fit_schema(capped_blocks(cohort), columns, declared[c("id", "baseline")], call)[-1]
}

in_computing_order <- function(derived) {
  ordered <- list()
  while (length(derived)) {
    ready <- vapply(derived, FUN.VALUE = TRUE, function(rule) {
      !any(setdiff(all.vars(rule$expr), rule$column) %in% names(derived))
    })
    ordered <- c(ordered, derived[ready])
    derived <- derived[!ready]
  }
  ordered
}

# The schema of the real columns, without those that re-expressing them made.
visible_schema <- function(model) {
  kept <- model$structure
  if (is.null(kept)) {
    return(model$schema)
  }
  derived <- lapply(kept$columns[setdiff(names(kept$columns), model$declared$time)], function(x) {
    replace(x, "role", if (is.null(x$margin)) x$role else "derived")
  })
  c(derived, model$schema)[kept$names]
}

# A row for each rule and each piece of structure.
structure_table <- function(model) {
  rules <- c(model$structure$derived, model$structure$conditions)
  rules <- Filter(function(rule) nzchar(rule$text), rules)
  data.frame(
    source = c("found", "declared")[1 + vapply(rules, `[[`, TRUE, "declared")],
    description = vapply(rules, `[[`, "", "text")
  )
}

structure_lines <- function(table) {
  headings <- c(declared = "Rule:", found = "Found in the data, and kept:")
  sprintf("%s %s.", headings[table$source], table$description)
}

# The sentence on a column in summary(), if it is derived.
derivation_text <- function(name, model) {
  for (rule in model$structure$derived) {
    if (rule$column == name) {
      return(paste("Kept exactly:", rule$text))
    }
  }
}
