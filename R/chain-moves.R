# Tables of moves, as src/chains/moves.h describes them.

gather_moves <- function(n, from, to, value) {
  entries <- list(n = n, from = as.integer(from), to = as.integer(to), value = as.double(value))
  c(list(n = as.integer(n)), .Call(ffi_chain_gather, entries))
}

# The group of each entry, from the groups' offsets. rep.int() is far slower on a compact sequence.
offset_groups <- function(start) rep.int(seq_len(length(start) - 1) + 0L, diff(start))

# In the order of a matrix's entries.
all_pairs <- function(n) list(from = rep.int(seq_len(n) + 0L, n), to = offset_groups(0:n * n))

move_sources <- function(moves) offset_groups(moves$start)

move_targets <- function(moves) moves$to + 1L

transposed_moves <- function(moves) {
  gather_moves(moves$n, move_targets(moves), move_sources(moves), moves$rate)
}

# The rates in `moves` between the given states; 0 where there is no move.
rates_between <- function(moves, from, to) {
  key <- function(from, to) from * as.double(moves$n) + to
  known <- key(move_sources(moves), move_targets(moves))
  at <- findInterval(key(from, to), known) + 1L
  c(0, moves$rate)[at] * (c(0, known)[at] == key(from, to))
}

# Sends state x to `image[x]`. Moves to an NA are rejected, and so add to the diagonal.
relabelled_moves <- function(moves, image, n, weight = rep(1, moves$n)) {
  source <- c(move_sources(moves), seq_len(moves$n))
  from <- image[source]
  to <- c(image[move_targets(moves)], image)
  to[is.na(to)] <- from[is.na(to)]
  kept <- !is.na(from)
  gather_moves(n, from[kept], to[kept], (c(moves$rate, moves$hold) * weight[source])[kept])
}

moves_within <- function(moves, members) {
  relabelled_moves(moves, match(seq_len(moves$n), members), length(members))
}

scale_moves <- function(moves, by) {
  moves$rate <- moves$rate * if (length(by) == 1) by else by[move_sources(moves)]
  moves$hold <- moves$hold * by
  moves$exit <- moves$exit * by
  moves
}

# Gives each state the holding probability that completes its row.
completed_moves <- function(moves) {
  moves$hold <- ifelse(moves$exit > 1 - 1e-14, 0, 1 - moves$exit)
  moves
}

# The discrete chain that a continuous one makes at the ticks of a Poisson clock.
uniformized_moves <- function(moves, clock_rate) completed_moves(scale_moves(moves, 1 / clock_rate))

fastest_exit <- function(chain) if (any(chain$exit > 0)) max(chain$exit) else 1

# The matrix whose column x is the law after one step from x.
step_laws <- function(moves) {
  laws <- diag(moves$hold, moves$n)
  laws[cbind(move_targets(moves), move_sources(moves))] <- moves$rate
  laws
}

# The table of moves with stationary flows in place of rates.
stationary_flows <- function(chain) scale_moves(chain[c("n", "start", "to", "rate")], chain$law)
