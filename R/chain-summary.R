#' Print, summarise and convert a Markov chain
#'
#' @param x,object A chain from [markov_chain()].
#' @param sparse Whether to give a sparse matrix from the Matrix package. A dense one is limited to
#'   20,000 states.
#' @param ... Not used.
#' @returns `as.matrix()` gives the transition matrix or, in continuous time, the generator.
#'
#'   `summary()` gives a list of class `longsynth_chain_summary`: the parts of [chain_structure()],
#'   and the [labelled numbers][longsynth_figure] `gap`, `conductance` and, up to 1,000 states,
#'   `mixing_time`. One that is not defined for the chain is left out.
#' @inherit example_chain references
#' @examples
#' chain <- example_chain("barbell", 3)
#' summary(chain)
#' as.matrix(chain)
#' @export
summary.longsynth_chain <- function(object, ...) {
  chain <- as_chain(object)
  attempt <- function(figure) tryCatch(figure, longsynth_error = function(condition) NULL)
  figures <- list(
    gap = attempt(spectral_gap(chain)),
    conductance = attempt(conductance(chain)),
    mixing_time = if (chain$n <= 1000) attempt(mixing_time(chain))
  )
  parts <- c(list(description = describe_chain(chain)), chain_structure(chain))
  structure(c(parts, Filter(Negate(is.null), figures)), class = "longsynth_chain_summary")
}

#' @export
print.longsynth_chain_summary <- function(x, ...) {
  cat(x$description, sep = "\n")
  for (figure in Filter(function(part) inherits(part, "longsynth_figure"), x)) {
    print(figure)
  }
  invisible(x)
}

#' @rdname summary.longsynth_chain
#' @export
print.longsynth_chain <- function(x, ...) {
  cat(describe_chain(as_chain(x)), sep = "\n")
  if (x$n <= 8) {
    print(signif(as.matrix(x), 3))
  }
  invisible(x)
}

describe_chain <- function(chain) {
  classes <- length(chain$classes$open)
  traits <- if (classes > 1) {
    sprintf("Reducible: %d classes, %d of them closed", classes, length(closed_classes(chain)))
  } else {
    c(
      "Irreducible",
      if (chain$reversible) "reversible" else "not reversible",
      if (closed_period(chain) > 1) paste("period", closed_period(chain)) else "aperiodic",
      if (is_half_lazy(chain)) "half-lazy"
    )
  }
  c(
    sprintf(
      "A Markov chain in %s time on %s %s%s",
      if (chain$continuous) "continuous" else "discrete",
      format_count(chain$n),
      if (on_cells(chain)) "cell" else "state",
      if (chain$n == 1) "" else "s"
    ),
    toString(traits)
  )
}

#' @rdname summary.longsynth_chain
#' @export
as.matrix.longsynth_chain <- function(x, sparse = FALSE, ...) {
  chain <- as_chain(x)
  check_flag(sparse)
  labels <- if (!is.null(chain$states)) list(chain$states, chain$states)
  if (sparse) {
    held <- which(chain$hold != 0)
    return(Matrix::sparseMatrix(
      i = c(move_sources(chain), held),
      j = c(move_targets(chain), held),
      x = c(chain$rate, chain$hold[held]),
      dims = c(chain$n, chain$n),
      dimnames = labels
    ))
  }
  if (chain$n > 20000) {
    abort_input(
      "The chain has over 20,000 states: use {.code sparse = TRUE}.",
      environment()
    )
  }
  structure(t(step_laws(chain)), dimnames = labels)
}
