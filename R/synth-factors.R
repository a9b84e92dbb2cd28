# The GCP factors: a few numbers per subject that summarise its values, gaps and missing values.

# In the order of `slice_kind` in src/synth/tensor.h, with the loss that each takes.
slice_kinds <- c(
  score = "gaussian",
  count = "poisson_log",
  indicator = "bernoulli_logit",
  missing = "bernoulli_logit"
)
synthesis_losses <- c("gaussian", "poisson_log", "bernoulli_logit")
max_indicators <- 12L

# The loss for a varying column's values.
default_loss <- function(entry) {
  margin <- entry$margin
  if (!is.null(entry$codec$labels) && entry$type != "ordered factor") {
    return("bernoulli_logit")
  }
  if (length(margin$share) == 2) {
    return("bernoulli_logit")
  }
  is_small_count <- is_count(entry) &&
    margin$lower[1] == 0 &&
    margin$share[1] >= 0.1 &&
    margin_range(margin)[2] <= 100
  if (is_small_count) "poisson_log" else "gaussian"
}

is_count <- function(entry) {
  entry$type %in%
    c("number", "integer") &&
    entry$codec$whole &&
    entry$codec$power == 1 &&
    entry$margin$lower[1] >= 0 &&
    margin_range(entry$margin)[2] > 0
}

# Gives each varying column its `loss`: the one in `loss`, if it is named there.
assign_losses <- function(schema, loss, call) {
  varying <- with_role(schema, "varying")
  for (name in varying) {
    schema[[name]]$loss <- default_loss(schema[[name]])
  }
  for (name in intersect(names(loss), varying)) {
    entry <- schema[[name]]
    allowed <- unique(c(
      entry$loss,
      if (!schema_column(entry)$nominal) "gaussian",
      if (is_count(entry)) "poisson_log"
    ))
    if (!loss[[name]] %in% allowed) {
      abort_input(
        c(
          "{.arg loss} cannot be {.val {loss[[name]]}} for column {.val {name}}.",
          i = "Its values allow {.or {.val {allowed}}}."
        ),
        call
      )
    }
    schema[[name]]$loss <- loss[[name]]
  }
  schema
}

# The slices of one visit column. Each has its mean, and the `weight` of one value. That is a third
# of what would give it unit dispersion, as errors `overlap` over time and between slices; but the
# rarer an event, the nearer it is to independent evidence.
column_slices <- function(index, margin, loss, missing) {
  slices <- function(kind, mean, cell = 0L, weight = 1) {
    n <- length(mean)
    overlap <- if (kind == "indicator") pmin(1, 10 * pmin(mean, 1 - mean)) else rep(1, n)
    list(
      column = rep(index, n),
      kind = rep(kind, n),
      cell = rep_len(cell, n),
      mean = mean,
      overlap = overlap,
      weight = weight / (1 + 2 * overlap)
    )
  }
  n_cells <- length(margin$share)
  values <- if (n_cells == 1) {
    slices("score", numeric())
  } else if (loss == "bernoulli_logit" || n_cells == 2) {
    cells <- if (n_cells == 2) 2L else seq_len(min(n_cells, max_indicators))
    slices("indicator", margin$share[cells], cells - 1L)
  } else if (loss == "poisson_log") {
    mean <- margin_mean(margin)
    slices("count", mean, weight = mean / sum(margin$share * (margin_middles(margin) - mean)^2))
  } else {
    slices("score", 0)
  }
  if (missing > 0) Map(c, values, slices("missing", missing)) else values
}

plan_slices <- function(layout, schema) {
  varying <- c(list(list(loss = "gaussian", missing = 0)), schema[drawing_order(schema)$varying])
  slices <- lapply(seq_along(varying), function(i) {
    index <- layout$n_subject_columns + i - 1L
    column_slices(
      index,
      layout$columns[[index + 1L]]$margin,
      varying[[i]]$loss,
      varying[[i]]$missing
    )
  })
  do.call(Map, c(list(c), slices))
}

slice_codes <- function(slices) match(slices$kind, names(slice_kinds)) - 1L

slice_offsets <- function(slices) {
  offsets <- slices$mean
  for (kind in unique(slices$kind)) {
    own <- slices$kind == kind
    offsets[own] <- loss_makers[[slice_kinds[[kind]]]]()$link(offsets[own])
  }
  offsets
}

# A wide tensor has fewer slots, which bounds its cost.
cohort_tensor <- function(cohort, layout, slices) {
  n_slots <- max(2L, min(8L, 800L %/% length(slices$kind)))
  plan <- list(
    n_slots = n_slots,
    column = slices$column,
    kind = slice_codes(slices),
    cell = slices$cell
  )
  tensor <- .Call(ffi_tensor, layout, cohort, plan, thread_count())
  loss <- unname(slice_kinds[slices$kind])
  losses <- lapply(loss_makers[synthesis_losses], function(make) make())
  # Squared error is twice a log-likelihood.
  one <- slices$weight / ifelse(loss == "gaussian", 2, 1)
  weight <- tensor$count
  for (j in seq_along(one)) {
    weight[, j] <- one[j] *
      weight[, j] *
      (1 + slices$overlap[j]) /
      (1 + weight[, j] * slices$overlap[j])
  }
  dim <- c(length(tensor$start) - 1L, length(loss), n_slots)
  layout <- ragged_layout(dim, cbind(row_owners(tensor$start), tensor$slot + 1L))
  layout$offset <- slice_offsets(slices)
  codes <- match(loss, synthesis_losses)
  with_losses(new_tensor(layout, tensor$value, weight), losses, list(mode = 2L, codes = codes))
}

# Fits the factors that all subjects share. A subject's own are learnt as it is walked
# (src/synth/filter.h).
add_factors <- function(layout, cohorts, schema, rank) {
  slices <- plan_slices(layout, schema)
  factors <- if (length(slices$kind) && !isTRUE(rank == 0)) {
    cohorts$report("Decomposing the tensor")
    fit_factors(cohort_tensor(cohorts$first, layout, slices), rank)
  }
  if (is.null(factors)) {
    return(layout)
  }
  for (own in split(seq_along(slices$column), slices$column)) {
    at <- slices$column[own[1]] + 1L
    is_mask <- slices$kind[own] == "missing"
    layout$columns[[at]]$value_slice <- utils::head(own[!is_mask], 1) - 1L
    layout$columns[[at]]$mask_slice <- own[is_mask] - 1L
  }
  layout$factors <- c(
    lapply(factors, t),
    list(
      rank = ncol(factors$slices),
      kind = slice_codes(slices),
      offset = slice_offsets(slices),
      weight = slices$weight
    )
  )
  layout
}
