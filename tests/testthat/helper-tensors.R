# The plain-R GCP model and loss that the C kernel is checked against.

model_values <- function(tensor, factors) {
  owner <- rep(seq_len(length(tensor$start) - 1), diff(tensor$start))
  paired <- factors$subjects[, owner, drop = FALSE] * factors$slots[, tensor$slot + 1, drop = FALSE]
  sweep(crossprod(paired, factors$slices), 2, tensor$offset, `+`)
}

plain_loss <- function(tensor, factors) {
  m <- model_values(tensor, factors)
  x <- tensor$value
  loss <- names(gcp_losses)[tensor$loss + 1][col(m)]
  cells <- ifelse(
    loss == "gaussian",
    (m - x)^2 / 2,
    ifelse(loss == "poisson_log", exp(m) - x * m, -plogis(-m, log.p = TRUE) - x * m)
  )
  sum(tensor$weight * cells)
}

# A ragged tensor drawn from a known model, with a fifth of its cells missing.
planted_tensor <- function(loss, n = 150, rank = 2, n_slots = 6, seed = 1) {
  withr::local_seed(seed)
  slots <- lapply(seq_len(n), function(i) sort(sample(n_slots, sample(3:n_slots, 1))) - 1L)
  tensor <- list(
    start = run_starts(lengths(slots)),
    slot = unlist(slots),
    n_slots = n_slots,
    loss = gcp_loss_codes(loss),
    offset = runif(length(loss), -0.3, 0.3)
  )
  factors <- list(
    subjects = matrix(rnorm(rank * n), rank),
    slices = matrix(runif(rank * length(loss), -1, 1), rank),
    slots = matrix(runif(rank * n_slots, 0.4, 1.2), rank)
  )
  m <- model_values(tensor, factors)
  tensor$value <- vapply(seq_along(loss), FUN.VALUE = m[, 1], function(j) {
    switch(
      loss[j],
      gaussian = rnorm(nrow(m), m[, j]),
      poisson_log = rpois(nrow(m), exp(m[, j])),
      bernoulli_logit = rbinom(nrow(m), 1, plogis(m[, j]))
    )
  })
  tensor$weight <- matrix(as.double(runif(length(m)) > 0.2), nrow(m))
  list(tensor = tensor, factors = factors)
}

tensor_part <- function(tensor, subjects) {
  rows <- sequence(diff(tensor$start)[subjects], tensor$start[subjects] + 1L)
  modifyList(
    tensor,
    list(
      start = run_starts(diff(tensor$start)[subjects]),
      slot = tensor$slot[rows],
      value = tensor$value[rows, ],
      weight = tensor$weight[rows, ]
    )
  )
}

light_penalty <- function(n_subjects) {
  shared <- list(ridge = n_subjects / 20, smooth = 0)
  list(subjects = list(ridge = 1), slices = shared, slots = shared)
}

central_difference <- function(f, x, step = 1e-5) {
  sapply(seq_along(x), function(i) {
    (f(replace(x, i, x[i] + step)) - f(replace(x, i, x[i] - step))) / (2 * step)
  })
}

mixed_losses <- rep(c("gaussian", "poisson_log", "bernoulli_logit"), 3)
