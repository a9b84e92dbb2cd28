# Markov chains: half-lazy walks on weighted graphs, with a weak link between two halves.

lazy_walk <- function(weights) {
  weights <- weights + Matrix::t(weights)
  (weights / Matrix::rowSums(weights) + Matrix::Diagonal(nrow(weights))) / 2
}

dense_walk <- function(n) {
  half <- seq_len(n) > n / 2
  as.matrix(lazy_walk(matrix(rexp(n^2)^2, n) * ifelse(outer(half, half, "=="), 1, 0.01)))
}

on_sparse <- jobs_on(function(large) {
  n <- if (large) 60000 else 40
  label <- sprintf("sparse, %d states", n)
  from <- rep(seq_len(n), 5)
  to <- (from - 1) %/% (n / 2) * (n / 2) + sample(n / 2, 5 * n, TRUE)
  links <- sample(5 * n, n / 10)
  to[links] <- n + 1 - to[links]
  weights <- Matrix::sparseMatrix(from, to, x = runif(5 * n), dims = c(n, n))
  step <- lazy_walk(weights)
  chain <- markov_chain(step)
  drifting <- markov_chain(weights + step, "weights")
  drift <- as.matrix(drifting, sparse = TRUE)
  law <- stationary(chain)
  drift_law <- stationary(drifting)
  blocks <- seq_len(n) %% 10 + 10 * (seq_len(n) > n / 2)
  members <- Matrix::t(Matrix::fac2sparse(blocks))
  f <- rnorm(n)
  scaled <- function(left, x, right) {
    Matrix::Diagonal(x = left) %*% x %*% Matrix::Diagonal(x = right)
  }
  second <- function() RSpectra::eigs_sym(scaled(sqrt(law), step, 1 / sqrt(law)), 2, "LA")$values[2]
  environment()
})

on_sparse("markov_chain", markov_chain(step), Matrix::t(step), baseline = "Matrix::t()")
on_sparse(
  "example_chain",
  example_chain("cycle", n),
  Matrix::bandSparse(n, n, -1:1, lapply(c(0.25, 0.5, 0.25), rep, n)),
  baseline = "Matrix::bandSparse()"
)
on_sparse("spectral_gap", spectral_gap(step), second(), peer = "RSpectra")
on_sparse("relaxation_time", relaxation_time(step), 1 / (1 - second()), peer = "RSpectra")
on_sparse(
  "stationary, not reversible",
  stationary(drift),
  RSpectra::eigs(Matrix::t(drift), 1),
  peer = "RSpectra"
)
on_sparse("lazy_chain", lazy_chain(chain), (step + Matrix::Diagonal(n)) / 2, peer = "Matrix")
on_sparse(
  "reversed_chain",
  reversed_chain(drifting),
  scaled(1 / drift_law, Matrix::t(drift), drift_law),
  baseline = "Matrix, with no classes"
)
on_sparse(
  "restricted_chain",
  restricted_chain(chain, 1:(n / 2)),
  Matrix::rowSums(step[1:(n / 2), 1:(n / 2)]),
  baseline = "Matrix, with no law"
)
on_sparse(
  "projected_chain",
  projected_chain(chain, blocks),
  Matrix::crossprod(members * law, step %*% members),
  baseline = "Matrix, with no law"
)
on_sparse(
  "dirichlet_form",
  dirichlet_form(chain, f),
  sum(law * f * (f - as.vector(step %*% f))),
  peer = "Matrix"
)
on_sparse(
  "conductance, bracket",
  conductance(chain, "bracket"),
  second(),
  baseline = "RSpectra's gap"
)
on_sparse(
  "spectral_profile, bracket",
  spectral_profile(chain, method = "bracket"),
  second(),
  baseline = "RSpectra's gap"
)
on_sparse("gap_bounds", gap_bounds(chain), second(), baseline = "RSpectra's gap")

on_dense <- jobs_on(function(large) {
  n <- if (large) 300 else 12
  label <- sprintf("dense, %d states", n)
  step <- dense_walk(n)
  chain <- markov_chain(step)
  reference <- markov_chain(dense_walk(n))
  law <- stationary(chain)
  values <- function() eigen(sqrt(law) * t(t(step) / sqrt(law)), TRUE, TRUE)$values
  distance <- function(laws) max(colSums(abs(t(laws) - law))) / 2
  squarings <- function(is_done) {
    power <- step
    for (level in 1:60) {
      power <- power %*% power
      if (is_done(distance(power), level)) break
    }
  }
  delayedAssign("object", {
    class <- methods::getClass("markovchain", where = loadNamespace("markovchain"))
    methods::new(class, transitionMatrix = step)
  })
  path <- as.character(simulate(chain, steps = 200 * n)$state)
  environment()
})

on_dense("stationary", stationary(step), markovchain::steadyStates(object), peer = "markovchain")
on_dense(
  "chain_structure",
  chain_structure(step),
  list(markovchain::communicatingClasses(object), markovchain::period(object)),
  peer = "markovchain"
)
on_dense(
  "markov_chain, observed",
  markov_chain(path),
  markovchain::createSequenceMatrix(path, toRowProbs = TRUE),
  peer = "markovchain"
)
on_dense(
  "simulate chain",
  simulate(chain, steps = 50 * n),
  markovchain::rmarkovchain(50 * n, object),
  peer = "markovchain"
)
on_dense("spectral_gap", spectral_gap(chain), values(), peer = "eigen()")
on_dense(
  "power_sums",
  power_sums(chain),
  colSums(outer(values()[-1], 2^(1:4), "^")),
  peer = "eigen()"
)
on_dense(
  "mixing_time",
  mixing_time(chain),
  squarings(function(distance, level) distance < 0.25),
  peer = "squaring, with no bisection"
)
on_dense(
  "distance_curve",
  distance_curve(chain, 2^(1:8)),
  squarings(function(distance, level) level == 8),
  peer = "squaring"
)
on_dense("mixing_bounds", mixing_bounds(chain), values(), baseline = "eigen()")
on_dense("precision_ratio", precision_ratio(chain), values(), baseline = "eigen()")
on_dense("compare_chains", compare_chains(chain, reference), values(), baseline = "eigen()")
on_dense(
  "decomposition_bounds",
  decomposition_bounds(chain, seq_len(n) > n / 2),
  values(),
  baseline = "eigen()"
)
on_dense(
  "coupling_time",
  coupling_time(chain, start = 1),
  simulate(chain, 2000, steps = 100),
  baseline = "as many walks of 100 steps"
)

on_few <- jobs_on(function(large) {
  n <- if (large) 16 else 6
  label <- sprintf("dense, %d states", n)
  step <- dense_walk(n)
  chain <- markov_chain(step)
  law <- stationary(chain)
  sets <- as.matrix(expand.grid(rep(list(0:1), n)))[-c(1, 2^n), ]
  cuts <- function() rowSums(sets %*% (law * step) * (1 - sets)) / (sets %*% law)
  least_value <- function(set) 1 - eigen(step[set == 1, set == 1], FALSE, TRUE)$values[1]
  environment()
})

on_few("conductance", conductance(chain), min(cuts()[sets %*% law <= 0.5]), peer = "all sets in R")
on_few(
  "conductance_profile",
  conductance_profile(chain),
  cummin(cuts()[order(sets %*% law)]),
  peer = "all sets in R"
)
on_few(
  "spectral_profile",
  spectral_profile(chain, type = "dirichlet"),
  apply(sets, 1, least_value),
  peer = "eigen() on all sets"
)

on_kernel <- jobs_on(function(large) {
  cells <- if (large) 600 else 30
  label <- sprintf("%d cells", cells)
  kernel <- function(x, y) dlogis(y, 0.7 * x, 0.4)
  points <- runif(2e6, -6, 6)
  environment()
})

on_kernel(
  "kernel_chain",
  kernel_chain(kernel, "interval", cells = cells, limits = c(-6, 6)),
  kernel(points, points),
  baseline = "a density at 2 million points"
)
on_kernel(
  "ball_walk",
  ball_walk(0.5, "sphere", cells = cells),
  kernel(points, points),
  baseline = "a density at 2 million points"
)
