# Takes out the components whose loss the others can best make up by moving in one mode, judged by
# squared error. Returns the `factors`, and the `costs` of the last to go and of the next in line.
prune_components <- function(problem, run, rank) {
  factors <- run$factors
  grams <- run$grams
  costs <- 0
  repeat {
    options <- lapply(seq_along(grams), function(mode) removal_costs(grams, mode))
    mode <- which.min(vapply(options, function(option) min(option$cost), 0))
    r <- which.min(options[[mode]]$cost)
    costs <- c(costs[length(costs)], options[[mode]]$cost[r])
    if (factor_rank(factors) == rank) {
      return(list(factors = within_bounds(problem, factors), costs = costs))
    }
    shares <- options[[mode]]$shares(r)
    factors[[mode]] <- factors[[mode]] + outer(factors[[mode]][, r], shares)
    merge <- diag(length(shares))
    merge[r, ] <- merge[r, ] + shares
    grams[[mode]] <- crossprod(merge, grams[[mode]] %*% merge)
    factors <- lapply(factors, function(factor) factor[, -r, drop = FALSE])
    grams <- lapply(grams, function(gram) gram[-r, -r, drop = FALSE])
  }
}

removal_costs <- function(grams, mode) {
  others <- Reduce(`*`, grams[-mode])
  norms <- sqrt(diag(others))
  scale <- ifelse(norms > 0, norms, 1)
  cosines <- others / outer(scale, scale)
  diag(cosines) <- 1 + 1e-6
  inverse <- chol2inv(chol(cosines))
  list(
    cost = diag(grams[[mode]]) * norms^2 / diag(inverse),
    shares = function(r) -inverse[r, ] / inverse[r, r] * norms[r] / scale
  )
}
