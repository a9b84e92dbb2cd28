# A schedule is the planned `time` of each of its places, counted `from_entry` or not, and the
# `spread` of visits around each. Drawn gap by gap, planned visits would drift off it.

schedule_limits <- list(places = 400L, subjects = 300L, strays = 0.05, outliers = 0.12)

# If all visits fall on times that several subjects share.
shared_schedule <- function(time) {
  if (margin_is_discrete(time$margin)) {
    list(time = time$margin$lower, spread = 0 * time$margin$lower, from_entry = FALSE)
  }
}

nearest_place <- function(times, x) findInterval(x, c(-Inf, times[-1] - diff(times) / 2))

# Otherwise, if times since entry fall into clusters that a subject visits once each.
find_schedule <- function(time, name, block, least) {
  if (margin_is_discrete(time$margin)) {
    return(shared_schedule(time))
  }
  n <- length(block$start) - 1L
  block <- block_part(
    block,
    unique(round(seq(1, n, length.out = min(n, schedule_limits$subjects * least))))
  )
  elapsed <- on_grain(since_entry(to_ticks(time$codec, block$column(name)), block$start), time)
  later <- seq_along(elapsed)[-first_rows(block$start)]
  if (length(later) < 20) {
    return(NULL)
  }
  most <- min(schedule_limits$places, 5 + 3 * stats::quantile(diff(block$start), 0.95))
  centres <- cluster_edges(elapsed[later - 1L], elapsed[later], most)
  owners <- row_owners(block$start)[later]
  schedule <- if (length(centres) > 1) settle_places(centres, elapsed[later], owners, time, least)
  if (length(schedule$time) > 1 && keeps_to(schedule, elapsed, later)) schedule
}

# Visits after one cluster's lower edge mostly lead to the next cluster, or to a later one. NULL if
# there are more than `most`.
cluster_edges <- function(from, to, most) {
  in_order <- order(to)
  from <- from[in_order]
  to <- to[in_order]
  edges <- 0
  while (length(edges) <= most) {
    open <- from >= edges[length(edges)] & to > edges[length(edges)]
    from <- from[open]
    to <- to[open]
    if (!length(to)) {
      return(edges)
    }
    # All who leave before the first few arrive are taken to be leaving this cluster.
    # Tied visits leave as they arrive, so there can be none.
    leaving <- max(sum(from < to[min(3, length(to))]), 1)
    edges <- c(edges, to[ceiling(2 * schedule_limits$strays * leaving)])
  }
}

# Moves each centre to the middle of its visits, and drops those that few subjects visit. The
# middle is an average, or a time that most share, and never one subject's own.
settle_places <- function(centres, elapsed, owners, time, least) {
  for (round in 1:4) {
    place <- nearest_place(centres, elapsed)
    visitors <- tabulate(
      place[!duplicated(place + owners * (length(centres) + 1))],
      length(centres)
    )
    kept <- which(visitors >= max(5, least) & seq_along(centres) > 1)
    parts <- split(elapsed, factor(place, kept))
    centres <- c(0, vapply(parts, mean, 0, trim = 0.25, USE.NAMES = FALSE))
  }
  centres <- unique(if (time$codec$whole) round(centres) else on_grain(centres, time))
  place <- nearest_place(centres, elapsed)
  spread <- vapply(seq_along(centres), FUN.VALUE = 0, function(i) {
    away <- abs(elapsed - centres[i])[place == i]
    strayers <- length(unique(owners[place == i][away > 0]))
    if (strayers >= least) signif(mean(away, trim = 0.1 * (mean(away > 0) > 0.3)), 2) else 0
  })
  list(time = centres, spread = spread, from_entry = TRUE)
}

# Times spread evenly would leave 30% of visits as outliers. An even grid that is kept exactly is
# no more than gaps that are whole numbers.
keeps_to <- function(schedule, elapsed, later) {
  place <- nearest_place(schedule$time, elapsed)
  away <- (elapsed - schedule$time[place])[later]
  spacing <- diff(schedule$time)
  room <- c(spacing[1], spacing, spacing[length(spacing)])[place[later] + (away > 0)]
  is_grid <- all(schedule$spread == 0, diff(range(spacing)) <= 1e-9 * spacing[1])
  !is_grid &&
    mean(place[later] == place[later - 1L]) <= schedule_limits$strays &&
    mean(abs(away) > 0.35 * room) <= schedule_limits$outliers
}
