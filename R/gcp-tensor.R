# A tensor as C reads it: a matrix whose `outer` and `inner` sides share out the modes, as
# src/gcp/tensor.h describes. `value` and `weight` hold its listed cells. Where the outer side is a
# list, `index` has a column for each of that side's modes, and is sorted by the last of `outer`.
# With several `losses`, `assignment` has their `codes`, by row of its `mode` or by listed cell.

dense_layout <- function(dim) {
  modes <- seq_along(dim)
  lead <- cumprod(dim)[-length(dim)]
  longer <- pmax(lead, prod(dim) / lead)
  first <- modes <= which.min(longer)
  is_outer <- first == (lead[which.min(longer)] == min(longer))
  list(dim = as.integer(dim), outer = modes[is_outer], inner = modes[!is_outer])
}

# Subject x variable x visit; `index` has subjects and visits.
ragged_layout <- function(dim, index) {
  list(dim = as.integer(dim), outer = c(3L, 1L), inner = 2L, index = index)
}

sparse_layout <- function(dim, index, outer = order(dim)) {
  list(dim = as.integer(dim), outer = outer, inner = integer(), index = index)
}

# The order in which a sparse tensor's cells are listed.
sparse_order <- function(dim, index) order_by(cell_keys(dim, index))

order_by <- function(keys) do.call(order, c(keys, method = "radix"))

# What cells are sorted by: one number each, if it fits an integer.
cell_keys <- function(dim, index) {
  strides <- cumprod(c(1, sort(dim)))[order(order(dim))]
  if (sum(strides * dim) <= .Machine$integer.max) {
    return(list(as.integer(index %*% strides)))
  }
  lapply(rev(order(dim)), function(mode) index[, mode])
}

# The sparse_order() of the cells, and the places in it that the next one has `repeated`.
sorted_cells <- function(dim, index) {
  keys <- cell_keys(dim, index)
  order <- order_by(keys)
  is_distinct <- length(keys) == 1 && !is.unsorted(keys[[1]][order], strictly = TRUE)
  list(order = order, repeated = if (!is_distinct) repeated_cells(index[order, , drop = FALSE]))
}

# The rows of a sorted index that the next one repeats.
repeated_cells <- function(sorted) {
  same <- seq_len(max(nrow(sorted) - 1, 0))
  for (mode in seq_len(ncol(sorted))) {
    same <- same[sorted[same, mode] == sorted[same + 1L, mode]]
  }
  same
}

new_tensor <- function(layout, value, weight = NULL, absent_zero = FALSE) {
  c(layout, list(value = value, weight = weight, absent_zero = absent_zero))
}

listed_cells <- function(tensor) {
  if (is.null(tensor$index)) {
    prod(tensor$dim)
  } else {
    nrow(tensor$index) * prod(tensor$dim[tensor$inner])
  }
}

unlisted_zeros <- function(tensor) tensor$absent_zero * (prod(tensor$dim) - listed_cells(tensor))

# The row of `mode` that each of the listed cells `at` lies in.
cell_rows <- function(tensor, mode, at = seq_len(listed_cells(tensor))) {
  if (is.null(tensor$index)) {
    return(as.integer((at - 1) %/% prod(tensor$dim[seq_len(mode - 1)]) %% tensor$dim[mode] + 1))
  }
  n <- nrow(tensor$index)
  if (mode %in% tensor$inner) {
    return(as.integer((at - 1) %/% n + 1))
  }
  tensor$index[(at - 1) %% n + 1, match(mode, sort(tensor$outer))]
}

# Which loss each of the listed cells `at` has.
cell_losses <- function(tensor, at = seq_len(listed_cells(tensor))) {
  assignment <- tensor$assignment
  if (is.null(assignment)) {
    return(1L)
  }
  assignment$codes[if (is.null(assignment$mode)) at else cell_rows(tensor, assignment$mode, at)]
}

with_losses <- function(tensor, losses, assignment = NULL) {
  tensor$losses <- losses
  tensor$assignment <- assignment
  if (length(losses) == 1) {
    return(tensor)
  }
  mode <- assignment$mode
  tensor$by_outer <- is.null(mode) || mode %in% tensor$outer
  tensor$by_inner <- is.null(mode) || mode %in% tensor$inner
  codes <- assignment$codes
  if (!is.null(mode) && tensor$by_outer && !is.null(tensor$index)) {
    codes <- codes[cell_rows(tensor, mode, seq_len(nrow(tensor$index)))]
  } else if (!is.null(mode)) {
    side <- if (tensor$by_outer) tensor$outer else tensor$inner
    codes <- codes[slice.index(array(0L, tensor$dim[side]), match(mode, side))]
  }
  tensor$choice <- as.raw(codes - 1L)
  tensor
}

# The part of a tensor in the rising `rows` of a mode.
tensor_rows <- function(tensor, mode, rows) {
  dim <- replace(tensor$dim, mode, length(rows))
  if (is.null(tensor$index)) {
    layout <- dense_layout(dim)
    before <- prod(dim[seq_len(mode - 1)])
    starts <- before * (rows - 1)
    slabs <- before * tensor$dim[mode] * (seq_len(prod(dim[-seq_len(mode)])) - 1)
    at <- c(outer(seq_len(before), starts, `+`))
    at <- at + rep(slabs, each = length(at))
  } else {
    layout <- replace(tensor[c("dim", "outer", "inner", "index")], "dim", list(dim))
    kept <- seq_len(nrow(tensor$index))
    if (mode %in% tensor$outer) {
      column <- match(mode, sort(tensor$outer))
      renumbered <- replace(integer(tensor$dim[mode]), rows, seq_along(rows))[tensor$index[,
        column
      ]]
      kept <- which(renumbered > 0)
      layout$index <- tensor$index[kept, , drop = FALSE]
      layout$index[, column] <- renumbered[kept]
    }
    columns <- if (mode %in% tensor$inner) rows else seq_len(prod(dim[tensor$inner]))
    at <- outer(kept, nrow(tensor$index) * (columns - 1), `+`)
  }
  dim(at) <- NULL
  part <- new_tensor(layout, tensor$value[at], tensor$weight[at], tensor$absent_zero)
  part$offset <- if (mode %in% tensor$inner) tensor$offset[rows] else tensor$offset
  assignment <- tensor$assignment
  if (!is.null(assignment) && (assignment$mode %||% mode) == mode) {
    assignment$codes <- assignment$codes[if (is.null(assignment$mode)) at else rows]
  }
  with_losses(part, tensor$losses, assignment)
}

# The model values at a layout's listed cells.
model_values <- function(layout, factors) .Call(ffi_gcp_model, layout, factors, thread_count())

# What the listed cells of each loss hold, as `loss_survey` in src/gcp/loss.h.
survey_tensor <- function(tensor) {
  fields <- c("count", "weight", "sum", "absolute", "squares", "least", "lowest", "highest")
  surveys <- .Call(ffi_gcp_survey, tensor, thread_count())
  lapply(seq_len(ncol(surveys)), function(k) {
    stats::setNames(as.list(surveys[, k]), c(fields, "fractions"))
  })
}

# A weighted sample of cells whose loss estimates that of a sparse tensor with all its zeros.
sample_cells <- function(tensor, cells) {
  plan <- list(cells = cells, stratified = TRUE, seed = draw_seed())
  drawn <- .Call(ffi_gcp_sample, tensor, plan, thread_count())
  sorted <- sparse_order(tensor$dim, drawn$index)
  layout <- sparse_layout(tensor$dim, drawn$index[sorted, , drop = FALSE])
  with_losses(new_tensor(layout, drawn$value[sorted], drawn$weight[sorted]), tensor$losses)
}
