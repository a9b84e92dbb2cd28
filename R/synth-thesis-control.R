#' The thesis's method of synthesis
#'
#' `method = "thesis"` in [synthesizer()] and [synthesize()] follows chapter 4 of the thesis.
#' `thesis_control()` holds its further settings. It is there to reproduce and compare: its copies
#' are easy to tell from real data, because each history is a reconstruction with no noise.
#'
#' 1. Histories are padded with missing visits to one length, as a subject by variable by visit
#'    tensor. Categories are integer codes from 1, by falling frequency unless they are ordered.
#' 2. [gcp()] decomposes the tensor. A second decomposition, by least squares, takes the mask that
#'    says which values were observed.
#' 3. The two subject factors are joined with the number of visits and the baseline columns.
#'    [sequential_trees()], [gaussian_copula()] or [bayesian_normal()] draws new rows of that table.
#' 4. Multiplying the factors out gives the new values and mask. Values are rounded to the column's
#'    precision or codes, and held to its range.
#'
#' @section Rank and loss:
#' `rank` can be up to 500. By default it follows the elbow rule of [gcp_rank()], on at most 200
#' subjects and up to rank 30. `loss` can be any built-in loss of [gcp_loss()]: one name or result
#' for all varying columns, or a vector or list of them that names columns. It is `"gaussian"` by
#' default. Under the Gaussian and Huber losses, variables are standardised unless the factors are
#' non-negative.
#'
#' @section Where the thesis is silent:
#' * It has no visit times. Here the entry time joins the subjects' table, and the rank of the gap
#'   before each visit is one more variable, unless all gaps are equal. Gaps that overrun follow-up
#'   are shortened in proportion.
#' * It does not say how the mask is rounded. Here each column's cutoff gives the real subjects
#'   their real share of missing values.
#' * Little pins down the factors of a short history, and wild ones spoil the sampler. So a tensor
#'   with missing or padded cells gets a small `ridge`.
#' * The order search has 5 particles and 2 iterations. NUTS takes 250 draws per chain, and is run
#'   again, twice as long, up to 3 times if the chains have not mixed.
#'
#' @section Protection:
#' As with the full method, rare categories, extreme values and the longest histories are removed
#' before fitting, and the model holds no subject's factors. A variable is left out at a visit where
#' fewer than `min_subjects` subjects have it. A component that rests on fewer is dropped and the
#' rest are fitted again, so the rank can end up lower than was asked.
#'
#' @section Reproducing the thesis:
#' The thesis has no protection, so set `protect = FALSE` in [synthesizer()]. The copula then takes
#' the thesis's `"ecdf"` marginals, which hold each real subject's factors. Set `ridge = 0` too, and
#' for NUTS `scores = FALSE`. `vignette("mimic-dense")` starts a tour of its experiments.
#'
#' @section Limits:
#' The padded tensor can have at most 200 million cells.
#'
#' @param ... Named arguments for the sampler, such as `marginals = "gamma"` for
#'   [gaussian_copula()], `search = FALSE` for [sequential_trees()], or `scores = FALSE` for
#'   [bayesian_normal()].
#' @param mask_rank The rank of the mask's decomposition. By default, half of the values' rank. At
#'   0, copies have no missing values.
#' @param nonnegative Whether the values' factors must be non-negative.
#' @param ridge As in [gcp()], for both decompositions. By default 0 for a tensor with no missing or
#'   padded cell, such as the mask of equally long histories, and otherwise 0.3. Without a ridge, a
#'   mask of high rank gives copies too many missing values.
#' @returns Settings for the `control` argument of [synthesizer()]. The model has class
#'   `longsynth_thesis` as well as `longsynth_model`. Its `$values` and `$mask` each have their
#'   `rank`, `fit_score`, and the factors of the `variables` and `visits`. `$sampler_fit` is the
#'   sampler.
#' @inherit synthesizer references
#' @examples
#' model <- synthesizer(
#'   ChickWeight, id = "Chick", time = "Time", method = "thesis", seed = 1,
#'   rank = 3, loss = gcp_loss("beta", beta = 0.75),
#'   sampler = "copula", control = thesis_control(marginals = "truncated_normal")
#' )
#' model
#' head(simulate(model, n = 250)[[1]])
#' @export
thesis_control <- function(..., mask_rank = NULL, nonnegative = FALSE, ridge = NULL) {
  check_whole_number(mask_rank, 0, thesis_limits$rank, allow_null = TRUE)
  check_flag(nonnegative)
  check_number(ridge, 0, allow_null = TRUE)
  sampler <- list(...)
  if (length(sampler) && !rlang::is_named(sampler)) {
    abort_input("Each argument in {.arg ...} must have a name.", environment())
  }
  structure(
    list(mask_rank = mask_rank, nonnegative = nonnegative, ridge = ridge, sampler = sampler),
    class = "longsynth_thesis_control"
  )
}

thesis_limits <- list(rank = 500L, cells = 2e8)

sampler_functions <- c(
  trees = "sequential_trees",
  copula = "gaussian_copula",
  nuts = "bayesian_normal"
)

check_thesis_control <- function(control, sampler, call) {
  if (!inherits(control, "longsynth_thesis_control")) {
    abort_input("{.arg control} must come from {.fn thesis_control}.", call)
  }
  name <- sampler_functions[[sampler]]
  settable <- setdiff(names(formals(name)), c("data", "...", "protect", "min_subjects"))
  unknown <- setdiff(names(control$sampler), settable)
  if (length(unknown)) {
    abort_input(
      "{.arg control} sets {.val {unknown}}, which {.fn {name}} does not take from it.",
      call
    )
  }
}

# One loss for each column of `data`, as its name and settings: a model keeps no functions.
thesis_losses <- function(loss, data, call) {
  if (inherits(loss, "longsynth_loss")) {
    loss <- list(loss)
  }
  given <- lapply(loss, function(one) {
    one <- as_loss(one, call)
    if (one$name == "own") {
      abort_input("{.arg loss} must be one of the built-in losses of {.fn gcp_loss}.", call)
    }
    c(list(name = one$name), one$settings)
  })
  losses <- lapply(data, function(x) list(name = "gaussian"))
  if (length(given) == 1 && is.null(names(given))) {
    losses[] <- given
  } else if (length(given)) {
    if (!rlang::is_named(given)) {
      abort_input("{.arg loss} must be one loss, or name the column for each.", call)
    }
    check_column_names(names(given), data, "loss", call, several = TRUE)
    losses[names(given)] <- given
  }
  losses
}
