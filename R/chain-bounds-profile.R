# Bounds on mixing that integrate a profile.

profile_note <- function(steps) if (steps$exact) "Exact profile" else "Lower bound on the profile"

lower_integral <- function(steps, from, to) profile_integral(steps$mass, steps$lower, from, to)

time_by_profile <- function(facts, goal, steps) {
  chain <- facts$chain
  needs_holding(chain)
  force(steps)
  time_to <- function(from, to) {
    round_up_time(chain, lower_integral(steps, from, to) / least_holding(chain))
  }
  time <- if (chain$reversible && goal$p <= 2) {
    time_to(4 / exp(log_warmth(chain, goal)), 4 / l2_level(goal)^2)
  } else {
    2 * time_to(4 * min(chain$law), 4 / l2_level(goal))
  }
  bound("upper", time, profile_note(steps))
}

time_by_conductance_profile <- function(facts, goal) {
  needs_holding(facts$chain)
  steps <- facts$cuts
  steps$lower <- cheeger_floor(facts$chain, steps$lower)
  time_by_profile(facts, goal, steps)
}

needs_lazy_l2 <- function(chain, goal) {
  needs(goal$p <= 2, "Bounds the L2 and total variation times.")
  needs(!chain$continuous, "Needs a chain in discrete time.")
  needs_reversible(chain)
  needs_holding(chain)
}

time_by_restricted_profile <- function(facts, goal) {
  chain <- facts$chain
  needs(!is.null(goal$within), "Needs `within`.")
  needs_lazy_l2(chain, goal)
  warmth <- exp(log_warmth(chain, goal))
  eps <- l2_level(goal)
  room <- eps^2 / (3 * warmth^2)
  needs(
    sum(chain$law[-goal$within]) <= room,
    sprintf("Needs a mass of at most %.3g outside `within`.", room)
  )
  steps <- find_conductance_profile(facts, "exact", goal$within)
  needs(length(steps$mass) > 0, "Needs more than one state in `within`.")
  integral <- profile_integral(steps$mass, steps$lower^2, 4 / warmth, 8 / eps^2)
  time_upper(chain, 8 * integral / least_holding(chain))
}

time_by_isoperimetry <- function(facts, goal) {
  chain <- facts$chain
  needs_lazy_l2(chain, goal)
  warmth <- exp(log_warmth(chain, goal))
  needs(warmth >= 8, "Needs a start that is somewhere 8 times the stationary law.")
  steps <- facts$cuts
  used <- c(steps$mass[-1], Inf) > 4 / warmth
  constant <- min((steps$lower^2 / -log(pmax(steps$mass, 4 / warmth)))[used])
  size <- log(log2(warmth / 4)) + log2(16 / l2_level(goal)^2)
  time_upper(chain, 8 * size / (least_holding(chain) * constant), sprintf("B = %.3g", constant))
}

compared_profile <- function(facts, goal) {
  needs(!is.null(goal$reference), "Needs a `reference` chain.")
  ratios <- rate_ratios(facts$chain, goal$reference, facts$call)
  needs(ratios[["least"]] > 0, "Needs the chain to make every move that `reference` makes.")
  steps <- chain_facts(goal$reference, facts$call)$variance
  steps$lower <- steps$lower * ratios[["least"]]
  steps$exact <- FALSE
  steps
}

# The bound on the approximate L2 time.
rho_bound <- function(facts, eps, delta, steps = facts$variance) {
  chain <- facts$chain
  needs_reversible(chain)
  parts <- lazy_parts(chain, facts$call)
  check_positive_law(chain, facts$call)
  needs(eps <= 1, "Needs `eps` to be at most 1.")
  warmth <- max(parts$moves$hold / chain$law, parts$moves$rate / chain$law[move_targets(chain)])
  integral <- lower_integral(steps, 4 / warmth, 8 / (eps - delta)^2)
  list(value = max(4 * integral, 2 * log(delta) / log(parts$alpha) + 1), warmth = warmth)
}

rho_row <- function(facts, rho, extra = 0) {
  time_upper(
    facts$chain,
    rho$value + extra,
    sprintf("rho = %.4g, beta = %.3g", rho$value, rho$warmth)
  )
}

time_by_rho <- function(facts, goal) {
  needs(goal$p == 1, "Bounds the total variation time, and the L2 time with `delta`.")
  needs(is_half_lazy(facts$chain), "Needs a discrete chain that is half-lazy.")
  rho_row(facts, rho_bound(facts, goal$eps, goal$eps / 2), extra = 1)
}

approximate_time_rules <- function() {
  list(
    rho = function(facts, goal) rho_row(facts, rho_bound(facts, goal$eps, goal$delta)),
    comparison = function(facts, goal) {
      rho_row(facts, rho_bound(facts, goal$eps, goal$delta, compared_profile(facts, goal)))
    },
    holding = function(facts, goal) {
      bound("lower", 2 * steps_to_move(goal$delta, lazy_parts(facts$chain, facts$call)$alpha) - 1)
    },
    `set escape` = approximate_time_by_set_escape
  )
}

approximate_time_by_set_escape <- function(facts, goal) {
  needs_reversible(facts$chain)
  needs(lazy_parts(facts$chain, facts$call)$alpha == 0.5, "Needs an exactly half-lazy chain.")
  sets <- facts$dirichlet
  escape <- pmin(sets$upper, 0.5)
  excess <- log((1 - 2 * escape)^2 / (sets$mass * (1 + (goal$eps - goal$delta)^2) * (1 + 1e-9)))
  steps <- pmax(excess, 0) / (-2 * log1p(-pmax(escape, 1e-300)))
  bound("lower", 2 * max(steps) - 1, sprintf("A set of mass %.3g", sets$mass[which.max(steps)]))
}
