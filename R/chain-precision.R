#' How precise the spectral profile bound is
#'
#' The spectral profile's upper bound on a mixing time, divided by that time. The theory says that
#' this ratio grows no faster than a double logarithm.
#'
#' For a half-lazy reversible chain, it is \eqn{\rho} over the [approximate L2 time][mixing_time]
#' with `eps = 1/4` and `delta = 1/8`. Karimian Sichani (2024) bounds \eqn{\rho} by a multiple of
#' \eqn{\log \log \beta} times that time, plus a multiple of \eqn{\log \beta}, but gives no
#' constant.
#'
#' For a reversible chain in continuous time, it is \eqn{2 J(4 \pi_*, 8)} over the
#' \eqn{L^\infty}{L-infinity} time with `eps = 1/2` (Kozma, 2007). See [mixing_theorems] for the
#' notation.
#'
#' @inheritParams stationary
#' @returns A [labelled number][longsynth_figure], which is `"upper"` if the profile is only
#'   bracketed. Its details are the `bound`, the exact `time`, and either the warmth `beta` or, in
#'   continuous time, the proved `limit` on the exact ratio.
#' @inherit mixing_theorems references
#' @examples
#' precision_ratio(example_chain("ehrenfest", 30))
#' @export
precision_ratio <- function(chain) {
  chain <- as_chain(chain)
  facts <- profile_facts(chain, NULL)
  check_reversible(chain)
  least <- min(chain$law)
  goal <- if (chain$continuous) {
    mixing_goal(chain, 0.5, "linf")
  } else {
    mixing_goal(chain, 0.25, "l2", delta = 0.125)
  }
  time <- goal_time(chain, goal, facts$call)
  rho <- if (!chain$continuous) rho_bound(facts, goal$eps, goal$delta)
  bound <- rho$value %||% (2 * lower_integral(facts$variance, 4 * least, 8))
  new_figure(
    bound / time,
    "Precision ratio",
    if (facts$variance$exact) "exact" else "upper",
    list(plot = "profile", chain = chain),
    bound = bound,
    time = time,
    beta = rho$warmth,
    limit = if (chain$continuous) 2 * (log(max(1, -log2(6 * least))) + log2(24))
  )
}
