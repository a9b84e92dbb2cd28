# Random chains of many kinds, and slow plain-R answers to compare with.

chain_kinds <- c("lazy", "eager", "sparse", "line", "split", "skewed", "directed", "whirl", "rates")

random_weights <- function(n, kind) {
  weights <- matrix(rexp(n^2)^sample(c(1, 3), 1), n)
  neighbours <- abs(row(weights) - col(weights)) == 1
  cycle <- col(weights) == row(weights) %% n + 1
  if (kind == "line") {
    return(weights * (neighbours | (row(weights) == col(weights))))
  }
  if (kind %in% c("sparse", "whirl") || runif(1) < 0.3) {
    weights <- weights * (cycle | runif(n^2) < 0.25)
  }
  if (kind == "split" || (kind %in% c("directed", "rates") && runif(1) < 0.3)) {
    side <- sample(3, n, replace = TRUE)
    weights <- weights * ifelse(outer(side, side, "=="), 1, 10^-runif(1, 3, 25))
    diag(weights) <- rexp(n)
  }
  if (kind == "skewed") {
    size <- 10^-runif(n, 0, sample(c(3, 30), 1))
    weights <- weights * outer(size, size, pmin)
  }
  is_directed <- kind %in% c("directed", "whirl") || (kind == "rates" && runif(1) < 0.3)
  if (is_directed) weights else weights + t(weights)
}

random_chain <- function(n = sample(2:8, 1), kind = sample(chain_kinds, 1)) {
  weights <- random_weights(n, kind)
  if (kind == "rates") {
    rates <- weights / rexp(n) * 10^runif(1, -3, 3)
    diag(rates) <- 0
    return(markov_chain(rates - diag(rowSums(rates), n)))
  }
  chain <- markov_chain(weights, "weights")
  if (kind == "lazy" || (kind != "eager" && runif(1) < 0.5)) {
    alpha <- list(0.5, runif(1), runif(n, 0.5, 0.95))[[sample(3, 1)]]
    chain <- lazy_chain(chain, alpha)
  }
  chain
}

random_start <- function(n) {
  law <- rexp(n)^3 * (runif(n) < 0.6 | seq_len(n) == 1)
  list(NULL, NULL, sample(n, 1), law / sum(law))[[sample(4, 1)]]
}

# The rows of a table of bounds that are on the wrong side of `exact`.
false_bounds <- function(bounds, exact = bounds$value[bounds$method == "exact"]) {
  is_true <- ifelse(bounds$side == "upper", bounds$value >= exact, bounds$value <= exact)
  wrong <- bounds$side %in% c("lower", "upper") & !(is_true %in% TRUE)
  paste(bounds$method, bounds$side)[wrong]
}

plain_distance <- function(laws, law, distance) {
  excess <- abs(t(laws) / law - 1)
  switch(
    as.character(distance),
    tv = max(colSums(law * excess)) / 2,
    l2 = max(sqrt(colSums(law * excess^2))),
    linf = max(excess),
    max(colSums(law * excess^distance))^(1 / distance)
  )
}

plain_mixing_time <- function(chain, eps, distance, laws = diag(chain$n)) {
  step <- as.matrix(chain)
  law <- stationary(chain)
  time <- 0
  while (plain_distance(laws, law, distance) > eps * (1 + 1e-12)) {
    laws <- laws %*% step
    time <- time + 1
  }
  time
}

# diag(pi) (I - P), made symmetric.
plain_form <- function(chain) {
  flows <- stationary(chain) * as.matrix(chain)
  diag(flows) <- 0
  flows <- (flows + t(flows)) / 2
  diag(rowSums(flows)) - flows
}

plain_gaps <- function(chain) {
  root <- sqrt(stationary(chain))
  rev(eigen(plain_form(chain) / outer(root, root), TRUE, TRUE)$values)[-1]
}

# Every proper subset's mass, flow per mass, least eigenvalue and variance gap.
plain_sets <- function(chain) {
  law <- stationary(chain)
  form <- plain_form(chain)
  rows <- lapply(seq_len(2^chain$n - 2), function(code) {
    set <- which(as.logical(intToBits(code)))
    inner <- form[set, set, drop = FALSE]
    least <- function(metric) {
      root <- solve(chol(metric))
      found <- eigen(t(root) %*% inner %*% root, TRUE)
      f <- root %*% found$vectors[, length(set)]
      if (all(f > 0) || all(f < 0)) found$values[length(set)] else Inf
    }
    mass <- diag(law[set], length(set))
    c(
      mass = sum(law[set]),
      conductance = -sum(form[set, -set]) / sum(law[set]),
      dirichlet = least(mass),
      variance = least(mass - outer(law[set], law[set]))
    )
  })
  as.data.frame(do.call(rbind, rows))
}

plain_profile <- function(sets, type, at) {
  vapply(at, function(v) min(sets[[type]][sets$mass <= v * (1 + 1e-12)], Inf), 1)
}

# The reversible chain with this law and these flows between pairs of states.
chain_with_flows <- function(law, from, to, flow) {
  flows <- matrix(0, length(law), length(law))
  flows[cbind(c(from, to), c(to, from))] <- flow
  markov_chain((flows + diag(law - rowSums(flows))) / law)
}

jump_chain <- function(law) markov_chain(matrix(law, length(law), length(law), byrow = TRUE))

flip_chain <- function() markov_chain(rbind(c(0, 1), c(1, 0)))

graph_chain <- function(from, to, weight = 1) markov_chain(data.frame(from, to, weight), "weights")

grid_chain <- function(rows, columns) {
  id <- matrix(seq_len(rows * columns), rows)
  from <- c(id[-rows, ], id[, -columns])
  to <- c(id[-1, ], id[, -1])
  graph_chain(c(from, id), c(to, id), c(rep(1, length(from)), 8 - tabulate(c(from, to))))
}

expander_chain <- function(n) {
  graph_chain(rep(seq_len(n), 3), c(2:n, 1, sample(n), sample(n)), rexp(3 * n) + 0.1)
}

expect_relative <- function(actual, expected, within = 1e-9) {
  actual <- as.vector(actual)
  expect_length(actual, length(expected))
  expect_near(ifelse(actual == expected, 1, actual / expected), 1, within)
}

bound_of <- function(bounds, method, side = "upper") {
  bounds$value[bounds$method == method & bounds$side == side]
}
