# Draws subjects given some of their baseline columns, by any sampler and in any drawing order.
# Categories are met by rejection, which is exact. For numbers, each subject takes the nearest of
# its own candidates, and a regression moves the other columns by the distance that is left. How
# follow-up ends is known only after the visits, so whole histories are rejected for it.

given_limits <- list(candidates = 100, work = 3e5, batch = 5e4, search = 1e6, near = 0.05)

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
  list(
    entries = entries,
    values = values,
    codes = codes,
    places = places[!is.na(places)],
    exact = vapply(entries, function(entry) margin_is_discrete(entry$margin), TRUE),
    late = setdiff(names(given), c(drawn, computed, with_role(model$schema, "constant"))),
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

given_entries <- function(names, model, call) {
  kept <- model$structure
  visible <- visible_schema(model)
  check_column_names(names, visible, "given", call, several = TRUE)
  drawn <- with_role(model$schema, "baseline", "constant")
  derived <- subject_rules(kept$derived, drawn)
  # One that sums up the visits is met by drawing whole histories, so it must have few values.
  is_coarse <- function(x) x$role == "baseline" && margin_is_discrete(x$margin)
  usable <- c(drawn, vapply(derived, `[[`, "", "column"), names(Filter(is_coarse, kept$columns)))
  usable <- intersect(names(visible), usable)
  entries <- c(model$schema, kept$columns)[names]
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

normal_scores <- function(margin, x) stats::qnorm(margin_ranks(margin, x))

# Where subjects stand in the given columns: the `cells` to match, and the `scores` to come near.
given_position <- function(given, codes) {
  margins <- lapply(given$entries, `[[`, "margin")
  cells <- Map(margins, codes, given$exact, f = function(margin, x, exact) {
    ifelse(is.na(x), 0L, if (exact) margin_cells(margin, x) else 1L)
  })
  scores <- Map(normal_scores, margins[!given$exact], codes[!given$exact])
  scores <- matrix(as.double(unlist(scores)), length(codes[[1]]))
  list(cells = vctrs::new_data_frame(cells), scores = replace(scores, is.na(scores), 0))
}

draw_candidates <- function(model, given, size, call) {
  values <- draw_admitted(model, size, call)
  codes <- rlang::set_names(values[given$places], names(given$places))
  others <- setdiff(names(given$values), names(codes))
  columns <- if (length(others)) subject_columns(model, values)
  for (name in others) {
    codes[[name]] <- encode(given$entries[[name]]$codec, columns[[name]], 0:size)
  }
  c(list(values = values), given_position(given, codes[names(given$values)]))
}

# Deals each candidate to one of the `open` subjects with its cells, in turn; NA if there is none.
deal_candidates <- function(candidates, wanted, open) {
  groups <- vctrs::vec_group_loc(vctrs::vec_slice(wanted$cells, open))
  group <- vctrs::vec_match(candidates$cells, groups$key)
  sizes <- lengths(groups$loc)
  turn <- order(order(group))
  open[unlist(groups$loc)[run_starts(sizes)[group] + turn %% sizes[group] + 1L]]
}

draw_given <- function(model, given, call) {
  n <- length(given$is_extreme)
  for (part in c("entries", "values", "codes", "exact")) {
    given[[part]] <- given[[part]][setdiff(names(given[[part]]), given$late)]
  }
  if (!length(given$values)) {
    return(draw_admitted(model, n, call))
  }
  wanted <- given_position(given, given$codes)
  enough <- if (all(given$exact)) 1 else min(given_limits$candidates, 10 + given_limits$work / n)
  best <- list(distance = rep(Inf, n), seen = numeric(n))
  drawn <- 0
  while (any(best$seen < enough) && drawn < given_budget(n, enough, best$seen)) {
    size <- ceiling(min(given_limits$batch, max(500, 2 * n * enough, drawn)))
    candidates <- draw_candidates(model, given, size, call)
    sample <- if (drawn == 0) candidates else sample
    owner <- deal_candidates(candidates, wanted, which(best$seen < enough))
    best$seen <- best$seen + tabulate(owner, n)
    # A combination that the model hardly ever draws takes the nearest that it does.
    unseen <- which(best$seen == 0)
    if (length(unseen)) {
      owner[is.na(owner)] <- rep_len(unseen, sum(is.na(owner)))
    }
    best <- keep_nearest(best, candidates, wanted, owner)
    drawn <- drawn + size
  }
  values <- shift_subjects(model$layout$columns, best, wanted, sample)
  values[given$places] <- given$codes[names(given$places)]
  values
}

# A drawn end of follow-up that is near the given one, and after the last visit, gives way to it.
meet_given_end <- function(model, draft, given) {
  drawn <- draft$subjects$outcomes
  for (name in intersect(model$declared$follow_up, given$late)) {
    entry <- model$schema[[name]]
    wanted <- given$codes[[name]]
    last <- draft$visits[[1]][draft$subjects$start[-1]]
    away <- abs(margin_ranks(entry$margin, drawn[[name]]) - margin_ranks(entry$margin, wanted))
    origin <- tail_origin(entry, model$schema[[model$declared$time]], last)
    near <- which(away <= given_limits$near & origin <= wanted)
    draft$subjects$outcomes[[name]][near] <- wanted[near]
  }
  draft
}

given_budget <- function(n, enough, seen) {
  if (all(seen > 0)) max(given_limits$work, 3 * n * enough) else max(given_limits$search, 200 * n)
}

keep_nearest <- function(best, candidates, wanted, owner) {
  dealt <- which(!is.na(owner))
  owner <- owner[dealt]
  gaps <- candidates$scores[dealt, , drop = FALSE] - wanted$scores[owner, , drop = FALSE]
  misses <- Map(function(a, b) a[dealt] != b[owner], candidates$cells, wanted$cells)
  distance <- rowSums(gaps^2) + 1e3 * Reduce(`+`, misses)
  nearest <- order(distance)
  nearest <- nearest[
    !duplicated(owner[nearest]) & distance[nearest] < best$distance[owner[nearest]]
  ]
  who <- owner[nearest]
  best$distance[who] <- distance[nearest]
  best$scores <- best$scores %||% wanted$scores
  best$scores[who, ] <- candidates$scores[dealt[nearest], ]
  best$values <- best$values %||% lapply(candidates$values, function(x) best$distance * NA)
  best$values <- Map(best$values, candidates$values, f = function(old, new) {
    replace(old, who, new[dealt[nearest]])
  })
  best
}

# Moves each ordered column, on its normal scores, by its regression on the given numbers.
shift_subjects <- function(columns, best, wanted, sample) {
  if (!ncol(wanted$scores)) {
    return(best$values)
  }
  strata <- vctrs::vec_group_id(sample$cells)
  means <- rowsum(sample$scores, strata) / tabulate(strata)
  design <- qr(sample$scores - means[strata, , drop = FALSE])
  gaps <- wanted$scores - best$scores
  Map(columns[seq_along(best$values)], best$values, sample$values, f = function(column, x, seen) {
    margin <- column$margin
    if (column$nominal && length(margin$share) > 2) {
      return(x)
    }
    scores <- normal_scores(margin, seen)
    slopes <- qr.coef(design, replace(scores, is.na(scores), 0)) / max(mean(!is.na(scores)), 0.01)
    cells <- margin_cells(margin, x)
    ranks <- cumsum(margin$share)[cells] - stats::runif(length(x)) * margin$share[cells]
    moved <- stats::qnorm(pmin(pmax(ranks, 0), 1)) + gaps %*% replace(slopes, is.na(slopes), 0)
    margin_quantiles(margin, stats::pnorm(c(moved)))
  })
}
