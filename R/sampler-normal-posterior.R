# The posterior of a normal model's covariance (src/nuts/normal_model.h), and draws from its
# predictive distribution. The variables are p standard deviations and then the correlations.

# ?bayesian_normal states these. Past `room` variables, categories get fewer of their own.
normal_limits <- list(variables = 300L, room = 60L)

check_normal_size <- function(p, cure, call) {
  if (p > normal_limits$variables) {
    abort_input(
      c(
        "The normal model would have {p} variables, one for each column and one more if it has
         missing values; the limit is {normal_limits$variables}.",
        i = "Keep fewer columns, or use {.code {cure}}."
      ),
      call
    )
  }
}

# The data's mean square matrix is `correlation` in the columns' own `unit`. Its root puts the
# directions of most spread first, which is where the prior matters when rows are few.
normal_model <- function(correlation, n_rows, unit = 1, lkj_shape = 1, cauchy_scale = 5) {
  parts <- eigen(correlation, symmetric = TRUE)
  p <- nrow(correlation)
  list(
    root = parts$vectors * rep(sqrt(parts$values), each = p),
    n_rows = n_rows,
    unit = rep_len(as.double(unit), p),
    lkj_shape = lkj_shape,
    cauchy_scale = cauchy_scale
  )
}

sample_normal_model <- function(model, names, settings, call) {
  pairs <- which(upper.tri(model$root), arr.ind = TRUE)
  variables <- c(
    sprintf("sigma[%s]", names),
    sprintf("cor[%s,%s]", names[pairs[, 1]], names[pairs[, 2]])
  )
  check_run_size(settings, length(variables), call)
  starts <- matrix(stats::runif(length(variables) * settings$chains, -2, 2), ncol = settings$chains)
  rownames(starts) <- variables
  run_chains(model, starts, settings, call)
}

# How many posterior draws one copy mixes: fewer when each is costly to factor and to keep.
mixed_draw_count <- function(p) max(20, min(100, 4e5 %/% p^2))

# A row for each of `n` draws, chosen at random.
some_draws <- function(draws, n) {
  available <- nrow(draws) * ncol(draws)
  chosen <- sample.int(available, min(n, available))
  matrix(draws[c(outer(chosen, (seq_len(dim(draws)[3]) - 1) * available, `+`))], length(chosen))
}

# A packed matrix in a column for each row of `draws`: the correlations or, given the columns'
# `unit`, the covariances in that unit.
packed_draws <- function(draws, p, unit = NULL) {
  index <- diag(0, p)
  index[upper.tri(index)] <- p + seq_len(ncol(draws) - p)
  # Rounding must not make a nearly singular matrix indefinite.
  matrices <- rbind(1 + 1e-12, t(draws))[packed(index) + 1, , drop = FALSE]
  if (is.null(unit)) {
    return(matrices)
  }
  sd <- t(draws[, seq_len(p), drop = FALSE]) / unit
  matrices * sd[packed(row(index)), ] * sd[packed(col(index)), ]
}
