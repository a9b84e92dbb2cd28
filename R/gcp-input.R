# From the arguments of gcp() to a checked problem.

# ?gcp states these.
gcp_limits <- list(modes = 32L, rank = 1000L, factor_entries = 2.5e8, magnitude = 1e30, array = 5e8)

is_listed <- function(x) inherits(x, c("longsynth_sparse", "longsynth_ragged"))

check_tensor <- function(x, arg, call) {
  if (!is_listed(x) && !(is.array(x) && (is.numeric(x) || is.logical(x)))) {
    abort_input(
      c(
        "{.arg {arg}} must be a numeric array or come from {.fn sparse_tensor} or
         {.fn long_to_tensor}, not {describe_value(x)}.",
        i = if (is.data.frame(x)) "Use {.fn long_to_tensor} for visits, or else {.fn as.matrix}."
      ),
      call
    )
  }
  check_tensor_dim(dim(x), arg, call)
}

check_tensor_dim <- function(dim, arg, call) {
  if (length(dim) < 2 || length(dim) > gcp_limits$modes) {
    abort_input("{.arg {arg}} must have 2 to {gcp_limits$modes} modes, not {length(dim)}.", call)
  }
  if (any(dim == 0)) {
    abort_input("{.arg {arg}} is empty: mode {which.min(dim)} has no rows.", call)
  }
}

check_gcp_rank <- function(rank, dim, call, arg = "rank") {
  check_whole_number(rank, 1, gcp_limits$rank, arg = arg, call = call)
  entries <- rank * sum(as.double(dim))
  if (entries > gcp_limits$factor_entries) {
    abort_input(
      c(
        "At {.arg {arg}} {rank} the factors would hold {format_count(entries)} numbers; the limit is
         {format_count(gcp_limits$factor_entries)}.",
        i = "Lower the rank, or number each mode's rows from 1 without gaps."
      ),
      call
    )
  }
}

# One value per listed cell, from an argument that is shaped as the user gave `x`.
per_cell <- function(values, x, arg, call) {
  shape <- if (is_listed(x)) dim(x$values) %||% length(x$values) else dim(x)
  given <- dim(values) %||% length(values)
  if (!identical(as.double(given), as.double(shape))) {
    abort_input(
      "{.arg {arg}} must have one value per entry: {paste(shape, collapse = ' x ')}, not
       {paste(given, collapse = ' x ')}.",
      call
    )
  }
  if (inherits(x, "longsynth_sparse")) values[x$given] else values
}

checked_weights <- function(weights, x, call) {
  if (is.null(weights)) {
    return(NULL)
  }
  if (!is.numeric(weights) && !is.logical(weights)) {
    abort_input("{.arg weights} must be numbers, not {describe_value(weights)}.", call)
  }
  weight <- per_cell(weights, x, "weights", call)
  most <- gcp_limits$magnitude
  fine <- isTRUE(min(weight, 0) == 0 && max(weight, 0) <= most)
  for (at in if (!fine) which(is.na(weights) | weights < 0 | weights > most)) {
    abort_input(
      c(
        "{.arg weights} must be from 0 to {most}, but element {at} is {weights[at]}.",
        i = "Give a cell weight 0 to leave it out."
      ),
      call
    )
  }
  if (is.double(weight)) weight else as.double(weight)
}

read_tensor <- function(x, weights = NULL, call = NULL) {
  weight <- checked_weights(weights, x, call)
  if (inherits(x, "longsynth_sparse")) {
    new_tensor(sparse_layout(dim(x), x$index), x$values, weight, x$absent == "zero")
  } else if (inherits(x, "longsynth_ragged")) {
    new_tensor(ragged_layout(dim(x), x$index), x$values, weight)
  } else {
    new_tensor(dense_layout(dim(x)), x, weight)
  }
}

# The distinct `losses`, and their `assignment` as R/gcp-tensor.R describes it.
read_losses <- function(loss, loss_by, x, call) {
  if (is.character(loss) && length(dim(loss)) > 1) {
    names <- unique(as.vector(loss))
    codes <- match(per_cell(loss, x, "loss", call), names)
    return(list(losses = lapply(names, as_loss, call), assignment = list(codes = codes)))
  }
  if (inherits(loss, "longsynth_loss") || length(loss) <= 1 || is.function(loss)) {
    single <- if (rlang::is_bare_list(loss, 1)) loss[[1]] else loss
    return(list(losses = list(as_loss(single, call))))
  }
  assignment <- if (length(loss_by) == 1) {
    check_whole_number(loss_by, 1, length(dim(x)), call = call)
    list(mode = as.integer(loss_by), codes = row_losses(loss, loss_by, x, call))
  } else {
    list(codes = entry_losses(loss, per_cell(loss_by, x, "loss_by", call), call))
  }
  distinct_losses(loss, assignment, call)
}

distinct_losses <- function(loss, assignment, call) {
  distinct <- unique(as.list(unname(loss)))
  if (length(distinct) > 255) {
    abort_input("{.arg loss} has {length(distinct)} different losses; the limit is 255.", call)
  }
  same <- vapply(loss, function(one) Position(function(other) identical(one, other), distinct), 1L)
  assignment$codes <- unname(same)[assignment$codes]
  list(losses = lapply(distinct, as_loss, call), assignment = if (length(distinct) > 1) assignment)
}

row_losses <- function(loss, mode, x, call) {
  n <- dim(x)[mode]
  labels <- dimnames(x)[[mode]]
  if (length(loss) != n) {
    abort_input(
      c(
        "{.arg loss} has {length(loss)} losses, but mode {mode} has {n} row{?s}.",
        i = "Give one loss, or one for each row of the mode that {.arg loss_by} names."
      ),
      call
    )
  }
  if (is.null(names(loss)) || is.null(labels)) {
    return(seq_len(n))
  }
  for (label in setdiff(labels, names(loss))) {
    abort_input("{.arg loss} has names, but none for {.val {label}} in mode {mode}.", call)
  }
  match(labels, names(loss))
}

entry_losses <- function(loss, codes, call) {
  if (!is.numeric(codes) || !all(codes %in% seq_along(loss))) {
    abort_input("{.arg loss_by} must give each entry a number from 1 to {length(loss)}.", call)
  }
  as.integer(codes)
}

per_mode <- function(values, n_modes, arg, call, flags = FALSE) {
  fine <- if (flags) is.logical(values) else is.numeric(values)
  if (!fine || !length(values) %in% c(1, n_modes) || !all(is.finite(values) & values >= 0)) {
    abort_input(
      "{.arg {arg}} must be {if (flags) 'TRUE or FALSE' else 'a number from 0 up'}, once or for each
       of the {n_modes} modes, not {describe_value(values)}.",
      call
    )
  }
  rep_len(as.vector(values, if (flags) "logical" else "double"), n_modes)
}

# A bounded loss needs every factor row that its cells touch to be non-negative.
bounded_rows <- function(tensor, nonnegative) {
  bounded <- vapply(tensor$losses, `[[`, TRUE, "bounded")
  lapply(seq_along(tensor$dim), function(mode) {
    if (!nonnegative[mode] && any(bounded) && identical(tensor$assignment$mode, mode)) {
      bounded[tensor$assignment$codes]
    } else if (nonnegative[mode] || any(bounded)) {
      rep(TRUE, tensor$dim[mode])
    }
  })
}

# `spec` holds the arguments of gcp() that say what is minimised.
read_problem <- function(x, spec, call, keep_sparse = FALSE) {
  n_modes <- length(dim(x))
  nonnegative <- per_mode(spec$nonnegative, n_modes, "nonnegative", call, flags = TRUE)
  ridge <- per_mode(spec$ridge, n_modes, "ridge", call)
  smooth <- per_mode(spec$smooth, n_modes, "smooth", call)
  chosen <- read_losses(spec$loss, spec$loss_by, x, call)
  tensor <- with_losses(read_tensor(x, spec$weights, call), chosen$losses, chosen$assignment)
  tensor <- best_storage(tensor, keep_sparse, call)
  checked <- check_cells(tensor, dimnames(x), call)
  bounded <- bounded_rows(tensor, nonnegative)
  new_problem(checked$tensor, ridge, smooth, bounded, checked$surveys)
}

# Whether the loss over the zeros that a tensor does not list has a closed form.
zeros_are_free <- function(tensor) {
  length(tensor$losses) == 1 && has_kernel(tensor$losses[[1]], c("gaussian", "poisson"))
}

needs_sampling <- function(tensor) tensor$absent_zero && !zeros_are_free(tensor)

# A sparse tensor becomes dense when that is small, or hardly larger, and saves sampling.
best_storage <- function(tensor, keep_sparse, call) {
  small <- prod(tensor$dim) <= max(4e6, 4 * listed_cells(tensor))
  mixed <- length(tensor$losses) > 1
  if (!needs_sampling(tensor) || (!mixed && (keep_sparse || !small))) {
    return(tensor)
  }
  if (!small || (mixed && is.null(tensor$assignment$mode))) {
    abort_input(
      c(
        "Several losses need a dense array here, as the absent cells of {.arg x} are zeros.",
        i = "Use one {.arg loss}, or {.code as.array(x)}."
      ),
      call
    )
  }
  fill <- function(values, blank) replace(array(blank, tensor$dim), tensor$index, values)
  weight <- if (!is.null(tensor$weight)) fill(tensor$weight, 1)
  dense <- new_tensor(dense_layout(tensor$dim), fill(tensor$value, 0), weight)
  with_losses(dense, tensor$losses, tensor$assignment)
}
