# Lowers the rank of a run's factors, a component at a time, in the way that changes the model least
# in squared error. Returns the `factors`, and the `cost` of the last step.
#
# A step is a `cost`, the component to `drop`, and for each mode the `shares`: how much of each
# column to `keep` (all, by default), and how much of the dropped one to `add` to it (none).
prune_components <- function(problem, run, rank) {
  grams <- run$grams
  factors <- run$factors
  while (nrow(grams[[1]]) > rank) {
    step <- cheapest_step(grams)
    mix <- function(x, shares) mix_columns(x, step$drop, shares)
    grams <- Map(function(gram, shares) mix(t(mix(gram, shares)), shares), grams, step$shares)
    factors <- Map(mix, factors, step$shares)
  }
  list(factors = within_bounds(problem, factors), cost = step$cost)
}

mix_columns <- function(x, drop, shares) {
  kept <- x[, -drop, drop = FALSE]
  if (!is.null(shares$keep)) {
    kept <- kept * rep(shares$keep[-drop], each = nrow(x))
  }
  if (is.null(shares$add)) kept else kept + tcrossprod(x[, drop], shares$add[-drop])
}

cheapest_step <- function(grams) {
  steps <- c(lapply(seq_along(grams), absorb_step, grams = grams), list(merge_step(grams)))
  steps[[which.min(vapply(steps, `[[`, 0, "cost"))]]
}

# Drops the component that the others can best make up for by moving in one mode.
absorb_step <- function(mode, grams) {
  others <- Reduce(`*`, grams[-mode])
  norms <- sqrt(abs(diag(others)))
  scale <- norms + (norms == 0)
  cosines <- others / tcrossprod(scale)
  diag(cosines) <- 1 + 1e-8
  inverse <- chol2inv(chol(cosines))
  costs <- abs(diag(grams[[mode]])) * norms^2 / diag(inverse)
  r <- which.min(costs)
  shares <- vector("list", length(grams))
  shares[[mode]] <- list(add = -inverse[r, ] / inverse[r, r] * norms[r] / scale)
  list(cost = costs[r], drop = r, shares = shares)
}

# Replaces the two most alike components by their average direction in every mode. Halves of a
# component far larger than the rest can differ by more than a whole small one, in any single mode.
merge_step <- function(grams) {
  products <- Reduce(`*`, grams)
  sizes <- sqrt(abs(diag(products)))
  alike <- products / tcrossprod(sizes + (sizes == 0)) * upper.tri(products)
  if (max(alike) < 0.5) {
    return(list(cost = Inf))
  }
  pair <- c(arrayInd(which.max(alike), dim(alike)))
  shares <- lapply(grams, function(gram) {
    block <- gram[pair, pair]
    share <- sizes[pair] / sqrt(diag(block)) * c(1, sign(block[1, 2]))
    share / sqrt(sum(share * block %*% share))
  })
  size <- sum(Reduce(`*`, Map(function(gram, share) gram[pair, pair] %*% share, grams, shares)))
  shares <- lapply(shares, function(share) {
    share <- share * size^(1 / length(grams))
    blank <- numeric(length(sizes))
    list(keep = replace(blank + 1, pair[1], share[1]), add = replace(blank, pair[1], share[2]))
  })
  list(cost = abs(sum(products[pair, pair]) - size^2), drop = pair[2], shares = shares)
}
