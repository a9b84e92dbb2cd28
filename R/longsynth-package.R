#' @description
#' longsynth turns a data frame of subjects with repeated visits into one about people who do not
#' exist.
#'
#' * [synthesize()] makes one synthetic copy.
#' * [synthesizer()] fits a model that can be saved, and [simulate()][simulate.longsynth_model]
#'   draws any number of copies from it.
#' * [summary()][summary.longsynth_model] and [plot()][plot.longsynth_model] show what it holds.
#'
#' @section Threads:
#' `options(longsynth.threads = )` sets the number of threads, which is at most 2 by default.
#' Results do not depend on it. They can differ between processors and between BLAS libraries.
#' A forked process, as in `parallel::mclapply()`, uses one thread: load longsynth before forking.
#'
#' @useDynLib longsynth, .registration = TRUE
#' @importFrom rlang %||% .data caller_env
#' @importFrom stats fitted predict residuals simulate
#' @keywords internal
"_PACKAGE"
