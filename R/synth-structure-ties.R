# Rows with one time are sorted by their values, which would hide a counter or a running balance.
# They are put in the order that the columns show instead. The order that they came in counts only
# where it alone makes one column add up or repeat another.

with_ties_ordered <- function(cohort, declared) {
  block <- first_subjects(cohort$blocks$first, 100L)
  time <- declared$time
  if (!anyDuplicated(time_groups(block, time))) {
    return(cohort)
  }
  names <- setdiff(names(Filter(Negate(is_category), cohort$columns)), c(declared$id, time))
  x <- vapply(names, function(name) as.double(block$column(name)), double(max(block$start)))
  x <- x[, is.finite(colSums(x)), drop = FALSE]
  later <- block_view(block)$later
  rising <- Filter(function(name) rises_with_time(x[, name], block, time, later), colnames(x))
  orders <- c(0, 1, -1)
  links <- vapply(orders, FUN.VALUE = 0, function(as_given) {
    rows <- tie_order(block, time, rising, as_given)
    sum(lengths(linked_columns(x[rows, , drop = FALSE], later)))
  })
  as_given <- orders[which.max(links)]
  if (length(rising) || as_given != 0) {
    cohort$blocks <- map_blocks(cohort$blocks, function(block, i) {
      block_at(block, block$start, tie_order(block, time, rising, as_given))
    })
  }
  cohort
}

# Numbers the runs of rows with one subject and time.
time_groups <- function(block, time) {
  times <- as.double(block$column(time))
  cumsum(replace(c(TRUE, times[-1] != times[-length(times)]), first_rows(block$start), TRUE))
}

# `as_given` is 1 for the order that the rows came in, and -1 for its reverse.
tie_order <- function(block, time, rising, as_given) {
  keys <- c(
    list(time_groups(block, time)),
    lapply(rising, function(name) as.double(block$column(name))),
    if (as_given != 0) list(as_given * block$origin)
  )
  do.call(order, c(keys, method = "radix"))
}

rises_with_time <- function(x, block, time, later) {
  group <- time_groups(block, time)
  x <- x[order(group, x, method = "radix")]
  steps <- x[later] - x[later - 1L]
  all(steps >= 0) && sum(steps[group[later] != group[later - 1L]] > 0) >= 10
}
