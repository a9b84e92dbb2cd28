#' Losses for tensor decomposition
#'
#' [gcp()] takes a loss by name. Use `gcp_loss()` to set a loss's parameter, or to give your own.
#'
#' For data `x` and model value `m`:
#'
#' | Name | Loss | Data | Mean |
#' |---|---|---|---|
#' | `"gaussian"` | `(x - m)^2` | any | `m` |
#' | `"huber"` | `(x - m)^2` up to `threshold`, then linear | any | `m` |
#' | `"gamma"` | `x / m + log(m)` | above 0 | `m` |
#' | `"rayleigh"` | `2 * log(m) + pi / 4 * (x / m)^2` | above 0 | `m` |
#' | `"beta"` | `m^beta / beta - x * m^(beta - 1) / (beta - 1)` | 0 or more | `m` |
#' | `"tweedie"` | the same, with `beta = 2 - power` | 0 or more | `m` |
#' | `"poisson"` | `m - x * log(m)` | counts | `m` |
#' | `"poisson_log"` | `exp(m) - x * m` | counts | `exp(m)` |
#' | `"negative_binomial"` | `(size + x) * log(1 + m) - x * log(m)` | counts | `size * m` |
#' | `"bernoulli_odds"` | `log(1 + m) - x * log(m)` | 0, 1 | `m / (1 + m)` |
#' | `"bernoulli_logit"` | `log(1 + exp(m)) - x * m` | 0, 1 | `plogis(m)` |
#' | `"modified_huber"` | `max(0, 1 - x * m)^2` up to 4, then linear | -1, 1 | `m`, cut at -1, 1 |
#'
#' A loss that takes a logarithm or power of `m` needs non-negative factors, and adds a tiny share
#' of the data's mean to `m`. The beta-divergence becomes the Poisson loss at `beta = 1` and the
#' gamma loss at 0; from 0 down it needs data above 0.
#'
#' @param name A name from the table. Leave it out to give your own loss.
#' @param threshold Where Huber's loss turns linear. By default, a quarter of the data's [mad()].
#' @param beta,power,size The parameter of the beta-divergence (-2 to 4), of the Tweedie loss (1 to
#'   4) and of the negative binomial (above 0).
#' @param value,derivative Your own loss and its derivative in `m`: vectorised functions of `x` and
#'   `m`. They run on one thread.
#' @param nonnegative Whether your loss needs `m` to be 0 or more.
#' @param mean Your loss's inverse link: a vectorised function from `m` to the mean of `x`.
#' @returns A loss, of class `longsynth_loss`.
#' @references
#' Hong, D., Kolda, T. G. and Duersch, J. A. (2020). Generalized canonical polyadic tensor
#' decomposition. *SIAM Review*, 62(1), 133--163.
#' @examples
#' gcp_loss("beta", beta = 0.75)
#'
#' log_cosh <- gcp_loss(
#'   value = function(x, m) abs(m - x) + log1p(exp(-2 * abs(m - x))),
#'   derivative = function(x, m) tanh(m - x)
#' )
#' gcp(iris3, rank = 2, loss = log_cosh)
#' @export
gcp_loss <- function(
  name = NULL,
  threshold = NULL,
  beta = 0.5,
  power = 1.5,
  size = 1,
  value = NULL,
  derivative = NULL,
  nonnegative = FALSE,
  mean = identity
) {
  call <- environment()
  if (!is.null(name)) {
    name <- rlang::arg_match0(name, names(loss_makers))
  }
  maker <- if (is.null(name)) own_loss else loss_makers[[name]]
  wanted <- setdiff(names(formals(maker)), "call")
  for (unused in setdiff(names(match.call())[-1], c("name", wanted))) {
    abort_input("{.arg {unused}} does not apply to the loss {.val {name %||% 'own'}}.", call)
  }
  check_number(threshold, 0, open = TRUE, allow_null = TRUE)
  check_number(beta, -2, 4)
  check_number(power, 1, 4)
  check_number(size, 0, open = TRUE)
  loss <- do.call(maker, mget(as.character(names(formals(maker))), call), quote = TRUE)
  loss$name <- name %||% "own"
  loss$settings <- if (!is.null(name)) unlist(mget(as.character(wanted), call))
  loss
}

#' @export
format.longsynth_loss <- function(x, ...) {
  if (is.null(x$settings)) {
    return(x$name)
  }
  sprintf("%s (%s %s)", x$name, names(x$settings), format(x$settings, digits = 3))
}

#' @export
print.longsynth_loss <- function(x, ...) {
  cat("GCP loss: ", format(x), "\n", sep = "")
  invisible(x)
}

# In the order of `loss_kind` in src/gcp/loss.h, which holds their values and derivatives.
loss_kernels <- c(
  "gaussian",
  "gamma",
  "rayleigh",
  "poisson",
  "poisson_log",
  "bernoulli_odds",
  "bernoulli_logit",
  "negative_binomial",
  "huber",
  "modified_huber",
  "beta",
  "given"
)

# `domain` names one of `loss_domains`. A `bounded` loss needs non-negative model values.
new_loss <- function(
  kernel,
  domain = "real",
  bounded = FALSE,
  parameter = 0,
  mean = identity,
  link = identity,
  ...
) {
  structure(
    list(
      kernel = match(kernel, loss_kernels) - 1L,
      domain = domain,
      bounded = bounded,
      parameter = parameter,
      epsilon = 0,
      mean = mean,
      link = link,
      ...
    ),
    class = "longsynth_loss"
  )
}

has_kernel <- function(loss, kernels) loss_kernels[loss$kernel + 1L] %in% kernels

beta_loss <- function(beta) {
  # The general form cancels to nothing beside its two limits.
  kernel <- if (abs(beta) < 1e-6) {
    "gamma"
  } else if (abs(beta - 1) < 1e-6) {
    "poisson"
  } else {
    "beta"
  }
  new_loss(kernel, if (beta < 1e-6) "positive" else "nonnegative", TRUE, beta)
}

loss_makers <- list(
  gaussian = function() new_loss("gaussian"),
  huber = function(threshold) new_loss("huber", parameter = threshold %||% NA_real_),
  gamma = function() new_loss("gamma", "positive", TRUE),
  rayleigh = function() new_loss("rayleigh", "positive", TRUE),
  beta = beta_loss,
  tweedie = function(power) beta_loss(2 - power),
  poisson = function() new_loss("poisson", "count", TRUE),
  poisson_log = function() new_loss("poisson_log", "count", mean = exp, link = log),
  negative_binomial = function(size) {
    new_loss("negative_binomial", "count", TRUE, size, function(m) size * m, function(x) x / size)
  },
  bernoulli_odds = function() {
    new_loss("bernoulli_odds", "binary", TRUE, 0, function(m) m / (1 + m), function(p) p / (1 - p))
  },
  bernoulli_logit = function() {
    new_loss("bernoulli_logit", "binary", mean = stats::plogis, link = stats::qlogis)
  },
  modified_huber = function() {
    new_loss("modified_huber", "sign", mean = function(m) pmin(pmax(m, -1), 1))
  }
)

as_loss <- function(loss, call = caller_env()) {
  if (inherits(loss, "longsynth_loss")) {
    return(loss)
  }
  if (!rlang::is_string(loss)) {
    abort_input(
      "{.arg loss} must be a name or come from {.fn gcp_loss}, not {describe_value(loss)}.",
      call
    )
  }
  gcp_loss(rlang::arg_match0(loss, names(loss_makers), error_call = call))
}

# The mean of the data where the model value is `m`.
gcp_mean <- function(loss, m) as_loss(loss)$mean(m)

# What each domain allows: in words, cell by cell, and as far as a survey of the cells can tell.
loss_domains <- list(
  real = list(words = "finite numbers", holds = function(x) TRUE),
  positive = list(words = "numbers above 0", holds = function(x) x > 0),
  nonnegative = list(words = "numbers from 0 up", holds = function(x) x >= 0),
  count = list(words = "counts", holds = function(x) x >= 0 & x == round(x), whole = TRUE),
  binary = list(words = "0 or 1", holds = function(x) x == 0 | x == 1, whole = TRUE),
  sign = list(words = "-1 or 1", holds = function(x) abs(x) == 1, whole = TRUE, unit = TRUE)
)

survey_in_domain <- function(survey, domain) {
  all(domain$holds(c(survey$lowest, survey$highest))) &&
    !(isTRUE(domain$whole) && survey$fractions > 0) &&
    !(isTRUE(domain$unit) && survey$absolute != survey$weight)
}
