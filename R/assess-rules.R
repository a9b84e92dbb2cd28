# Logical violations: rules that every real subject keeps, and the synthetic subjects who do not.
# A rule is a function that gives the subjects of a cohort who break it.

assess_violations <- function(study) {
  columns <- study$columns[columns_in(study)]
  certain <- certain_rules(study)
  rules <- c(
    certain,
    visit_rules(study),
    unlist(unname(lapply(columns, column_rules, study))),
    order_rules(study)
  )
  broken <- function(rule, cohort) length(unique(rule(cohort)))
  holds <- vapply(rules, broken, 1, study$real) == 0 & !duplicated(names(rules))
  rules <- rules[holds]
  offenders <- lapply(study$copies, function(copy) lapply(rules, function(rule) unique(rule(copy))))
  count <- Reduce(`+`, lapply(offenders, lengths)) / length(offenders)
  sizes <- study_outline(study)$subjects
  share <- count / sizes[["synthetic"]]
  # If the synthetic subjects were real, each offender could as well have been in the real sample.
  evidence <- -count * log10(sizes[["synthetic"]] / sum(sizes)) - log10(max(1, length(rules)))
  evidence[names(rules) %in% names(certain) & count > 0] <- Inf
  status <- grade_status(evidence, c(2, 3.5), share, utility_measures$violations$tolerance)
  status[is.infinite(evidence) & status == "pass"] <- "warn"
  table <- data.frame(
    rule = as.character(names(rules)),
    subjects = count,
    share,
    status,
    row.names = NULL
  )
  table <- table[order(-match(status, verdicts), -share), ]
  anyone <- mapply(
    function(each, copy) length(unique(unlist(each))) / copy$n,
    offenders,
    study$copies
  )
  worst <- if (any(count > 0)) table$rule[1] else NA_character_
  list(
    measures = measure_row("violations", mean(anyone), 0, NA, worst_status(status), worst),
    violations = table[table$subjects > 0, ],
    rules_checked = length(rules)
  )
}

row_rule <- function(breaks) function(cohort) cohort$owner[which(breaks(cohort))]

# These are wrong in any number.
certain_rules <- function(study) {
  time <- study$declared$time
  follow_up <- study$declared$follow_up
  if (is.null(time)) {
    return(list())
  }
  rules <- rlang::set_names(
    list(function(cohort) backward_subjects(cohort, time)),
    sprintf("%s runs forwards from row to row", time)
  )
  if (!is.null(follow_up)) {
    rules[sprintf("%s is at most %s", time, follow_up)] <- list(at_most_rule(time, follow_up))
  }
  rules
}

# The order of rows means nothing in a table that was shuffled or turned upside down.
backward_subjects <- function(cohort, time) {
  steps <- successive_values(cohort$values[[time]][order(cohort$owner, cohort$rows)], cohort)
  moved <- steps$to != steps$from
  is_backward <- (steps$to < steps$from)[moved]
  runs <- rle(cohort$owner[order(cohort$rows)])$values
  is_shuffled <- length(runs) > cohort$n && mean(is_backward) > 0.25
  is_upside_down <- mean(is_backward) > 0.5 && is.unsorted(cohort$id[runs])
  if (any(is_backward) && !is_shuffled && !is_upside_down) steps$owner[moved][is_backward]
}

visit_rules <- function(study) {
  varying <- columns_in(study, "varying")
  c(
    if (!is.null(study$declared$time)) {
      list(
        `no two visits share a time` = row_rule(function(cohort) {
          visit_timing(cohort, study)$gap == 0
        })
      )
    },
    if (length(varying) > 1) {
      list(
        `every visit has a value` = row_rule(function(cohort) {
          Reduce(`&`, lapply(cohort$values[varying], is.na))
        })
      )
    }
  )
}

column_rules <- function(column, study) {
  values <- function(cohort) cohort$values[[column$name]]
  value_rule <- function(breaks) row_rule(function(cohort) breaks(values(cohort)))
  move_rule <- function(breaks) {
    function(cohort) {
      moves <- successive_values(values(cohort), cohort)
      moves$owner[breaks(moves$from, moves$to)]
    }
  }
  rules <- list(`is never missing` = value_rule(is.na))
  if (column$role == "baseline" && !is.null(study$declared$id)) {
    rules$`is constant within a subject` <- row_rule(function(cohort) {
      departs_from_first(values(cohort), cohort)
    })
  }
  if (is.null(column$labels)) {
    rules$`is never negative` <- value_rule(function(x) x < 0)
    rules$`is a whole number` <- value_rule(function(x) x != round(x))
  } else if (length(column$rare) == 0) {
    # Where some categories are rare, another real sample would bring new ones.
    rules$`takes only real categories` <- value_rule(function(x) x > length(column$labels))
  }
  if (column$role == "varying" && is.null(column$labels)) {
    rules$`never falls` <- move_rule(`>`)
    rules$`never rises` <- move_rule(`<`)
  } else if (column$role == "varying") {
    is_forbidden <- forbidden_moves(values(study$real), column$n_common + 1, study$real)
    rules$`makes only real transitions` <- move_rule(is_forbidden)
  }
  rlang::set_names(rules, paste(column$name, names(rules)))
}

# Moves that no real subject makes, though chance alone would have led several to. The last of the
# `n` codes stands for all the rare ones.
forbidden_moves <- function(x, n, real) {
  made <- successive_values(pmin(x, n), real)
  key <- function(from, to) pmin(from, n) + n * (pmin(to, n) - 1)
  expected <- outer(
    subjects_per_code(made$from, made$owner, n),
    tabulate(made$to, n) / length(made$to)
  )
  forbidden <- setdiff(which(expected >= 6), key(made$from, made$to))
  function(from, to) key(from, to) %in% forbidden
}

at_most_rule <- function(low, high) {
  force(low)
  force(high)
  row_rule(function(cohort) cohort$values[[low]] > cohort$values[[high]])
}

# Columns of one kind whose ranges overlap, yet one never exceeds the other. A few rows rule out
# most pairs.
order_rules <- function(study) {
  columns <- Filter(function(column) is.null(column$labels), study$columns[columns_in(study)])
  if (length(columns) < 2) {
    return(NULL)
  }
  values <- study$real$values[names(columns)]
  ends <- vapply(values, range, numeric(2), na.rm = TRUE)
  kind <- vapply(columns, `[[`, "", "kind")
  rows <- round(seq(1, length(study$real$owner), length.out = 100))
  some <- vapply(values, `[`, numeric(100), rows)
  may_hold <- vapply(seq_along(columns), FUN.VALUE = logical(length(columns)), function(high) {
    exceeds <- some > some[, high]
    colSums(exceeds, na.rm = TRUE) == 0 &
      colSums(!is.na(exceeds)) >= 10 &
      kind == kind[high] &
      ends[2, ] > ends[1, high] &
      seq_along(columns) != high
  })
  pairs <- sampled_pairs(which(may_hold, arr.ind = TRUE), names(columns), "is at most")
  rlang::set_names(Map(at_most_rule, pairs$names$first, pairs$names$second), pairs$items)
}
