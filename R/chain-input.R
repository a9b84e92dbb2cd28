#' Make a Markov chain
#'
#' Makes a finite Markov chain, and finds its classes and stationary law. Every function that takes
#' a chain also takes a matrix, a table or a sequence, and calls `markov_chain()` on it.
#'
#' Rows must sum to one (a generator's to zero) to within 1e-8, and are then scaled to do so
#' exactly. Memory grows with the number of non-zero entries. The limit is 50 million states.
#'
#' For weights and observed sequences, a state with no way out is made absorbing. A missing value
#' breaks a sequence: no transition is counted into or out of it.
#'
#' @param P One of:
#'   * a square matrix, dense or from the Matrix package, with a row for each state left;
#'   * a [table()] of transition counts;
#'   * a `markovchain` or `ctmc` object from the markovchain package;
#'   * an observed sequence (a factor, or a vector of labels or whole numbers), or a list of them;
#'   * a data frame of observations, with `state`;
#'   * with `type = "weights"`, a data frame of undirected edges: two columns of end points and
#'     perhaps a third of weights.
#' @param type What a matrix holds: `"transition"` probabilities, the rates of a `"generator"` in
#'   continuous time, or `"weights"`, such as a graph's or counts, which are divided by their row's
#'   sum. `"auto"` takes a table as weights, a matrix whose rows sum to zero as a generator, and any
#'   other as transition probabilities.
#' @param target Positive weights, one for each state. `P` is then a proposal, and the result is the
#'   Metropolis-Hastings chain whose stationary law is proportional to `target`.
#' @param log Whether `target` holds logarithms.
#' @param state,id,time For a data frame: the names of the column of states and, if there are any,
#'   of the columns of subjects and of times. Each pair of a subject's successive rows is one step.
#' @returns A `longsynth_chain`, with [print(), summary()][summary.longsynth_chain],
#'   [plot()][plot.longsynth_chain], [simulate()][simulate.longsynth_chain] and
#'   [as.matrix()][summary.longsynth_chain] methods.
#' @seealso [example_chain()], [kernel_chain()] and [lazy_chain()] for other ways to make one;
#'   [mixing_time()], [spectral_gap()], [conductance()] and [mixing_bounds()] to study it;
#'   [mixing_theorems] for the mathematics.
#' @inherit example_chain references
#' @examples
#' weather <- markov_chain(rbind(dry = c(0.9, 0.1), wet = c(0.3, 0.7)))
#' summary(weather)
#'
#' # A Metropolis chain with two modes
#' markov_chain(example_chain("path", 9), target = c(1, 4, 9, 2, 0.1, 2, 9, 4, 1))
#'
#' # The sequences in a cohort
#' visits <- data.frame(id = rep(1:2, each = 4), stage = c(1, 1, 2, 1, 2, 3, 2, 2))
#' as.matrix(markov_chain(visits, state = "stage", id = "id"))
#' @export
markov_chain <- function(
  P, # nolint: object_name_linter.
  type = c("auto", "transition", "generator", "weights"),
  target = NULL,
  log = FALSE,
  state = NULL,
  id = NULL,
  time = NULL
) {
  rlang::check_required(P)
  type <- rlang::arg_match(type)
  check_flag(log)
  call <- environment()
  chain <- if (!is.null(state %||% id %||% time)) {
    cohort_chain(P, state, id, time, call)
  } else if (inherits(P, "longsynth_chain")) {
    as_chain(P)
  } else {
    read_chain(P, type, "P", call)
  }
  if (is.null(target)) {
    return(chain)
  }
  check_per_state(target, chain)
  if (!log && any(target <= 0)) {
    abort_input("{.arg target} must be positive, but element {which(target <= 0)[1]} is not.", call)
  }
  target <- as.double(in_state_order(target, chain))
  moves <- metropolis_moves(chain, if (log) target else base::log(target))
  derived_chain(chain, moves, known = list(proposal = chain))
}

row_sum_tolerance <- 1e-8

metropolis_moves <- function(proposal, log_target) {
  from <- move_sources(proposal)
  to <- move_targets(proposal)
  odds <- exp(pmin(log_target[to] - log_target[from], 700))
  accepted <- pmin(proposal$rate, rates_between(proposal, to, from) * odds)
  each <- seq_len(proposal$n)
  rejected <- proposal$rate - accepted
  gather_moves(
    proposal$n,
    c(from, from, each),
    c(to, from, each),
    c(accepted, rejected, proposal$hold)
  )
}

read_chain <- function(x, type, arg, call) {
  if (isS4(x) && inherits(x, c("markovchain", "ctmc"))) {
    return(markovchain_chain(x, arg, call))
  }
  if (is.data.frame(x)) {
    return(data_frame_chain(x, type, arg, call))
  }
  if (is.null(dim(x))) {
    return(sequence_chain(x, arg, call))
  }
  if (type == "auto" && is.table(x)) {
    type <- "weights"
  }
  entries_chain(with_states(matrix_entries(x, arg, call), x, arg, call), type, arg, call)
}

markovchain_chain <- function(x, arg, call) {
  type <- if (inherits(x, "ctmc")) "generator" else "transition"
  values <- methods::slot(x, if (type == "generator") "generator" else "transitionMatrix")
  read_chain(if (methods::slot(x, "byrow")) values else t(values), type, arg, call)
}

data_frame_chain <- function(x, type, arg, call) {
  if (type == "weights" && ncol(x) %in% 2:3) {
    return(edge_list_chain(x, arg, call))
  }
  if (nrow(x) != ncol(x) || !all(vapply(x, is.numeric, TRUE))) {
    abort_input("{.arg {arg}} is a data frame: name its {.arg state} in {.fn markov_chain}.", call)
  }
  read_chain(as.matrix(x), type, arg, call)
}

matrix_entries <- function(x, arg, call) {
  if (inherits(x, "Matrix")) {
    general <- methods::as(methods::as(x, "dMatrix"), "generalMatrix")
    x <- methods::as(general, "CsparseMatrix")
    return(list(from = x@i + 1L, to = offset_groups(x@p), value = x@x))
  }
  if (!is.matrix(x) || !(is.numeric(x) || is.logical(x))) {
    abort_input("{.arg {arg}} must be a matrix of numbers, not {describe_value(x)}.", call)
  }
  at <- which(if (anyNA(x)) x != 0 | is.na(x) else x != 0) - 1L
  list(from = at %% nrow(x) + 1L, to = at %/% nrow(x) + 1L, value = x[at + 1L])
}

# Columns are matched to rows by name where they can be. A table may lack a row or a column.
with_states <- function(entries, x, arg, call) {
  states <- rownames(x) %||% colnames(x)
  if (anyDuplicated(states)) {
    abort_input("{.arg {arg}} names state {.val {states[duplicated(states)][1]}} twice.", call)
  }
  columns <- if (!identical(colnames(x), states)) colnames(x)
  if (!is.null(columns) && (is.table(x) || (nrow(x) == ncol(x) && setequal(states, columns)))) {
    states <- union(states, columns)
    entries$to <- match(columns, states)[entries$to]
  } else if (nrow(x) != ncol(x)) {
    abort_input("{.arg {arg}} must be square, not {nrow(x)} by {ncol(x)}.", call)
  }
  c(entries, list(n = max(nrow(x), length(states)), states = states))
}

entries_chain <- function(entries, type, arg, call) {
  n <- entries$n
  if (n < 1 || n > max_chain_states) {
    abort_input("{.arg {arg}} must have from 1 to {format_count(max_chain_states)} states.", call)
  }
  reject_rows <- function(rows, problem, hint = NULL) {
    if (length(rows) > 0) {
      row <- state_labels(entries, min(rows))
      row <- if (is.character(row)) encodeString(row, quote = "\"") else row
      abort_input(c("Row {row} of {.arg {arg}} {problem}.", i = hint), call)
    }
  }
  if (!is.finite(sum(as.double(entries$value)))) {
    reject_rows(entries$from[is.na(entries$value)], "has a missing value")
    reject_rows(entries$from[abs(entries$value) > 1e290], "has an infinite or enormous value")
  }
  moves <- gather_moves(n, entries$from, entries$to, entries$value)
  total <- moves$hold + moves$exit
  balanced <- abs(total) <= row_sum_tolerance * moves$exit
  if (type == "auto") {
    type <- if (any(moves$hold < 0 & balanced)) "generator" else "transition"
  }
  if (min(entries$value, 0) < 0) {
    allowed <- type == "generator" & entries$from == entries$to
    reject_rows(entries$from[entries$value < 0 & !allowed], "has a negative entry")
  }
  reject_sums <- function(wrong, wanted, hint = NULL) {
    reject_rows(which(wrong), sprintf("sums to %.10g, not %d", total[wrong][1], wanted), hint)
  }
  if (type == "generator") {
    reject_sums(!balanced, 0)
    return(new_chain(moves, entries$states, continuous = TRUE))
  }
  if (type == "transition") {
    hint <- "For counts or a graph's weights, use {.code markov_chain(type = \"weights\")}."
    reject_sums(abs(total - 1) > row_sum_tolerance, 1, hint)
  }
  moves$hold[total == 0] <- 1
  total[total == 0] <- 1
  new_chain(
    if (max(abs(total - 1)) < 1e-15) moves else scale_moves(moves, 1 / total),
    entries$states
  )
}

edge_list_chain <- function(edges, arg, call) {
  weight <- if (ncol(edges) == 3) edges[[3]] else rep(1, nrow(edges))
  if (!is.numeric(weight) || anyNA(edges)) {
    abort_input("{.arg {arg}} must hold end points and numeric weights, with none missing.", call)
  }
  ends <- observed_states(list(edges[[1]], edges[[2]]), arg, call)
  from <- ends$code[seq_along(weight)]
  to <- ends$code[-seq_along(weight)]
  weight <- c(weight, weight * (from != to))
  weighted_chain(c(from, to), c(to, from), weight, ends$states, arg, call)
}

weighted_chain <- function(from, to, value, states, arg, call) {
  entries <- list(n = length(states), from = from, to = to, value = value, states = states)
  entries_chain(entries, "weights", arg, call)
}
