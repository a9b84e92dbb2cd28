# The subject layer as correlated normal variables (R/sampler-copula-latent.R), in place of the
# sequential trees. It is the layout's subject columns as `latent` columns, and `covariances` to
# draw them with: the copula's one, or several from the posterior, with a report on the `chains`.

# NULL for the trees, which are among the steps.
fit_subjects <- function(sampler, layout, cohorts, n_subjects, call) {
  if (sampler == "trees") {
    return(NULL)
  }
  own <- seq_len(layout$n_subject_columns)
  blocks <- map_blocks(cohorts, function(cohort, i) cohort$values[own])
  latent <- plan_latent(
    layout$columns[own],
    blocks$first,
    if (sampler == "nuts") normal_limits$room else copula_room
  )
  if (sampler == "copula") {
    return(list(latent = latent, covariances = packed(latent_correlation(latent, blocks))))
  }
  p <- length(latent_owners(latent))
  check_normal_size(p, "sampler = \"copula\"", call)
  run <- sample_until_mixed(normal_model(latent_correlation(latent, blocks), n_subjects - 1), call)
  list(
    latent = latent,
    covariances = packed_draws(some_draws(run$draws, mixed_draw_count(p)), p),
    chains = run$report
  )
}

# Each further run is twice as long, and takes smaller steps if the last one diverged.
sample_until_mixed <- function(model, call, draws = 250, max_runs = 4) {
  acceptance <- 0.8
  for (runs in seq_len(max_runs)) {
    settings <- chain_settings(4, warmup = ceiling(0.6 * draws), draws, acceptance = acceptance)
    run <- sample_normal_model(model, seq_along(model$unit), settings, call)
    report <- c(
      settings[c("chains", "draws")],
      run$mixing,
      divergences = sum(run$chains$divergences),
      runs = runs
    )
    diverged <- mean(run$transitions$divergent) > 0.01
    if (report$mixed && !diverged) {
      return(list(draws = run$draws, report = report))
    }
    draws <- 2 * draws
    if (diverged) acceptance <- 1 - (1 - acceptance) / 3
  }
  cli::cli_warn(
    c(
      "The chains for the subjects may not represent the posterior.",
      "!" = "{describe_chains(report)}",
      i = "Lower {.arg rank}, or use {.code sampler = \"copula\"}."
    ),
    class = "longsynth_mcmc_warning",
    call = call
  )
  list(draws = run$draws, report = report)
}

describe_chains <- function(report) {
  paste0(
    sprintf("NUTS ran %d chains of %s draws", report$chains, format_count(report$draws)),
    if (report$runs > 1) sprintf(", %d times as long as at first", 2^(report$runs - 1)),
    sprintf(", with %s divergent. ", format_count(report$divergences)),
    describe_mixing(report)
  )
}
