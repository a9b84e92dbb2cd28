# Limits on how a column moves from one value to the next.

# A subject's consecutive values, passing over missing ones, and the `rows` of the later ones.
value_moves <- function(view, x) {
  seen <- which(!is.na(x))
  later <- which(diff(view$owner[seen]) == 0) + 1L
  list(from = x[seen[later - 1L]], to = x[seen[later]], rows = seen[later])
}

find_one_way_columns <- function(search) {
  is_ordered <- vapply(names(search$terms), function(key) is.ordered(search$data[[key]]), TRUE)
  for (name in open_columns(search, search$is_number | is_ordered, !search$is_baseline)) {
    moves <- value_moves(search$some, search$sample[, name])
    if (all(moves$to >= moves$from) || all(moves$to <= moves$from)) {
      adopt_one_way(search, name)
    }
  }
}

adopt_one_way <- function(search, name) {
  x <- term_numbers(search, name)
  moves <- value_moves(search$all, x)
  steps <- moves$to - moves$from
  changes <- moves$rows[steps != 0]
  rising <- all(steps >= 0)
  holds <- all(rising | all(steps <= 0), is.finite(steps), has_subjects(search, changes))
  if (!isTRUE(holds & is_convincing(search, length(changes) * log(2)))) {
    return()
  }
  search$one_way <- c(search$one_way, name)
  text <- paste(name, if (rising) "only rises" else "only falls")
  is_fine <- search$is_number[[name]] & search$distinct[[name]] > 30
  # Steps keep their sizes when they are drawn as such, but are blind to bounds set by others.
  if (any(!is_fine, is.na(x), length(search$related[[name]]) > 0)) {
    strictly <- is_fine && all(steps != 0)
    return(add_condition(search, text, one_way_condition(as.name(name), rising, strictly)))
  }
  step <- add_hidden(search, name, "step", value_steps, tick_of(x), is_baseline = FALSE)
  add_check(search, one_way_condition(as.name(name), rising, FALSE))
  expr <- bquote(.(origin_of(search, name)) + ifelse(.(is_first_visit), 0, cumsum(.(step))))
  add_derived(search, new_rule(text, expr, name))
  add_condition(search, "", missing_condition(step, is_first_visit, TRUE))
}

value_steps <- function(view, name, tick) {
  x <- as.double(view$typed(name))
  moves <- value_moves(view, x)
  steps <- moves$to - moves$from
  replace(x * NA, moves$rows, if (tick > 0) signif(round(steps / tick) * tick, 15) else steps)
}

find_transitions <- function(search) {
  are_states <- search$distinct <= ifelse(search$is_number, 7, max_steps)
  for (name in open_columns(search, are_states, !search$is_baseline)) {
    x <- search$sample[, name]
    states <- unique(x[!is.na(x)])
    counts <- transition_counts(value_moves(search$some, match(x, states)), length(states))
    if (any(counts == 0 & t(counts) > 1)) {
      adopt_transitions(search, name)
    }
  }
}

transition_counts <- function(moves, n) matrix(tabulate(moves$from + n * (moves$to - 1L), n * n), n)

# Were a column as likely to go back as forth, each move one way would be a coin toss.
adopt_transitions <- function(search, name) {
  all <- search$all
  x <- plain_values(all$typed(name))
  states <- sort(unique(x))
  if (length(states) > 2 * max_steps) {
    return()
  }
  codes <- match(x, states)
  moves <- value_moves(all, codes)
  counts <- transition_counts(moves, length(states))
  is_sure <- function(rows) {
    is_convincing(search, length(rows) * log(2)) && has_subjects(search, rows)
  }
  column <- as.name(name)
  arrives <- function(i) moves$to == i & moves$from != i
  for (i in Filter(function(i) is_sure(moves$rows[arrives(i)]), seq_along(states))) {
    state <- states[i]
    if (all(all$is_last[which(codes == i)])) {
      text <- sprintf("no visit follows one at which %s is %s", name, state)
      add_condition(search, text, bquote(.(column) != .(state) | .(is_last_visit)))
    } else if (any(name %in% search$one_way, !has_subjects(search, moves$rows[moves$from == i]))) {
      next
    } else if (sum(counts[i, -i]) == 0) {
      text <- sprintf("%s stays %s once it is (an absorbing state)", name, state)
      add_condition(search, text, absorbing_condition(column, state))
    } else {
      origins <- which(counts[i, ] == 0 & counts[, i] > 0)
      origins <- Filter(function(j) is_sure(moves$rows[arrives(i) & moves$from == j]), origins)
      for (origin in states[origins]) {
        text <- sprintf("%s never goes from %s back to %s", name, state, origin)
        add_condition(search, text, forbidden_condition(column, state, origin))
      }
    }
  }
}
