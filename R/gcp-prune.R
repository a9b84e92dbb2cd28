# Lowers the rank of a run's factors, a component at a time, in the way that changes the model least
# in squared error. Returns the `factors`, and the `cost` of the last step.
#
# A step is a `cost`, the component to `drop`, and for each mode a matrix that `mixes` its columns.
prune_components <- function(problem, run, rank) {
  grams <- run$grams
  mixes <- lapply(grams, function(gram) diag(nrow(gram)))
  while (nrow(grams[[1]]) > rank) {
    step <- cheapest_step(grams)
    kept <- lapply(step$mixes, function(mix) mix[, -step$drop, drop = FALSE])
    grams <- Map(function(gram, mix) crossprod(mix, gram %*% mix), grams, kept)
    mixes <- Map(`%*%`, mixes, kept)
  }
  list(factors = within_bounds(problem, Map(`%*%`, run$factors, mixes)), cost = step$cost)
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
  mixes <- rep(list(diag(length(costs))), length(grams))
  mixes[[mode]][r, ] <- mixes[[mode]][r, ] - inverse[r, ] / inverse[r, r] * norms[r] / scale
  list(cost = costs[r], drop = r, mixes = mixes)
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
  mixes <- lapply(shares, function(share) {
    mix <- diag(length(sizes))
    mix[pair, pair[1]] <- share * size^(1 / length(grams))
    mix
  })
  list(cost = abs(sum(products[pair, pair]) - size^2), drop = pair[2], mixes = mixes)
}
