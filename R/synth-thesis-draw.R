# One synthetic cohort by the thesis's method: new rows of the subjects' table, multiplied out.
draw_thesis_copy <- function(model, n) {
  layout <- model$layout
  table <- unname(as.list(stats::simulate(model$sampler_fit, n = n)[[1]]))
  own <- seq_len(layout$n_subject_columns)
  baseline <- model$schema[drawing_order(model$schema)$baseline]
  table[seq_along(baseline)] <- Map(baseline, table[seq_along(baseline)], f = function(entry, x) {
    encode(entry$codec, x, 0:n)
  })
  subjects <- place_subjects(model, Map(held_to_margin, table[own], layout$columns[own]))
  factors <- matrix(as.double(unlist(table[-own])), n)
  in_mask <- seq_len(ncol(factors)) <= model$mask$rank

  columns <- rebuild_values(model, factors[, !in_mask, drop = FALSE], subjects$start)
  mask <- reconstruct(model$mask, factors[, in_mask, drop = FALSE], subjects$start)
  for (j in seq_along(mask)) {
    columns[[model$mask$columns[j]]][mask[[j]] < model$mask$cutoffs[j]] <- NA
  }
  visits <- columns[-own]
  visits[[1]] <- times_from_gaps(layout, subjects, visits[[1]])
  decode_cohort(model, subjects, visits)
}

# Subjects whose visits all fit between their `entry` and `end`, which count places if there is a
# schedule.
place_subjects <- function(model, values) {
  layout <- model$layout
  subjects <- admit_subjects(model, values)
  places <- layout$clock$schedule$time
  as_gaps <- function(ticks) if (is.null(places)) ticks else pmax(1, findInterval(ticks, places))
  entry <- as_gaps(subjects$values[[layout$clock$entry + 1L]])
  end <- pmax(entry, as_gaps(subjects$end))
  least_gap <- gap_margin(layout)$lower[1]
  counts <- values[[layout$n_subject_columns]]
  if (least_gap > 0) {
    counts <- pmin(counts, floor((end - entry) / least_gap + 1e-9) + 1)
  }
  list(start = run_starts(as.integer(counts)), values = subjects$values, entry = entry, end = end)
}

# A value at each visit for the layout's columns after the subject's own.
rebuild_values <- function(model, factors, start) {
  layout <- model$layout
  values <- model$values
  columns <- vector("list", length(layout$columns))
  for (j in seq_along(columns)[-seq_len(layout$n_subject_columns)]) {
    columns[[j]] <- rep(layout$columns[[j]]$margin$lower[1], start[length(start)])
  }
  fitted <- reconstruct(values, factors, start)
  for (j in seq_along(fitted)) {
    means <- fitted[[j]]
    if (values$rank > 0) {
      means <- gcp_mean(do.call(gcp_loss, values$losses[[j]]), means)
    }
    numbers <- values$scalings[[j]][["centre"]] + values$scalings[[j]][["scale"]] * means
    at <- values$columns[j]
    columns[[at]] <- nearest_values(values$names[j], numbers, layout$columns[[at]], model)
  }
  columns
}

# Each subject's gaps shrink towards the least gap, by as much as it takes to end in time.
times_from_gaps <- function(layout, subjects, gaps) {
  start <- subjects$start
  owner <- row_owners(start)
  first <- first_rows(start)
  least <- gap_margin(layout)$lower[1]
  entry <- subjects$entry
  end <- subjects$end
  round_down <- if (gap_margin(layout)$whole) floor else identity
  extra <- cumsum(replace(gaps - least, first, 0))
  extra <- extra - extra[first][owner]
  room <- pmax(end - entry - (diff(start) - 1) * least, 0)
  shrink <- pmin(1, room / pmax(extra[start[-1]], 1e-300))
  elapsed <- (sequence(diff(start)) - 1) * least + round_down(extra * shrink[owner])
  times <- pmin(entry[owner] + elapsed, end[owner])
  if (is.null(layout$clock$schedule)) times else layout$clock$schedule$time[times]
}
