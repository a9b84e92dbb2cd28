#' Bounds on the mixing time
#'
#' One table of every theorem that applies to a chain, beside the exact [mixing_time()], with the
#' reasons why the others do not. [mixing_theorems] states each one.
#'
#' No bound is false. Upper bounds on the time use only proved lower bounds on gaps and profiles,
#' never a Lanczos value or a sweep. Each bound is also moved outward by one part in 1e8, for
#' rounding, and an upper bound on a discrete time is rounded up to a whole number. For a
#' discretised kernel, every row is labelled an estimate.
#'
#' @inheritParams mixing_time
#' @inheritParams gcp
#' @param distance `"tv"`, `"l2"` or `"linf"`.
#' @param within States outside which the chain may have bottlenecks that the start does not feel.
#'   Adds the bound from their [conductance_profile()]. It needs a `start`.
#' @param reference A reversible chain with the same stationary law, whose spectral profile is
#'   scaled to bound this chain's.
#' @param runs The number of runs for [coupling_time()]; `NULL` for none.
#' @param exact Whether to compute the exact time, which can take a minute at 4,000 states.
#' @returns A data frame of class `longsynth_bounds`, with [print() and
#'   summary()][summary.longsynth_bounds] and [plot()][plot.longsynth_chain] methods:
#'   * `method`: the theorem, or `"exact"`.
#'   * [`side`][longsynth_figure]: `"exact"`, `"lower"`, `"upper"` or `"estimate"`.
#'   * `value`: the time.
#'   * `ratio`: the value over the exact one.
#'   * `note`: what went into it.
#'
#'   Its attribute `omitted` is a data frame of each other `method` and the `reason` for leaving it
#'   out.
#' @seealso [gap_bounds()], [precision_ratio()]
#' @inherit mixing_theorems references
#' @examples
#' bounds <- mixing_bounds(example_chain("cycle", 10), 0.25, "l2")
#' bounds
#' plot(bounds)
#' @export
mixing_bounds <- function(
  chain,
  eps = 0.25,
  distance = "tv",
  start = NULL,
  delta = NULL,
  within = NULL,
  reference = NULL,
  runs = NULL,
  exact = TRUE,
  seed = NULL
) {
  chain <- as_chain(chain)
  if (!is.null(delta) && missing(distance)) {
    distance <- "l2"
  }
  goal <- mixing_goal(chain, eps, distance, start, delta)
  call <- environment()
  if (!goal$label %in% c("total variation", "L2", "L-infinity")) {
    abort_input('{.arg distance} must be "tv", "l2" or "linf" for bounds.', call)
  }
  check_whole_number(runs, 10, 1e6, allow_null = TRUE)
  check_flag(exact)
  check_seed(seed)
  local_optional_seed(seed)
  goal$within <- if (!is.null(within)) state_index(chain, within)
  goal$reference <- if (!is.null(reference)) as_chain(reference)
  goal$runs <- runs
  rules <- if (is.null(delta)) time_rules() else approximate_time_rules()
  rules <- lapply(rules, function(rule) {
    function(facts, goal) {
      check_irreducible(chain, call)
      check_several_states(chain, call)
      rule(facts, goal)
    }
  })
  exact_rule <- function(facts, goal) {
    needs(exact, "Not asked for.")
    time <- goal_time(chain, goal, call)
    bound("exact", time, time_note(chain, goal, time) %||% "")
  }
  rules <- c(list(exact = exact_rule), rules)
  table <- bounds_table(rules, chain, describe_goal(goal), chain_facts(chain, call), goal)
  structure(table, subject = list(chain = chain, goal = goal))
}

time_rules <- function() {
  list(
    `relaxation time` = time_by_relaxation,
    `power sums` = time_by_power_sums,
    `canonical paths` = function(facts, goal) time_by_gap(facts, goal, best_paths_gap(facts)),
    `Cheeger` = function(facts, goal) time_by_gap(facts, goal, cheeger_gap(facts)),
    `singular value` = time_by_singular_value,
    `spectral profile` = function(facts, goal) time_by_profile(facts, goal, facts$variance),
    `conductance profile` = time_by_conductance_profile,
    `restricted conductance profile` = time_by_restricted_profile,
    `log-isoperimetry` = time_by_isoperimetry,
    `comparison` = function(facts, goal) {
      time_by_profile(facts, goal, compared_profile(facts, goal))
    },
    `rho` = time_by_rho,
    `total variation` = time_by_total_variation,
    `bottleneck` = time_by_bottleneck,
    `set escape` = time_by_set_escape,
    `first step` = time_by_first_step,
    `coupling` = time_by_coupling
  )
}

time_upper <- function(chain, time, note = "") {
  bound("upper", round_up_time(chain, time), note)
}

round_up_time <- function(chain, time) {
  time <- if (is.na(time)) Inf else max(time, 0) * (1 + bound_margin)
  if (chain$continuous) time else ceiling(time)
}

needs_worst_start <- function(goal) {
  needs(is.null(goal$start), "Bounds the time from the worst start, not from a given one.")
}

needs_holding <- function(chain) {
  needs(least_holding(chain) > 0, "Needs a lazy chain, with some chance of staying at every state.")
}

# The distance `goal$eps` implies this L1 distance. It is widened, as a lower bound may divide the
# rounding in it by a tiny gap.
l1_level <- function(goal) goal$eps / goal$scale * (1 + 1e-9)

# This L2 distance implies the goal's, unless that is L-infinity.
l2_level <- function(goal) min(goal$eps / goal$scale, 1)

# The logarithm of the largest ratio of the start to the stationary law.
log_warmth <- function(chain, goal) {
  if (is.null(goal$start)) -min(chain$log_law) else max(log(goal$start) - chain$log_law)
}

# The time by which an L2 distance that falls at `rate` has met the goal.
time_at_rate <- function(chain, goal, rate) {
  spread <- -min(chain$log_law)
  log_size <- if (goal$p == 2) spread / 2 else spread
  if (!is.null(goal$start)) {
    from_start <- log_warmth(chain, goal) / 2 + if (goal$p == Inf) spread / 2 else log(goal$scale)
    log_size <- min(log_size, from_start)
  }
  (log_size - log(goal$eps)) / rate
}

# The time before which a mode with this absolute gap cannot have met the goal.
time_for_mode <- function(chain, goal, gap) {
  (1 / gap - !chain$continuous) * max(-log(l1_level(goal)), 0)
}

time_by_gap <- function(facts, goal, gap) {
  chain <- facts$chain
  if (chain$reversible) {
    floor <- facts$floor[["lower"]]
    needs(floor > 0, "Needs the least eigenvalue to be provably above -1, as in a lazy chain.")
    rate <- min(gap, floor, if (!chain$continuous) 1)
  } else {
    needs_holding(chain)
    rate <- gap * least_holding(chain)
  }
  needs(rate > 0, "No positive lower bound on the gap was proved.")
  time_upper(chain, time_at_rate(chain, goal, rate), sprintf("Gap at least %.3g", gap))
}

time_by_relaxation <- function(facts, goal) {
  chain <- facts$chain
  gap <- min(facts$gap[["upper"]], facts$floor[["upper"]])
  rows <- if (chain$reversible && is.null(goal$start)) {
    bound("lower", time_for_mode(chain, goal, gap), sprintf("Absolute gap at most %.3g", gap))
  }
  if (chain$reversible && min(facts$gap, facts$floor) < gap / 2 && facts$spectrum$side != "exact") {
    time <- time_at_rate(chain, goal, absolute_gap(chain, facts$spectrum))
    rows <- c(rows, bound("estimate", round_up_time(chain, time), "Of the upper bound, by Lanczos"))
  }
  upper <- function() time_by_gap(facts, goal, facts$gap[["lower"]])
  if (is.null(rows)) upper() else c(rows, tryCatch(upper(), longsynth_unmet = function(unmet) NULL))
}

time_by_power_sums <- function(facts, goal) {
  chain <- facts$chain
  sums <- power_sum_gaps(facts, absolute = TRUE)
  note <- sprintf("Power %.4g", sums$power)
  c(
    if (is.null(goal$start)) bound("lower", time_for_mode(chain, goal, sums$upper), note),
    time_upper(chain, time_at_rate(chain, goal, sums$lower), note)
  )
}

# The second singular value of P in L2(pi) contracts every law, reversible or not.
time_by_singular_value <- function(facts, goal) {
  chain <- facts$chain
  needs(!chain$reversible && !chain$continuous, "Is the same as the relaxation time here.")
  needs_dense_spectrum(chain)
  check_positive_law(chain, facts$call)
  root <- sqrt(chain$law)
  second <- svd(t(step_laws(chain) / root) * root, 0, 0)$d[2] + eigenvalue_error(chain$n, 10)
  needs(second < 1, "Needs the second singular value to be provably below 1.")
  time_upper(chain, time_at_rate(chain, goal, -log(second)), sprintf("Singular value %.3g", second))
}

time_by_total_variation <- function(facts, goal) {
  chain <- facts$chain
  needs(goal$p == 2 && !is.null(goal$start), "Bounds the L2 time from a given start.")
  needs_reversible(chain)
  level <- goal$eps^2 / exp(log_warmth(chain, goal)) / (1 + bound_margin)
  needs(level >= 1e-9, "Needs a warmer start.")
  time <- goal_time(
    chain,
    utils::modifyList(goal, list(p = 1, scale = 0.5, eps = level)),
    facts$call
  )
  note <- sprintf("Half the time to total variation %.3g", level)
  bound("upper", if (chain$continuous) time / 2 * (1 + 1e-6) else ceiling(time / 2), note)
}

time_by_bottleneck <- function(facts, goal) {
  needs_worst_start(goal)
  needs(l1_level(goal) < 1, "Needs a total variation below 1/2.")
  conductance <- max(facts$bottleneck$value, 1e-300)
  time <- (1 - l1_level(goal)) / (2 * conductance)
  bound("lower", time, sprintf("Conductance at most %.3g", conductance))
}

time_by_set_escape <- function(facts, goal) {
  needs_worst_start(goal)
  needs_reversible(facts$chain)
  sets <- facts$dirichlet
  eps <- goal$eps * (1 + 1e-9)
  # The share of a set's mass that must have left it.
  left <- switch(
    goal$label,
    L2 = sqrt((1 + eps^2) * sets$mass),
    `L-infinity` = (1 + eps) * sets$mass,
    eps + sets$mass
  )
  rate <- if (facts$chain$continuous) sets$upper else -log1p(-pmin(sets$upper, 1))
  times <- ifelse(left < 1 - 1e-9, -log(left * (1 + 1e-9)) / pmax(rate, 1e-300), 0)
  bound("lower", max(times), sprintf("A set of mass %.3g", sets$mass[which.max(times)]))
}

# The squared L2 distance is log-convex in time, so it never falls faster than at first.
time_by_first_step <- function(facts, goal) {
  chain <- facts$chain
  needs(goal$p >= 2, "Bounds the L2 and L-infinity times.")
  needs_reversible(chain)
  check_positive_law(chain, facts$call)
  start <- goal$start %||% point_laws(chain$n, which.min(chain$law))
  size <- function(laws) law_distances(chain, list(p = 2, scale = 1), laws)
  first <- size(start)
  rate <- if (chain$continuous) {
    energy(chain, drop(start) / chain$law / first)
  } else {
    second <- size(chain_flow(chain)$advance(start, 1))
    log(first / second) + 1e-13 * (1 + 1 / second)
  }
  excess <- log(max(first - 1e-13, 0) / (goal$eps * (1 + 1e-9)))
  bound("lower", if (excess > 0) excess / rate else 0)
}

time_by_coupling <- function(facts, goal) {
  needs(!is.null(goal$runs), "Is simulated only if `runs` is given.")
  needs(goal$p == 1 && goal$eps < 1, "Estimates a bound on the total variation time.")
  found <- coupling_time(facts$chain, goal$eps, drop(goal$start), goal$runs)
  limits <- format_figure(found$limits)
  bound(
    "estimate",
    found$value,
    sprintf("Of an upper bound; 95%% limits %s, %s", limits[1], limits[2])
  )
}
