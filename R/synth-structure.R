# Re-expresses a cohort so that its exact structure survives any model, and fits the model to that.
# The model's `structure` then has the `derived` columns' rules in the order they are computed,
# their schema entries as `columns`, the `conditions` to keep, and the `names` of the real columns.
#
# Each finder screens a sample, and confirms on all rows whatever the sample does not refute.

# `fit(data, declared)` gives a model.
fit_with_structure <- function(data, declared, rules, fit, least, call, excluded = character()) {
  visits <- sort_visits(data, declared$id, declared$time)
  check_visit_counts(visits$counts, declared$id, call, least)
  search <- new_search(data, visits, declared, least, excluded)
  for (rule in rules) {
    adopt_rule(search, rule, call)
  }
  find_structure(search)
  if (!length(search$rules)) {
    return(fit(data, declared))
  }
  derived <- Filter(derives, search$rules)
  names(derived) <- vapply(derived, `[[`, "", "column")
  entries <- derived_entries(data[c(declared$id, names(derived))], visits, declared, least, call)
  kept <- search$declared
  kept$baseline <- intersect(kept$baseline, names(search$data))
  model <- fit(new_frame(search$data, "data.frame", nrow(data)), kept[lengths(kept) > 0])

  # Nothing can be computed from a column that comes back empty.
  found <- Filter(function(rule) !rule$declared, search$rules)
  used <- unlist(lapply(found, function(rule) c(rule$column, all.vars(rule$expr))))
  lost <- intersect(used, with_role(c(model$schema, entries), "identifier", "empty"))
  lost <- setdiff(c(lost, search$hidden[intersect(lost, names(search$hidden))]), excluded)
  if (any(lost %in% setdiff(names(data), declared$time))) {
    return(suppressWarnings(
      fit_with_structure(data, declared, rules, fit, least, call, c(excluded, lost)),
      "longsynth_rule_broken"
    ))
  }
  model$structure <- list(
    derived = unname(in_computing_order(derived)),
    columns = entries,
    conditions = Filter(Negate(derives), search$rules),
    names = names(data)
  )
  model
}

find_structure <- function(search) {
  finders <- list(
    find_counters,
    find_lags,
    find_formulas,
    find_recodings,
    find_last_row_events,
    find_clocks,
    find_orderings,
    find_offsets,
    find_one_way_columns,
    find_transitions,
    find_first_values,
    find_missing_levels,
    find_shared_gaps
  )
  if (length(search$names)) {
    for (find in finders) {
      find(search)
    }
  }
}

derived_entries <- function(data, visits, declared, least, call) {
  if (length(data) == 1) {
    return(list())
  }
  cap <- visit_cap(visits$counts, least)
  blocks <- frame_blocks(data, visits, cap, function(stage) NULL, least = least)
  fit_schema(blocks, data, declared[c("id", "baseline")], call)[-1]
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

with_visible_schema <- function(model) replace(model, "schema", list(visible_schema(model)))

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
