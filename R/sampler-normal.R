#' Model a table with a Bayesian multivariate normal
#'
#' Samples the posterior of a multivariate normal by [nuts()], with an LKJ prior on its correlations
#' and half-Cauchy priors on its standard deviations. [simulate()][simulate.longsynth_normal] then
#' draws new rows from the posterior predictive distribution.
#'
#' By default the model is fitted to normal scores, with the variables and correlations of
#' [gaussian_copula()]. Any column then works, and keeps its own distribution. With `scores = FALSE`
#' and `center = FALSE` it is the model of the thesis's Appendix B, on the values themselves.
#'
#' The likelihood uses only the sums of squares and products, so rows cost the sampler nothing.
#' Chains run in parallel on `options(longsynth.threads = )` threads, and give the warnings of
#' [nuts()]. The LKJ prior weakens correlations noticeably unless rows far outnumber columns.
#'
#' Collinear columns keep a millionth of independent variance, without which there would be no
#' posterior. With more columns than degrees of freedom, the data's correlations are first shrunk by
#' 5%.
#'
#' @section Limits:
#' At least 6 rows. At most 300 variables: one per column, and one more for each column with
#' missing values. The cost of a draw grows with the cube of their number.
#'
#' @inheritParams gaussian_copula
#' @inheritParams nuts
#' @param ... Must be empty.
#' @param scores Whether to model normal scores. If `FALSE`, columns must be numbers without missing
#'   values, and new ones are normal, at the columns' precision but not held to their range.
#' @param center With `scores = FALSE`, whether the columns' means are estimated, under a flat
#'   prior, or taken to be 0.
#' @param lkj_shape The shape of the LKJ prior. At 1, all correlation matrices are equally likely.
#' @param cauchy_scale The scale of the half-Cauchy priors.
#' @returns A list of class `longsynth_normal` and `longsynth_mcmc`, with the parts and methods of a
#'   fit from [nuts()], and a [simulate()][simulate.longsynth_normal] method. `$draws` is an array
#'   of iterations by chains by variables: `sigma[a]` for each column `a`, and then `cor[a,b]` for
#'   each pair. `$correlation` is the posterior mean of the correlation matrix.
#' @references
#' Karimian Sichani, E. (2024). *Development and Analysis of Markov Chains on Manifolds*.
#' PhD thesis, University of Ottawa, section 4.3.2 and Appendix B.
#' @examples
#' fit <- bayesian_normal(iris, seed = 1)
#' fit
#' round(fit$correlation, 2)
#' head(simulate(fit, n = 500)[[1]])
#' @export
bayesian_normal <- function(
  data,
  chains = 4,
  warmup = 1000,
  draws = 1000,
  ...,
  scores = TRUE,
  center = TRUE,
  lkj_shape = 1,
  cauchy_scale = 5,
  acceptance = 0.8,
  max_depth = 10,
  seed = NULL,
  protect = TRUE,
  min_subjects = 3
) {
  call <- environment()
  rlang::check_dots_empty()
  settings <- chain_settings(chains, warmup, draws, acceptance = acceptance, max_depth = max_depth)
  check_flag(scores)
  check_flag(center)
  check_number(lkj_shape, 0, 1e6, open = c(TRUE, FALSE))
  check_number(cauchy_scale, 1e-50, 1e100)
  check_seed(seed)
  local_optional_seed(seed)
  least <- checked_protection(protect, min_subjects, call)
  encoded <- encode_table(if (!missing(data)) data, call, least)
  form <- if (scores) score_form(encoded, call) else raw_form(encoded, center, call)
  fit <- new_table_sampler(
    form$table,
    c("longsynth_normal", "longsynth_mcmc"),
    latent = form$latent
  )
  fit$raw <- form$raw
  if (!length(form$latent)) {
    return(fit)
  }

  names <- latent_names(form$latent, form$table$schema)
  model <- normal_model(form$correlation, form$freedom, form$unit, lkj_shape, cauchy_scale)
  run <- sample_normal_model(model, names, settings, call)
  warn_about_chains(run, call)
  fit[names(run)] <- run
  fit$correlation <- mean_correlation(run$draws, names)
  fit
}

# A "form" is what the model is fitted to: the `correlation`, `unit` and degrees of `freedom` that
# normal_model() takes, with the `table` and `latent` columns to draw.
score_form <- function(encoded, call) {
  table <- encoded$table
  blocks <- value_blocks(encoded$values, table$n_rows, local_progress()$report, table$min_subjects)
  columns <- lapply(table$schema[names(encoded$values)], schema_column)
  latent <- plan_latent(columns, blocks$first, normal_limits$room)
  check_normal_size(length(latent_owners(latent)), "gaussian_copula()", call)
  list(
    table = table,
    latent = latent,
    correlation = if (length(latent)) latent_correlation(latent, blocks),
    unit = 1,
    freedom = table$n_rows - 1
  )
}

# `raw` has each column's `mean` and `spread` in ticks, and the spread's `unit` in values.
raw_form <- function(encoded, center, call) {
  table <- encoded$table
  values <- encoded$values
  check_normal_size(length(values), "gaussian_copula()", call)
  for (name in names(values)) {
    codec <- table$schema[[name]]$codec
    check_raw_column(values[[name]], name, codec, call)
    is_integer <- typeof(codec$prototype) == "integer"
    table$schema[[name]]$codec$range <- if (is_integer) c(-1, 1) * .Machine$integer.max
  }
  means <- vapply(values, mean, 0) * center
  largest <- vapply(Map(`-`, values, means), function(x) max(abs(x)), 0)
  products <- pair_sums(Map(
    function(x, mean, size) (x - mean) / size,
    values,
    means,
    largest
  ))$products
  freedom <- table$n_rows - center
  spread <- largest * sqrt(diag(products) / freedom)
  unit <- spread * vapply(table$schema[names(values)], function(x) from_ticks(x$codec, 1), 0)
  list(
    table = table,
    latent = lapply(values, function(x) list(gate_cut = numeric(), gate_value = numeric())),
    correlation = shrink(
      products / tcrossprod(sqrt(diag(products))),
      wide_shrinkage(length(values), freedom)
    ),
    unit = unit,
    freedom = freedom,
    raw = list(mean = means, spread = spread, unit = unit, center = center)
  )
}

check_raw_column <- function(values, name, codec, call) {
  if (anyNA(values) || !is.null(codec$labels)) {
    abort_input(
      c(
        "Column {.val {name}} has {if (anyNA(values)) 'missing values' else 'categories'}, which
         {.code scores = FALSE} cannot model.",
        i = "Make it complete numbers, or use {.code scores = TRUE}."
      ),
      call
    )
  }
}

mean_correlation <- function(draws, names) {
  upper <- matrix(0, length(names), length(names), dimnames = list(names, names))
  upper[upper.tri(upper)] <- colMeans(draws, dims = 2)[-seq_along(names)]
  upper + t(upper) + diag(length(names))
}

#' Draw rows from a Bayesian normal model
#'
#' @param object,x A fit from [bayesian_normal()].
#' @inheritParams simulate.longsynth_copula
#' @param parameters With `"mixed"`, a copy's rows come from up to 100 posterior draws, so that it
#'   follows the posterior predictive distribution of one row. With `"single"`, each copy comes from
#'   one draw, as in the thesis, and the copies differ as much as the posterior is uncertain.
#' @returns `simulate()` returns a list of `nsim` data frames, with the columns and types of the
#'   data. `print()` returns `x`, invisibly.
#' @inherit bayesian_normal references
#' @examples
#' fit <- bayesian_normal(trees, seed = 1)
#' copies <- simulate(fit, nsim = 5, n = 1000, parameters = "single")
#' vapply(copies, function(copy) cor(copy$Girth, copy$Height), 0)
#' @export
simulate.longsynth_normal <- function(
  object,
  nsim = 1,
  seed = NULL,
  ...,
  n = NULL,
  parameters = c("mixed", "single")
) {
  rlang::check_dots_empty()
  is_mixed <- rlang::arg_match(parameters) == "mixed"
  simulate_table(object, nsim, seed, n, function(n) {
    p <- length(latent_owners(object$latent))
    draws <- some_draws(object$draws, if (is_mixed) min(n, mixed_draw_count(p)) else 1)
    covariances <- packed_draws(draws, p, object$raw$unit)
    if (is.null(object$raw)) {
      return(draw_latent(object$latent, covariances, n))
    }
    draw_raw(object, covariances, n, is_mixed)
  })
}

# An estimated mean is itself uncertain: for each row apart, or once for the whole copy.
draw_raw <- function(fit, covariances, n, is_mixed) {
  raw <- fit$raw
  doubt <- raw$center / fit$table$n_rows
  rows <- draw_latent(fit$latent, covariances * (1 + doubt * is_mixed), n)
  shifts <- if (is_mixed) 0 else unlist(draw_latent(fit$latent, covariances, 1)) * sqrt(doubt)
  means <- raw$mean + raw$spread * shifts
  Map(
    rows,
    means,
    raw$spread,
    fit$table$schema[names(fit$latent)],
    f = function(z, mean, spread, entry) {
      if (entry$codec$whole) round(mean + spread * z) else mean + spread * z
    }
  )
}

#' @rdname simulate.longsynth_normal
#' @export
print.longsynth_normal <- function(x, ...) {
  check_model(x)
  cat_wrapped(c(
    sprintf(
      "A Bayesian normal model of the %s of %s rows.",
      if (is.null(x$raw)) "normal scores" else "values",
      format_count(x$table$n_rows)
    ),
    if (!is.null(x$draws)) chain_lines(x),
    table_lines(x$table)
  ))
  invisible(x)
}
