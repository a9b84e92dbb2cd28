# Proved brackets for the profiles of a large chain, on a grid of masses. Profiles fall, so a step
# takes its upper bound from its left end and its lower bound from its right.

profile_brackets <- function(facts) {
  chain <- facts$chain
  check_positive_law(chain, facts$call)
  grid <- mass_grid(min(chain$law))
  below <- profile_floors(facts, grid)
  above <- profile_ceilings(facts, grid)
  bracket <- function(type, used = seq_along(grid)) {
    lower <- rev(cummax(rev(below[[type]][used])))
    upper <- cummin(above[[type]][used]) * (1 + 1e-9)
    lower <- pmin(c(lower[-1], lower[length(lower)]) * (1 - 1e-9), upper)
    list(mass = grid[used], lower = lower, upper = upper, exact = FALSE)
  }
  list(
    variance = bracket("variance"),
    dirichlet = bracket("dirichlet"),
    conductance = bracket("conductance", which(grid <= 0.5))
  )
}

mass_grid <- function(least) {
  grid <- c(2^(-(4:48) / 4), exp(seq(log(least), log(0.5), length.out = 40)), (9:16) / 16)
  grid <- sort(c(least, grid[grid > least * (1 + 1e-6) & abs(grid - 0.5) > 1e-6], 0.5))
  grid[c(TRUE, diff(log(grid)) > 1e-9) | grid == 0.5]
}

profile_floors <- function(facts, grid) {
  chain <- facts$symmetric
  gap <- facts$gap[["lower"]]
  v <- grid[-length(grid)]
  dirichlet <- floor_by_escape(chain, v)
  if (use_exact(facts, "auto", "conductance_profile")) {
    cuts <- step_value(facts$cuts$mass, facts$cuts$lower, v)
    dirichlet <- pmax(dirichlet, ifelse(v <= 0.5, cheeger_floor(chain, cuts), 0))
  }
  variance <- pmax(gap, dirichlet, floor_by_log_sobolev(gap, min(chain$law), v))
  if (chain$n <= max_spectrum_states) {
    variance <- pmax(variance, floor_by_modes(chain, facts$spectrum, v), floor_by_returns(chain, v))
  }
  dirichlet <- c(pmax(dirichlet, (1 - v) * variance), 0)
  list(variance = c(variance, gap), dirichlet = dirichlet, conductance = dirichlet)
}

# A set of mass v around x can catch only so much of x's outflow.
floor_by_escape <- function(chain, v) {
  from <- move_sources(chain)
  density <- chain$rate / chain$law[move_targets(chain)]
  rising <- order(density)
  densest <- replace(numeric(chain$n), from[rising], density[rising])
  floors <- numeric(length(v))
  for (i in seq_along(v)) {
    mass <- v[i] * mass_tolerance^2
    escape <- chain$exit / mass_tolerance - (mass - chain$law) * densest
    floors[i] <- max(0, min(escape[chain$law <= mass]))
    if (floors[i] == 0) break
  }
  floors
}

floor_by_log_sobolev <- function(gap, least, v) {
  constant <- gap * if (least > 0.499) 0.499 else (1 - 2 * least) / log(1 / least - 1)
  constant * log(1 / v) / (1 - v)
}

# A function on a small set cannot lie mostly in the span of a few spread-out eigenvectors.
floor_by_modes <- function(chain, spectrum, v) {
  gaps <- spectrum$reduction$values
  counts <- unique(pmin(2^(1:7) + 1, chain$n - 1))
  squares <- .Call(ffi_chain_eigenvectors, spectrum$reduction, 1, max(counts))^2
  floors <- lapply(counts, function(count) {
    slow <- seq_len(count)
    next_gap <- gaps[count + 1]
    weight <- drop(squares[, slow, drop = FALSE] %*% (next_gap - gaps[slow])) - next_gap * chain$law
    next_gap - (knapsack(pmax(weight, 0), chain$law, v) + 1e-10 * spectrum$top) / (1 - v)
  })
  do.call(pmax, floors)
}

# The most `weight` that fits in each mass `v`, when states may be split.
knapsack <- function(weight, mass, v) {
  best <- order(weight / mass, decreasing = TRUE)
  whole <- findInterval(v, cumsum(mass[best])) + 1
  room <- v - c(0, cumsum(mass[best]))[whole]
  c(0, cumsum(weight[best]))[whole] + room * c((weight / mass)[best], 0)[whole]
}

# A chain that rarely returns to any state soon cannot linger in a small set.
floor_by_returns <- function(chain, v) {
  flow <- chain_flow(chain)
  floors <- lapply(1:7 - if (chain$continuous) log2(ticks_per_unit) else 0, function(level) {
    excess <- max(diag(flow$power(level)) / chain$law) * (1 + 1e-10) - 1
    rate <- log((1 - v) / (excess * v)) / (2^level * time_unit(chain))
    if (chain$continuous) rate else -expm1(-rate)
  })
  do.call(pmax, floors)
}

# Any set, or any function on it, bounds the profiles from above.
profile_ceilings <- function(facts, grid) {
  chain <- facts$chain
  sets <- list(mass = c(chain$law, facts$sweep$mass), value = c(chain$exit, facts$sweep$value))
  sets <- record_steps(sets$mass, sets$value)
  ramps <- ramp_quotients(facts, grid)
  gap <- facts$gap[["upper"]]
  on_grid <- function(mass, value) {
    steps <- record_steps(mass, value)
    step_value(steps$mass, steps$upper, grid)
  }
  by_variance <- sets$upper / pmax(1 - sets$mass - 1e-12, 0)
  list(
    variance = on_grid(
      c(sets$mass, ramps$mass, 0.5, 1),
      c(by_variance, ramps$variance, 2 * gap, gap)
    ),
    dirichlet = on_grid(c(sets$mass, ramps$mass, 1), c(sets$upper, ramps$dirichlet, 0)),
    conductance = on_grid(sets$mass, sets$upper)
  )
}

# The Rayleigh quotients of the slowest mode's excess over some of its levels.
ramp_quotients <- function(facts, grid) {
  law <- facts$chain$law
  count <- min(max(1e7 %/% length(facts$symmetric$to), 4), length(grid))
  masses <- grid[unique(round(seq(1, length(grid) - 1, length.out = count)))]
  quotients <- lapply(c(1, -1), function(sign) {
    f <- sign * facts$mode
    falling <- order(f, decreasing = TRUE)
    sizes <- unique(findInterval(masses * mass_tolerance, cumsum(law[falling])))
    vapply(sizes[sizes > 0 & sizes < length(f)], FUN.VALUE = numeric(3), function(size) {
      ramp <- pmax(f - f[falling[size + 1]], 0)
      spreads <- c(variance_under(law, ramp), sum(law * ramp^2))
      c(sum(law[ramp > 0]), energy(facts$symmetric, ramp) / spreads)
    })
  })
  quotients <- do.call(cbind, quotients)
  quotients <- quotients[, colSums(is.finite(quotients) & quotients > 0) == 3, drop = FALSE]
  list(mass = quotients[1, ], variance = quotients[2, ], dirichlet = quotients[3, ])
}
