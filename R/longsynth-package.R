#' @description
#' longsynth turns a data frame of subjects with repeated visits into one about people who do not
#' exist.
#'
#' @section Synthesis:
#' * [synthesize()] makes one synthetic copy.
#' * [synthesizer()] fits a model that can be saved, and [simulate()][simulate.longsynth_model]
#'   draws any number of copies from it.
#' * [summary()][summary.longsynth_model] and [plot()][plot.longsynth_model] show what it holds.
#' * [rules] lists what can be declared to hold in every row, and [longsynth_protection] what is and
#'   is not promised.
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
#' * [events_to_long()] and [wide_to_long()] reshape other layouts, and back.
#'
#' @section Tensor decomposition:
#' * [gcp()] decomposes an array, a [sparse_tensor()] or a [long_to_tensor()], under any
#'   [gcp_loss()].
#' * [gcp_rank()] chooses the rank, [gcp_impute()] fills in missing cells, and [gcp_fit_score()] and
#'   its neighbours judge a fit.
#'
#' @section Trees and MCMC:
#' * [cart()] and [boost()] fit trees, and [distinguishability()] tells two tables apart with them.
#' * [nuts()] samples any smooth density, and [mcmc_diagnostics()] checks the draws.
#'
#' @section Markov chains:
#' * [markov_chain()], [kernel_chain()] and [example_chain()] make a chain.
#' * [stationary()], [spectral_gap()], [conductance()] and [mixing_time()] say how it mixes, and
#'   [mixing_bounds()] how tight each of the [mixing_theorems] is.
#'
#' @section Threads:
#' `options(longsynth.threads = )` sets the number of threads, which is at most 2 by default.
#' Results do not depend on it. They can differ between processors and between BLAS libraries.
#' On a machine too busy to run them all, work falls back to one thread.
#' A forked process, as in `parallel::mclapply()`, uses one thread: load longsynth before forking.
#'
#' @useDynLib longsynth, .registration = TRUE
#' @importFrom rlang %||% .data caller_env
#' @importFrom stats fitted predict residuals simulate
#' @keywords internal
"_PACKAGE"
