# Generalized CP decomposition of a ragged tensor, by Newton steps on one mode at a time.
#
# A tensor is the list that src/gcp/model.h describes. Factors are list(subjects, slices, slots),
# each with one column per row of the mode. A penalty is list(subjects, slices, slots), each a
# list(ridge, smooth).

gcp_modes <- c(none = 0L, slices = 2L, slots = 3L)

# Improves the subjects' rows, which start from zero if there are none, and sums `mode`'s
# derivatives. With a seed, also draws from each row's posterior.
gcp_sweep <- function(tensor, factors, ridge, mode = "none", steps = 1L, seed = NULL) {
  plan <- list(
    rank = nrow(factors$slices),
    ridge = ridge,
    mode = gcp_modes[[mode]],
    steps = steps,
    seed = seed
  )
  .Call(ffi_gcp_sweep, tensor, factors, plan, thread_count())
}

gcp_loss_value <- function(tensor, factors) gcp_sweep(tensor, factors, 0, steps = 0L)$objective

gcp_empty <- function(tensor) {
  lapply(
    list(
      subjects = length(tensor$start) - 1L,
      slices = length(tensor$loss),
      slots = tensor$n_slots
    ),
    function(n) matrix(0, 0, n)
  )
}

# Adds random components, which start out nearly flat over the slots.
gcp_widen <- function(factors, rank) {
  extra <- rank - nrow(factors$slices)
  widen <- function(rows, mean, sd) {
    rbind(rows, matrix(stats::rnorm(extra * ncol(rows), mean, sd), extra, ncol(rows)))
  }
  list(
    subjects = if (!is.null(factors$subjects)) widen(factors$subjects, 0, 0),
    slices = widen(factors$slices, 0, 1 / sqrt(ncol(factors$slices))),
    slots = widen(factors$slots, 1, 0.3)
  )
}

gcp_shared_penalty <- function(factors, penalty) {
  sum(vapply(
    c("slices", "slots"),
    function(mode) {
      rows <- factors[[mode]]
      roughness <- sum((rows[, -1] - rows[, -ncol(rows)])^2)
      (penalty[[mode]]$ridge * sum(rows^2) + penalty[[mode]]$smooth * roughness) / 2
    },
    0
  ))
}

# Sweeps until one over both shared modes gains less than `tolerance` per unit of weight.
gcp_fit <- function(tensor, factors, penalty, tolerance = 1e-4, max_sweeps = 200L) {
  enough <- tolerance * sum(tensor$weight)
  objectives <- c(Inf, Inf)
  mode <- "slices"
  for (i in seq_len(max_sweeps)) {
    sums <- gcp_sweep(tensor, factors, penalty$subjects$ridge, mode)
    objective <- sums$objective + gcp_shared_penalty(factors, penalty)
    if (i > 1 && !isTRUE(objective <= objectives[2] + 1e-10 * abs(objectives[2]))) {
      # The last shared step overshot.
      factors <- Map(function(near, far) (near + far) / 2, best, factors)
      next
    }
    factors$subjects <- sums$subjects
    best <- factors
    if (objectives[1] - objective < enough) {
      break
    }
    objectives <- c(objectives[2], objective)
    factors[[mode]] <- gcp_step(factors[[mode]], sums, penalty[[mode]])
    mode <- setdiff(c("slices", "slots"), mode)
  }
  best
}

gcp_step <- function(rows, sums, penalty) rows + .Call(ffi_gcp_direction, rows, sums, penalty)

# Enough Newton steps to settle a subject's row from zero.
gcp_cold_steps <- 12L

# Takes shared factors that fit one block to the whole cohort, from derivatives summed over blocks.
gcp_refine <- function(tensors, factors, penalty) {
  factors$subjects <- NULL
  for (mode in c("slices", "slots")) {
    sums <- sum_blocks(tensors, "Refining the decomposition", function(tensor) {
      sweep <- gcp_sweep(tensor, factors, penalty$subjects$ridge, mode, gcp_cold_steps)
      sweep[c("gradient", "hessian")]
    })
    factors[[mode]] <- gcp_step(factors[[mode]], sums, penalty[[mode]])
  }
  factors
}
