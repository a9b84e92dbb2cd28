#' Pool an analysis over synthetic copies
#'
#' Combines one model, fitted to each of `m` synthetic copies, into estimates and intervals about
#' the population that the real data came from.
#'
#' The estimate is the mean over copies. Its variance is `u * (n_syn / n + 1 / m)`, where `u` is the
#' mean of the copies' own variances. The first term is the real sample's uncertainty, and the
#' second is what synthesis adds. One copy is enough. The intervals are normal ones, and are only as
#' good as the synthesizer: [compare_models()] checks them against the real data.
#'
#' @param fits A list with a fitted model for each copy, or one model. Any model with [coef()] and
#'   [vcov()] methods works, as do `lme` and `lmer` fits (their fixed effects), and data frames with
#'   the columns `estimate` and `se`, whose terms are in the column `term` or in the row names.
#' @param n_syn,n The number of subjects in each copy, and in the data that the synthesizer was
#'   fitted to. Give both, or neither if they are equal.
#' @param level The confidence level.
#' @returns A data frame with a row per `term`: its `estimate`, `se`, `lower`, `upper` and
#'   `p_value`, and the number of `copies` that could estimate it.
#' @references
#' Raab, G. M., Nowok, B. and Dibben, C. (2016). Practical data synthesis for large samples.
#' *Journal of Privacy and Confidentiality*, 7(3), 67-97.
#' @examples
#' copies <- simulate(sequential_trees(quakes), nsim = 5, seed = 1)
#' pool_copies(lapply(copies, function(copy) lm(stations ~ mag + depth, copy)))
#' @export
pool_copies <- function(fits, n_syn = NULL, n = NULL, level = 0.95) {
  call <- environment()
  rlang::check_required(fits)
  check_number(n_syn, 0, open = TRUE, allow_null = is.null(n))
  check_number(n, 0, open = TRUE, allow_null = is.null(n_syn))
  check_number(level, 0, 1, open = TRUE)
  if (is.object(fits) || !is.list(fits)) {
    fits <- list(fits)
  }
  if (length(fits) == 0) {
    abort_input("{.arg fits} must hold at least one fitted model.", call)
  }
  pool_terms(
    bind_frames(lapply(fits, model_terms, "fits", call)),
    (n_syn %||% 1) / (n %||% 1),
    level
  )
}

pool_terms <- function(terms, size_ratio, level) {
  term <- factor(terms$term, unique(terms$term))
  copies <- tabulate(term, nlevels(term))
  average <- function(x) as.double(tapply(x, term, mean))
  estimate <- average(terms$estimate)
  se <- sqrt(average(terms$se^2) * (size_ratio + 1 / copies))
  reach <- stats::qnorm((1 + level) / 2) * se
  data.frame(
    term = levels(term),
    estimate,
    se,
    lower = estimate - reach,
    upper = estimate + reach,
    p_value = 2 * stats::pnorm(-abs(estimate / se)),
    copies
  )
}

# The terms that a fit could estimate.
model_terms <- function(fit, arg, call) {
  terms <- tryCatch(read_terms(fit), error = function(error) {
    abort_input(
      c(
        "{.arg {arg}} must give estimates with standard errors, which {.cls {class(fit)[1]}}
         does not.",
        i = "Use a model with {.fn coef} and {.fn vcov} methods, or a data frame with
             {.field estimate} and {.field se}."
      ),
      call,
      parent = error
    )
  })
  terms[is.finite(terms$estimate) & is.finite(terms$se) & terms$se > 0, ]
}

read_terms <- function(fit) {
  if (is.data.frame(fit)) {
    stopifnot(is.numeric(fit[["estimate"]]), is.numeric(fit[["se"]]))
    term <- as.character(fit[["term"]] %||% rownames(fit))
    return(data.frame(term, estimate = fit[["estimate"]], se = fit[["se"]]))
  }
  estimate <- if (inherits(fit, c("lme", "merMod"))) nlme::fixef(fit) else stats::coef(fit)
  stopifnot(is.numeric(estimate), !is.null(names(estimate)))
  variance <- diag(as.matrix(stats::vcov(fit)))
  se <- sqrt(if (is.null(names(variance))) variance else variance[names(estimate)])
  data.frame(term = names(estimate), estimate = unname(estimate), se = unname(se))
}
