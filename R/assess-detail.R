# How unlikely each person's record is to recur by chance.

# Minus the log chance of each person's values. A value is taken to be as likely as the visit's
# number, the value before or the subject's habit makes it.
column_detail <- function(column, people) {
  counted <- counted_values(people, column)
  code <- match(counted$x, counted$x)
  chance <- recurrence_chance(code)
  if (column$role != "baseline") {
    visit <- sequence(diff(people$start))
    before <- replace(c(0L, code[-length(code)]), people$first, 0L) + 1L
    contexts <- c(list(visit, before), habit_contexts(code, visit, people))
    chance <- Reduce(pmax, lapply(contexts, chance_given, code, chance), chance)
  }
  diff(c(0, cumsum(-log(chance)))[run_starts(tabulate(counted$owner, people$n)) + 1L])
}

# In tenths, how often the subject has had the column's usual value so far, if it has one.
habit_contexts <- function(code, visit, people) {
  is_usual <- code == which.max(tabulate(code))
  if (mean(is_usual) > 0.1) {
    so_far <- cumsum(is_usual) - is_usual
    so_far <- so_far - so_far[people$first][people$owner]
    list(1L + as.integer(round(10 * (so_far + 0.5) / visit)))
  }
}

# Each code's share, with Good and Turing's estimate for one that occurs once.
recurrence_chance <- function(code) {
  counts <- tabulate(code)
  once <- min(1, (2 * sum(counts == 2) + 1) / sum(counts == 1))
  replace(counts, counts == 1, once)[code] / length(code)
}

# Each code's share of the other rows in its context, with `prior` as one row more.
chance_given <- function(context, code, prior) {
  both <- vctrs::vec_group_id(vctrs::new_data_frame(list(context = context, code = code)))
  (tabulate(both)[both] - 1 + prior) / tabulate(context)[context]
}
