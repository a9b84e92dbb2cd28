# Times cart() beside rpart and boost() beside gbm on one core, with their held-out errors, and then
# the table sampler and the thesis's method.
# Usage, from the project's root: Rscript bench/trees.R [cart] [boost] [sampler] [thesis]
library(longsynth)
options(longsynth.threads = 1, width = 120)
for (peer in c("rpart", "gbm")) {
  loadNamespace(peer)
}

# CPU seconds per call, and the last result.
timed <- function(run) {
  for (calls in 4^(0:6)) {
    seconds <- sum(system.time(
      for (i in seq_len(calls)) {
        result <- run()
      }
    )[1:2])
    if (seconds > 0.3) break
  }
  list(seconds = seconds / calls, result = result)
}

# Returns a function that draws n rows. The noise has unit variance.
population <- function(p, classes = 0, missing = 0, levels = 0) {
  effects <- rnorm(max(levels, 1))
  function(n) {
    x <- matrix(rnorm(n * p), n)
    y <- sin(2 * x[, 1]) + x[, 2] * x[, 3] + (x[, 4] > 0.3) + rnorm(n)
    data <- as.data.frame(replace(x, runif(n * p) < missing, NA))
    if (levels) {
      data$code <- factor(sample(levels, n, replace = TRUE), seq_len(levels))
      y <- y + effects[data$code]
    }
    data$y <- if (classes) cut(y, qnorm(0:classes / classes, 0.4, 1.6)) else y
    data
  }
}

side_by_side <- function(case, draw, n, ours, peer, score) {
  train <- draw(n)
  test <- draw(20000)
  runs <- lapply(list(ours, peer), function(fit) timed(function() fit(train)))
  scores <- vapply(runs, function(run) score(run$result, test), 0)
  # One small sample says little about which fits better.
  if (n <= 1e4) {
    scores <- rowMeans(replicate(20, {
      train <- draw(n)
      c(score(ours(train), test), score(peer(train), test))
    }))
  }
  data.frame(
    case,
    rows = format(n, big.mark = ",", scientific = FALSE),
    ms = signif(1000 * runs[[1]]$seconds, 3),
    peer_ms = signif(1000 * runs[[2]]$seconds, 3),
    ratio = round(runs[[2]]$seconds / runs[[1]]$seconds, 1),
    score = round(scores[1], 3),
    peer_score = round(scores[2], 3)
  )
}

held_out_error <- function(fit, test) {
  if (is.factor(test$y)) {
    mean(predict(fit, test, type = "class") != test$y)
  } else {
    mean((predict(fit, test) - test$y)^2)
  }
}

bench_cart <- function() {
  # rpart is spared its competing splits, and its surrogates unless values are missing.
  at_cost <- function(case, draw, n, cp, surrogates = 0) {
    peer <- function(data) {
      rpart::rpart(
        y ~ .,
        data,
        minbucket = 5,
        minsplit = 10,
        cp = cp,
        xval = 0,
        maxcompete = 0,
        maxsurrogate = surrogates
      )
    }
    side_by_side(case, draw, n, function(data) cart(y ~ ., data, 5, cp), peer, held_out_error)
  }
  defaults <- function(n, p) {
    fits <- lapply(c(cart, rpart::rpart), function(fit) function(data) fit(y ~ ., data))
    side_by_side(
      sprintf("%d numbers, both defaults", p),
      population(p),
      n,
      fits[[1]],
      fits[[2]],
      held_out_error
    )
  }
  rbind(
    at_cost("20 numbers, cp 1e-5", population(20), 1e5, 1e-5),
    at_cost("20 numbers, cp 1e-3", population(20), 1e5, 1e-3),
    at_cost("20 numbers, cp 1e-3", population(20), 1e4, 1e-3),
    at_cost("6 numbers, cp 1e-3", population(6), 1000, 1e-3),
    at_cost("6 numbers, cp 1e-3", population(6), 150, 1e-3),
    at_cost("20 numbers, 5 classes, cp 1e-4", population(20, classes = 5), 1e5, 1e-4),
    at_cost("20 numbers, 20% missing, cp 1e-4", population(20, missing = 0.2), 1e5, 1e-4, 5),
    at_cost("5 numbers, 500 levels, cp 1e-3", population(5, levels = 500), 1e5, 1e-3),
    defaults(1e5, 20),
    defaults(1000, 6),
    defaults(150, 6)
  )
}

bench_boost <- function() {
  auc <- function(fit, test) {
    p <- if (inherits(fit, "gbm")) predict(fit, test, 100) else predict(fit, test)
    (mean(rank(p)[test$y == 1]) - (sum(test$y) + 1) / 2) / sum(test$y == 0)
  }
  compare <- function(case, n, ...) {
    draw <- population(..., classes = 2)
    side_by_side(
      case,
      function(n) {
        data <- draw(n)
        replace(data, "y", as.integer(data$y) - 1)
      },
      n,
      function(data) boost(y ~ ., data, 100, 4),
      function(data) gbm::gbm(y ~ ., "bernoulli", data, n.trees = 100, interaction.depth = 4),
      auc
    )
  }
  rbind(
    compare("20 numbers", 20000, 20),
    compare("20 numbers, 20% missing", 20000, 20, missing = 0.2),
    compare("5 numbers, 500 levels", 20000, 5, levels = 500),
    compare("10 numbers", 2000, 10),
    compare("6 numbers", 200, 6)
  )
}

bench_sampler <- function() {
  do.call(
    rbind,
    lapply(c(200, 1e4, 1e5), function(n) {
      draw <- population(20, classes = 3, missing = 0.05)
      real <- draw(n)
      fit <- timed(function() sequential_trees(real))
      copy <- timed(function() simulate(fit$result)[[1]])
      unseen <- draw(n)
      score <- timed(function() distinguishability(copy$result, unseen)$score)
      seconds <- c(fit = fit$seconds, simulate = copy$seconds, distinguish = score$seconds)
      data.frame(rows = n, as.list(signif(seconds, 2)), score = round(score$result, 4))
    })
  )
}

bench_thesis <- function() {
  bench <- new.env()
  sys.source("bench/cohorts.R", bench)
  sys.source(file.path(bench$shared, "yardstick", "validity.R"), bench)
  do.call(
    rbind,
    lapply(names(bench$yardstick$cohorts), function(name) {
      cohort <- bench$half_cohort(name)
      runs <- lapply(c(trees = "trees", copula = "copula", nuts = "nuts"), function(sampler) {
        given <- list(cohort$data, cohort$id, cohort$time, method = "thesis", sampler = sampler)
        timed(function() do.call(synthesize, c(given, cohort$declared)))
      })
      broken <- lapply(runs, function(run) bench$violations(run$result, cohort$data, cohort))
      seconds <- lapply(runs, function(run) signif(run$seconds, 2))
      data.frame(cohort = name, seconds, violations = sum(lengths(broken)))
    })
  )
}

benches <- list(
  cart = bench_cart,
  boost = bench_boost,
  sampler = bench_sampler,
  thesis = bench_thesis
)
chosen <- commandArgs(trailingOnly = TRUE)
for (name in if (length(chosen)) chosen else names(benches)) {
  set.seed(1)
  cat("\n", name, "\n", sep = "")
  print(benches[[name]](), row.names = FALSE)
}
