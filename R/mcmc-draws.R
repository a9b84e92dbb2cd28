# Draws are held as an array of doubles: iterations by chains by variables.

draws_array_of <- function(draws, call = caller_env()) {
  draws <- unwrap_draws(draws, call)
  if (!(is.numeric(draws) || is.logical(draws)) || length(dim(draws)) > 3 || !length(draws)) {
    abort_input(
      c(
        "{.arg draws} must hold numbers in at most 3 dimensions, not {describe_value(draws)}.",
        i = "Give an array of iterations by chains by variables."
      ),
      call
    )
  }
  if (length(dim(draws)) < 3) {
    draws <- array(draws, c(NROW(draws), NCOL(draws), 1))
  }
  if (!is.double(draws)) {
    storage.mode(draws) <- "double"
  }
  draws
}

unwrap_draws <- function(draws, call) {
  if (inherits(draws, "longsynth_mcmc")) {
    draws$draws %||% abort_input("This fit has no draws, because no column varies.", call)
  } else if (inherits(draws, "longsynth_diagnostics")) {
    diagnosed_draws(draws, call)
  } else if (inherits(draws, "draws")) {
    rlang::check_installed("posterior")
    draws <- posterior::as_draws_array(draws)
    pick_variables(unclass(draws), match(posterior::variables(draws), dimnames(draws)[[3]]))
  } else if (inherits(draws, c("data.frame", "mcmc"))) {
    bind_chains(list(draws), call)
  } else if (is.list(draws) && length(draws)) {
    bind_chains(draws, call)
  } else {
    draws
  }
}

bind_chains <- function(chains, call) {
  chains <- lapply(chains, function(chain) {
    if (is.data.frame(chain)) {
      return(as.matrix(chain))
    }
    if (is.numeric(chain) || is.logical(chain)) as.matrix(unclass(chain))
  })
  shapes <- unique(lapply(chains, function(chain) list(dim(chain), colnames(chain))))
  if (length(shapes) > 1 || is.null(chains[[1]])) {
    abort_input(
      "The chains in {.arg draws} must be numbers, with the same length and the same variables.",
      call
    )
  }
  draws <- array(unlist(chains, use.names = FALSE), c(dim(chains[[1]]), length(chains)))
  name_draws(aperm(draws, c(1, 3, 2)), colnames(chains[[1]]))
}

name_draws <- function(draws, variables) {
  dimnames(draws) <- draws_dimnames(variables)
  draws
}

draws_dimnames <- function(variables) list(iteration = NULL, chain = NULL, variable = variables)

variable_names <- function(draws) complete_names(dimnames(draws)[[3]], dim(draws)[3])

pick_variables <- function(draws, at) {
  name_draws(draws[TRUE, TRUE, at, drop = FALSE], variable_names(draws)[at])
}

complete_names <- function(names, n) {
  names <- names %||% character(n)
  make.unique(ifelse(is.na(names) | names == "", sprintf("x[%d]", seq_len(n)), names))
}

# The draws of the variables that still have a row.
diagnosed_draws <- function(diagnostics, call) {
  draws <- attr(diagnostics, "draws")
  kept <- if (length(dim(draws)) == 3) match(diagnostics[["variable"]], variable_names(draws))
  if (!length(kept) || anyNA(kept)) {
    abort_input(
      c(
        "These diagnostics no longer hold their draws.",
        i = "Use the result of {.fn mcmc_diagnostics} with all its columns."
      ),
      call
    )
  }
  pick_variables(draws, kept)
}

#' Convert draws for the posterior and coda packages
#'
#' Through `as_draws()`, the other formats of posterior work too, such as `as_draws_df()`.
#'
#' @param x A fit from [nuts()] or [bayesian_normal()], or the result of [mcmc_diagnostics()].
#' @param ... Not used.
#' @returns `as_draws()` returns a `draws_array`, and `as.mcmc.list()` an `mcmc.list`. `as.mcmc()`
#'   returns an `mcmc` object with the chains end to end.
#' @inherit mcmc_diagnostics references
#' @examplesIf rlang::is_installed(c("posterior", "coda"))
#' checks <- mcmc_diagnostics(array(rnorm(2400), c(200, 4, 3)))
#' posterior::as_draws_df(checks)
#' coda::gelman.diag(coda::as.mcmc.list(checks))
#' @name mcmc_conversion
NULL

# nolint start: object_name_linter, object_length_linter.

#' @rdname mcmc_conversion
#' @exportS3Method posterior::as_draws
as_draws.longsynth_mcmc <- function(x, ...) posterior::as_draws_array(draws_array_of(x))

#' @rdname mcmc_conversion
#' @exportS3Method coda::as.mcmc.list
as.mcmc.list.longsynth_mcmc <- function(x, ...) {
  draws <- draws_array_of(x)
  coda::mcmc.list(lapply(seq_len(ncol(draws)), function(chain) {
    coda::mcmc(stack_chains(draws[, chain, , drop = FALSE]))
  }))
}

#' @rdname mcmc_conversion
#' @exportS3Method coda::as.mcmc
as.mcmc.longsynth_mcmc <- function(x, ...) coda::mcmc(stack_chains(draws_array_of(x)))

#' @rdname mcmc_conversion
#' @exportS3Method posterior::as_draws
as_draws.longsynth_diagnostics <- as_draws.longsynth_mcmc

#' @rdname mcmc_conversion
#' @exportS3Method posterior::as_draws_df
as_draws_df.longsynth_diagnostics <- function(x, ...) posterior::as_draws_df(draws_array_of(x))

#' @rdname mcmc_conversion
#' @exportS3Method coda::as.mcmc.list
as.mcmc.list.longsynth_diagnostics <- as.mcmc.list.longsynth_mcmc

#' @rdname mcmc_conversion
#' @exportS3Method coda::as.mcmc
as.mcmc.longsynth_diagnostics <- as.mcmc.longsynth_mcmc

# nolint end

stack_chains <- function(draws) {
  matrix(draws, ncol = dim(draws)[3], dimnames = list(NULL, variable_names(draws)))
}
