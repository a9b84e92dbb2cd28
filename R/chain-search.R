# Finding the first time, in a flow's units, at which the distance is at most `goal$eps`.

search_mixing_time <- function(chain, goal, probe, call) {
  n <- chain$n
  flow <- chain_flow(chain)
  search <- time_search(chain, goal, local_progress(), call)
  if (n > max_dense_states) {
    return(search_in_blocks(chain, goal, flow, search, probe, call))
  }
  if (n >= 100 && chain$reversible && min(chain$law) > 1e-12) {
    soon <- flow$advance(probe, 32 / if (chain$continuous) ticks_per_unit else 1)
    time <- if (law_distances(chain, goal, soon) > goal$eps) search_spectrally(chain, goal, search)
    if (!is.null(time)) {
      return(time)
    }
  }
  time <- search(flow, goal$start)
  if (is.na(time)) abort_input("The chain takes over 1e300 steps to mix.", call) else time
}

# Makes the function that finds when `laws`, some of which are too far at `time` (0 or a power of
# 2), are all near enough. NULL `laws` are all the states. It gives NA past `most`.
time_search <- function(chain, goal, progress, call) {
  function(flow, laws, time = 0, most = 1e300) {
    # Distances only fall, so a law that is near enough is dropped. NULL if none is left.
    still_far <- function(trial, time) {
      progress$report(sprintf("At time %.3g", time * time_unit(chain)))
      distances <- law_distances(chain, goal, flow$expand(trial))
      far <- distances > goal$eps
      if (any(far)) {
        list(
          laws = if (all(far)) trial else trial[, far, drop = FALSE],
          time = time,
          distance = max(distances)
        )
      }
    }
    last <- list(laws = laws %||% diag(chain$n), time = time, distance = Inf)
    last <- double_time(flow, last, still_far, is.null(laws), most, call)
    if (is.null(last)) NA else bisect_time(flow, last, still_far, chain$continuous)
  }
}

double_time <- function(flow, last, still_far, from_all, most, call) {
  while (2 * last$time <= most && most >= 1) {
    time <- max(2 * last$time, 1)
    trial <- if (from_all) {
      flow$power(round(log2(time)))
    } else {
      flow$advance(last$laws, time - last$time)
    }
    found <- still_far(trial, time)
    if (is.null(found)) {
      return(last)
    }
    if (all(found$distance < 1e-9, found$distance >= last$distance, time > 2^20)) {
      abort_input("Rounding keeps the distance above {.arg eps}. Use one over 1e-9.", call)
    }
    last <- found
  }
  NULL
}

bisect_time <- function(flow, last, still_far, continuous) {
  stride <- max(last$time, 1)
  while (stride > if (continuous) max(1e-12 * last$time, 1e-300) else max(1, 2^-50 * last$time)) {
    stride <- stride / 2
    last <- still_far(flow$advance(last$laws, stride), last$time + stride) %||% last
  }
  last$time + stride
}

search_spectrally <- function(chain, goal, search) {
  flow <- spectral_flow(chain, goal$start)
  distance_at <- function(time) {
    max(law_distances(chain, goal, flow$expand(flow$advance(flow$laws, time - flow$begin))))
  }
  if (is.null(flow) || distance_at(flow$begin) <= goal$eps + 1e3 * flow$error(flow$begin, goal$p)) {
    return(NULL)
  }
  time <- search(flow, flow$laws, flow$begin)
  if (is.na(time)) {
    return(NULL)
  }
  around <- if (chain$continuous || time > 1e10) time * (1 + c(-1e-7, 1e-7)) else time - 1:0
  error <- flow$error(time, goal$p)
  is_clear <- distance_at(around[1]) > goal$eps + error && distance_at(around[2]) < goal$eps - error
  if (is_clear) time
}

start_blocks <- function(n) split(seq_len(n), (seq_len(n) - 1) %/% 64)

abort_too_many_steps <- function(chain, call) {
  abort_input(
    c(
      "The chain has {format_count(chain$n)} states, over the limit of
       {format_count(max_dense_states)} for matrix powers, and needs too many steps to run.",
      i = "Give one {.arg start}, or use {.fn mixing_bounds}."
    ),
    call
  )
}

search_in_blocks <- function(chain, goal, flow, search, probe, call) {
  most <- flow$reach(if (is.null(goal$start)) chain$n else 1)
  time_for <- function(laws) {
    time <- search(flow, laws, most = most)
    if (is.na(time)) abort_too_many_steps(chain, call) else time
  }
  time <- time_for(probe)
  if (!is.null(goal$start)) {
    return(time)
  }
  for (block in start_blocks(chain$n)) {
    laws <- flow$advance(point_laws(chain$n, block), time)
    far <- law_distances(chain, goal, laws) > goal$eps * (1 + 1e-10 * chain$continuous)
    if (any(far)) {
      time <- time + time_for(laws[, far, drop = FALSE])
    }
  }
  time
}
