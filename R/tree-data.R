# What cart() and boost() share: reading a formula's variables as plain numbers, and turning
# predictions back into the response's type.

# ?cart states these.
tree_limits <- list(rows = 5e7, levels = 65535L, classes = 1000L, magnitude = 1e70)

# Returns the `data` that C takes, and the `frame` that describes them to predict().
learner_data <- function(formula, data, call) {
  if (missing(formula) || !inherits(formula, "formula") || length(formula) != 3) {
    abort_input("{.arg formula} must be a formula with a response, such as {.code y ~ .}.", call)
  }
  check_learner_rows(if (!missing(data)) data, "data", call)
  frame <- list(env = environment(formula), terms = predictor_terms(formula, data, call))
  frame$columns <- names(data)[names(data) %in% all.vars(as.call(c(list, frame$terms)))]
  n <- nrow(data)
  variables <- evaluate_terms(c(formula[[2]], frame$terms), data, frame$env, "data", call)
  y <- variables[[1]]
  variables <- variables[-1]
  # A term such as poly(x, 2) must mean the same on new data.
  for (j in which(vapply(frame$terms, is.call, TRUE))) {
    frame$terms[[j]] <- stats::makepredictcall(variables[[j]], frame$terms[[j]])
  }
  variables <- split_matrices(variables)
  if (is.atomic(y) && anyNA(y)) {
    variables <- lapply(variables, `[`, !is.na(y))
    y <- y[!is.na(y)]
  }
  frame$response <- describe_response(y, deparse1(formula[[2]]), call)
  frame$levels <- lapply(variables, predictor_levels)
  frame$clocks <- vapply(variables, predictor_clock, "")
  frame$dates <- lapply(
    variables[vapply(variables, inherits, TRUE, c("Date", "POSIXct"))],
    prototype_of
  )
  frame$n_rows <- length(y)
  frame$n_dropped <- n - length(y)
  classes <- frame$response$classes
  list(
    frame = frame,
    data = list(
      x = encode_predictors(variables, frame$levels, length(y), call),
      y = if (is.null(classes)) as.double(y) else level_codes(y, classes) - 1,
      n_classes = length(classes)
    )
  )
}

check_learner_rows <- function(data, arg, call) {
  if (!is.data.frame(data)) {
    abort_input("{.arg {arg}} must be a data frame, not {describe_value(data)}.", call)
  }
  if (nrow(data) > tree_limits$rows) {
    abort_input(
      c(
        "{.arg {arg}} has {format_count(nrow(data))} rows; the limit is
         {format_count(tree_limits$rows)}.",
        i = "Use a sample of the rows."
      ),
      call
    )
  }
}

# The right side's variables, by name. `y ~ .` is read directly: terms() takes quadratic time.
predictor_terms <- function(formula, data, call) {
  if (identical(formula[[3]], quote(.))) {
    names <- names(data)[!names(data) %in% all.vars(formula[[2]])]
    check_unique_names(data, "data", call)
    return(lapply(rlang::set_names(names), as.name))
  }
  terms <- stats::terms(formula, data = data)
  if (!is.null(attr(terms, "offset"))) {
    abort_input(c("{.arg formula} cannot have an offset.", i = "Take it from the response."), call)
  }
  factors <- attr(terms, "factors")
  used <- if (length(factors)) setdiff(which(rowSums(factors) > 0), 1)
  variables <- as.list(attr(terms, "variables"))[used + 1]
  rlang::set_names(variables, vapply(variables, deparse1, ""))
}

evaluate_terms <- function(terms, data, env, arg, call) {
  variables <- withCallingHandlers(
    eval(as.call(c(list, terms)), data, env),
    error = function(error) {
      abort_input("The formula cannot be evaluated in {.arg {arg}}.", call, parent = error)
    }
  )
  n <- nrow(data)
  for (j in which(lengths(variables) != n)) {
    if (!is.matrix(variables[[j]]) || nrow(variables[[j]]) != n) {
      abort_input(
        "{.val {deparse1(terms[[j]])}} must have a value for each row of {.arg {arg}}.",
        call
      )
    }
  }
  variables
}

split_matrices <- function(variables) {
  for (name in names(variables)[vapply(variables, is.matrix, TRUE)]) {
    x <- variables[[name]]
    variables[[name]] <- NULL
    variables[paste0(name, seq_len(ncol(x)))] <- lapply(seq_len(ncol(x)), function(j) x[, j])
  }
  variables
}

describe_response <- function(y, name, call) {
  is_class <- is.factor(y) || is.character(y)
  if (!(is_class || is.numeric(y) || is.logical(y)) || NCOL(y) > 1) {
    abort_input(
      "The response {.val {name}} must be numbers, logicals, text or a factor, not
       {describe_value(y)}.",
      call
    )
  }
  if (length(y) == 0) {
    abort_input("{.arg data} has no row with a value of the response {.val {name}}.", call)
  }
  c(name = name, if (is_class) describe_classes(y, name, call) else describe_numbers(y, name, call))
}

# `binary` marks logicals, and numbers that are all 0 or 1.
describe_numbers <- function(y, name, call) {
  if (max(-min(y), max(y)) > tree_limits$magnitude) {
    abort_input(
      "The response {.val {name}} must be finite and at most {tree_limits$magnitude} in size.",
      call
    )
  }
  list(binary = max(y) <= 1 && all(y == 0 | y == 1), logical = is.logical(y))
}

describe_classes <- function(y, name, call) {
  classes <- c(predictor_levels(y))
  if (length(classes) > tree_limits$classes) {
    abort_input(
      c(
        "The response {.val {name}} has {length(classes)} classes; the limit is
         {tree_limits$classes}.",
        i = "Group them, or convert the response to numbers."
      ),
      call
    )
  }
  list(binary = FALSE, classes = classes, ordered = is.ordered(y))
}

# NULL for numbers. An ordered factor's levels are marked, since it is cut like a number.
predictor_levels <- function(x) {
  if (is.factor(x)) {
    if (is.ordered(x)) structure(levels(x), ordered = TRUE) else levels(x)
  } else if (is.character(x)) {
    sort(enc2utf8(unique(x)), method = "radix")
  }
}

level_codes <- function(x, levels) {
  as.double(if (is.factor(x)) match(levels(x), levels)[x] else match(x, levels))
}

encode_predictors <- function(variables, levels, n, call) {
  n_levels <- integer(length(levels))
  for (j in which(!vapply(variables, is_plain_double, TRUE) | lengths(levels) > 0)) {
    variables[[j]] <- encode_predictor(variables[[j]], levels[[j]], names(levels)[j], call)
    n_levels[j] <- if (is.null(attr(levels[[j]], "ordered"))) length(levels[[j]]) else 0L
  }
  list(n_rows = n, columns = variables, n_levels = n_levels)
}

is_plain_double <- function(x) is.double(x) && !is.object(x)

encode_predictor <- function(x, levels, name, call) {
  if (inherits(x, "POSIXlt")) {
    x <- as.POSIXct(x)
  }
  is_text <- is.factor(x) || is.character(x)
  if (!typeof(x) %in% c("double", "integer", "logical", "character")) {
    abort_input(
      c(
        "The predictor {.val {name}} has class {.cls {class(x)}}, which cannot be split.",
        i = "Drop it, or convert it to numbers, dates, logicals, text or a factor."
      ),
      call
    )
  }
  if (is_text && is.null(levels) && !all(is.na(x))) {
    abort_input("The predictor {.val {name}} must be numbers, as it was in fitting.", call)
  }
  if (length(levels) > tree_limits$levels) {
    abort_input(
      c(
        "The predictor {.val {name}} has {format_count(length(levels))} levels; the limit is
         {format_count(tree_limits$levels)}.",
        i = "Group them, or leave it out if it only names the rows."
      ),
      call
    )
  }
  if (is.null(levels)) as.double(x) else level_codes(x, levels)
}

new_predictors <- function(frame, newdata, call) {
  check_learner_rows(newdata, "newdata", call)
  absent <- setdiff(frame$columns, names(newdata))
  if (length(absent)) {
    abort_input("{.arg newdata} lacks the column{?s} {.val {absent}}.", call)
  }
  variables <- split_matrices(evaluate_terms(frame$terms, newdata, frame$env, "newdata", call))
  if (length(variables) != length(frame$levels)) {
    abort_input("{.arg newdata} must have matrix columns as wide as those in fitting.", call)
  }
  for (j in which(vapply(variables, predictor_clock, "") != frame$clocks)) {
    variables[[j]] <- on_clock(variables[[j]], frame$clocks[[j]], names(variables)[j], call)
  }
  encode_predictors(variables, frame$levels, nrow(newdata), call)
}

# What a predictor's numbers count, if they are times.
predictor_clock <- function(x) {
  if (!is.object(x)) {
    return("")
  }
  if (inherits(x, "difftime")) {
    return(units(x))
  }
  if (inherits(x, "Date")) {
    "dates"
  } else if (inherits(x, "POSIXt")) {
    "date-times"
  } else {
    ""
  }
}

on_clock <- function(x, clock, name, call) {
  is_duration <- !clock %in% c("", "dates", "date-times")
  if (is_duration && inherits(x, "difftime")) {
    return(as.double(x, units = clock))
  }
  if (!all(is.na(x))) {
    plain <- if (nzchar(clock)) clock else "plain values, not times"
    wanted <- if (is_duration) "durations" else plain
    abort_input(paste0("The predictor {.val {name}} must be ", wanted, ", as in fitting."), call)
  }
  x
}

# `means` are numbers, or for classes a matrix of probabilities.
present_prediction <- function(response, means, type, call) {
  if (is.null(response$classes)) {
    if (type == "response") {
      return(means)
    }
    if (!response$binary) {
      abort_input(
        "{.arg type} cannot be {.val {type}}, since {.val {response$name}} is numbers.",
        call
      )
    }
    outcomes <- if (response$logical) c(FALSE, TRUE) else c(0, 1)
    if (type == "class") {
      return(outcomes[1 + (means > 0.5)])
    }
    return(matrix(c(1 - means, means), ncol = 2, dimnames = list(NULL, outcomes)))
  }
  if (type == "prob") {
    return(structure(means, dimnames = list(NULL, response$classes)))
  }
  as_classes(response, max.col(means, ties.method = "first"))
}

as_classes <- function(response, codes) {
  structure(codes, levels = response$classes, class = c(if (response$ordered) "ordered", "factor"))
}

# Numbered from 0, as equal in size as can be, and sharing out each stratum evenly.
assign_folds <- function(n, folds, strata = NULL) {
  rows <- sample.int(n)
  if (!is.null(strata)) {
    rows <- rows[order(strata[rows], method = "radix")]
  }
  replace(integer(n), rows, rep_len(seq_len(folds) - 1L, n))
}
