# Mixed columns as functions of standard normal "latent" variables (src/copula/rows.h).
#
# A latent column is a few gates and then a margin. A gate is a yes-or-no question with a variable
# of its own: is the value missing; if not, is it the commonest category; if not, the next one.
# The margin settles what the gates leave. A column's variables are independent of each other, so
# its shares come out right whatever their correlations with other columns' variables.

max_category_gates <- 11L

# `columns` are layout columns with their `missing` share, and `values` a sample of their values.
# Categories get gates as long as there are no more than `room` variables in all, and if a trial
# shows that they do better with gates than sharing one variable.
plan_latent <- function(columns, values, room) {
  n_cells <- vapply(columns, function(column) length(column$margin$share), 0L)
  unordered <- vapply(columns, `[[`, TRUE, "nominal") & n_cells > 2
  needed <- length(columns) + sum(vapply(columns, `[[`, 0, "missing") > 0)
  each <- max(0, min(max_category_gates, (room - needed) %/% max(1, sum(unordered))))
  n_gates <- ifelse(unordered, pmin(each, n_cells - 2), 0)
  gated <- arrange_latent(columns, values, n_gates)
  # Gates can tell categories apart in many directions, but none as sharply as one shared variable.
  if (any(n_gates > 0) && length(columns) > 1 && length(latent_owners(gated)) <= 150) {
    misfits <- category_misfits(list(gated, arrange_latent(columns, values, 0)), values)
    n_gates[misfits[[2]] < misfits[[1]]] <- 0
    return(arrange_latent(columns, values, n_gates))
  }
  gated
}

arrange_latent <- function(columns, values, n_gates) {
  latent <- Map(latent_column, columns, n_gates)
  crowded <- which(vapply(latent, function(x) x$nominal && length(x$margin$share) > 2, TRUE))
  if (length(crowded) && length(columns) > 1) {
    scores <- Map(column_scores, latent, values)
    for (j in crowded) {
      margin <- latent[[j]]$margin
      means <- category_means(margin$lower, values[[j]], scores[-j])
      # They line up along the direction in which the other columns tell them apart best.
      weight <- sqrt(margin$share)
      position <- svd(weight * sweep(means, 2, colSums(margin$share * means)), nu = 1, nv = 0)$u
      latent[[j]]$margin <- pick_cells(margin, order(position / weight))
      scores[[j]] <- column_scores(latent[[j]], values[[j]])
    }
  }
  latent
}

trial_rows <- 5000L

# For each plan and column of categories, how far the other columns' mean scores in each category
# are from the real ones, in a trial copy. The scores are those of the first plan.
category_misfits <- function(plans, values) {
  n <- length(values[[1]])
  if (n > trial_rows) {
    values <- lapply(values, `[`, sample.int(n, trial_rows))
  }
  gated <- which(vapply(plans[[1]], function(column) !all(is.na(column$gate_value)), TRUE))
  codes <- lapply(values[gated], function(x) sort(unique(x)))
  means_in <- function(copy) {
    scores <- Map(column_scores, plans[[1]], copy)
    Map(function(j, codes) category_means(codes, copy[[j]], scores[-j]), gated, codes)
  }
  real <- means_in(values)
  counts <- Map(function(x, codes) tabulate(match(x, codes), length(codes)), values[gated], codes)
  lapply(plans, function(latent) {
    correlation <- latent_correlation(latent, new_blocks(1L, function(i) values, identity))
    drawn <- means_in(draw_latent(latent, packed(correlation), trial_rows))
    misfits <- mapply(function(count, a, b) sum(count * (a - b)^2), counts, real, drawn)
    replace(numeric(length(latent)), gated, misfits)
  })
}

# A row for each of the `codes`, and a column for each of the first hundred variables.
category_means <- function(codes, values, scores) {
  cells <- match(values, codes)
  rows <- which(!is.na(cells))
  x <- do.call(cbind, lapply(utils::head(unlist(scores, recursive = FALSE), 100), `[`, rows))
  x[is.na(x)] <- 0
  sums <- matrix(0, length(codes), ncol(x))
  sums[sort(unique(cells[rows])), ] <- rowsum(x, cells[rows])
  sums / pmax(1, tabulate(cells, length(codes)))
}

# Codes are in order of frequency, so the gates take the first.
latent_column <- function(column, n_gates) {
  margin <- column$margin
  gated <- seq_along(margin$share) <= n_gates
  chance <- (margin$share / rev(cumsum(rev(margin$share))))[gated]
  may_miss <- column$missing > 0
  list(
    nominal = column$nominal,
    gate_cut = stats::qnorm(c(column$missing[may_miss], chance), lower.tail = FALSE),
    gate_value = c(NA_real_[may_miss], margin$lower[gated]),
    margin = pick_cells(margin, !gated)
  )
}

pick_cells <- function(margin, cells) {
  new_margin(
    margin$lower[cells],
    margin$upper[cells],
    proportions(margin$share[cells]),
    margin$whole
  )
}

# For each of a column's variables, where it is cut into outcomes.
column_cuts <- function(column) {
  below <- cumsum(column$margin$share)[-length(column$margin$share)]
  c(as.list(column$gate_cut), list(stats::qnorm(pmin.int(below, 1 - 1e-15))))
}

# The variable's mean given each outcome, scaled to unit variance.
outcome_scores <- function(cuts) {
  below <- stats::pnorm(cuts)
  height <- stats::dnorm(cuts)
  share <- c(below, 1) - c(0, below)
  means <- (c(0, height) - c(height, 0)) / pmax.int(share, 1e-300)
  means <- pmin.int(pmax.int(means, c(-Inf, cuts)), c(cuts, Inf))
  if (length(cuts)) means / sqrt(sum(share * means^2)) else 0
}

# For each of a column's variables, the rows' scores: NA where an earlier gate settled the value.
column_scores <- function(column, values) {
  scores <- lapply(column_cuts(column), outcome_scores)
  for (k in seq_along(column$gate_value)) {
    taken <- if (is.na(column$gate_value[k])) is.na(values) else values == column$gate_value[k]
    scores[[k]] <- scores[[k]][taken + 1L]
    values[taken] <- NA
  }
  last <- length(scores)
  in_order <- order(column$margin$lower)
  starts <- c(-Inf, column$margin$lower[in_order][-1])
  scores[[last]] <- scores[[last]][in_order][findInterval(values, starts)]
  scores
}

# The column that each variable belongs to.
latent_owners <- function(latent) {
  rep(seq_along(latent), vapply(latent, function(column) length(column$gate_cut) + 1L, 0L))
}

# `latent` is named after columns of `schema`.
latent_names <- function(latent, schema) {
  names <- Map(latent, names(latent), f = function(column, name) {
    labels <- schema[[name]]$codec$labels
    gates <- ifelse(is.na(column$gate_value), "missing", labels[column$gate_value + 1])
    paste0(name, c(sprintf(": %s", gates), if (all(is.na(column$gate_value))) "" else ": others"))
  })
  make.unique(as.character(unlist(names)))
}

packed <- function(matrix) matrix[upper.tri(matrix, diag = TRUE)]

draw_latent <- function(latent, covariances, n) {
  .Call(ffi_latent_rows, latent, covariances, n, draw_seed(), thread_count())
}

# A table's encoded values, in blocks of rows. The first is a random sample; the others keep their
# order, which is quicker to read.
value_blocks <- function(values, n, report, least = min_subjects) {
  size <- floor(block_rows(length(values)))
  if (n <= size) {
    return(new_blocks(1L, function(i) values, report, least))
  }
  first <- sort(sample.int(n, size))
  rows <- c(first, seq_len(n)[-first])
  new_blocks(ceiling(n / size), report = report, least = least, read = function(i) {
    lapply(values, `[`, rows[seq((i - 1) * size + 1, min(i * size, n))])
  })
}
