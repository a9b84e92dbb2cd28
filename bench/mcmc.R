# Times the diagnostics, the samplers and the copula beside posterior, rstan and rnorm(), on one
# core, and compares the normal model's posterior with rstan's.
# Usage, from the project's root: Rscript bench/mcmc.R
library(longsynth)
options(longsynth.threads = 1)
set.seed(1)

cpu_seconds <- function(code) sum(system.time(code)[c("user.self", "sys.self")])
seconds_each <- function(times, run) {
  cpu_seconds(
    for (i in seq_len(times)) {
      run()
    }
  ) /
    times
}
report <- function(format, ...) cat(sprintf(format, ...), "\n", sep = "")

normal_table <- function(n, p, r) {
  root <- chol(r^abs(outer(seq_len(p), seq_len(p), `-`)))
  as.data.frame(matrix(rnorm(n * p), n) %*% root)
}

time_diagnostics <- function(iterations, variables, ar, times = 1) {
  noise <- matrix(rnorm(4 * iterations * variables), iterations)
  draws <- array(stats::filter(noise, ar, "recursive"), c(iterations, 4, variables))
  measures <- list(
    rhat = posterior::rhat,
    ess_bulk = posterior::ess_bulk,
    ess_tail = posterior::ess_tail
  )
  peer <- function() vapply(measures, function(f) apply(draws, 3, f), numeric(variables))
  gap <- max(abs(as.matrix(mcmc_diagnostics(draws)[names(measures)]) / c(peer()) - 1))
  ours <- seconds_each(5 * times, function() mcmc_diagnostics(draws))
  theirs <- seconds_each(times, peer)
  report(
    "Diagnostics, 4 x %d x %d, AR %.3f: %.3g s; posterior %.3g s; %.0f times; differ by %.0e",
    iterations,
    variables,
    ar,
    ours,
    theirs,
    theirs / ours,
    gap
  )
}

time_copula <- function(n, p, digits, times = 3) {
  data <- round(normal_table(1000, p, 0.6), digits)
  fitting <- cpu_seconds(fit <- gaussian_copula(data))
  ours <- seconds_each(times, function() simulate(fit, n = n))
  theirs <- seconds_each(times, function() rnorm(n * p))
  report(
    "Copula, %d x %d, %d decimals: fit %.2f s; draw %.3g s; rnorm() %.3g s; ratio %.2f",
    n,
    p,
    digits,
    fitting,
    ours,
    theirs,
    ours / theirs
  )
}

# The thesis's Appendix B, without its generated quantities.
stan_code <- "
data { int M; int R; vector[R] x[M]; }
transformed data { vector[R] mu = rep_vector(0, R); }
parameters { cholesky_factor_corr[R] chol; vector<lower=0>[R] sigma; }
model {
  chol ~ lkj_corr_cholesky(1);
  sigma ~ cauchy(0, 5);
  x ~ multi_normal_cholesky(mu, diag_pre_multiply(sigma, chol));
}"

# In the variables and order of bayesian_normal().
stan_draws <- function(fit, p) {
  draws <- apply(as.array(fit, pars = c("sigma", "chol")), 1:2, function(x) {
    c(x[1:p], tcrossprod(matrix(x[-(1:p)], p))[upper.tri(diag(p))])
  })
  aperm(draws, c(2, 3, 1))
}

time_normal <- function(model, n, p, r) {
  data <- normal_table(n, p, r)
  ours <- seconds_each(3, function() bayesian_normal(data, scores = FALSE, center = FALSE))
  theirs <- cpu_seconds(
    peer <- rstan::sampling(model, list(M = n, R = p, x = as.matrix(data)), refresh = 0, seed = 1)
  )
  a <- mcmc_diagnostics(bayesian_normal(data, scores = FALSE, center = FALSE))
  b <- mcmc_diagnostics(stan_draws(peer, p))
  rates <- c(min(a$ess_bulk) / ours, min(b$ess_bulk) / theirs)
  z <- c(
    (a$mean - b$mean) / sqrt(a$mcse_mean^2 + b$mcse_mean^2),
    (a$sd - b$sd) / sqrt(a$mcse_sd^2 + b$mcse_sd^2)
  )
  report(
    "Normal, %d x %d, r %.1f: %.0f ESS/s; rstan %.0f; %.0f times; %d gaps, RMS %.2f, most %.1f",
    n,
    p,
    r,
    rates[1],
    rates[2],
    rates[1] / rates[2],
    length(z),
    sqrt(mean(z^2)),
    max(abs(z))
  )
}

time_diagnostics(1000, 1000, 0.3)
time_diagnostics(1000, 100, 0.999)
time_diagnostics(100000, 1, 0.999)
time_diagnostics(100, 5, 0.3, times = 50)

time_copula(1e6, 50, 15)
time_copula(1e6, 50, 2)
time_copula(1000, 5, 2, times = 1000)

scales <- 10^seq(-3, 3, length.out = 100)
seconds <- cpu_seconds(
  fit <- nuts(function(x) -sum((x / scales)^2) / 2, function(x) -x / scales^2, rep(1, 100))
)
report("nuts() on R functions, 100 variables: %.2f s, least ESS %.0f", seconds, fit$mixing$ess)

# Debian's BH package leaves Boost's headers with the system.
if (!nzchar(system.file("include", package = "BH"))) {
  rstan::rstan_options(boost_lib = "/usr/include")
}
model <- rstan::stan_model(model_code = stan_code)
time_normal(model, 226, 20, 0.5)
time_normal(model, 100, 10, 0.9)
time_normal(model, 30, 3, 0.5)
