# Chooses the columns that each column may depend on. In a narrow cohort that is all of them; in a
# wide one, the most strongly associated, so that the cost per cell stays bounded.

max_sources <- c(subject = 24L, visit = 16L)

# Subject columns need none unless the trees draw them.
add_sources <- function(layout, cohort, by_trees = TRUE) {
  n_subject <- layout$n_subject_columns
  visit <- if (length(layout$columns) > n_subject) varying_places(layout)
  is_wide <- n_subject > max_sources[["subject"]] || length(visit) > max_sources[["visit"]]
  strength <- if (is_wide) column_associations(layout, cohort)

  strongest <- function(j, candidates, part, most) {
    if (length(candidates) <= most) {
      return(candidates)
    }
    sort(candidates[order(-strength[[part]][candidates, j])[seq_len(most)]])
  }
  for (j in which(by_trees | seq_along(layout$columns) > n_subject)) {
    for (part in c("value", "mask")) {
      sources <- if (j <= n_subject) {
        strongest(j, seq_len(j - 1L), part, max_sources[["subject"]])
      } else {
        c(
          union(
            strongest(j, seq_len(n_subject), part, max_sources[["subject"]]),
            layout$clock$event + 1L
          ),
          strongest(j, setdiff(visit, j), part, max_sources[["visit"]])
        )
      }
      layout$columns[[j]][[paste0(part, "_sources")]] <- sources - 1L
    }
  }
  layout
}

# For each column's `value` and its `mask`, the largest absolute correlation with each other column,
# on a sample of the visits.
column_associations <- function(layout, cohort, max_visits = 5000L) {
  n_visits <- length(cohort$time)
  rows <- sort(sample.int(n_visits, min(n_visits, max_visits)))
  owners <- findInterval(rows - 1L, cohort$start)
  views <- lapply(seq_along(layout$columns), function(j) {
    column_view(
      layout$columns[[j]],
      cohort$values[[j]][if (j <= layout$n_subject_columns) owners else rows]
    )
  })
  owner <- rep(seq_along(views), vapply(views, ncol, 0L))
  is_mask <- !duplicated(owner, fromLast = TRUE)
  x <- scale(do.call(cbind, views), scale = FALSE)
  x[is.na(x)] <- 0
  size <- sqrt(colSums(x^2))
  informative <- size > 1e-8
  correlation <- matrix(0, ncol(x), ncol(x))
  correlation[informative, informative] <- abs(crossprod(x[, informative, drop = FALSE])) /
    tcrossprod(size[informative])

  by_source <- largest_by_group(correlation, owner)
  list(
    value = t(largest_by_group(t(by_source[, !is_mask, drop = FALSE]), owner[!is_mask])),
    mask = by_source[, is_mask, drop = FALSE]
  )
}

# Mid-ranks, or indicators of the commonest categories; then whether the value is missing.
column_view <- function(column, values) {
  cells <- margin_cells(column$margin, values)
  share <- column$margin$share
  view <- if (column$nominal && length(share) > 2) {
    outer(cells, seq_len(min(4L, length(share))), `==`)
  } else {
    (cumsum(share) - share / 2)[cells]
  }
  cbind(view, is.na(values))
}

largest_by_group <- function(x, group) {
  rows <- lapply(split(seq_along(group), group), function(i) {
    do.call(pmax, asplit(x[i, , drop = FALSE], 1))
  })
  do.call(rbind, rows)
}
