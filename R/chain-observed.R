# Chains estimated from observed sequences.

is_label_vector <- function(x) {
  is.null(dim(x)) &&
    (is.factor(x) ||
      is.character(x) ||
      is.logical(x) ||
      (is.numeric(x) && all(x == round(x), na.rm = TRUE)))
}

# Joins sequences, and codes their values by the states that occur.
observed_states <- function(sequences, arg, call) {
  if (length(sequences) == 0 || !all(vapply(sequences, is_label_vector, TRUE))) {
    abort_input(
      "{.arg {arg}} must be a chain, a matrix, or sequences of labels or whole numbers.",
      call
    )
  }
  if (!all(vapply(sequences, is.factor, TRUE))) {
    sequences <- lapply(sequences, as.vector)
  }
  values <- unlist(sequences, use.names = FALSE)
  states <- sort(unique(values), method = "radix")
  labels <- if (is.numeric(states)) sprintf("%.0f", states) else as.character(states)
  list(code = match(values, states), states = labels)
}

# `follows[i]` says whether value i + 1 continues the sequence of value i.
counted_chain <- function(observed, follows, arg, call) {
  from <- observed$code[-length(observed$code)]
  to <- observed$code[-1]
  counted <- which(follows & !is.na(from) & !is.na(to))
  if (length(counted) == 0) {
    abort_input("{.arg {arg}} holds no transition: no sequence has two values in a row.", call)
  }
  from <- from[counted]
  to <- to[counted]
  seen <- tabulate(c(from, to), length(observed$states)) > 0
  code <- cumsum(seen)
  weighted_chain(code[from], code[to], rep(1, length(from)), observed$states[seen], arg, call)
}

sequence_chain <- function(x, arg, call) {
  sequences <- if (is.list(x)) x else list(x)
  observed <- observed_states(sequences, arg, call)
  counted_chain(observed, diff(rep(seq_along(sequences), lengths(sequences))) == 0, arg, call)
}

cohort_chain <- function(data, state, id, time, call) {
  if (!is.data.frame(data)) {
    abort_input(
      "{.arg P} must be a data frame to have {.arg state}, {.arg id} or {.arg time}.",
      call
    )
  }
  column <- function(name, arg) {
    if (!rlang::is_string(name) || !is.atomic(data[[name]]) || is.null(data[[name]])) {
      abort_input("{.arg {arg}} must name a column of {.arg P}, not {describe_value(name)}.", call)
    }
    if (arg != "state" && anyNA(data[[name]])) {
      abort_input("Column {.val {name}} has a missing value. Drop those rows.", call)
    }
    data[[name]]
  }
  values <- column(state, "state")
  if (!is_label_vector(values)) {
    abort_input("Column {.val {state}} is not categorical. Group it with {.fn cut}.", call)
  }
  subject <- if (is.null(id)) integer(nrow(data)) else column(id, "id")
  subject <- match(subject, subject)
  rows <- order(subject, if (is.null(time)) seq_along(subject) else column(time, "time"))
  counted_chain(observed_states(list(values[rows]), "P", call), diff(subject[rows]) == 0, "P", call)
}
