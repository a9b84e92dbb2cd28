#' Settings for the GCP solvers
#'
#' @param tolerance The solver stops when an iteration lowers the objective by less than this share
#'   of its excess over a perfect fit. By default, that is a thousandth of what the model's
#'   parameters would gain from pure noise, and less for a small problem.
#' @param iterations The most iterations, sweeps or epochs that the final solver takes.
#' @param rescues The most rounds of rescue for each start and sample.
#' @param sampling How Adam draws cells. `"stratified"` takes half from the listed cells of a sparse
#'   tensor and half from its zeros, and is the default for such a tensor. `"uniform"` takes any
#'   cell alike.
#' @param batch The cells in each of Adam's steps. By default 4,000, or 2 for each factor row.
#' @param epoch The steps in each of Adam's epochs. An epoch is judged on one fixed sample: a bad
#'   one is undone and the rate is cut to a quarter. The fourth cut ends the fit.
#' @param rate Adam's first step size, as a share of a factor column's root mean square.
#' @returns Settings for the `control` argument of [gcp()].
#' @inherit gcp references
#' @examples
#' gcp(iris3, rank = 2, control = gcp_control(tolerance = 1e-12))
#' @export
gcp_control <- function(
  tolerance = NULL,
  iterations = 2000,
  rescues = 5,
  sampling = NULL,
  batch = NULL,
  epoch = 200,
  rate = 0.02
) {
  check_number(tolerance, 0, 1, allow_null = TRUE)
  check_whole_number(iterations, 1, 1e7)
  check_whole_number(rescues, 0, 1000)
  if (!is.null(sampling)) {
    rlang::arg_match0(sampling, c("stratified", "uniform"))
  }
  check_whole_number(batch, 2, 1e7, allow_null = TRUE)
  check_whole_number(epoch, 1, 1e6)
  check_number(rate, 0, 1, open = c(TRUE, FALSE))
  structure(mget(names(formals(gcp_control))), class = "longsynth_gcp_control")
}

check_gcp_control <- function(control, call) {
  if (!inherits(control, "longsynth_gcp_control")) {
    abort_input("{.arg control} must come from {.fn gcp_control}.", call)
  }
}
