# Running chains on a target (src/ffi/nuts.c), and saying how they fared.

# In the order of `metric_kind` in src/nuts/metric.h.
metric_kinds <- c("diagonal", "dense", "unit")

# ?nuts states these.
chain_limits <- list(chains = 1000L, iterations = 1e8, numbers = 5e8, dense = 500L)

chain_settings <- function(
  chains,
  warmup,
  draws,
  metric = "diagonal",
  acceptance = 0.8,
  max_depth = 10,
  static_steps = NULL,
  call = caller_env()
) {
  check_whole_number(chains, 1, chain_limits$chains, call = call)
  check_whole_number(warmup, 0, chain_limits$iterations, call = call)
  check_whole_number(draws, 1, chain_limits$iterations, call = call)
  check_number(acceptance, 0, 1, open = TRUE, call = call)
  check_whole_number(max_depth, 1, 20, call = call)
  check_whole_number(static_steps, 1, 1e6, allow_null = TRUE, call = call)
  list(
    chains = chains,
    warmup = warmup,
    draws = draws,
    metric = metric,
    acceptance = acceptance,
    max_depth = max_depth,
    static_steps = static_steps %||% 0
  )
}

check_run_size <- function(settings, n_variables, call) {
  numbers <- as.double(settings$chains) * settings$draws * n_variables
  if (numbers > chain_limits$numbers) {
    abort_input(
      c(
        "The draws of {format_count(n_variables)} variable{?s} would be {format_count(numbers)}
         numbers; the limit is {format_count(chain_limits$numbers)}.",
        i = "Lower {.arg draws} or {.arg chains}."
      ),
      call
    )
  }
  if (settings$metric == "dense" && n_variables > chain_limits$dense) {
    abort_input(
      c(
        "A dense {.arg metric} takes at most {chain_limits$dense} variables, not {n_variables}.",
        i = "Use {.code metric = \"diagonal\"}."
      ),
      call
    )
  }
}

# `starts` has a column per chain, and its row names name the variables.
run_chains <- function(target, starts, settings, call) {
  report <- local_progress()$report
  run <- .Call(
    ffi_run_chains,
    target,
    starts,
    c(settings, metric_code = match(settings$metric, metric_kinds) - 1L),
    function(share) report(sprintf("Running the chains, %.0f%% done", 100 * share)),
    draw_seed(),
    thread_count()
  )
  if (!is.null(run$undefined_at)) {
    abort_undefined(target, run$undefined_at, call)
  }
  n <- nrow(starts)
  attributes(run$draws) <- list(
    dim = c(settings$draws, settings$chains, n),
    dimnames = draws_dimnames(complete_names(rownames(starts), n))
  )
  transitions <- list2DF(c(
    list(
      chain = rep(seq_len(settings$chains), each = settings$draws),
      iteration = rep(seq_len(settings$draws), settings$chains)
    ),
    run$transitions
  ))
  transitions$divergent <- transitions$divergent == 1
  list(
    draws = run$draws,
    chains = chain_table(transitions, run$step_size, settings),
    transitions = transitions,
    inverse_metric = lapply(seq_len(settings$chains), function(i) {
      drop(matrix(run$metric[, i], n))
    }),
    mixing = mixing_report(mcmc_diagnostics(run$draws)),
    settings = settings
  )
}

chain_table <- function(transitions, step_size, settings) {
  by_chain <- function(x, f) apply(matrix(x, settings$draws), 2, f)
  list2DF(list(
    chain = seq_along(step_size),
    step_size = step_size,
    acceptance = by_chain(transitions$acceptance, mean),
    divergences = by_chain(transitions$divergent, sum),
    mean_depth = by_chain(transitions$depth, mean),
    at_max_depth = by_chain(transitions$depth >= settings$max_depth, sum),
    ebfmi = by_chain(transitions$energy, function(x) sum(diff(x)^2) / sum((x - mean(x))^2))
  ))
}

# A sentence for each thing that went wrong, with its cure.
chain_problems <- function(fit) {
  chains <- fit$chains
  out_of <- function(counts) {
    paste(format_count(sum(counts)), "of", format_count(nrow(fit$transitions)))
  }
  c(
    if (any(chains$divergences > 0)) {
      sprintf(
        "%s transitions were divergent, so the draws may be biased. %s",
        out_of(chains$divergences),
        "Raise `acceptance`, or reparameterise."
      )
    },
    if (any(chains$at_max_depth > 0)) {
      sprintf(
        "%s paths reached the maximum tree depth. Raise `max_depth`.",
        out_of(chains$at_max_depth)
      )
    },
    if (any(chains$ebfmi < 0.2, na.rm = TRUE)) {
      sprintf(
        "E-BFMI is as low as %.2f, so the tails are explored slowly. Reparameterise.",
        min(chains$ebfmi, na.rm = TRUE)
      )
    },
    if (!fit$mixing$mixed) paste(describe_mixing(fit$mixing), "Raise `warmup` and `draws`.")
  )
}

warn_about_chains <- function(fit, call) {
  problems <- chain_problems(fit)
  if (length(problems)) {
    cli::cli_warn(
      c("The chains may not represent the distribution.", rlang::set_names(problems, "!")),
      class = "longsynth_mcmc_warning",
      call = call
    )
  }
}

chain_lines <- function(fit) {
  settings <- fit$settings
  is_static <- settings$static_steps > 0
  counted <- function(n, noun) paste0(format_count(n), " ", noun, if (n != 1) "s")
  c(
    sprintf(
      "%s of %s by %s, after a warm-up of %s, on %s.",
      counted(settings$chains, "chain"),
      counted(settings$draws, "draw"),
      if (is_static) "static HMC" else "NUTS",
      format_count(settings$warmup),
      counted(dim(fit$draws)[3], "variable")
    ),
    sprintf(
      "Divergences: %s. %s. Lowest E-BFMI: %.2f.",
      format_count(sum(fit$chains$divergences)),
      if (is_static) {
        paste("Leapfrog steps:", settings$static_steps)
      } else {
        sprintf("Mean tree depth: %.1f", mean(fit$chains$mean_depth))
      },
      min(fit$chains$ebfmi)
    ),
    if (fit$mixing$mixed) describe_mixing(fit$mixing),
    chain_problems(fit)
  )
}

#' Describe fitted chains
#'
#' `print()` says how the sampler fared. `summary()` describes each variable.
#'
#' @param x A fit from [nuts()].
#' @param object A fit from [nuts()] or [bayesian_normal()].
#' @param ... Not used.
#' @returns `summary()` returns the data frame of [mcmc_diagnostics()], with the quantiles `q5`,
#'   `median` and `q95`. `print()` returns `x`, invisibly.
#' @inherit nuts references
#' @examples
#' fit <- nuts(function(x) -x^2 / 2, function(x) -x, init = 0, seed = 1)
#' fit
#' summary(fit)
#' @export
summary.longsynth_mcmc <- function(object, ...) {
  table <- mcmc_diagnostics(object)
  quantiles <- apply(object$draws, 3, stats::quantile, c(0.05, 0.5, 0.95), names = FALSE)
  columns <- list(q5 = quantiles[1, ], median = quantiles[2, ], q95 = quantiles[3, ])
  columns <- append(c(table), lapply(columns, unname), after = match("sd", names(table)))
  new_diagnostics(columns, object$draws)
}

#' @rdname summary.longsynth_mcmc
#' @export
print.longsynth_nuts <- function(x, ...) {
  cat_wrapped(chain_lines(x))
  invisible(x)
}
