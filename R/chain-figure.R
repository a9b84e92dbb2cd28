#' A labelled number
#'
#' [spectral_gap()], [mixing_time()], [conductance()] and their relatives return a number that also
#' says how far it can be trusted. Arithmetic and [as.numeric()] give a plain number, and `$` gives
#' its details: `value`, `side`, and those that each function lists.
#'
#' `side` is one of:
#' * `"exact"`: right up to rounding.
#' * `"upper"` or `"lower"`: the true value is not above, or not below, this one.
#' * `"estimate"`: it may err either way. This covers simulation, MCMC draws, and every figure for a
#'   discretised kernel.
#'
#' @param x,object A figure.
#' @param name The name of a detail.
#' @param ... Not used.
#' @returns `summary()` gives the details as a list. `plot()` gives a ggplot: the bottleneck for a
#'   conductance, the distance over time for a mixing or coupling time, the slowest mode for the gap
#'   of a chain, each variable's relaxation time for MCMC draws, and the profile for a precision
#'   ratio.
#' @inherit example_chain references
#' @examples
#' gap <- spectral_gap(example_chain("cycle", 10))
#' gap
#' gap$side
#' 1 / gap
#' @name longsynth_figure
NULL

# `subject` holds what plot() draws.
new_figure <- function(value, quantity, side, subject, ...) {
  if (on_cells(subject$chain)) {
    side <- "estimate"
  }
  details <- list(value, quantity = quantity, side = side, ..., subject = subject)
  structure(do.call(structure, details), class = c("longsynth_figure", "numeric"))
}

#' @rdname longsynth_figure
#' @export
`$.longsynth_figure` <- function(x, name) {
  if (name == "value") as.vector(x) else attr(x, name, exact = TRUE)
}

#' @rdname longsynth_figure
#' @export
summary.longsynth_figure <- function(object, ...) {
  details <- attributes(object)
  c(list(value = object$value), details[setdiff(names(details), c("class", "subject"))])
}

#' @rdname longsynth_figure
#' @export
print.longsynth_figure <- function(x, ...) {
  side <- switch(x$side, upper = "an upper bound", lower = "a lower bound", x$side)
  cat(sprintf("%s: %s (%s)\n", x$quantity, format_figure(x$value), side))
  details <- summary(x)[-(1:3)]
  for (name in names(Filter(is.atomic, details))) {
    shown <- utils::head(details[[name]], 12)
    shown <- if (is.numeric(shown)) format_figure(shown) else encodeString(shown)
    more <- if (length(details[[name]]) > 12) sprintf("... (%d in all)", length(details[[name]]))
    cat(
      strwrap(paste0("$", name, ": ", toString(c(shown, more))), indent = 2, exdent = 4),
      sep = "\n"
    )
  }
  invisible(x)
}

format_figure <- function(x) {
  ifelse(is.finite(x) & x == round(x) & abs(x) < 1e15, sprintf("%.0f", x), sprintf("%.6g", x))
}

plain_number <- function(x) if (inherits(x, "longsynth_figure")) as.vector(x) else x

#' @export
Ops.longsynth_figure <- function(e1, e2) {
  e1 <- plain_number(e1)
  if (!missing(e2)) {
    e2 <- plain_number(e2)
  }
  NextMethod()
}

#' @export
Math.longsynth_figure <- function(x, ...) {
  x <- plain_number(x)
  NextMethod()
}

#' @export
as.data.frame.longsynth_figure <- function(x, ..., nm = deparse1(substitute(x))) {
  as.data.frame(plain_number(x), ..., nm = nm)
}

#' @method all.equal longsynth_figure
#' @export
all.equal.longsynth_figure <- function(target, current, ...) {
  all.equal(plain_number(target), plain_number(current), ...)
}
