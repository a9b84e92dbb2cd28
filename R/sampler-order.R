# The search for an order of the columns, by particle swarm (the thesis's Appendix A).

# A function that fits the columns in a given order, and says how distinguishable a copy is.
order_scorer <- function(table, values) {
  n <- min(table$n_rows, max(1000, 25000 %/% length(values)))
  values <- lapply(values, `[`, sample.int(table$n_rows, n))
  as_frame <- function(values) decode_table(table, values, n)[names(values)]
  real <- as_frame(values)
  function(order) {
    trees <- fit_table_steps(table, value_blocks(values[order], n, identity))
    copy <- rlang::set_names(draw_subjects(trees, n), order)[names(values)]
    distinguishability(as_frame(copy), real, folds = min(10, n))$score
  }
}

# A particle has a coordinate for each column, and stands for the order that sorts them. The first
# starts at `start`. Returns the distinct orders tried, which end at the first with no hinge loss.
search_order <- function(start, score, particles, iterations, threshold, report) {
  p <- length(start)
  uniform <- function() matrix(stats::runif(p * particles), p)
  position <- uniform()
  position[, 1] <- seq_len(p) / (p + 1)
  velocity <- (uniform() - position) / 2
  best <- list(position = position, loss = rep(Inf, particles))
  tried <- list(
    iteration = integer(),
    order = list(),
    distinguishability = double(),
    loss = double()
  )
  for (iteration in 0:iterations) {
    for (i in seq_len(particles)) {
      report(sprintf("Searching orders, iteration %d of %d", iteration, iterations))
      order <- start[order(position[, i])]
      at <- Position(function(other) identical(other, order), tried$order)
      if (is.na(at)) {
        d <- score(order)
        tried <- Map(c, tried, list(iteration, list(order), d, max(0, d - threshold)))
        at <- length(tried$loss)
      }
      if (tried$loss[at] == 0) {
        return(new_frame(tried, "data.frame", length(tried$loss)))
      }
      if (tried$loss[at] < best$loss[i]) {
        best$loss[i] <- tried$loss[at]
        best$position[, i] <- position[, i]
      }
    }
    # The usual constriction coefficients, at which a swarm settles without a speed limit.
    leader <- best$position[, which.min(best$loss)]
    pull <- uniform() * (best$position - position) + uniform() * (leader - position)
    velocity <- 0.7298 * (velocity + 2.05 * pull)
    position <- position + velocity
  }
  new_frame(tried, "data.frame", length(tried$loss))
}
