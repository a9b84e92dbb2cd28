# The plain-R GCP model and losses that the C kernel is checked against.

plain_model <- function(factors) {
  components <- lapply(seq_len(ncol(factors[[1]])), function(r) {
    Reduce(`%o%`, lapply(factors, function(factor) factor[, r]))
  })
  Reduce(`+`, components)
}

plain_beta <- function(beta) function(x, m) m^beta / beta - x * m^(beta - 1) / (beta - 1)
draw_gamma <- function(m) rgamma(length(m), 5, 5 / m)

# Each loss as the help page writes it, and data drawn around a model value.
loss_cases <- list(
  gaussian = list(plain = function(x, m) (x - m)^2, draw = function(m) rnorm(length(m), m, 0.3)),
  huber = list(
    loss = gcp_loss("huber", threshold = 0.25),
    plain = function(x, m) ifelse(abs(x - m) <= 0.25, (x - m)^2, 0.5 * abs(x - m) - 0.25^2),
    draw = function(m) m + 0.2 * rt(length(m), 2)
  ),
  gamma = list(plain = function(x, m) x / m + log(m), draw = draw_gamma),
  rayleigh = list(
    plain = function(x, m) 2 * log(m) + pi / 4 * (x / m)^2,
    draw = function(m) m * sqrt(4 / pi * rexp(length(m)))
  ),
  beta = list(loss = gcp_loss("beta", beta = 0.75), plain = plain_beta(0.75), draw = draw_gamma),
  tweedie = list(
    plain = plain_beta(0.5),
    draw = function(m) rgamma(length(m), rpois(length(m), 4 * sqrt(m)), 4 / sqrt(m))
  ),
  poisson = list(plain = function(x, m) m - x * log(m), draw = function(m) rpois(length(m), m)),
  poisson_log = list(
    plain = function(x, m) exp(m) - x * m,
    draw = function(m) rpois(length(m), exp(m))
  ),
  negative_binomial = list(
    loss = gcp_loss("negative_binomial", size = 3),
    plain = function(x, m) (3 + x) * log(1 + m) - x * log(m),
    draw = function(m) rnbinom(length(m), 3, mu = 3 * m)
  ),
  bernoulli_odds = list(
    plain = function(x, m) log(1 + m) - x * log(m),
    draw = function(m) rbinom(length(m), 1, m / (1 + m))
  ),
  bernoulli_logit = list(
    plain = function(x, m) -plogis(-m, log.p = TRUE) - x * m,
    draw = function(m) rbinom(length(m), 1, plogis(m))
  ),
  modified_huber = list(
    plain = function(x, m) ifelse(x * m >= -1, pmax(0, 1 - x * m)^2, -4 * x * m),
    draw = function(m) 2 * rbinom(length(m), 1, (pmin(1, pmax(-1, m)) + 1) / 2) - 1
  )
)

# An array `x` drawn from known `factors`, with the `model`, the `loss` and its `plain` form.
planted <- function(dim, rank, name = "gaussian", missing = 0, seed = 1) {
  withr::local_seed(seed)
  case <- loss_cases[[name]]
  loss <- case$loss %||% gcp_loss(name)
  draw <- if (loss$bounded) function(n) 0.05 + rgamma(n, 0.7) else rnorm
  factors <- lapply(dim, function(n) matrix(draw(n * rank), n))
  factors[[1]] <- factors[[1]] / mean(abs(plain_model(factors))) * if (loss$bounded) 2 else 0.6
  model <- plain_model(factors)
  x <- array(as.double(case$draw(model)), dim)
  x[sample(length(x), missing * length(x))] <- NA
  list(x = x, factors = factors, model = model, loss = loss, plain = case$plain)
}

total_loss <- function(case, model) sum(case$plain(case$x, model + 1e-12), na.rm = TRUE)

problem_of <- function(x, loss = "gaussian", ...) {
  spec <- list(loss = loss, nonnegative = FALSE, ridge = 0, smooth = 0, loss_by = 2)
  read_problem(x, modifyList(spec, list(...)), NULL, keep_sparse = TRUE)
}

as_sparse <- function(x, absent) {
  index <- which(if (absent == "zero") x != 0 | is.na(x) else !is.na(x), arr.ind = TRUE)
  index <- index[rev(seq_len(nrow(index))), , drop = FALSE]
  sparse_tensor(index, x[index], dim(x), absent)
}

as_ragged <- function(x) {
  visits <- expand.grid(id = seq_len(dim(x)[1]), time = seq_len(dim(x)[3]))
  data <- cbind(visits, matrix(aperm(x, c(1, 3, 2)), nrow(visits)))
  long_to_tensor(data[rowSums(!is.na(data)) > 2, ], "id", "time", align = "time", ragged = TRUE)
}

central_difference <- function(f, x, step = 1e-5) {
  sapply(seq_along(x), function(i) {
    (f(replace(x, i, x[i] + step)) - f(replace(x, i, x[i] - step))) / (2 * step)
  })
}

# The objective and every mode's gradient, at every vector level, against `plain(factors)`.
expect_objective <- function(problem, factors, plain) {
  gradients <- lapply(seq_along(factors), function(mode) {
    moved <- function(factor) plain(replace(factors, mode, list(factor)))
    central_difference(moved, factors[[mode]], 1e-6)
  })
  for (found in at_each_simd_level(function() gcp_evaluate(problem, factors, 1L))) {
    expect_equal(found$objective, plain(factors), tolerance = 1e-7)
    expect_equal(lapply(found$gradient, c), gradients, tolerance = 1e-5)
  }
}
