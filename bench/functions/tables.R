# Learners and table samplers, on skewed numbers, rounded ones, categories and missing values.

survey <- function(n) {
  z <- matrix(rnorm(n * 8), n) + rnorm(n)
  data.frame(
    income = round(exp(10 + z[, 1] / 2)),
    hours = round(38 + 6 * z[, 2]),
    score = z[, 3],
    debt = replace(pmax(z[, 4], 0)^2, runif(n) < 0.1, NA),
    children = rpois(n, exp(z[, 5] / 3)),
    region = factor(sample(state.division, n, TRUE)),
    owner = z[, 6] > 0,
    y = abs(z[, 1]) + z[, 2] * (z[, 6] > 0) + z[, 7] / 2
  )
}

on_table <- jobs_on(function(large) {
  data <- survey(if (large) 30000 else 400)
  label <- sprintf("%d rows x 8", nrow(data))
  other <- survey(nrow(data))
  numbers <- data.matrix(data)
  both <- cbind(rbind(data, other), is_real = rep(1:0, each = nrow(data)))
  coded <- transform(data, owner = as.numeric(owner))
  rpart_tree <- function(cp, xval) {
    rpart::rpart(y ~ ., data, minbucket = 5, minsplit = 10, cp = cp, xval = xval, maxcompete = 0)
  }
  gbm_trees <- function() gbm::gbm(y ~ ., "gaussian", coded, interaction.depth = 4)
  delayedAssign("tree", cart(y ~ ., data, cp = 1e-3))
  delayedAssign("peer_tree", rpart_tree(1e-3, 0))
  delayedAssign("boosted", boost(y ~ ., data))
  delayedAssign("peer_boosted", gbm_trees())
  delayedAssign("trees", sequential_trees(data))
  delayedAssign("copula", gaussian_copula(data))
  delayedAssign("normal", bayesian_normal(data))
  plain_copula <- function() {
    cor(qnorm(apply(numbers, 2, rank, "keep") / (nrow(data) + 1)), use = "pairwise")
  }
  plain_rows <- function() {
    shares <- pnorm(matrix(rnorm(length(numbers)), ncol = 8) %*% chol(diag(8) / 2 + 0.5))
    lapply(1:8, function(j) quantile(numbers[, j], shares[, j], TRUE, FALSE))
  }
  environment()
})

on_table("cart", cart(y ~ ., data, cp = 1e-3), rpart_tree(1e-3, 0), peer = "rpart")
on_table("cart, 5 folds", cart(y ~ ., data), rpart_tree(1e-3, 5), peer = "rpart, to cp = .001")
on_table("predict cart", predict(tree, other), predict(peer_tree, other), peer = "rpart")
on_table("boost", boost(y ~ ., data), gbm_trees(), peer = "gbm, 4 splits a tree")
on_table(
  "predict boost",
  predict(boosted, data),
  predict(peer_boosted, coded, 100),
  peer = "gbm, 4 splits a tree"
)
on_table(
  "distinguishability",
  distinguishability(other, data),
  glm(is_real ~ ., binomial, both),
  baseline = "one glm()"
)
on_table("sequential_trees", sequential_trees(data), rpart_columns(data), peer = "rpart per column")
on_table("gaussian_copula", gaussian_copula(data), plain_copula(), baseline = "cor() of scores")
on_table("bayesian_normal", bayesian_normal(data), plain_copula(), baseline = "cor() of scores")
on_table("simulate trees", simulate(trees), plain_rows(), baseline = "a copula in plain R")
on_table("simulate copula", simulate(copula), plain_rows(), peer = "a copula in plain R")
on_table("simulate normal", simulate(normal), plain_rows(), baseline = "a copula in plain R")

on_posterior <- jobs_on(function(large) {
  p <- if (large) 30 else 3
  label <- sprintf("logistic, %d terms", p)
  x <- matrix(rnorm(10 * p^2), ncol = p)
  y <- runif(nrow(x)) < plogis(x %*% rnorm(p, 0, 0.3))
  log_density <- function(b) sum(plogis((2 * y - 1) * (x %*% b), log.p = TRUE)) - sum(b^2) / 2
  gradient <- function(b) c(crossprod(x, y - plogis(x %*% b))) - b
  run <- function(density = log_density) nuts(density, gradient, numeric(p), 2, 500, 500, seed = 1)
  calls <- 0
  fit <- run(function(b) {
    calls <<- calls + 1
    log_density(b)
  })
  point <- fit$draws[1, 1, ]
  environment()
})

on_posterior(
  "nuts",
  run(),
  for (i in seq_len(calls)) {
    c(log_density(point), gradient(point))
  },
  baseline = "its calls of the density"
)

on_draws <- jobs_on(function(large) {
  size <- if (large) c(2500, 3, 60) else c(150, 2, 4)
  label <- paste(paste(size, collapse = " x "), "draws")
  draws <- array(filter(rt(prod(size), 4), 0.7, "recursive"), size)
  fit <- structure(list(draws = draws), class = "longsynth_mcmc")
  environment()
})

on_draws(
  "mcmc_diagnostics",
  mcmc_diagnostics(draws),
  posterior::summarise_draws(draws, "rhat", "ess_bulk", "ess_tail"),
  peer = "posterior"
)
on_draws("summary mcmc", summary(fit), posterior::summarise_draws(draws), peer = "posterior")
