# Draws subjects given some of their baseline columns, by any sampler and in any drawing order.
# Categories are met by rejection, which is exact. For numbers, each subject takes the nearest of
# its own candidates, and a regression moves the other columns by the distance that is left. How
# follow-up ends is known only after the visits, so whole histories are rejected for it.

given_limits <- list(candidates = 100, work = 3e5, batch = 5e4, search = 1e6, near = 0.05)

normal_scores <- function(margin, x) stats::qnorm(margin_ranks(margin, x))

# Where subjects stand in the given columns: the `cells` to match, and the `scores` to come near.
given_position <- function(given, codes) {
  margins <- lapply(given$entries, `[[`, "margin")
  cells <- Map(margins, codes, given$exact, f = function(margin, x, exact) {
    ifelse(is.na(x), 0L, if (exact) margin_cells(margin, x) else 1L)
  })
  scores <- Map(normal_scores, margins[!given$exact], codes[!given$exact])
  scores <- matrix(as.double(unlist(scores)), length(codes[[1]]))
  list(cells = vctrs::new_data_frame(cells), scores = replace(scores, is.na(scores), 0))
}

draw_candidates <- function(model, given, size, call) {
  values <- draw_admitted(model, size, call)
  codes <- rlang::set_names(values[given$places], names(given$places))
  others <- setdiff(names(given$values), names(codes))
  columns <- if (length(others)) subject_columns(model, values)
  for (name in others) {
    codes[[name]] <- encode(given$entries[[name]]$codec, columns[[name]], 0:size)
  }
  c(list(values = values), given_position(given, codes[names(given$values)]))
}

# Deals each candidate to one of the `open` subjects with its cells, in turn; NA if there is none.
deal_candidates <- function(candidates, wanted, open) {
  groups <- vctrs::vec_group_loc(vctrs::vec_slice(wanted$cells, open))
  group <- vctrs::vec_match(candidates$cells, groups$key)
  sizes <- lengths(groups$loc)
  turn <- order(order(group))
  open[unlist(groups$loc)[run_starts(sizes)[group] + turn %% sizes[group] + 1L]]
}

draw_given <- function(model, given, call) {
  n <- length(given$is_extreme)
  for (part in c("entries", "values", "codes", "exact")) {
    given[[part]] <- given[[part]][setdiff(names(given[[part]]), given$late)]
  }
  if (!length(given$values)) {
    return(draw_admitted(model, n, call))
  }
  wanted <- given_position(given, given$codes)
  enough <- if (all(given$exact)) 1 else min(given_limits$candidates, 10 + given_limits$work / n)
  best <- list(distance = rep(Inf, n), seen = numeric(n))
  drawn <- 0
  while (any(best$seen < enough) && drawn < given_budget(n, enough, best$seen)) {
    size <- ceiling(min(given_limits$batch, max(500, 2 * n * enough, drawn)))
    candidates <- draw_candidates(model, given, size, call)
    sample <- if (drawn == 0) candidates else sample
    owner <- deal_candidates(candidates, wanted, which(best$seen < enough))
    best$seen <- best$seen + tabulate(owner, n)
    # A combination that the model hardly ever draws takes the nearest that it does.
    unseen <- which(best$seen == 0)
    if (length(unseen)) {
      owner[is.na(owner)] <- rep_len(unseen, sum(is.na(owner)))
    }
    best <- keep_nearest(best, candidates, wanted, owner)
    drawn <- drawn + size
  }
  values <- shift_subjects(model$layout$columns, best, wanted, sample)
  values[given$places] <- given$codes[names(given$places)]
  values
}

# A drawn end of follow-up that is near the given one, and after the last visit, gives way to it.
meet_given_end <- function(model, draft, given) {
  drawn <- draft$subjects$outcomes
  for (name in intersect(model$declared$follow_up, given$late)) {
    entry <- model$schema[[name]]
    wanted <- given$codes[[name]]
    last <- draft$visits[[1]][draft$subjects$start[-1]]
    away <- abs(margin_ranks(entry$margin, drawn[[name]]) - margin_ranks(entry$margin, wanted))
    origin <- tail_origin(entry, model$schema[[model$declared$time]], last)
    near <- which(away <= given_limits$near & origin <= wanted)
    draft$subjects$outcomes[[name]][near] <- wanted[near]
  }
  draft
}

given_budget <- function(n, enough, seen) {
  if (all(seen > 0)) max(given_limits$work, 3 * n * enough) else max(given_limits$search, 200 * n)
}

keep_nearest <- function(best, candidates, wanted, owner) {
  dealt <- which(!is.na(owner))
  owner <- owner[dealt]
  gaps <- candidates$scores[dealt, , drop = FALSE] - wanted$scores[owner, , drop = FALSE]
  misses <- Map(function(a, b) a[dealt] != b[owner], candidates$cells, wanted$cells)
  distance <- rowSums(gaps^2) + 1e3 * Reduce(`+`, misses)
  nearest <- order(distance)
  nearest <- nearest[
    !duplicated(owner[nearest]) & distance[nearest] < best$distance[owner[nearest]]
  ]
  who <- owner[nearest]
  best$distance[who] <- distance[nearest]
  best$scores <- best$scores %||% wanted$scores
  best$scores[who, ] <- candidates$scores[dealt[nearest], ]
  best$values <- best$values %||% lapply(candidates$values, function(x) best$distance * NA)
  best$values <- Map(best$values, candidates$values, f = function(old, new) {
    replace(old, who, new[dealt[nearest]])
  })
  best
}

# Moves each ordered column, on its normal scores, by its regression on the given numbers.
shift_subjects <- function(columns, best, wanted, sample) {
  if (!ncol(wanted$scores)) {
    return(best$values)
  }
  strata <- vctrs::vec_group_id(sample$cells)
  means <- rowsum(sample$scores, strata) / tabulate(strata)
  design <- qr(sample$scores - means[strata, , drop = FALSE])
  gaps <- wanted$scores - best$scores
  Map(columns[seq_along(best$values)], best$values, sample$values, f = function(column, x, seen) {
    margin <- column$margin
    if (column$nominal && length(margin$share) > 2) {
      return(x)
    }
    scores <- normal_scores(margin, seen)
    slopes <- qr.coef(design, replace(scores, is.na(scores), 0)) / max(mean(!is.na(scores)), 0.01)
    cells <- margin_cells(margin, x)
    ranks <- cumsum(margin$share)[cells] - stats::runif(length(x)) * margin$share[cells]
    moved <- stats::qnorm(pmin(pmax(ranks, 0), 1)) + gaps %*% replace(slopes, is.na(slopes), 0)
    margin_quantiles(margin, stats::pnorm(c(moved)))
  })
}
