# Parametric marginals. A family is fitted to the counts of a column's values in groups of several
# rows, which makes likelihoods comparable and lets no outlier steer the fit. The result is a margin
# with many narrow cells, so that all marginals are drawn alike.

marginal_kinds <- c("empirical", "gamma", "beta", "truncated_normal", "best", "ecdf")

# Each family sees values moved to start at 0, and divided by the width of its `support`, which
# follows from the column's range and what 1 is in ticks. Its two parameters are unconstrained.
marginal_families <- list(
  gamma = list(
    support = function(range, one) c(min(0, range[1]), range[2]),
    start = function(mean, variance) log(c(mean^2 / variance, mean)),
    cdf = function(x, theta) stats::pgamma(x, exp(theta[1]), exp(theta[1] - theta[2])),
    parameters = function(theta, lower, width) {
      c(shape = exp(theta[1]), rate = exp(theta[1] - theta[2]) / width, lower = lower)
    }
  ),
  beta = list(
    support = function(range, one) if (all(range >= 0 & range <= one)) c(0, one) else range,
    start = function(mean, variance) {
      log(c(mean, 1 - mean) * max(0.1, mean * (1 - mean) / variance - 1))
    },
    cdf = function(x, theta) stats::pbeta(x, exp(theta[1]), exp(theta[2])),
    parameters = function(theta, lower, width) {
      c(shape1 = exp(theta[1]), shape2 = exp(theta[2]), lower = lower, upper = lower + width)
    }
  ),
  truncated_normal = list(
    support = function(range, one) range,
    start = function(mean, variance) c(mean, log(variance) / 2),
    # From the tail that holds the support, where precision lasts.
    cdf = function(x, theta) {
      tails <- stats::pnorm(c(0, 1, x), theta[1], exp(theta[2]), theta[1] > 0.5, log.p = TRUE)
      mass <- expm1(tails - max(tails[1:2]))
      (mass[-(1:2)] - mass[1]) / (mass[2] - mass[1])
    },
    parameters = function(theta, lower, width) {
      c(
        mean = lower + theta[1] * width,
        sd = exp(theta[2]) * width,
        lower = lower,
        upper = lower + width
      )
    }
  )
)

check_marginals <- function(marginals, schema, least, call) {
  is_one_or_named <- length(marginals) == 1 || !is.null(names(marginals))
  if (!is.character(marginals) || !all(marginals %in% marginal_kinds) || !is_one_or_named) {
    abort_input(
      c(
        "{.arg marginals} must be {.or {.val {marginal_kinds}}}, not {describe_value(marginals)}.",
        i = "To choose by column, name them, as in {.code marginals = c(dose = \"gamma\")}."
      ),
      call
    )
  }
  if (least > 1 && "ecdf" %in% marginals) {
    abort_input(
      c(
        "{.arg marginals} cannot be {.val ecdf} in a protected fit: it repeats real values.",
        i = "Use {.val empirical}, or set {.code protect = FALSE}."
      ),
      call
    )
  }
  check_column_names(as.character(names(marginals)), schema, "marginals", call, several = TRUE)
  for (name in names(marginals)[marginals %in% names(marginal_families)]) {
    if (!is.null(schema[[name]]$codec$labels)) {
      abort_input(
        "Column {.val {name}} has categories, so it cannot be {.val {marginals[[name]]}}.",
        call
      )
    }
  }
}

# The kind of marginal that each drawn column is to have.
marginal_choices <- function(marginals, schema) {
  vapply(with_role(schema, "baseline"), FUN.VALUE = "", function(name) {
    kind <- if (is.null(names(marginals))) marginals else marginals[name]
    if (is.na(kind) || !is.null(schema[[name]]$codec$labels)) "empirical" else kind
  })
}

# The schema entry with the `margin` of this kind, and a `marginal` that describes it.
fit_marginal <- function(entry, values, kind, least) {
  entry$marginal <- list(family = "empirical")
  if (kind == "ecdf") {
    runs <- rle(sort(values))
    entry$margin <- new_margin(
      runs$values,
      runs$values,
      proportions(runs$lengths),
      entry$codec$whole
    )
    entry$codec$range <- NULL
    entry$marginal$family <- kind
  }
  groups <- if (!kind %in% c("empirical", "ecdf")) group_values(entry$margin, values, least)
  if (length(groups$counts) < 3) {
    return(entry)
  }
  fits <- lapply(if (kind == "best") names(marginal_families) else kind, fit_family, entry, groups)
  fit <- fits[[which.max(vapply(fits, `[[`, 0, "log_likelihood"))]]
  if (kind != "best" || beats_empirical(fit, groups$counts, entry$margin)) {
    entry$margin <- family_margin(fit$cdf, entry$margin)
    entry$marginal <- fit[c("family", "parameters", "log_likelihood")]
  }
  entry
}

# By BIC, against a free share for each group. A few codes are best left as they are.
beats_empirical <- function(fit, counts, margin) {
  free <- sum(counts * log(pmax(proportions(counts), 1e-300)))
  are_codes <- margin_is_discrete(margin) && length(counts) <= 5
  !are_codes && free - fit$log_likelihood <= (length(counts) - 3) * log(sum(counts)) / 2
}

# The `edges` between groups lie between the margin's cells, and are closer in the tails.
group_values <- function(margin, values, least) {
  least <- max(least, min_subjects)
  values <- values[!is.na(values)]
  below <- cumsum(margin$share)
  n_groups <- max(3, min(64, length(values) %/% (2 * least)))
  beyond <- c(sum(values < margin$lower[1]), sum(values > margin_range(margin)[2]))
  tail <- min(1 / 3, (least + 3 * max(beyond, 1)) / length(values))
  goals <- stats::pnorm(seq(-1, 1, length.out = n_groups - 1) * stats::qnorm(1 - tail))
  last <- unique(pmax(1L, findInterval(goals, below)))
  # An end cell of no width cannot be a group: a family that stops there gives it no mass.
  last <- last[last > 1 - margin$whole & last < length(below) - 1 + margin$whole]
  edges <- (margin$upper[last] + margin$lower[last + 1L]) / 2
  list(
    edges = edges,
    counts = tabulate(findInterval(values, edges) + 1L, length(edges) + 1L),
    beyond = beyond
  )
}

# The margin's range, widened to hold the values beyond it at the density of the end groups. A whole
# number stands for the interval that rounds to it. 0 and 1 stay natural bounds.
full_range <- function(margin, groups, one) {
  kept <- margin_range(margin)
  range <- kept + c(-0.5, 0.5) * margin$whole
  inside <- groups$counts[c(1, length(groups$counts))] - groups$beyond
  range <- range + (range - range(groups$edges)) * groups$beyond / pmax(inside, groups$beyond, 1)
  if (kept[1] < 0) range else c(max(0, range[1]), min(range[2], if (kept[2] <= one) one))
}

fit_family <- function(name, entry, groups) {
  family <- marginal_families[[name]]
  margin <- entry$margin
  one <- 1 / from_ticks(entry$codec, 1)
  support <- family$support(full_range(margin, groups, one), one)
  standard <- function(x) (x - support[1]) / diff(support)
  edges <- standard(groups$edges)
  # The bounds on the parameters only keep the distribution functions accurate.
  misfit <- function(theta) {
    shares <- if (max(abs(theta)) < 30) diff(c(0, family$cdf(edges, theta), 1)) else NA
    if (all(is.finite(shares))) -sum(groups$counts * log(pmax(shares, 1e-300))) else 1e300
  }
  middles <- standard(margin_middles(margin))
  mean <- sum(margin$share * middles)
  start <- family$start(mean, sum(margin$share * (middles - mean)^2))
  best <- stats::optim(pmin(pmax(start, -25), 25), misfit)
  ends <- from_ticks(entry$codec, support)
  list(
    family = name,
    parameters = family$parameters(best$par, ends[1], diff(ends)),
    log_likelihood = -best$value,
    cdf = function(x) family$cdf(standard(x), best$par)
  )
}

# As in any margin, what lies beyond the range is counted at its ends.
family_margin <- function(cdf, margin) {
  range <- margin_range(margin)
  starts <- c(margin$lower, seq(range[1], range[2], length.out = 257))
  if (margin$whole) {
    lower <- sort(unique(c(round(starts), range[1] + 1)))
    upper <- c(lower[-1] - 1, range[2])
  } else {
    starts <- sort(unique(starts))
    lower <- c(range[1], starts)
    upper <- c(starts, range[2])
  }
  share <- diff(c(0, cdf(lower[-1] - margin$whole / 2), 1))
  pick_cells(new_margin(lower, upper, share, margin$whole), share > 1e-12)
}
