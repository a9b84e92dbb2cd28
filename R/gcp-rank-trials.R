# Fitting many ranks to the same cells. They go in waves: one rough fit has a few components more
# than the wave's highest rank, and each rank is pruned from it, so they can be tried side by side.
# The next wave's rough fit adds components to this one's.

# Returns the answers of both `rules`, and the `scores`.
choose_rank <- function(x, ranks, spec, holdout, call, epsilon = 1, start = 1, try_all = FALSE) {
  choose_ridge <- is.null(spec$ridge)
  spec$ridge <- spec$ridge %||% 0
  problem <- with_progress(read_problem(x, spec, call), "Choosing the rank")
  parts <- hold_out(problem, holdout, call)
  negligible <- negligible_gain(problem) / problem$weight
  trials <- list()
  choice <- NULL
  try_one <- function(task) {
    trial <- try_rank(parts, task$rank, choose_ridge, task$ridge, task$wide)
    trial$fit_score <- training_score(parts$training, trial$run, x, spec)
    trial[names(trial) != "run"]
  }
  add_trial <- function(trial, i) {
    trials <<- c(trials, list(trial))
    scores <- rank_scores(trials, negligible)
    rules <- c(holdout = holdout_rank(scores), elbow = elbow_rank(scores, epsilon, start))
    choice <<- list(rules = rules, scores = scores)
    if (!is.null(problem$report)) problem$report()
  }
  is_done <- function() {
    !try_all &&
      ranks[length(trials)] >= start &&
      all(length(trials) >= match(choice$rules, ranks) + c(3, 1))
  }
  wide <- NULL
  for (wave in split(ranks, findInterval(ranks, wave_starts))) {
    ridge <- if (length(trials)) trials[[length(trials)]]$ridge else 0
    if (length(ranks) > 1 && !needs_sampling(problem$tensor)) {
      training <- if (choose_ridge) with_ridge(parts$training, ridge) else parts$training
      wide <- wide_fit(training, wide, max(wave))
    }
    task <- function(i) list(rank = wave[i], ridge = ridge, wide = wide)
    run_tasks(length(wave), try_one, add_trial, task, is_done)
    if (is_done()) break
  }
  choice
}

# Four ranks to a wave at first, and later a third more than came before.
wave_starts <- c(5, 9, round(13 * (4 / 3)^(0:15)))

with_ridge <- function(problem, ridge) {
  problem$ridge[] <- ridge
  problem$power <- penalty_powers(problem$ridge, problem$smooth)
  problem
}

# No rescue follows it, so it has two more spare components than one rank's search does.
wide_fit <- function(problem, narrower, rank) {
  init <- if (!is.null(narrower)) live_components(narrower)
  on_used_rows(problem, init, function(problem, init, weights) {
    widen(problem, init %||% sampled_start(problem, rank, weights), rank + 2, slack = 2)
  })
}

sampled_start <- function(problem, rank, weights) {
  samples <- search_samples(problem, rank, weights)
  if (length(samples) == 1) {
    return(dominant_components(problem, rank))
  }
  mode <- longest_mode(problem)
  part <- problem_rows(problem, mode, samples[[1]])
  run <- widen(part, dominant_components(part, rank), rank, slack = 2)
  extend_rows(problem, run$factors, mode, samples[[1]])
}

# Fits one rank, from a `wide` run if there is one. If asked, walks its ridge up or down from
# `ridge` while that helps.
try_rank <- function(parts, rank, choose_ridge, ridge, wide) {
  training <- parts$training
  start <- if (!is.null(wide)) prune_components(training, wide, rank)$factors
  # A rank that falls far short of the wide fit has no spare component for ALS to revive, and its
  # last digits decide nothing.
  shortfall <- if (!is.null(wide) && !choose_ridge) {
    1 - excess(training, wide) / excess(training, gcp_evaluate(only_free(training, NULL), start))
  }
  solver <- if (isTRUE(shortfall > 0.05) && !training$barrier) "lbfgs" else "auto"
  tolerance <- max(search_tolerance(training, rank), 2e-3 * shortfall, na.rm = TRUE)
  control <- gcp_control(tolerance = tolerance, rescues = 1)
  fit_at <- function(ridge, init) {
    if (choose_ridge) {
      training <- with_ridge(training, ridge)
    }
    run <- fit_problem(training, rank, solver, 1, init, control)
    c(
      list(rank = rank, ridge = max(training$ridge), run = run),
      held_out_loss(parts$testing, run$factors)
    )
  }
  first <- fit_at(ridge, start)
  if (choose_ridge) walk_ridge(first, fit_at, typical_ridge(training, first$run)) else first
}

walk_ridge <- function(best, fit_at, unit) {
  ridge <- best$ridge
  for (step in c(3, 1 / 3)) {
    for (i in if (best$ridge == ridge) 1:6) {
      trial <- fit_at(if (best$ridge == 0) unit / 3 else best$ridge * step, best$run$factors)
      if (!isTRUE(trial$error < best$error)) {
        break
      }
      best <- trial
    }
  }
  best
}

# The ridge that a normal prior, as wide as the fitted rows of the longest mode, would amount to.
typical_ridge <- function(problem, run) {
  sizes <- Reduce(`*`, lapply(run$grams, diag))^(1 / length(run$grams))
  ridge <- max(problem$tensor$dim) * dispersion(problem, run) / stats::median(sizes)
  if (is.finite(ridge)) ridge else 0
}

training_score <- function(training, run, x, spec) {
  tensor <- training$tensor
  if (!is_quadratic(tensor) || any(c(run$ridge, training$smooth) > 0)) {
    return(fit_score(new_gcp_fit(run, training, x, spec), tensor))
  }
  score_of(run$objective, training$squares)
}
