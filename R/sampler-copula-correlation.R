# The correlation matrix of latent variables (R/sampler-copula-latent.R), from sums over blocks.

# The smallest eigenvalue that a matrix keeps. Collinear columns stay nearly so.
least_eigenvalue <- 1e-6

# Each block is a list of the columns' values.
latent_correlation <- function(latent, blocks) {
  sums <- sum_blocks(blocks, "Correlating the columns", function(values) {
    pair_sums(unlist(unname(Map(column_scores, latent, values)), recursive = FALSE))
  })
  cuts <- unlist(lapply(latent, column_cuts), recursive = FALSE)
  hermite <- hermite_terms(cuts)
  after_category <- unlist(lapply(latent, function(column) c(FALSE, !is.na(column$gate_value))))
  least <- max(blocks$least, min_subjects)
  observed <- pair_correlations(sums, after_category, least) * has_both_answers(sums, cuts, least)

  # A pair that says little, such as two rare categories, is drawn towards independence. Left
  # alone, one empty cell of their table would ask for a perfect correlation.
  information <- sums$count * tcrossprod(hermite[1, ]^2)
  observed <- observed * information / pmax(information + 1 - observed^2, 1e-300)
  correlation <- .Call(ffi_latent_correlations, observed, hermite, thread_count())
  owners <- latent_owners(latent)
  correlation <- separate_own(correlation, owners)
  shrinkage <- wide_shrinkage(length(owners), max(sums$count) - 1)
  # Shrinking often suffices, and spares a wide table the eigenvalues.
  if (!is_positive_definite(shrink(correlation, shrinkage), shrinkage / 2)) {
    weights <- pmax(1, diag(sums$count) * hermite[1, ]^2)
    correlation <- nearest_correlation(correlation, owners, weights)
  }
  shrink(correlation, shrinkage)
}

pair_sums <- function(columns) .Call(ffi_pair_sums, columns, thread_count())

# Over the rows that have both columns, and 0 where too few do. Knowing that a `selective` column
# has a value narrows the others' spread, so they are then scaled by their overall spread.
pair_correlations <- function(sums, selective = FALSE, least = min_subjects) {
  count <- pmax(sums$count, 1)
  mean <- sums$sum / count
  variance <- sums$squares / count - mean^2
  varies <- variance > 1e-10 * sums$squares / count & sums$count >= least
  variance[, selective] <- diag(variance)
  spread <- sqrt(pmax(variance, 0))
  correlation <- (sums$products / count - mean * t(mean)) / (spread * t(spread))
  correlation[!(varies & t(varies))] <- 0
  pmin(pmax(correlation, -1), 1)
}

# For each pair, whether its rows include several with each answer to a yes-or-no variable.
# Otherwise their correlation would tell of one or two subjects.
has_both_answers <- function(sums, cuts, least) {
  enough <- matrix(TRUE, length(cuts), length(cuts))
  for (a in which(lengths(cuts) == 1)) {
    scores <- outcome_scores(cuts[[a]])
    yes <- round((sums$sum[a, ] - scores[1] * sums$count[a, ]) / diff(scores))
    enough[a, ] <- pmin(yes, sums$count[a, ] - yes) >= least
  }
  enough & t(enough)
}

n_hermite_terms <- 48L

# The coefficients of outcome scores in the normalised Hermite polynomials: a column for each
# variable's cuts.
hermite_terms <- function(cuts) {
  at <- unlist(cuts, use.names = FALSE)
  rises <- unlist(lapply(cuts, function(cuts) diff(outcome_scores(cuts))), use.names = FALSE)
  parts <- matrix(0, length(at), n_hermite_terms)
  previous <- 0
  current <- rises * stats::dnorm(at)
  for (k in seq_len(n_hermite_terms)) {
    parts[, k] <- current / sqrt(k)
    following <- (at * current - sqrt(k - 1) * previous) / sqrt(k)
    previous <- current
    current <- following
  }
  terms <- matrix(0, n_hermite_terms, length(cuts))
  terms[, lengths(cuts) > 0] <- t(rowsum(parts, rep(seq_along(cuts), lengths(cuts))))
  terms
}

separate_own <- function(correlation, owners) {
  correlation[outer(owners, owners, `==`)] <- 0
  diag(correlation) <- 1
  correlation
}

# With fewer degrees of freedom than columns, new rows would be mere blends of the real ones.
wide_shrinkage <- function(p, freedom) if (p > freedom) 0.05 else least_eigenvalue

shrink <- function(correlation, share) {
  correlation <- (1 - share) * correlation
  diag(correlation) <- 1
  correlation
}

is_positive_definite <- function(x, margin) {
  diag(x) <- diag(x) - margin
  !is.null(tryCatch(chol(x), error = function(error) NULL))
}

# Correlations estimated pair by pair need not fit together. Alternating projections reconcile
# them, mostly at the cost of the variables with the least weight.
nearest_correlation <- function(correlation, owners, weights) {
  p <- nrow(correlation)
  scale <- tcrossprod(sqrt(weights / max(weights)))
  for (round in seq_len(min(30, ceiling(3e7 / p^3)))) {
    correlation <- separate_own(correlation, owners)
    parts <- eigen(correlation * scale, symmetric = TRUE)
    below <- parts$values < 0
    lift <- parts$vectors[, below, drop = FALSE] * rep(sqrt(-parts$values[below]), each = p)
    correction <- tcrossprod(lift) / scale
    correlation <- correlation + correction
    if (max(correction) < 1e-4) break
  }
  correlation / tcrossprod(sqrt(diag(correlation)))
}
