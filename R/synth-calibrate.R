# Rare events that predict each other feed back, so a small error in each step can grow over a
# history. Where there are many, trial draws set their later steps' intercepts to keep their shares.

calibrate_rare_events <- function(model, rounds = 6L, trial_rows = 3e4) {
  layout <- model$layout
  shares <- vapply(layout$columns, FUN.VALUE = 0, function(column) {
    if (length(column$margin$share) == 2) column$margin$share[2] else NA
  })
  rare <- intersect(varying_places(layout), which(shares < 0.05))
  if (length(rare) < 10) {
    return(model)
  }
  owners <- .Call(ffi_step_columns, layout)
  later <- findInterval(rare, owners)
  # A column's first two steps are for missing and repeated values.
  draws <- owners %in% rare & sequence(tabulate(owners)) > 2
  visits <- layout$clock$visits
  n <- ceiling(trial_rows / sum(visits$share * margin_middles(visits)))
  for (round in seq_len(rounds)) {
    trial <- walk_subjects(model, admit_subjects(model, draw_subjects(model, n)))
    totals <- rowsum(cbind(trial$expected, trial$asked)[draws, ], owners[draws])
    excess <- totals[, 1] - shares[rare] * totals[, 2]
    # Feedback multiplies a change, so only part of it is made.
    ratio <- 1 - excess / (trial$expected[later] + 0.1)
    shifts <- 0.5 * log(pmin(pmax(ratio, 0.5), 2))
    model$steps[later] <- Map(model$steps[later], shifts, f = function(step, shift) {
      step$trend$location[1] <- step$trend$location[1] + shift
      step
    })
  }
  model
}
