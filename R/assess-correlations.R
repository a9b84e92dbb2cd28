# Correlations: within a visit, between visits, and between a subject's baseline and history.

# Pairs of positions in `labels`. Wide data have too many, and are judged on a random sample.
sampled_pairs <- function(pairs, labels, link = "with") {
  if (nrow(pairs) > assess_limits$pairs) {
    pairs <- pairs[sort(sample.int(nrow(pairs), assess_limits$pairs)), , drop = FALSE]
  }
  names <- data.frame(first = labels[pairs[, 1]], second = labels[pairs[, 2]])
  list(
    first = as.integer(pairs[, 1] - 1),
    second = as.integer(pairs[, 2] - 1),
    names = names,
    items = sprintf("%s %s %s", names$first, link, names$second)
  )
}

# `columns(cohort)` have a value per row, or per subject. A constant column has correlation 0.
compare_correlations <- function(study, pairs, columns, lag = 0, least = 30) {
  tally <- function(cohort) {
    values <- unname(columns(cohort))
    owner <- if (length(values[[1]]) == cohort$n) seq_len(cohort$n) else cohort$owner
    rows <- list(
      start = run_starts(tabulate(cohort$group[owner], cohort$n_groups)),
      owner = owner,
      lag = lag
    )
    .Call(ffi_assess_pair_sums, values, pairs, rows, thread_count())
  }
  estimate <- function(sums) {
    sums <- column_blocks(sums, c("n", "x", "y", "xx", "yy", "xy"))
    spread <- function(sum, squares) {
      centred <- squares - sum^2 / sums$n
      replace(centred, centred <= 1e-11 * squares, Inf)
    }
    r <- (sums$xy - sums$x * sums$y / sums$n) /
      sqrt(spread(sums$x, sums$xx) * spread(sums$y, sums$yy))
    replace(r, sums$n < least, NA)
  }
  compare_estimates(study, pairs$items, tally, estimate)
}

correlation_table <- function(comparison, pairs, ...) {
  table <- data.frame(
    ...,
    pairs$names,
    real = unname(comparison$real),
    synthetic = unname(comparison$synthetic),
    rlang::set_names(item_distances(comparison), c("difference", "reference"))
  )
  table[!is.na(table$real), ]
}

assess_correlations <- function(study) {
  views <- views_in(study, c("baseline", "varying"))
  column <- match(vapply(study$views[views], `[[`, "", "column"), names(study$columns))
  is_pair <- outer(column, column, "!=")
  pairs <- sampled_pairs(which(is_pair & upper.tri(is_pair), arr.ind = TRUE), views)
  if (length(pairs$first) == 0) {
    return(list(rmsdc = c(pearson = NA_real_, kendall = NA_real_, spearman = NA_real_)))
  }
  comparisons <- list(
    pearson = compare_correlations(study, pairs, function(cohort) cohort$scores[views], least = 3),
    kendall = compare_kendall(study, pairs, views),
    spearman = compare_correlations(study, pairs, function(cohort) cohort$grades[views])
  )
  list(
    measures = bind_frames(Map(
      judge_comparison,
      names(comparisons),
      comparisons,
      associations = names(comparisons) == "spearman"
    )),
    correlations = bind_frames(Map(
      correlation_table,
      comparisons,
      list(pairs),
      method = names(comparisons)
    )),
    rmsdc = vapply(comparisons, function(one) mean(root_mean_square(one$distance), na.rm = TRUE), 1)
  )
}

# Kendall's tau is no sum over subjects, so its reference comes from halves of the real subjects,
# scaled to the sizes compared.
compare_kendall <- function(study, pairs, views) {
  n_pairs <- length(pairs$first)
  within_budget <- function(cohort, cells) {
    seq_len(max(min(cohort$n, 50), sum(cohort$start[-1] <= cells / (n_pairs + 5 * length(views)))))
  }
  # The ranks of the rows of a cohort's first `subjects`.
  ranked <- function(cohort, subjects) {
    rows <- seq_len(cohort$start[length(subjects) + 1])
    lapply(unname(cohort$scores[views]), function(x) {
      as.double(vctrs::vec_rank(x[rows], ties = "dense", incomplete = "na"))
    })
  }
  tau <- function(ranks) .Call(ffi_assess_kendall, ranks, pairs, length(ranks[[1]]), thread_count())
  cohorts <- c(list(study$real), study$copies)
  taus <- do.call(rbind, lapply(cohorts, function(one) tau(ranked(one, within_budget(one, 1e8)))))
  real <- taus[1, ]
  copies <- taus[-1, , drop = FALSE]
  sizes <- lengths(lapply(cohorts[1:2], within_budget, 1e8))
  halved <- within_budget(study$real, 5e5)
  ranks <- ranked(study$real, halved)
  tau_among <- function(subjects) {
    is_left_out <- !study$real$owner[seq_along(ranks[[1]])] %in% subjects
    tau(lapply(ranks, replace, is_left_out, NA))
  }
  null <- do.call(
    rbind,
    lapply(seq_len(max(5, min(30, 200 %/% n_pairs))), function(draw) {
      halves <- lapply(split(sample(halved), halved %% 2), tau_among)
      abs(halves[[1]] - halves[[2]]) * sqrt(sum(1 / sizes) * length(halved) / 4)
    })
  )
  list(
    items = pairs$items,
    real = real,
    synthetic = colMeans(copies, na.rm = TRUE),
    distance = abs(sweep(copies, 2, real)),
    null = null,
    subjects = min(sizes)
  )
}

# Each view with itself up to three visits later, and with the others one visit later.
assess_lags <- function(study) {
  views <- views_in(study, "varying")
  if (length(views) == 0) {
    return(NULL)
  }
  own <- cbind(seq_along(views), seq_along(views))
  sets <- list(own, own, own, which(diag(length(views)) == 0, arr.ind = TRUE))
  parts <- Map(sets, c(1, 2, 3, 1), f = function(set, lag) {
    if (nrow(set) > 0) {
      pairs <- sampled_pairs(
        set,
        views,
        sprintf("with, %d visit%s later,", lag, strrep("s", lag > 1))
      )
      comparison <- compare_correlations(study, pairs, function(cohort) cohort$grades[views], lag)
      list(comparison = comparison, table = correlation_table(comparison, pairs, lag))
    }
  })
  comparison <- join_comparisons(lapply(parts, `[[`, "comparison"))
  list(
    measures = judge_comparison("lagged", comparison, associations = TRUE),
    lagged = bind_frames(lapply(parts, `[[`, "table"))
  )
}

assess_baseline_links <- function(study) {
  if (!has_histories(study) || length(views_in(study, "baseline")) == 0) {
    return(NULL)
  }
  profile <- subject_profiler(study, c("level", "drift", "latest", "scatter", "coverage"))
  real <- profile(study$real)
  is_baseline <- attr(real, "source") == "baseline"
  varies <- vapply(real, function(x) isTRUE(stats::sd(x, na.rm = TRUE) > 1e-9), TRUE)
  crossed <- expand.grid(which(is_baseline & varies), which(!is_baseline & varies))
  pairs <- sampled_pairs(as.matrix(crossed), names(real))
  if (length(pairs$first) == 0) {
    return(NULL)
  }
  comparison <- compare_correlations(study, pairs, profile)
  list(
    measures = judge_comparison("baseline", comparison, associations = TRUE),
    baseline = correlation_table(comparison, pairs)
  )
}
