# The thesis method's two decompositions. Each has the `names` and layout `columns` of its
# variables, its `rank`, the factors of its `subjects`, `variables` and `visits`, and the variables'
# `means`, which stand in at rank 0.

# The gap between visits and the varying columns, less any that has just one value.
decompose_values <- function(model, cohort, losses, rank, control, call) {
  layout <- model$layout
  varying <- drawing_order(model$schema)$varying
  columns <- layout$n_subject_columns + seq_len(1L + length(varying))
  varies <- vapply(layout$columns[columns], function(x) diff(margin_range(x$margin)) > 0, TRUE)
  columns <- columns[varies]
  names <- c(model$declared$time, varying)[varies]
  losses <- c(list(list(name = "gaussian")), losses[varying])[varies]
  loss <- lapply(losses, do.call, what = gcp_loss)
  # One bounded loss makes all the factors non-negative, and those cannot follow centred values.
  may_centre <- !control$nonnegative && !any(vapply(loss, `[[`, TRUE, "bounded"))
  numbers <- Map(tensor_numbers, names, cohort$values[columns], list(model))
  scalings <- Map(number_scaling, numbers, loss, model$schema[names], may_centre)
  slices <- Map(function(x, by) (x - by[["centre"]]) / by[["scale"]], numbers, scalings)
  spec <- list(loss = unname(loss), nonnegative = control$nonnegative, ridge = control$ridge)
  c(
    decompose_slices(slices, cohort$start, rank, spec, layout$min_subjects, call),
    list(names = names, columns = columns, losses = unname(losses), scalings = unname(scalings))
  )
}

decompose_mask <- function(model, cohort, rank, control, call) {
  layout <- model$layout
  varying <- drawing_order(model$schema)$varying
  columns <- layout$n_subject_columns + 1L + seq_along(varying)
  may_miss <- vapply(layout$columns[columns], `[[`, TRUE, "may_miss")
  observed <- lapply(cohort$values[columns[may_miss]], function(x) as.double(!is.na(x)))
  names(observed) <- varying[may_miss]
  spec <- list(ridge = control$ridge)
  mask <- decompose_slices(observed, cohort$start, rank, spec, layout$min_subjects, call)
  cutoffs <- Map(mask_cutoff, reconstruct(mask, mask$subjects, cohort$start), mask$means)
  c(mask, list(names = names(observed), columns = columns[may_miss], cutoffs = unlist(cutoffs)))
}

# The value that this share of `x` reaches. It is rounded, so that it is no one subject's.
mask_cutoff <- function(x, share) {
  around <- pmin(pmax(round((1 - share) * length(x)) + 0:1, 1), length(x))
  floor(1000 * mean(sort(x, partial = around)[around])) / 1000
}

gap_margin <- function(layout) layout$columns[[layout$n_subject_columns + 1L]]$margin

# A column's values in its own units, its codes, or for the time column the gaps' ranks.
tensor_numbers <- function(name, values, model) {
  codec <- model$schema[[name]]$codec
  if (name == model$declared$time) {
    margin_ranks(gap_margin(model$layout), values)
  } else if (is.null(codec$labels)) {
    from_ticks(codec, values)
  } else {
    values
  }
}

# The inverse of tensor_numbers(), to the nearest value that the column can take.
nearest_values <- function(name, numbers, column, model) {
  codec <- model$schema[[name]]$codec
  margin <- column$margin
  if (name == model$declared$time) {
    return(margin_quantiles(margin, numbers))
  }
  ticks <- if (is.null(codec$labels)) numbers / from_ticks(codec, 1) else numbers
  if (margin_is_discrete(margin)) {
    between <- (margin$lower[-1] + margin$lower[-length(margin$lower)]) / 2
    return(margin$lower[findInterval(ticks, between) + 1L])
  }
  held_to_margin(if (margin$whole) round(ticks) else ticks, column)
}

# A column enters the tensor as (x - centre) / scale. Codes count from 0, and in the thesis from 1.
number_scaling <- function(x, loss, entry, may_centre) {
  x <- x[!is.na(x)]
  origin <- if (!is.null(entry$codec$labels) && loss$domain != "binary") -1 else 0
  if (loss$name %in% c("gaussian", "huber") && length(x) > 1 && max(x) > min(x)) {
    # Squares of very large or small numbers would overflow or vanish.
    size <- max(x) - min(x)
    return(c(centre = if (may_centre) mean(x) else origin, scale = size * stats::sd(x / size)))
  }
  c(centre = origin, scale = 1)
}

# `slices` have a value for each visit. `spec` holds arguments for gcp().
decompose_slices <- function(slices, start, rank, spec, least, call) {
  x <- padded_tensor(slices, start, least, call)
  factors <- lapply(dim(x), matrix, data = 0, ncol = 0)
  spec$ridge <- spec$ridge %||% if (anyNA(x)) 0.3 else 0
  fit <- NULL
  if (!all(is.na(x))) {
    fit <- withCallingHandlers(
      shared_components(x, rank %||% elbow_of(x, spec), spec, least),
      longsynth_error = function(error) {
        abort_input("The visits cannot be decomposed with these settings.", call, parent = error)
      }
    )
  }
  if (!is.null(fit)) {
    factors <- lapply(weighted_factors(fit, 3), unname)
  }
  # Subjects' factors get a mean square of 1, which suits the samplers' priors.
  size <- sqrt(nrow(x))
  list(
    rank = ncol(factors[[1]]),
    subjects = factors[[1]] * size,
    variables = factors[[2]],
    visits = factors[[3]] / size,
    means = unname(vapply(slices, function(x) sum(x, na.rm = TRUE) / max(1, sum(!is.na(x))), 0)),
    fit_score = if (!is.null(fit)) gcp_fit_score(fit)
  )
}

# A variable is left out at a visit where fewer than `least` subjects have it.
padded_tensor <- function(slices, start, least, call) {
  counts <- diff(start)
  dim <- c(length(counts), length(slices), max(counts))
  if (prod(dim) > thesis_limits$cells) {
    abort_input(
      c(
        "The padded tensor would have {format_count(prod(dim))} cells; the limit is
         {format_count(thesis_limits$cells)}.",
        i = "Keep only the first visits of each subject, or use {.code method = \"full\"}."
      ),
      call
    )
  }
  x <- array(NA_real_, dim, list(subject = NULL, column = names(slices), visit = NULL))
  owner <- row_owners(start)
  visit <- sequence(counts)
  for (j in seq_along(slices)) {
    shared <- (tabulate(visit[!is.na(slices[[j]])], dim[3]) >= least)[visit]
    x[cbind(owner, j, visit)[shared, , drop = FALSE]] <- slices[[j]][shared]
  }
  x
}

elbow_of <- function(x, spec, max_subjects = 200L) {
  seen <- which(rowSums(!is.na(x)) > 0)
  x <- x[seen[sample.int(length(seen), min(length(seen), max_subjects))], , , drop = FALSE]
  if (sum(!is.na(x)) < 30) {
    return(1)
  }
  ranks <- c(1:4, 6, 8, 12, 16, 22, 30)
  ranks <- ranks[ranks <= max(1, min(nrow(x) / min_subjects, length(x) / max(dim(x))))]
  rlang::inject(gcp_rank(x, ranks, method = "elbow", !!!spec))$rank
}

# A fit whose components each rest on several subjects, or NULL if there is none.
shared_components <- function(x, rank, spec, least) {
  observed <- matrix(!is.na(x), nrow(x))
  # Such a tensor has many optima that are as good as each other, so none is worth a long search.
  # The more components, the more steps each gain a little and change nothing in the copies.
  spec$control <- gcp_control(tolerance = 1e-5 * max(rank, 10), iterations = 200, rescues = 0)
  init <- NULL
  while (rank > 0) {
    fit <- rlang::inject(gcp(x, rank, starts = 1, init = init, !!!spec))
    factors <- weighted_factors(fit)
    kept <- is_shared_component(factors, observed, least)
    if (all(kept)) {
      return(fit)
    }
    init <- lapply(factors, function(factor) factor[, kept, drop = FALSE])
    rank <- sum(kept)
  }
}

# Whether a tenth of what each component adds to the observed cells is left without the few subjects
# to whom it adds most. Otherwise its other factors would trace their histories.
is_shared_component <- function(factors, observed, least) {
  variables <- rep(seq_len(nrow(factors[[2]])), nrow(factors[[3]]))
  visits <- rep(seq_len(nrow(factors[[3]])), each = nrow(factors[[2]]))
  cells <- factors[[2]][variables, , drop = FALSE] * factors[[3]][visits, , drop = FALSE]
  apply(factors[[1]]^2 * (observed %*% cells^2), 2, function(squares) {
    sum(sort(squares, decreasing = TRUE)[least:length(squares)]) >= 0.1 * sum(squares)
  })
}

# The model's value of each variable at each visit of these subjects.
reconstruct <- function(decomposition, subjects, start) {
  counts <- diff(start)
  first <- first_rows(start)
  values <- matrix(decomposition$means, sum(counts), length(decomposition$means), byrow = TRUE)
  for (visit in seq_len(max(counts) * (decomposition$rank > 0))) {
    present <- which(counts >= visit)
    loadings <- t(decomposition$variables) * decomposition$visits[visit, ]
    values[first[present] + visit - 1L, ] <- subjects[present, , drop = FALSE] %*% loadings
  }
  lapply(seq_len(ncol(values)), function(j) values[, j])
}
