#' @description
#' longsynth turns a data frame of subjects with repeated visits into one about people who do not
#' exist. This page maps every function. The vignettes are worked examples:
#'
#' * `vignette("longsynth")`: from a data frame to copies, a report and a pooled analysis.
#' * `vignette("releasing")`: what the protections do, how to read the report, and the limits.
#' * `vignette("gcp")`: tensor decomposition.
#' * `vignette("mixing")`: how fast a Markov chain mixes.
#' * `vignette("mimic-dense")` and the three after it: the thesis's experiments on MIMIC.
#'
#' @section Synthesis:
#' * [synthesize()] makes one synthetic copy.
#' * [synthesizer()] fits a model that can be saved, and [simulate()][simulate.longsynth_model]
#'   draws any number of copies from it.
#' * [summary()][summary.longsynth_model] and [plot()][plot.longsynth_model] show what it holds.
#' * [rules] lists what can be declared to hold in every row: formulas, [rule_range()],
#'   [rule_rising()], [rule_falling()], [rule_absorbing()], [rule_forbid()] and [rule_missing()].
#' * [longsynth_protection] says what is and is not promised.
#' * [large_cohorts] covers parallel workers, and cohorts too large for memory.
#' * [thesis_control()] sets up the published procedure, `method = "thesis"`.
#' * [sequential_trees()], [gaussian_copula()] and [bayesian_normal()] synthesize a plain table.
#'
#' @section Evidence:
#' * [assess_utility()] and [assess_privacy()] judge any tool's copies, and [write_report()] puts
#'   both on one page.
#' * [compare_models()] runs your own analysis on the real data and the copies, and [pool_copies()]
#'   combines its estimates.
#'
#' @section Data:
#' * [read_mimic_labs()] and [read_mimic_admissions()] read a MIMIC-III or MIMIC-IV folder.
#' * [events_to_long()] and [wide_to_long()] reshape other layouts, and [long_to_events()] and
#'   [long_to_wide()] go back.
#'
#' @section Tensor decomposition:
#' * [gcp()] decomposes an array, a [sparse_tensor()] or a [long_to_tensor()], under any
#'   [gcp_loss()], with the solvers' settings in [gcp_control()].
#' * [gcp_rank()] chooses the rank, and [gcp_impute()] fills in missing cells.
#' * [gcp_fit_score()], [gcp_factor_match()] and [gcp_core_consistency()] judge a fit.
#'
#' @section Trees and MCMC:
#' * [cart()] and [boost()] fit trees, and [distinguishability()] tells two tables apart with them.
#' * [nuts()] samples any smooth density, and [mcmc_diagnostics()] checks the draws.
#'
#' @section Markov chains:
#' * [markov_chain()], [kernel_chain()], [ball_walk()] and [example_chain()] make a chain.
#' * [lazy_chain()], [reversed_chain()], [restricted_chain()] and [projected_chain()] make one from
#'   another.
#' * [stationary()], [chain_structure()] and [dirichlet_form()] describe it.
#' * [mixing_time()], [distance_curve()], [spectral_gap()], [relaxation_time()], [conductance()],
#'   [spectral_profile()] and [conductance_profile()] say how it mixes. [coupling_time()] and
#'   [power_sums()] estimate that by simulation.
#' * [mixing_bounds()], [gap_bounds()], [compare_chains()], [decomposition_bounds()] and
#'   [precision_ratio()] show how tight each of the [mixing_theorems] is.
#'
#' @section Threads:
#' `options(longsynth.threads = )` sets the number of threads, which is at most 2 by default.
#' Results do not depend on it. They can differ between processors and between BLAS libraries.
#' On a machine too busy to run them all, work falls back to one thread.
#' A forked process, as in `parallel::mclapply()`, uses one thread: load longsynth before forking.
#'
#' @inherit synthesizer references
#' @examples
#' head(synthesize(ChickWeight, id = "Chick", time = "Time", seed = 1))
#' @useDynLib longsynth, .registration = TRUE
#' @importFrom rlang %||% .data caller_env
#' @importFrom stats fitted predict residuals simulate
#' @keywords internal
"_PACKAGE"
