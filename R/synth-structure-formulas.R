# Columns that are weighted sums, products of powers or logarithms of others, after rounding.
# A product is a sum of logarithms, so one search for linear dependence finds both.

max_formula_terms <- 40L

# Factors between units that a few digits would not give exactly.
unit_factors <- c(365.25, 30.4375, 2.54, 2.20462, 0.45359237, 88.42, 38.67, log(2), log(10))

find_formulas <- function(search) {
  x <- search$sample[, search$is_number & search$distinct > 1, drop = FALSE]
  if (ncol(x) < 2 || !length(open_columns(search, search$is_number))) {
    return()
  }
  find_dependences(search, x, FALSE)
  # A flag can be no factor of a product, and any function of two values is a recoding.
  x <- x[, search$distinct[colnames(x)] > 2 | colSums(x > 0, na.rm = TRUE) == nrow(x), drop = FALSE]
  if (ncol(x) >= 2) {
    find_dependences(search, finite_only(log(abs(x))), TRUE)
    find_logarithms(search, x)
  }
}

finite_only <- function(x) replace(x, !is.finite(x), NA)

# A formula has a value only where its inputs do, so each pattern of missing values is searched
# among the columns that cover it.
find_dependences <- function(search, x, in_logs) {
  seen <- !is.na(x)
  covered <- screen_pairs(x)$covered | diag(ncol(x))
  partial <- colSums(seen) < nrow(x)
  # In a wide table, a column whose gaps no other explains is not worth a search of its own.
  is_worth <- !partial | c(covered %*% partial) > 1 | ncol(x) <= 60
  for (j in which(!duplicated(covered, MARGIN = 1) & colSums(seen) >= 10 & is_worth)) {
    keys <- which(covered[j, ])
    rows <- which(seen[, j])
    if (partial[j]) {
      most <- min(100, length(rows) %/% 2)
      keys <- sort(utils::head(keys[order(!partial[keys])], most))
      rows <- rows[round(seq(1, length(rows), length.out = min(length(rows), 300)))]
    }
    part <- x[rows, keys, drop = FALSE]
    noise <- search$ticks[colnames(part)] * if (in_logs) sqrt(colMeans(exp(-2 * part))) else 1
    for (members in dependent_sets(part, noise)) {
      if (any(covered[members, j])) adopt_formula(search, x[, members, drop = FALSE], in_logs)
    }
  }
}

# A Cholesky factorization that leaves out each column which the earlier ones explain to within
# rounding. Returns the names of the columns in each such relation.
dependent_sets <- function(x, ticks) {
  n <- nrow(x)
  means <- colMeans(x)
  gram <- pair_sums(lapply(seq_along(means), function(j) unname(x[, j] - means[j])))$products
  size <- sqrt(diag(gram))
  varies <- which(size > 1e-7 * ticks & size > 1e-100)
  gram <- gram / tcrossprod(size)
  noise <- 0.4 * ticks * sqrt(n) / size
  if (length(varies) < 2 || are_independent(gram[varies, varies], noise[varies])) {
    return(list())
  }
  root <- diag(length(varies))
  basis <- varies[1]
  inflation <- 1
  sets <- list()
  for (j in varies[-1]) {
    k <- length(basis)
    part <- backsolve(root, gram[basis, j], k, transpose = TRUE)
    slopes <- backsolve(root, part, k)
    left <- max(1 - sum(part^2), 1e-14)
    in_reach <- left < min(0.15, max(1e-6, noise[j], abs(slopes) * noise[basis])^2)
    used <- abs(slopes) > 4.5 * sqrt(left * inflation / max(1, n - k)) + 1e-6
    if (all(in_reach, any(used), sum(used) <= max_formula_terms)) {
      sets <- c(sets, list(colnames(x)[c(basis[used], j)]))
    }
    if (all(left > 1e-10, !in_reach | left > 1e-3, k < n - 3)) {
      root[seq_len(k + 1), k + 1] <- c(part, sqrt(left))
      inflation <- c(inflation + slopes^2 / left, 1 / left)
      basis <- c(basis, j)
    }
  }
  sets
}

# The same test for all columns at once, which most tables pass.
are_independent <- function(correlations, noise) {
  root <- chol(correlations + diag(1e-9, length(noise)))
  spread <- diag(root)
  slopes <- abs(backsolve(root, diag(spread)))
  all(spread^2 >= 0.15 | (spread > 1e-3 & colSums(t(t(slopes * noise) >= spread)) == 0))
}

# Any member of a relation may be the one that was computed. Codes and short scales seldom are.
adopt_formula <- function(search, x, in_logs) {
  names <- rev(intersect(colnames(x), open_columns(search)))
  for (name in utils::head(names[order(search$distinct[names] <= 12)], 4)) {
    keys <- setdiff(colnames(x), name)
    if (
      try_formula(search, name, x[, name], x[, keys, drop = FALSE], search$terms[keys], in_logs)
    ) {
      break
    }
  }
}

find_logarithms <- function(search, x) {
  for (offset in 0:1) {
    inner <- finite_only(suppressWarnings(if (offset) log1p(x) else log(x)))
    pattern <- function(x) c(crossprod(sin(seq_len(nrow(x))), is.na(x)))
    patterns <- list(pattern(x), pattern(inner))
    for (shared in intersect(patterns[[1]], patterns[[2]])) {
      a <- x[, patterns[[1]] == shared, drop = FALSE]
      b <- inner[, patterns[[2]] == shared, drop = FALSE]
      rows <- which(!is.na(a[, 1]))
      if (length(rows) < 10 || length(union(colnames(a), colnames(b))) < 2) {
        next
      }
      rows <- rows[round(seq(1, length(rows), length.out = min(length(rows), 100)))]
      r <- suppressWarnings(stats::cor(a[rows, , drop = FALSE], b[rows, , drop = FALSE]))
      pairs <- which(abs(r) > 0.99 & outer(colnames(a), colnames(b), `!=`), arr.ind = TRUE)
      for (i in utils::head(order(-abs(r[pairs])), 2 * ncol(a))) {
        name <- colnames(a)[pairs[i, 1]]
        key <- colnames(b)[pairs[i, 2]]
        term <- rlang::set_names(
          list(call(c("log", "log1p")[offset + 1], search$terms[[key]])),
          key
        )
        try_formula(search, name, x[, name], inner[, key, drop = FALSE], term, FALSE)
      }
    }
  }
}

# `y` and `x` are sampled values on the scale on which the relation is linear.
try_formula <- function(search, name, y, x, terms, in_logs) {
  may_be <- all(
    name %in% open_columns(search),
    may_derive(search, name, unlist(lapply(terms, all.vars))),
    search$is_baseline[colnames(x)] >= search$is_baseline[[name]]
  )
  rows <- which(!is.na(y + rowSums(x)) & (search$some$is_first | !search$is_baseline[[name]]))
  x <- x[rows, , drop = FALSE]
  sampled <- search$sample[rows, name]
  for (weights in if (may_be) fitted_weights(y[rows], x)) {
    base <- c(x %*% weights)
    base <- if (in_logs) sign(sampled) * exp(base) else base
    fits <- length(fitting_constants(sampled, base, in_logs)) > 0
    if (fits && confirm_formula(search, name, formula_body(terms, weights, in_logs), in_logs)) {
      return(TRUE)
    }
  }
  FALSE
}

fitted_weights <- function(y, x) {
  # No weight may rest on a few rows, or it could explain away an exception.
  if (nrow(x) > 10 * ncol(x)) {
    ordinary <- stats::hat(x) < 0.3
    y <- y[ordinary]
    x <- x[ordinary, , drop = FALSE]
  }
  points <- length(unique(c(x %*% sin(seq_len(ncol(x))))))
  if (nrow(x) < ncol(x) + 6 || points < ncol(x) + 2) {
    return(list())
  }
  fit <- stats::.lm.fit(cbind(1, scale(x, scale = FALSE)), y)
  # A formula can come near a few points by chance. They are better kept as a recoding.
  is_loose <- points < ncol(x) + 10 & max(abs(fit$residuals)) > float_noise(y)
  if (fit$rank <= ncol(x) || is_loose) {
    return(list())
  }
  slopes <- fit$coefficients[-1]
  spread <- sum(fit$residuals^2) / (nrow(x) - fit$rank)
  errors <- sqrt(spread * diag(chol2inv(fit$qr, fit$rank)))[-1] + 1e-11 * abs(slopes)
  Filter(function(weights) any(weights != 0), likely_weights(slopes, errors))
}

# Sets of weights to try, the plainest first.
likely_weights <- function(slopes, errors) {
  plainest <- function(slope, reach, known) {
    direct <- simplest_number(slope - reach, slope + reach)
    if (direct == 0) {
      return(0)
    }
    near <- known[abs(known - abs(slope)) <= reach]
    inverse <- simplest_number(1 / (slope + reach), 1 / (slope - reach))
    digits <- function(x) match(TRUE, signif(x, 1:15) == x, 16L)
    c(sign(slope) * near, if (digits(inverse) < digits(direct)) 1 / inverse else direct)[1]
  }
  snap <- function(width, known = numeric()) {
    mapply(plainest, slopes, width * errors, MoreArgs = list(known = known))
  }
  units <- c(unit_factors, 1 / unit_factors)
  # Rounding near 0 sways a fit to logarithms by more than its errors say.
  whole <- if (all(abs(slopes - round(slopes)) < 0.1)) list(round(slopes))
  unique(c(list(snap(4), snap(4, units)), whole, list(snap(2), snap(0.5), snap(0.05))))
}

formula_body <- function(terms, weights, in_logs) {
  parts <- Map(unname(terms), abs(weights), f = function(term, weight) {
    if (!in_logs) {
      times_constant(term, weight)
    } else if (weight == 1) {
      term
    } else {
      call("^", term, weight)
    }
  })
  operators <- if (in_logs) c("*", "/") else c("+", "-")
  up <- join_calls(operators[1], parts[weights > 0]) %||% as.double(in_logs)
  join_calls(operators[2], c(list(up), parts[weights < 0]))
}

# People write `weight / (height / 100)^2`, and only the same arithmetic rounds halves alike.
scaled_product <- function(body, constant) {
  power <- if (rlang::is_call(body, "/")) body[[3]]
  if (!rlang::is_call(power, "^") || constant != 100^power[[3]]) {
    return(times_constant(body, constant))
  }
  bquote(.(body[[2]]) / (.(power[[2]]) / 100)^.(power[[3]]))
}

# The constants, to add to `base` or multiply it by, that give `y` after rounding.
fitting_constants <- function(y, base, multiply) {
  slack <- rounding_slack(y)
  if (!all(is.finite(base)) || any(multiply & base == 0 & abs(y) > slack)) {
    return(numeric())
  }
  ends <- if (multiply) {
    y <- y * sign(base)
    base <- abs(base)
    c(max(((y - slack) / base)[base > 0], 0), min(((y + slack) / base)[base > 0], Inf))
  } else {
    c(max(y - base) - slack, min(y - base) + slack)
  }
  if (!all(is.finite(ends)) || ends[1] > ends[2]) {
    return(numeric())
  }
  inner <- ends + c(1, -1) * diff(ends) / 4
  unit <- if (all(multiply, ends[1] <= 1, ends[2] >= 1)) 1
  unique(c(unit, simplest_number(ends[1], ends[2]), simplest_number(inner[1], inner[2])))
}

confirm_formula <- function(search, name, body, in_logs) {
  y <- term_numbers(search, name)
  base <- expression_values(search, body)
  rows <- which(!is.na(y))
  units <- if (search$is_baseline[[name]]) rows[search$all$is_first[rows]] else rows
  evidence <- (length(units) - length(all.names(body))) * surprise(utils::head(y[units], 1e4))
  is_sure <- is_convincing(search, evidence, 2) &
    count_subjects(search$all, rows) >= max(search$least, length(all.vars(body)) + 4)
  constant <- if (is_sure) best_constant(y[rows], base[rows], in_logs)
  if (is.null(constant)) {
    return(FALSE)
  }
  expr <- if (in_logs) scaled_product(body, constant) else plus_constant(body, constant)
  rule <- new_rule(paste(name, "=", deparse_rule(expr)), expr, name)
  add_derived(search, rule, keeps_gaps = any(is.na(y) & is.finite(base)))
}

# Halves round to even, which tells a mean that was rounded from one that was cut short.
best_constant <- function(y, base, multiply) {
  constants <- fitting_constants(y, base, multiply)
  tick <- max(tick_of(y), float_noise(y))
  misses <- vapply(constants, FUN.VALUE = 0, function(constant) {
    fitted <- if (multiply) base * constant else base + constant
    mean(abs(round(fitted / tick) * tick - y) > 0.9 * tick)
  })
  # Floating point settles some halves either way, but an added constant must not make them.
  allowed <- which(misses <= min(misses, 1) + 0.02 & (misses == 0 | multiply | constants == 0))
  if (length(allowed)) constants[allowed[1]]
}
