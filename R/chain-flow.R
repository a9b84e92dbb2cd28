# A flow moves laws, held as columns, forward in time. It counts time in its own `unit`:
#   advance(laws, time)  the laws that much later
#   power(level)         the laws from every state at time 2^level
#   expand(laws)         the laws as probabilities
#   reach(n_laws)        how far it can take that many laws in reasonable time

max_dense_states <- 4096

# The clock of a continuous chain ticks this often in a unit, so that a short series covers one.
ticks_per_unit <- 1 / 64

dense_product <- function(left, right, normalize = FALSE) {
  .Call(ffi_chain_product, left, right, normalize, thread_count())
}

time_unit <- function(chain) if (chain$continuous) ticks_per_unit / fastest_exit(chain) else 1

# Steps through the sparse moves, or multiplies by stored powers, whichever is cheaper.
chain_flow <- function(chain) {
  n <- chain$n
  stepper <- chain_stepper(chain)
  advance <- function(laws, time) {
    levels <- binary_digits(time)
    squarings <- max(0, levels - powers$highest())
    by_products <- n^2 * (max(ncol(laws), 16) * length(levels) + n * squarings)
    # A sparse step's multiplications each cost about five of a dense product's.
    if (n > max_dense_states || 5 * stepper$cost(time) * max(ncol(laws), 3) < by_products) {
      return(stepper$run(laws, time))
    }
    for (level in levels) {
      laws <- dense_product(powers$get(level), laws, normalize = TRUE)
    }
    stepper$run(laws, time - floor(time))
  }
  first <- function() if (chain$continuous) stepper$run(diag(n), 1) else step_laws(chain)
  powers <- power_store(first, advance, room = min(max(4, 2^28 %/% n^2), 64))
  reach <- function(n_laws) {
    if (n <= max_dense_states) Inf else stepper$time_for(if (n_laws == 1) 1e10 else 2e11 / n_laws)
  }
  list(advance = advance, power = powers$get, expand = identity, reach = reach)
}

# Keeps up to `room` powers. One that was dropped is made again if it is wanted.
power_store <- function(first, advance, room) {
  powers <- list()
  stored <- numeric()
  get <- function(level) {
    known <- max(stored[stored <= level], -1)
    while (known < level) {
      power <- if (known < 0) first() else advance(powers[[known + 1]], 2^known)
      known <- known + 1
      powers[[known + 1]] <<- power
      stored <<- c(stored, known)
      if (length(stored) > room) {
        farthest <- which.max(abs(stored - known))
        powers[stored[farthest] + 1] <<- list(NULL)
        stored <<- stored[-farthest]
      }
    }
    powers[[level + 1]]
  }
  list(get = get, highest = function() length(powers) - 1)
}

# The powers of two that make up the whole part of `x`.
binary_digits <- function(x) {
  if (x < 1) {
    return(numeric())
  }
  top <- floor(log2(x))
  if (x == 2^top) {
    return(top)
  }
  levels <- max(0, top - 53):top
  levels[floor(x / 2^levels) != 2 * floor(x / 2^(levels + 1))]
}

# A Poisson count passes this with probability below 1e-23.
poisson_reach <- function(mean) ceiling(mean + 12 * sqrt(mean) + 10)

# Runs laws through the sparse moves, in slices between which the user can interrupt. Costs are
# multiplications for one law.
chain_stepper <- function(chain) {
  moves <- if (chain$continuous) uniformized_moves(chain, fastest_exit(chain)) else chain
  step_cost <- length(moves$to) + 2 * chain$n
  per_unit <- if (chain$continuous) ticks_per_unit else 1
  slice <- max(ceiling(2e8 / step_cost), 100 * chain$continuous) / per_unit
  mixture <- function(time) {
    if (!chain$continuous) {
      return(list(skip = time, weight = 1))
    }
    weight <- stats::dpois(0:poisson_reach(time * per_unit), time * per_unit)
    list(skip = 0, weight = weight[seq_len(max(which(weight > 1e-25)))])
  }
  run <- function(laws, time) {
    while (time > 0) {
      laws <- .Call(ffi_chain_steps, moves, laws, mixture(min(time, slice)), thread_count())
      time <- time - slice
    }
    laws
  }
  list(
    run = run,
    cost = function(time) {
      step_cost * if (chain$continuous) poisson_reach(time * per_unit) else time
    },
    time_for = function(cost) cost / (step_cost * per_unit)
  )
}

# A slow reversible chain soon lives in a few eigenvectors. This flow holds laws as their weights in
# those, from time `begin` on, and `error(time, p)` is what rounding may then do to a distance.
# NULL if too many are needed.
spectral_flow <- function(chain, start) {
  spectrum <- dense_spectrum(chain)
  unit <- time_unit(chain)
  begin <- 2^floor(log2(0.25 / (absolute_gap(chain, spectrum) * unit)))
  modes <- if (is.finite(begin) && begin >= 2) lasting_modes(chain, spectrum, begin)
  if (is.null(modes)) {
    return(NULL)
  }
  root <- sqrt(chain$law)
  functions <- t(cbind(root, modes$vectors) / root)
  basis <- cbind(root, modes$vectors) * root
  rates <- c(0, log_decay(chain, modes$values))
  signs <- c(1, ifelse(modes$values > 1 & !chain$continuous, -1, 1))
  advance <- function(laws, time) laws * (exp(time * rates) * signs^(time < 2^53 && time %% 2 == 1))
  spread <- max(sqrt(colSums(functions^2)), 0.1 / root)
  drift <- if (is.null(spectrum$inverse)) spectrum$top * unit else 0
  list(
    begin = begin,
    laws = advance(if (is.null(start)) functions else dense_product(functions, start), begin),
    advance = advance,
    expand = function(laws) dense_product(basis, laws),
    error = function(time, p) {
      4 * .Machine$double.eps * (2 * chain$n + drift * time) * spread^(1 + (p > 2))
    }
  )
}

# The logarithm of what a unit of time leaves of the modes with these gaps.
log_decay <- function(chain, gaps) {
  if (chain$continuous) -gaps * time_unit(chain) else log1p(-pmin(gaps, pmax(2 - gaps, 0), 1))
}

# The eigenpairs that still count at `time`: slow ones, and ones that swing in sign.
lasting_modes <- function(chain, spectrum, time) {
  n <- chain$n
  count <- function(gaps) sum(time * log_decay(chain, gaps) > log(1e-16 * min(chain$law)))
  gaps <- spectrum$reduction$values[-1]
  slow <- if (is.null(spectrum$inverse)) gaps else 1 / pmax(spectrum$inverse$values, 0)
  n_slow <- count(slow[chain$continuous | slow < 1])
  n_swinging <- count(gaps[!chain$continuous & gaps > 1])
  # The inverse makes slow modes accurate for all time, but not swinging ones.
  if (n_slow == 0 || n_slow + n_swinging > n / 3 || n_swinging * length(spectrum$inverse) > 0) {
    return(NULL)
  }
  modes <- slow_eigenpairs(spectrum, n_slow + 1)
  swinging <- if (n_swinging > 0) {
    .Call(ffi_chain_eigenvectors, spectrum$reduction, n + 1 - n_swinging, n)
  }
  list(
    values = c(modes$values, utils::tail(gaps, n_swinging)),
    vectors = cbind(modes$vectors, swinging)
  )
}
