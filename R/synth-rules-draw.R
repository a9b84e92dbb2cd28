# Draws a copy that keeps to a model's structure. The walk redraws single values; whoever still
# breaks a condition gets new visits here, and after a few tries is replaced.

redraws <- list(
  per_subject = 4L,
  patient = 12L,
  found = 40L,
  stalled = 200L,
  hopeless = 5000L,
  pool = 200000L,
  sifted = 2000L
)

# The `conditions` that a copy must meet, and the `guard` that tests them during the walk.
drawing_rules <- function(model) {
  conditions <- c(model$structure$conditions, promise_conditions(model$structure))
  list(conditions = conditions, guard = if (length(conditions)) compile_rules(model, conditions))
}

# The columns of `n` subjects.
draw_ruled <- function(model, rules, n, given, call) {
  conditions <- rules$conditions
  new_subjects <- function(who) {
    if (is.null(given)) {
      return(draw_admitted(model, length(who), call))
    }
    draw_given(model, given_rows(given, who), call)
  }
  attempt <- function(who, values) {
    draft <- c(list(who = who), draw_visits(model, values, rules$guard))
    draft <- meet_given_end(model, draft, given_rows(given, who))
    draft$columns <- restore_columns(model, draft, given)
    draft$broken <- broken_conditions(conditions, draft, given_rows(given, who))
    draft
  }
  drafts <- draw_until_kept(n, new_subjects, attempt, conditions, length(given$late) > 0, call)
  draft <- if (all(drafts[[1]]$accepted)) drafts[[1]] else join_drafts(drafts)
  columns <- draft$columns %||% restore_columns(model, draft, given)
  if (any(vapply(drafts, function(x) any(x$broken[x$accepted, ]), TRUE))) {
    columns <- clip_derived(columns, model$structure$columns)
  }
  columns
}

# If they are `sifted` for a given ending, each subject has several new candidates in every round.
draw_until_kept <- function(n, new_subjects, attempt, conditions, sifted, call) {
  drafts <- list()
  who <- seq_len(n)
  round <- stalled <- 0L
  while (length(who)) {
    if (sifted) {
      who <- rep(who, ceiling(redraws$sifted / length(who)))
    }
    # Those who fail for long have a fault that new visits cannot mend.
    if (sifted || round %% redraws$per_subject == 0 || round > redraws$patient) {
      values <- new_subjects(who)
    }
    round <- round + 1L
    draft <- attempt(who, values)
    # The last column is for `given`.
    binding <- c(vapply(conditions, `[[`, TRUE, "declared") | round < redraws$found, TRUE)
    failed <- rowSums(draft$broken[, binding, drop = FALSE]) > 0
    stalled <- if (all(failed)) stalled + 1L else 0L
    check_progress(draft, conditions, stalled, !length(drafts), call)
    accepted <- !failed & !duplicated(who * !failed)
    if (any(accepted)) {
      drafts <- c(drafts, list(c(draft, list(accepted = accepted))))
      warn_unkept(condition_texts(conditions)[colSums(draft$broken[accepted, , drop = FALSE]) > 0])
    }
    pending <- !who %in% who[accepted] & !duplicated(who)
    who <- who[pending]
    values <- lapply(values, `[`, pending)
  }
  drafts
}

# Gives up sooner if nobody has been accepted yet.
check_progress <- function(draft, conditions, stalled, none_yet, call) {
  unmet <- colSums(draft$broken) > 0 & c(vapply(conditions, `[[`, TRUE, "declared"), TRUE)
  hopeless <- none_yet && stalled * length(draft$who) >= redraws$hopeless && stalled >= 4
  if (stalled >= redraws$stalled || (hopeless && any(unmet))) {
    abort_unmet(condition_texts(conditions)[unmet], call)
  }
}

condition_texts <- function(conditions) c(vapply(conditions, `[[`, "", "text"), "given")

abort_unmet <- function(texts, call) {
  abort_input(
    c(
      if (identical(texts, "given")) {
        "The values in {.arg given} cannot be met together."
      } else {
        "{cli::qty(texts)}The rule{?s} {.code {texts}} cannot be met."
      },
      i = "Rules must agree with each other and with {.arg given}, and allow values that several
           real subjects have."
    ),
    call
  )
}

warn_unkept <- function(texts) {
  if (length(texts)) {
    cli::cli_warn(
      "Some synthetic subjects could not keep to what holds in the real data: {texts}.",
      class = "longsynth_structure_lost"
    )
  }
}

# What holds of any drawn column must hold of a derived one: its range, its categories, no new gaps.
promise_conditions <- function(structure) {
  promises <- lapply(structure$derived, function(rule) {
    entry <- structure$columns[[rule$column]]
    if (is.null(entry$margin)) {
      return(NULL)
    }
    x <- as.name(rule$column)
    inside <- if (is.null(entry$codec$labels)) {
      ends <- from_ticks(entry$codec, margin_range(entry$margin))
      bquote(as.numeric(.(x)) >= .(ends[1]) & as.numeric(.(x)) <= .(ends[2]))
    }
    text <- sprintf("%s, with values that real subjects share", rule$text)
    lapply(c(inside, if (entry$missing == 0) bquote(!is.na(.(x)))), function(expr) {
      c(new_rule(text, expr, declared = rule$declared), bounds = rule$column)
    })
  })
  unlist(promises, recursive = FALSE)
}

clip_derived <- function(columns, entries) {
  for (name in names(entries)) {
    codec <- entries[[name]]$codec
    if (!is.null(codec$range)) columns[[name]] <- decode(codec, to_ticks(codec, columns[[name]]))
  }
  columns
}

# Rounds and types a derived column, but leaves a value beyond its range for the caller to find.
as_column <- function(values, entry) {
  codec <- entry$codec
  if (is.null(entry$margin)) {
    return(undrawn_column(entry, length(values)))
  }
  if (!is.null(codec$labels)) {
    labels <- as.character(if (is.logical(codec$prototype)) as.logical(values) else values)
    return(decode(codec, match(labels, codec$labels) - 1))
  }
  x <- as.double(values)
  x[!is.finite(x) | (is.integer(codec$prototype) & abs(x) > .Machine$integer.max)] <- NA
  if (codec$whole) {
    ticks <- if (codec$step == 1) round(x, log10(codec$power)) * codec$power else x * codec$power
    x <- from_ticks(codec, round(ticks / codec$step))
  }
  ends <- from_ticks(codec, margin_range(entry$margin))
  for (side in 1:2) {
    x[which(x == ends[side])] <- codec$range[side]
  }
  restore_type(x, codec$prototype)
}

derive_columns <- function(columns, rules, entries, start) {
  scope <- rule_scope(start)
  for (rule in rules) {
    values <- evaluate_rule(rule, function(name) columns[[name]], scope)
    values <- rep(values, length.out = start[length(start)])
    columns[[rule$column]] <- as_column(values, entries[[rule$column]])
  }
  columns
}

# Puts the drawn numbers that are not `given` on their scales, and derives columns by the `rules`.
finish_columns <- function(columns, model, rules, start, given = NULL) {
  entries <- model$structure$columns
  delayedAssign("derived", derive_columns(columns, rules, entries, start))
  for (scales in rev(lapply(model$structure$conditions, `[[`, "scales"))) {
    name <- scales$name
    if (isTRUE(name %in% setdiff(names(columns), given))) {
      key <- (if (scales$key %in% names(entries)) derived else columns)[[scales$key]]
      columns[[name]] <- on_scales(columns[[name]], key, scales, model$schema[[name]]$codec$range)
    }
  }
  derive_columns(columns, rules, entries, start)
}

restore_columns <- function(model, draft, given) {
  columns <- as.list(decode_cohort(model, draft$subjects, draft$visits))
  start <- draft$subjects$start
  for (name in names(given$places)) {
    columns[[name]] <- given$values[[name]][draft$who][row_owners(start)]
  }
  finish_columns(columns, model, model$structure$derived, start, names(given$places))
}

# A subject by condition matrix. Ranges give way to what the user has asked for.
broken_conditions <- function(conditions, draft, given) {
  start <- draft$subjects$start
  scope <- rule_scope(start)
  broken <- matrix(FALSE, length(draft$who), length(conditions) + 1L)
  for (i in seq_along(conditions)) {
    rule <- conditions[[i]]
    holds <- evaluate_rule(rule, function(name) draft$columns[[name]], scope)
    broken[findInterval(which(!holds) - 1L, start), i] <- TRUE
    if (!is.null(given) && !is.null(rule$bounds)) {
      broken[given$is_extreme | rule$bounds %in% names(given$values), i] <- FALSE
    }
  }
  for (name in names(given$values)) {
    differs <- !same_values(draft$columns[[name]][first_rows(start)], given$values[[name]])
    broken[differs, ncol(broken)] <- TRUE
  }
  broken
}

same_values <- function(a, b) is_same(a, b, nearly_equal(plain_values(a), plain_values(b)))

# The accepted subjects of several drafts, in their places.
join_drafts <- function(drafts) {
  gather <- function(part) unlist(lapply(drafts, part), use.names = FALSE)
  join <- function(part, at) lapply(do.call(Map, c(list(c), lapply(drafts, part))), `[`, at)
  accepted <- which(gather(function(x) x$accepted))
  at <- accepted[order(gather(function(x) x$who)[accepted])]
  counts <- gather(function(x) diff(x$subjects$start))
  list(
    who = seq_along(at),
    subjects = list(
      start = run_starts(counts[at]),
      values = join(function(x) x$subjects$values, at),
      outcomes = join(function(x) x$subjects$outcomes, at)
    ),
    visits = join(function(x) x$visits, sequence(counts[at], first_rows(run_starts(counts))[at]))
  )
}

# The rules that need no visits, given these baseline columns.
subject_rules <- function(rules, known) {
  Filter(x = rules, function(rule) {
    settled <- all(all.vars(rule$expr) %in% known) &&
      !any(called_functions(rule$expr) %in% history_names())
    known <<- if (settled) c(known, rule$column) else setdiff(known, rule$column)
    settled
  })
}

# Drawn subjects' baseline columns in the user's types, with those derived from them.
subject_columns <- function(model, values) {
  schema <- model$schema
  n <- length(values[[1]])
  names <- drawing_order(schema)$baseline
  columns <- c(
    Map(function(entry, x) decode(entry$codec, x), schema[names], values[seq_along(names)]),
    lapply(schema[with_role(schema, "constant")], undrawn_column, n)
  )
  rules <- subject_rules(model$structure$derived, names(columns))
  finish_columns(columns, model, rules, 0:n)
}

# Subjects whose baseline columns meet the declared rules.
draw_admitted <- function(model, n, call) {
  values <- draw_subjects(model, n)
  rules <- c(model$structure$derived, model$structure$conditions)
  rules <- subject_rules(
    rules,
    c(drawing_order(model$schema)$baseline, with_role(model$schema, "constant"))
  )
  rules <- Filter(function(rule) rule$declared && !derives(rule), rules)
  if (!length(rules)) {
    return(values)
  }
  admitted <- lapply(values, `[`, 0)
  tried <- 0
  repeat {
    size <- length(values[[1]])
    draft <- list(who = seq_len(size), subjects = list(start = 0:size))
    draft$columns <- subject_columns(model, values)
    broken <- broken_conditions(rules, draft, NULL)
    admitted <- Map(c, admitted, lapply(values, `[`, rowSums(broken) == 0))
    found <- length(admitted[[1]])
    tried <- tried + size
    if (found >= n) {
      return(lapply(admitted, `[`, seq_len(n)))
    }
    if (tried >= redraws$pool * (1 + found / 20)) {
      abort_unmet(condition_texts(rules)[colSums(broken) >= max(colSums(broken)) / 2], call)
    }
    values <- draw_subjects(model, min(ceiling(1.2 * n * tried / (found + 1)), redraws$pool / 4))
  }
}
