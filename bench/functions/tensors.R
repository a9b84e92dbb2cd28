# Decomposition, on a four-way array with correlated factors and heavy-tailed noise.

on_tensor <- jobs_on(function(large) {
  size <- if (large) c(400, 12, 15, 6) else c(25, 5, 6, 3)
  rank <- if (large) 6 else 2
  label <- paste(size, collapse = " x ")
  truth <- lapply(size, function(n) matrix(rexp(n * rank), n))
  multiply <- function(factors) {
    parts <- lapply(seq_len(rank), function(r) Reduce(outer, lapply(factors, function(f) f[, r])))
    Reduce(`+`, parts)
  }
  mean <- multiply(truth)
  x <- mean + rt(length(mean), 5)
  holed <- replace(x, runif(length(x)) < 0.3, NA)
  counts <- array(rpois(length(mean), mean / 40), size)
  index <- which(counts > 0, arr.ind = TRUE)
  index <- index[sample(nrow(index)), ]
  sparse <- sparse_tensor(index, counts[index], size)
  parafac <- function(x) multiway::parafac(x, rank, nstart = 1, ctol = 1e-6, verbose = FALSE)
  fit <- gcp(x, rank)
  delayedAssign("peer_fit", parafac(x))
  environment()
})

on_tensor("gcp", gcp(x, rank), parafac(x), peer = "multiway, one start")
on_tensor("gcp, missing cells", gcp(holed, rank), parafac(holed), peer = "multiway, one start")
on_tensor("gcp, sparse counts", gcp(sparse, rank, "poisson"), gcp(x, rank), baseline = "gcp()")
on_tensor(
  "gcp_loss with gcp",
  gcp(x, rank, gcp_loss("huber", threshold = 2)),
  gcp(x, rank),
  baseline = "gcp()"
)
on_tensor(
  "gcp_control with gcp",
  gcp(x, rank, control = gcp_control(tolerance = 1e-10)),
  gcp(x, rank),
  baseline = "gcp()"
)
on_tensor("gcp_rank", gcp_rank(x), gcp(x, rank), baseline = "gcp()")
on_tensor("gcp_impute", gcp_impute(holed, rank), gcp(holed, rank), baseline = "gcp()")
on_tensor("fitted gcp", fitted(fit), fitted(peer_fit), peer = "multiway")
on_tensor("residuals gcp", residuals(fit), x - fitted(peer_fit), peer = "multiway")
on_tensor("predict gcp", predict(fit, holed), gcp(holed, rank), baseline = "gcp()")
on_tensor(
  "gcp_fit_score",
  gcp_fit_score(fit),
  1 - sqrt(sum((x - fitted(peer_fit))^2) / sum(x^2)),
  peer = "multiway"
)
on_tensor(
  "gcp_core_consistency",
  gcp_core_consistency(fit),
  multiway::corcondia(x, peer_fit),
  peer = "multiway"
)
on_tensor(
  "gcp_factor_match",
  gcp_factor_match(fit, truth),
  Map(multiway::congru, fit$factors, truth),
  baseline = "the cosines alone"
)
on_tensor(
  "sparse_tensor",
  sparse_tensor(index, counts[index], size),
  Matrix::sparseMatrix(index[, 1], c(index[, -1] %*% cumprod(c(1, size[2:3]))), x = counts[index]),
  peer = "Matrix::sparseMatrix()"
)
