# Draws both layers from a fitted model, in the layout's columns.

# The subject layer's draws: a list of `n` values for each of the layout's subject columns.
draw_subjects <- function(model, n) {
  subjects <- model[["subjects"]]
  if (!is.null(subjects)) {
    return(draw_latent(subjects$latent, subjects$covariances, n))
  }
  .Call(ffi_draw_subjects, model$layout, model$steps, n, draw_seed(), thread_count())
}

# Draws are stratified within a batch, so batches of like subjects keep chance out of the contrasts
# between groups. Columns with the fewest values are matched first.
batch_order <- function(layout, values) {
  n_cells <- vapply(layout$columns[seq_along(values)], function(x) length(x$margin$share), 0)
  keys <- unname(values[utils::head(order(n_cells), 8)])
  do.call(order, c(keys, method = "radix")) - 1L
}

# The visit layer's draws for these subjects' `values`: the `subjects`, now with their `start` and
# `outcomes`, and the `visits`, as their times and then the varying columns.
draw_visits <- function(model, values, guard = NULL) {
  subjects <- admit_subjects(model, values)
  layout <- model$layout
  guarded <- c(subjects, list(rules = guard, order = batch_order(layout, subjects$values)))
  drawn <- .Call(ffi_draw_visits, layout, model$steps, guarded, draw_seed(), thread_count())
  ending <- layout$clock$ending - layout$n_subject_columns + 1L
  last <- drawn$values[[1]][drawn$start[-1]]
  outcomes <- drawn_outcomes(model, drawn$values[[ending]], drawn$values[ending + 1L][[1]], last)
  list(
    subjects = list(start = drawn$start, values = subjects$values, outcomes = outcomes),
    visits = drawn$values[seq_len(ending - 1L)]
  )
}
