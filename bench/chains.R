# Times the Markov-chain functions beside plain R, RSpectra and markovchain, on one core.
# Usage, from the project's root: Rscript bench/chains.R
library(longsynth)
source("tests/testthat/helper-chains.R")
options(longsynth.threads = 1)
set.seed(1)

# The value of `run()`, and its least CPU time.
timed <- function(run, repeats = 3) {
  seconds <- numeric(repeats)
  for (i in seq_len(repeats)) {
    seconds[i] <- sum(system.time(value <- run())[c("user.self", "sys.self")])
  }
  list(value = value, seconds = min(seconds))
}

report <- function(job, ours, peer, agree) {
  cat(sprintf(
    "%-42s %6.3f s, peer %7.3f s: %5.1f times faster; %s\n",
    job,
    ours$seconds,
    peer$seconds,
    peer$seconds / ours$seconds,
    if (anyNA(agree)) {
      "the peer did not converge"
    } else if (all(agree)) {
      "same answer"
    } else {
      "DIFFERENT"
    }
  ))
}

unnamed_matrix <- function(chain) {
  methods::`slot<-`(as.matrix(chain, sparse = TRUE), "Dimnames", value = list(NULL, NULL))
}

squaring_time <- function(step, law, eps = 0.25) {
  is_far <- function(laws) max(colSums(abs(t(laws) - law))) / 2 > eps
  powers <- list(step)
  while (is_far(powers[[1]])) {
    powers <- c(list(powers[[1]] %*% powers[[1]]), powers)
  }
  laws <- powers[[2]]
  time <- stride <- 2^(length(powers) - 2)
  for (power in powers[-(1:2)]) {
    stride <- stride / 2
    trial <- laws %*% power
    if (is_far(trial)) {
      laws <- trial
      time <- time + stride
    }
  }
  time + 1
}

cat("Exact mixing time of a dense 1,000-state matrix, beside repeated squaring\n")
dense <- list(
  path = example_chain("path", 1000),
  `cycle with drift` = example_chain("cycle", 1000, 0.3, 0.2)
)
for (name in names(dense)) {
  step <- as.matrix(dense[[name]])
  ours <- timed(function() mixing_time(step))
  peer <- timed(function() squaring_time(step, rep(1e-3, 1000)), 1)
  report(name, ours, peer, ours$value == peer$value)
}

cat("\nGap of a sparse chain of about 100,000 states, beside RSpectra::eigs_sym()\n")
sparse <- list(
  `random graph` = lazy_chain(expander_chain(1e5)),
  `17-cube` = example_chain("cube", 17),
  `316 x 316 grid` = grid_chain(316, 316),
  path = example_chain("path", 1e5)
)
for (name in names(sparse)) {
  chain <- sparse[[name]]
  step <- unnamed_matrix(chain)
  root <- sqrt(unname(stationary(chain)))
  symmetrised <- function() Matrix::Diagonal(x = root) %*% step %*% Matrix::Diagonal(x = 1 / root)
  scaling <- timed(symmetrised)
  peer_gap <- function(...) {
    found <- suppressWarnings(RSpectra::eigs_sym(
      scaling$value,
      2,
      ...,
      opts = list(retvec = FALSE)
    ))
    1 - sort(found$values, decreasing = TRUE)[2]
  }
  ours <- timed(function() spectral_gap(chain))
  is_slow <- ours$value < 1e-3
  peer <- timed(function() peer_gap("LA"), if (is_slow) 1 else 3)
  agrees <- function(peer) abs(peer$value / ours$value - 1) < 1e-5
  report(name, ours, peer, agrees(peer))
  peer$seconds <- peer$seconds + scaling$seconds
  report("  both from the matrix", timed(function() spectral_gap(step)), peer, agrees(peer))
  if (is_slow) {
    inverted <- timed(function() peer_gap(sigma = 1 + 1e-9))
    report("  peer with shift and invert", ours, inverted, agrees(inverted))
  }
}

cat("\nStationary law of a dense 1,000-state matrix, beside markovchain::steadyStates()\n")
step <- prop.table(matrix(rexp(1e6), 1000), 1)
object <- methods::new(
  methods::getClass("markovchain", where = asNamespace("markovchain")),
  transitionMatrix = step
)
ours <- timed(function() stationary(step))
peer <- timed(function() markovchain::steadyStates(object), 1)
report("not reversible", ours, peer, abs(ours$value / peer$value - 1) < 1e-8)

cat("\nOther jobs\n")
small <- random_chain(24, "eager")
smaller <- random_chain(20, "eager")
jobs <- list(
  `conductance(), 24 states, dense` = function() conductance(small, "exact"),
  `conductance_profile(), 24 states, dense` = function() conductance_profile(small),
  `spectral_profile(), 20 states, dense` = function() spectral_profile(smaller),
  `spectral_profile(), path of 1,000` = function() spectral_profile(dense$path),
  `mixing_bounds(), path of 1,000` = function() mixing_bounds(dense$path),
  `mixing_bounds(), 316 x 316 grid` = function() mixing_bounds(sparse$`316 x 316 grid`),
  `ball_walk() on the sphere` = function() ball_walk(0.6, "sphere")
)
for (job in names(jobs)) {
  cat(sprintf("%-42s %6.3f s\n", job, timed(jobs[[job]], 2)$seconds))
}

cat("\nLaw and gap from a sparse matrix: time, and R's peak memory, which includes the C code's\n")
rm(dense, sparse, chain, step, scaling, object, ours, peer)
directed <- function(n) {
  weights <- Matrix::sparseMatrix(rep(1:n, 3), c(2:n, 1, sample(n), sample(n)), x = runif(3 * n))
  markov_chain(weights, "weights")
}
makers <- list(
  path = function(n) example_chain("path", n),
  `random graph` = expander_chain,
  `directed graph` = directed
)
for (name in names(makers)) {
  for (n in c(2.5e5, 1e6)) {
    step <- unnamed_matrix(makers[[name]](n))
    before <- sum(gc(reset = TRUE)[, 2])
    seconds <- system.time({
      chain <- markov_chain(step)
      found <- list(stationary(chain), spectral_gap(chain))
    })
    peak <- sum(gc()[, 6]) - before
    cat(sprintf(
      "%-15s %9.0f states %5.1f s %5.0f MB, %3.0f bytes for each non-zero\n",
      name,
      n,
      sum(seconds[1:2]),
      peak,
      peak * 2^20 / length(step@x)
    ))
    rm(chain, found)
  }
}
