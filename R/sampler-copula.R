#' Model a table with a Gaussian copula
#'
#' Keeps each column's own distribution, and ties the columns together through correlated normal
#' variables. [simulate()][simulate.longsynth_copula] then draws new rows.
#'
#' A number or an ordered category is a rising function of one normal variable. Whether a value is
#' missing has a variable of its own, and so does each of a column's 11 commonest unordered
#' categories. Its other categories share one, in the order that suits the other columns best. So
#' do all its categories, if that gives a closer trial copy.
#'
#' Correlations come from normal scores, pair by pair, and are corrected for ties: for discrete
#' columns they are polychoric. The matrix is always positive definite. With as many variables as
#' rows or more, it is shrunk by 5% towards independence.
#'
#' A copula keeps relations that rise or fall. For others, such as a U shape, use sequential trees.
#'
#' @section Limits:
#' At least 6 rows. At most 2,000 columns, and 2,000 common categories in a column. Numbers must be
#' finite and at most 1e100 in size.
#'
#' @param data A data frame with one row per subject. Columns can have any of the types that
#'   [synthesizer()] takes, with missing values. As there, the fit holds only summaries over at
#'   least `min_subjects` rows: identifiers, rarer categories, and numbers beyond the range that so
#'   many rows reach, do not come back.
#' @inheritParams synthesizer
#' @param marginals The distribution of the numeric columns: one choice for all, or a vector that
#'   names columns, as in `c(dose = "gamma")`.
#'   * `"empirical"`: the observed distribution, smoothed where fewer than 3 rows share a value.
#'   * `"gamma"`: from 0, or from the low end of the range if that is negative.
#'   * `"beta"`: on 0 to 1 if the values lie there, and otherwise on their range.
#'   * `"truncated_normal"`: on the range of the values.
#'   * `"best"`: the likeliest of those three, or `"empirical"` if BIC prefers that.
#'   * `"ecdf"`: the unsmoothed empirical distribution function. The fit then holds **real values**,
#'     and draws repeat them, so it needs `protect = FALSE`.
#'
#'   Families are fitted by maximum likelihood to counts in up to 64 groups. A column with fewer
#'   than 3 such groups stays empirical.
#' @param tolerance If given, a copy is drawn again until its Pearson correlation matrix is within
#'   this Frobenius distance of the data's: the acceptance loop of the thesis's Algorithm 4.2.
#'   Columns of more than two unordered categories are left out of the distance.
#' @param max_tries How often a copy is drawn at most. If none meets `tolerance`, the closest is
#'   kept, with a warning of class `longsynth_tolerance_warning`. With `tolerance = 0`, the closest
#'   is kept without a warning.
#' @returns A list of class `longsynth_copula`, with [print()][print.longsynth_copula],
#'   [summary()][summary.longsynth_copula], [plot()][plot.longsynth_copula] and
#'   [simulate()][simulate.longsynth_copula] methods. `$correlation` is the correlation matrix of
#'   the normal variables, and `$marginals` has each drawn column's `family` and any `parameters`.
#' @references
#' Karimian Sichani, E. (2024). *Development and Analysis of Markov Chains on Manifolds*.
#' PhD thesis, University of Ottawa, section 4.3.3.
#' @examples
#' fit <- gaussian_copula(airquality, marginals = c(Ozone = "gamma"))
#' summary(fit)
#' fake <- simulate(fit, n = 1000, seed = 1)[[1]]
#' c(real = cor(airquality$Wind, airquality$Temp), fake = cor(fake$Wind, fake$Temp))
#' @export
gaussian_copula <- function(
  data,
  marginals = if (protect) "empirical" else "ecdf",
  tolerance = NULL,
  max_tries = 100,
  seed = NULL,
  protect = TRUE,
  min_subjects = 3
) {
  call <- environment()
  check_number(tolerance, 0, allow_null = TRUE)
  check_whole_number(max_tries, 1, 1e5)
  check_seed(seed)
  local_optional_seed(seed)
  least <- checked_protection(protect, min_subjects, call)
  encoded <- encode_table(if (!missing(data)) data, call, least)
  table <- encoded$table
  check_marginals(marginals, table$schema, least, call)
  kinds <- marginal_choices(marginals, table$schema)
  drawn <- names(encoded$values)

  blocks <- value_blocks(encoded$values, table$n_rows, local_progress()$report, least)
  latent <- plan_latent(lapply(table$schema[drawn], schema_column), blocks$first, copula_room)
  correlation <- if (length(drawn)) latent_correlation(latent, blocks) else diag(0)
  dimnames(correlation) <- rep(list(latent_names(latent, table$schema)), 2)
  table$schema[drawn] <- Map(fit_marginal, table$schema[drawn], encoded$values, kinds, least)
  for (name in drawn[kinds != "empirical"]) {
    latent[[name]]$margin <- table$schema[[name]]$margin
  }
  new_table_sampler(
    table,
    "longsynth_copula",
    latent = latent,
    correlation = correlation,
    marginals = lapply(table$schema[drawn], `[[`, "marginal"),
    acceptance = if (!is.null(tolerance)) {
      list(
        tolerance = tolerance,
        max_tries = max_tries,
        goal = pearson_matrix(table, encoded$values)
      )
    }
  )
}

# Past this many latent variables, categories get fewer of their own.
copula_room <- 500L

pearson_matrix <- function(table, values) {
  columns <- table_columns(table)
  ordered <- vapply(columns, function(x) !x$nominal || length(x$margin$share) <= 2, TRUE)
  standard <- Map(columns[ordered], values[ordered], f = function(column, x) {
    range <- margin_range(column$margin)
    (x - mean(range)) / if (diff(range) > 0) diff(range) else 1
  })
  pair_correlations(pair_sums(standard), least = table$min_subjects)
}

#' Draw rows from a Gaussian copula
#'
#' @param object A fit from [gaussian_copula()].
#' @inheritParams simulate.longsynth_model
#' @param n The number of rows in each copy. By default, as many as in the real data.
#' @returns A list of `nsim` data frames, with the columns and types of the data. If the fit has a
#'   `tolerance`, the list's attribute `"acceptance"` is a data frame of each copy's `distance` and
#'   `tries`.
#' @inherit gaussian_copula references
#' @examples
#' fit <- gaussian_copula(mtcars, tolerance = 1.5)
#' copies <- simulate(fit, nsim = 3, seed = 1)
#' attr(copies, "acceptance")
#' @export
simulate.longsynth_copula <- function(object, nsim = 1, seed = NULL, ..., n = NULL) {
  rlang::check_dots_empty()
  draw <- function(n) draw_latent(object$latent, packed(object$correlation), n)
  rule <- object$acceptance
  if (is.null(rule)) {
    return(simulate_table(object, nsim, seed, n, draw))
  }
  copies <- simulate_table(object, nsim, seed, n, function(n) {
    best <- draw_accepted(function() draw(n), object$table, rule)
    structure(best$values, acceptance = data.frame(best[c("distance", "tries")]))
  })
  record <- attr(copies, "acceptance")
  if (rule$tolerance > 0 && any(record$distance > rule$tolerance)) {
    cli::cli_warn(
      c(
        "{sum(record$distance > rule$tolerance)} cop{?y/ies} missed {.arg tolerance} in
         {rule$max_tries} tr{?y/ies}, at a distance of up to {signif(max(record$distance), 3)}.",
        i = "The closest draw was kept. Raise {.arg tolerance} or {.arg max_tries}."
      ),
      class = "longsynth_tolerance_warning"
    )
  }
  copies
}

draw_accepted <- function(draw, table, rule) {
  best <- list(distance = Inf)
  for (tries in seq_len(rule$max_tries)) {
    values <- draw()
    distance <- sqrt(sum((pearson_matrix(table, values) - rule$goal)^2))
    if (distance < best$distance) {
      best <- list(values = values, distance = distance)
    }
    if (distance <= rule$tolerance) break
  }
  c(best, tries = tries)
}
