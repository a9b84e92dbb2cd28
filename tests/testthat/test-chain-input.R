weather <- rbind(dry = c(0.9, 0.1), wet = c(0.3, 0.7))
colnames(weather) <- rownames(weather)

test_that("dense, sparse and reordered matrices give one chain", {
  expect_equal(as.matrix(markov_chain(weather)), weather)
  expect_equal(as.matrix(markov_chain(P = weather[, 2:1])), weather)
  expect_equal(as.matrix(markov_chain(as.data.frame(weather))), weather)
  sparse <- Matrix::Matrix(weather, sparse = TRUE)
  for (form in list(sparse, methods::as(sparse, "TsparseMatrix"), Matrix::Matrix(weather))) {
    expect_identical(markov_chain(form), markov_chain(weather))
  }
  expect_equal(as.matrix(markov_chain(weather), sparse = TRUE), sparse)
  symmetric <- Matrix::Matrix(as.matrix(example_chain("path", 5)), sparse = TRUE)
  expect_equal(as.matrix(markov_chain(symmetric)), as.matrix(example_chain("path", 5)))
  expect_equal(as.matrix(markov_chain(Matrix::Diagonal(3))), diag(3))
})

test_that("markovchain objects are read by row or by column, and agree on the law", {
  skip_if_not_installed("markovchain")
  loadNamespace("markovchain")
  by_row <- methods::new("markovchain", transitionMatrix = weather)
  by_column <- methods::new("markovchain", transitionMatrix = t(weather), byrow = FALSE)
  expect_equal(as.matrix(markov_chain(by_column)), weather)
  expect_equal(stationary(by_row), markovchain::steadyStates(by_row)[1, ])
  rates <- methods::new(
    "ctmc",
    states = rownames(weather),
    byrow = TRUE,
    generator = weather - diag(2)
  )
  expect_equal(as.matrix(markov_chain(rates)), weather - diag(2))
})

test_that("weights, edge lists and generators are normalised or recognised", {
  expect_equal(as.matrix(markov_chain(weather * c(10, 3), "weights")), weather)
  edges <- data.frame(c("a", "b", "c"), c("b", "c", "c"), c(1, 2, 3))
  expect_equal(stationary(markov_chain(edges, "weights")), c(a = 1, b = 3, c = 5) / 9)
  rates <- markov_chain(rbind(c(-3, 3), c(1, -1)))
  expect_equal(stationary(rates), c(0.25, 0.75))
  expect_output(print(rates), "continuous time")
})

test_that("the Metropolis-Hastings rule reaches its target from any proposal", {
  set.seed(1)
  target <- rexp(6)
  chain <- markov_chain(matrix(rexp(36), 6), "weights", target = target)
  expect_equal(stationary(chain), target / sum(target))
  expect_true(chain_structure(chain)$reversible)
  expect_equal(rowSums(as.matrix(chain)), rep(1, 6))
  steep <- markov_chain(example_chain("path", 6), target = -500 * 0:5, log = TRUE)
  expect_equal(stationary(steep, log = TRUE), -500 * 0:5)
})

test_that("sequences count transitions within subjects, in time order, around missing values", {
  expected <- rbind(a = c(a = 0, b = 1), b = c(0.5, 0.5))
  expect_equal(as.matrix(markov_chain(c("a", "b", "b", "a", NA, "a"))), expected)
  expect_equal(as.matrix(markov_chain(list(c("a", "b", "b"), factor(c("b", "a"))))), expected)
  visits <- data.frame(
    who = c(2, 1, 1, 2, 1),
    day = c(9, 3, 1, 4, 2),
    x = c("a", "b", "a", "b", "b")
  )
  expect_equal(as.matrix(markov_chain(visits, state = "x", id = "who", time = "day")), expected)
  ending <- markov_chain(table(c("ill", "ill"), c("ill", "dead")))
  expect_equal(as.matrix(ending), rbind(ill = c(ill = 0.5, dead = 0.5), dead = c(0, 1)))
  expect_named(stationary(factor(c("z", "a", "z"), c("z", "unused", "a"))), c("z", "a"))
})

test_that("bad matrices are refused by row", {
  bad <- function(row) rbind(c(1, 0, 0), row, c(0, 0, 1), deparse.level = 0)
  expect_input_error(markov_chain(bad(c(0.5, 0.4, 0))), "Row 2 .* sums to 0.9, not 1")
  expect_input_error(markov_chain(bad(c(0, 0, 0))), "Row 2 .* sums to 0")
  expect_input_error(markov_chain(bad(c(1.5, 0, -0.5))), "Row 2 .* negative")
  expect_input_error(markov_chain(bad(c(NA, 1, 0))), "Row 2 .* missing")
  expect_input_error(markov_chain(bad(c(Inf, 1, 0))), "Row 2 .* infinite")
  expect_input_error(markov_chain(rbind(c(-1, 1), c(2, -1))), "Row 2 .* sums to 1, not 0")
  expect_input_error(markov_chain(rbind("{x}" = c(1, 1), y = c(0, 1))), 'Row "\\{x\\}"')
  expect_input_error(markov_chain(matrix(0.5, 3, 2)), "square")
  expect_input_error(markov_chain(matrix(0, 0, 0)), "from 1 to")
  expect_input_error(markov_chain(matrix("a", 1, 1)), "matrix of numbers")
  expect_input_error(markov_chain(c(0.2, 0.8)), "sequences of labels")
  expect_input_error(markov_chain("a"), "no transition")
  expect_input_error(markov_chain(iris), "state")
  expect_input_error(markov_chain(iris, state = "Sepal.Width"), "not categorical")
  expect_input_error(markov_chain(iris, state = "Species", id = "who"), "id. must name a column")
  expect_input_error(markov_chain(weather, target = c(1, 0)), "element 2")
})

test_that("a damaged chain is an error, not a crash", {
  chain <- example_chain("path", 5)
  expect_error(spectral_gap(replace(chain, "to", list(chain$to + 3L))), "damaged")
  expect_error(spectral_gap(replace(chain, "rate", list(chain$rate * NA))), "damaged")
  expect_input_error(conductance(replace(chain, "n", 9L)), "damaged")
})

test_that("derived chains follow their definitions", {
  set.seed(2)
  chain <- markov_chain(matrix(rexp(25), 5), "weights")
  step <- as.matrix(chain)
  law <- stationary(chain)
  alpha <- runif(5)
  expect_equal(as.matrix(lazy_chain(chain, alpha)), (1 - alpha) * step + diag(alpha))
  expect_equal(stationary(lazy_chain(chain, alpha)), prop.table(law / (1 - alpha)))
  expect_equal(as.matrix(reversed_chain(chain)), t(step * law) / law)
  inner <- step[c(4, 2), c(4, 2)]
  expect_equal(
    unname(as.matrix(restricted_chain(chain, c(4, 2)))),
    inner + diag(1 - rowSums(inner))
  )
  blocks <- c(2, 1, 2, 1, 3)
  flows <- t(rowsum(t(rowsum(law * step, blocks)), blocks))
  expect_equal(as.matrix(projected_chain(chain, blocks)), flows / rowSums(flows))
  expect_equal(as.matrix(projected_chain(chain, list(1:3, 3:5)))[1, 2], law[3] / sum(law[1:3]) / 2)
  expect_input_error(lazy_chain(chain, 1), "alpha")
  expect_input_error(restricted_chain(chain, 6), "not a state")
  expect_input_error(projected_chain(chain, list(1:2, 4:5)), "leaves out state 3")
})

test_that("stationary laws keep their relative accuracy near 1e-300", {
  expect_relative(stationary(example_chain("path", 4, 0.5e-100, 0.5)), 10^(-100 * 0:3), 1e-13)
  ehrenfest <- stationary(example_chain("ehrenfest", 3000), log = TRUE)
  expect_relative(unname(ehrenfest), dbinom(0:3000, 3000, 0.5, log = TRUE), 1e-12)
  # Climb with probability 1e-3, or fall back to the start.
  n <- 101
  climb <- Matrix::sparseMatrix(
    c(1:n, 1:n),
    c(2:n, 1, rep(1, n)),
    x = rep(c(1e-3, 0.999), each = n)
  )
  expect_false(chain_structure(climb)$reversible)
  expect_relative(stationary(climb), 0.999 * 1e-3^(0:100), 1e-12)
})

test_that("every state's flows balance, in random chains of every kind", {
  set.seed(3)
  imbalance <- replicate(200, {
    chain <- random_chain(sample(c(2:8, 40), 1))
    flows <- stationary(chain) * as.matrix(chain)
    diag(flows) <- 0
    max(abs(colSums(flows) / rowSums(flows) - 1))
  })
  expect_near(imbalance, 0, 1e-10)
})

test_that("elimination by panels balances the flows, whatever the envelope's shape", {
  set.seed(7)
  band <- function(n, width) abs(outer(1:n, 1:n, "-")) <= width
  hubs <- band(400, 1) | outer(1:400, 1:400, pmax) > 345
  for (linked in list(band(49, 49), band(301, 301), band(500, 60), hubs)) {
    n <- nrow(linked)
    linked <- linked & (runif(n^2) < 0.7 | band(n, 1))
    chain <- markov_chain(linked * 10^runif(n^2, -30, 0), "weights")
    flows <- stationary(chain) * as.matrix(chain)
    diag(flows) <- 0
    expect_relative(colSums(flows), rowSums(flows), 1e-11)
  }
})

test_that("a large chain that elimination would fill in is iterated", {
  set.seed(4)
  n <- 20000
  weights <- Matrix::sparseMatrix(rep(1:n, 3), c(2:n, 1, sample(n), sample(n)), x = runif(3 * n))
  law <- stationary(markov_chain(weights, "weights"))
  expect_identical(attr(law, "side"), "estimate")
  expect_relative(as.vector((law / Matrix::rowSums(weights)) %*% weights), as.vector(law), 1e-11)
})

test_that("lumping finds the law of slow and of nearly reducible chains", {
  set.seed(6)
  id <- matrix(1:2500, 50)
  turn <- c(2:50, 1)
  torus <- gather_moves(2500, c(id, id), c(id[turn, ], id[, turn]), runif(5000, 0.5, 1.5))
  from <- rep(1:200, 3)
  to <- c(2:200, 1, sample(200), sample(200))
  twins <- gather_moves(
    400,
    c(from, from + 200, 1, 205),
    c(to, to + 200, 201, 7),
    c(runif(1200), 1e-14, 1e-16)
  )
  for (moves in list(torus, twins)) {
    expect_relative(iterated_law(moves, transposed_moves(moves))$law, irreversible_law(moves)$law)
  }
})

test_that("iteration shares mass out across a bottleneck of any width", {
  set.seed(6)
  n <- 1200
  from <- rep(seq_len(n), 4)
  side <- (from - 1) %/% (n / 2) * (n / 2)
  to <- side + c(seq_len(n) %% (n / 2) + 1, sample(n / 2, 3 * n, replace = TRUE))
  for (link in 10^c(1, -1, -4, -8, -12)) {
    rates <- c(runif(4 * n), link, 3 * link)
    moves <- gather_moves(n, c(from, 1, n), c(to, n, 1), rates)
    exact <- .Call(ffi_chain_eliminate, moves, elimination_plan(moves, 0, transposed_moves(moves)))
    expect_lt(max(abs(iterated_law(moves, transposed_moves(moves))$law / exact$law - 1)), 1e-8)
  }
})

test_that("classes and periods are found", {
  step <- diag(7)[c(2, 3, 1, 5, 4, 1, 7), ]
  found <- chain_structure(step)
  expect_identical(found$classes$class, c(1L, 1L, 1L, 2L, 2L, 3L, 4L))
  expect_identical(found$classes$period, c(3L, 3L, 3L, 2L, 2L, NA, 1L))
  expect_identical(found$classes$closed, 1:7 != 6)
  expect_false(found$irreducible)
  expect_input_error(stationary(step), "3 closed classes")
  expect_equal(
    stationary(restricted_chain(step, c(1:3, 6))),
    c(`1` = 1, `2` = 1, `3` = 1, `6` = 0) / 3
  )
  expect_identical(chain_structure(example_chain("cycle", 6, 0.5, 0.5))$period, 2L)
  expect_identical(chain_structure(example_chain("cycle", 7, 0.5, 0.5))$period, 1L)
})

test_that("the Dirichlet form is that of I - P", {
  set.seed(5)
  chain <- random_chain(6, "directed")
  f <- rnorm(6)
  g <- rnorm(6)
  expect_equal(dirichlet_form(chain, f, g), drop(f %*% plain_form(chain) %*% g))
  expect_input_error(dirichlet_form(chain, 1:5), "each of the 6 states")
})
