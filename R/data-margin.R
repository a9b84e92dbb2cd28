# A margin is a column's distribution as ordered cells, each a `lower`, `upper` and `share`.
# A value that several subjects have is a cell of its own, which keeps codes, rounding habits and
# detection limits. All other values are spread evenly over pieces that hold several subjects each.

max_codes <- 15L
max_atoms <- 400L
max_pieces <- 48L
cells_per_piece <- 8L

new_margin <- function(lower, upper, share, whole) {
  list(lower = as.double(lower), upper = as.double(upper), share = share, whole = whole)
}

code_margin <- function(share) new_margin(seq_along(share) - 1, seq_along(share) - 1, share, TRUE)

margin_range <- function(margin) c(margin$lower[1], margin$upper[length(margin$upper)])

margin_is_discrete <- function(margin) all(margin$lower == margin$upper)

margin_cells <- function(margin, values) pmax(1L, findInterval(values, margin$lower))

margin_middles <- function(margin) (margin$lower + margin$upper) / 2

margin_mean <- function(margin) sum(margin$share * margin_middles(margin))

# The share of the margin below each value, counting half of the value's cell.
margin_ranks <- function(margin, values) {
  (cumsum(margin$share) - margin$share / 2)[margin_cells(margin, values)]
}

margin_quantiles <- function(margin, p) {
  below <- cumsum(margin$share) - margin$share
  cells <- pmax(1L, findInterval(p, below))
  lower <- margin$lower[cells]
  upper <- margin$upper[cells]
  offset <- pmax(p - below[cells], 0) / margin$share[cells] * (upper - lower + margin$whole)
  pmin(lower + if (margin$whole) floor(offset) else offset, upper)
}

# Each block is a list of series. `ranges` has the bounds for each. A few distinct values are
# taken for codes, with nothing between them, unless the series is known to be a count.
fit_margins <- function(blocks, ranges, whole, is_count = FALSE) {
  plans <- Map(plan_cells, blocks$first, ranges, whole, is_count, blocks$least)
  counts <- sum_blocks(blocks, "Counting values", function(block) {
    Map(function(series, plan) count_cells(series, plan$lower)$rows, block, plans)
  })
  Map(finish_margin, plans, counts)
}

# For series that no schema has surveyed. They are never released, so a series with too few
# subjects for a range can stand at `fallback`.
fit_inner_margins <- function(blocks, whole, fallback, is_count = FALSE) {
  surveys <- survey_blocks(blocks, function(block) lapply(block, survey_series, blocks$least))
  ranges <- lapply(surveys, function(x) shared_range(x, blocks$least) %||% rep(fallback, 2))
  fit_margins(blocks, ranges, whole, is_count)
}

plan_cells <- function(series, range, whole, is_count, least) {
  values <- sort.int(unique(series$values), method = "radix")
  tally <- count_cells(series, if (length(values)) values else 0)
  # Even where nothing is protected, a spike among many values takes several subjects.
  enough <- if (least == 1 && length(values) > max_codes) min_subjects else least
  shared <- which(tally$subjects >= enough & values >= range[1] & values <= range[2])
  shared <- shared[utils::head(order(-tally$rows[shared]), max_atoms)]
  atoms <- values[sort(shared)]
  if (least > 1) {
    range <- round_range(range, values, atoms, whole)
  }

  loose <- which(series$values >= range[1] & series$values <= range[2] & !series$values %in% atoms)
  owners <- findInterval(loose - 1L, series$start)
  are_codes <- all(
    !is_count,
    length(values) <= max_codes,
    sum(tally$rows[shared]) >= 0.8 * sum(tally$rows)
  )
  if (range[1] == range[2]) {
    atoms <- range[1]
  }
  if (length(atoms) && any(are_codes, length(unique(owners)) < least, diff(range) == 0)) {
    return(list(lower = atoms, upper = atoms, piece = integer(length(atoms)), whole = whole))
  }
  # Values beyond the range are counted at its ends.
  atoms <- union(atoms, range)
  cut_cells(piece_starts(series$values[loose], owners, range, whole, enough), atoms, range, whole)
}

# An end that is one subject's value moves inwards to a round number. How round follows from the
# spacing of the values near it, which in a skewed column differs vastly between the ends.
round_range <- function(range, values, atoms, whole) {
  inside <- values[values > range[1] & values < range[2]]
  near <- min(length(inside), max(2 * min_subjects, length(inside) %/% 100))
  reach <- if (near) c(inside[near], inside[length(inside) + 1 - near]) else rev(range)
  grain <- 10^floor(log10(pmin(abs(reach - range), diff(range) / 3) / 2))
  rounded <- c(ceiling(range[1] / grain[1]), floor(range[2] / grain[2])) * grain
  rounded <- ifelse(grain > whole, pmin(pmax(rounded, range[1]), range[2]), range)
  c(min(rounded[1], atoms), max(rounded[2], atoms))
}

# Pieces start near quantiles, at numbers that are round for the local spacing.
piece_starts <- function(values, owners, range, whole, least) {
  n_pieces <- min(max_pieces, length(values) %/% (2L * least))
  if (n_pieces < 2) {
    return(range[1])
  }
  in_order <- order(values, method = "radix")
  values <- values[in_order]
  owners <- owners[in_order]
  # Shorter pieces in the tails follow the density as it falls.
  position <- (1 - cospi(seq_len(n_pieces - 1) / n_pieces)) / 2
  breaks <- setdiff(values[ceiling(position * length(values))], range)
  spacing <- diff(c(range[1], breaks, range[2]))
  grain <- pmax(whole, 2^floor(log2(pmin(spacing[-1], spacing[-length(spacing)]) / 2)))
  breaks <- unique(round(breaks / grain) * grain)

  below <- findInterval(breaks, values, left.open = TRUE)
  has_enough <- function(after, last) {
    last > after && length(unique(owners[(after + 1L):min(last, after + 334L * least)])) >= least
  }
  starts <- range[1]
  used <- 0L
  for (i in seq_along(breaks)) {
    if (has_enough(used, below[i]) && has_enough(below[i], length(values))) {
      starts <- c(starts, breaks[i])
      used <- below[i]
    }
  }
  starts
}

# Pieces are cut finer, and around the atoms in them. An atom's `piece` is 0.
cut_cells <- function(starts, atoms, range, whole) {
  widths <- diff(c(starts, range[2]))
  parts <- rep(starts, each = cells_per_piece) +
    rep(widths, each = cells_per_piece) * (seq_len(cells_per_piece) - 1) / cells_per_piece
  after_atoms <- atoms + if (whole) 1 else pmax(abs(atoms) * .Machine$double.eps, 1e-300)
  lower <- sort.int(unique(c(if (whole) round(parts) else parts, atoms, after_atoms)))
  lower <- lower[lower <= range[2]]
  is_atom <- lower %in% atoms
  list(
    lower = lower,
    upper = ifelse(is_atom, lower, c(lower[-1] - whole, range[2])),
    piece = ifelse(is_atom, 0L, findInterval(lower, starts)),
    whole = whole
  )
}

finish_margin <- function(plan, counts) {
  smooth <- plan$piece > 0
  width <- (plan$upper - plan$lower + plan$whole)[smooth]
  piece <- match(plan$piece[smooth], unique(plan$piece[smooth]))
  totals <- rowsum(cbind(counts[smooth], width), piece)
  counts[smooth] <- totals[piece, 1] * width / totals[piece, 2]
  if (sum(counts) == 0) {
    counts <- counts + 1
  }
  kept <- counts > 1e-9 * sum(counts)
  new_margin(plan$lower[kept], plan$upper[kept], counts[kept] / sum(counts[kept]), plan$whole)
}
