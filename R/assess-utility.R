#' Assess how useful synthetic data are
#'
#' Compares any number of synthetic copies, made by any tool, with the real data. Each measure
#' stands beside what two real samples of the same sizes would score.
#'
#' @section Measures:
#' Tolerances are in brackets.
#'
#' * `hellinger` (.05): each column's observed values, in up to 20 cells cut at the real quantiles.
#'   A baseline column counts once per subject.
#' * `pearson`, `kendall`, `spearman` (.05): RMSDC: the root mean square difference of the
#'   correlations between all columns but `id` and `time`, each on the rows that have both. A
#'   category enters as up to 5 indicators. Only `spearman` is judged.
#' * `missing`, `patterns` (.025, .1): each column's missing share; which columns are missing
#'   together.
#' * `visits` (.075): visit counts, gaps and times observed.
#' * `lagged` (.05): rank correlations of each variable with itself 1 to 3 visits later, and with
#'   the others 1 visit later.
#' * `variance` (.075): the share of the variance of ranks that lies between subjects.
#' * `transitions` (.075): moves between categories, or between the thirds of a number.
#' * `trajectories` (.04): mean ranks in each period since the first visit.
#' * `baseline` (.05): rank correlations of baseline columns with summaries of each history.
#' * `survival` (.04): Kaplan-Meier curves from the first visit to each kind of `event`, or else to
#'   the end of observation.
#' * `violations` (.01): rules that all real subjects keep: time runs forwards, constant baselines,
#'   signs, whole numbers, known categories and transitions, columns that only rise or fall, and one
#'   column at most another.
#' * `shuffled` (0): the share of columns that hold the real values, dealt out to other subjects at
#'   random. It applies to a copy that only rearranges `real`, and needs no association to be lost.
#' * `distinguishability` (.2): [distinguishability()] of one random row per subject, judged by its
#'   AUC.
#' * `detection` (.2): the cross-validated AUC of [boost()] on summaries of whole histories. It is
#'   below .5 for a copy that is nearer to `real` than another sample would be, which can hide
#'   faults. For a stricter test, give as `real` subjects that the synthesizer never saw.
#' * `models`, `overlap`, `agreement` (1 standard error): [compare_models()] for each of `models`.
#'   Only `models` is judged.
#'
#' Measures that the data do not allow are left out. With several copies a measure is the mean over
#' copies; the classifiers see the first three.
#'
#' @section The verdict:
#' A measure warns if it is beyond chance and its excess over two real samples passes the tolerance.
#' It fails if it is further beyond chance and passes twice the tolerance. Each column, pair or
#' period is also judged alone, against doubled tolerances. Correlations and variance shares that
#' are clear in the real data also warn if together they lose a quarter of their size, and fail at
#' half. The verdict is the worst status. It is at best `"warn"` if an ordinary column came back
#' empty, or if a table has under 30 subjects.
#'
#' Chance comes from 100 pairs of resamples of the real subjects; for Kendall's tau and
#' distinguishability, from halves of them. A small cohort leaves much to chance, so a pass says
#' less. If a model's estimates differ, it is refitted to 30 halves of the real subjects, in case
#' its own standard errors are too small; `$models$inflation` says by how much they are.
#' Up to 500 subjects, an estimate that a few of them sway must be further off to count.
#' Utility says nothing about privacy: the real data themselves pass.
#'
#' @section What a pass cannot show:
#' Two real samples of `n` subjects differ in a correlation by about `sqrt(2 / n)`, and a loss must
#' be some four times that to show. So a copy can lose a baseline column's link with the histories,
#' and still pass, if that correlation is under about .65 with 50 subjects, .4 with 200, or .2 with
#' 800. Put the associations that matter to you in `models`, and read their intervals.
#'
#' @section Tables:
#' Columns can be numbers, logicals, text, factors, dates, date-times or durations, with missing
#' values anywhere but in `id` and `time`. They are matched by name, and brought to their types in
#' `real`: text is read as numbers, dates or logicals where `real` has those, and plain numbers as
#' durations in its units. Columns of names or notes, and those that are empty in every copy, are
#' listed in `$left_out`.
#'
#' Rows can be in any order. But if the real rows are in time order, and a copy keeps each subject's
#' rows together with time running backwards, that is a violation.
#'
#' Each table needs 6 subjects, and can have 2,000 columns. Correlations use a random 2,000 pairs if
#' there are more, and classifiers a random 500 features. Categories beyond the 50 commonest, and
#' those of under 3 subjects, count as one.
#'
#' @param synthetic A data frame, or a list of them such as [simulate()] returns.
#' @param real The data frame that the synthetic data were made from.
#' @param id,time The names of the columns that tell subjects apart, and say when each visit took
#'   place. Leave out both for a table with one row per subject. With `id` alone, a subject's rows
#'   are taken in the order given.
#' @param follow_up,event The names of the columns that say when follow-up ended, on the scale of
#'   `time`, and how.
#' @param censored The value of `event` that means no event. By default it is the smallest number,
#'   a label such as `"censored"`, `"alive"` or `FALSE`, or the first level.
#' @param models Your own analyses: a `model` for [compare_models()], or a named list of them.
#' @inheritParams synthesizer
#' @returns A list of class `longsynth_utility`, with [print()][print.longsynth_utility],
#'   `summary()` and [plot()][plot.longsynth_utility] methods. It holds no rows.
#'   * `verdict`: `"pass"`, `"warn"` or `"fail"`; and `cautions`, any further reasons for it.
#'   * `measures`: each one's `value`, the `reference` that two real samples score, the `limit` of
#'     chance, its `status`, and its `worst` column, pair or rule.
#'   * `hellinger`: the `distance` of each `column`.
#'   * `rmsdc`: the three RMSDCs, by name; and `correlations`, each pair's `difference` by `method`.
#'   * `missing_share`: the `real` and `synthetic` share of all values outside `id` and `time`; and
#'     `missing`, that of each column.
#'   * `numbers` and `categories`: descriptive tables. `numbers` has the real minima and maxima,
#'     medians over copies, and whether its quartiles rest on enough subjects to be `showable`.
#'   * `transition_matrices`, and `transitions` with their [spectral gaps][spectral_gap()].
#'   * `patterns`, `visits`, `visit_deciles`, `lagged`, `variance`, `trajectories`, `baseline`,
#'     `survival`, `violations`, `models`, `densities` and `modes`: the other measures' and plots'
#'     tables. `lower` and `upper` hold 95% of real samples of the synthetic size.
#'   * `subjects`, `copies`, `left_out`, `rules_checked` and `time_unit`: what was compared.
#' @seealso [assess_privacy()], [write_report()]
#' @references
#' Karimian Sichani, E. (2024). *Development and Analysis of Markov Chains on Manifolds*.
#' PhD thesis, University of Ottawa, section 4.4.
#' @examples
#' real <- as.data.frame(ChickWeight)
#' fake <- synthesize(real, id = "Chick", time = "Time", seed = 1)
#' utility <- assess_utility(fake, real, "Chick", "Time", seed = 1)
#' utility
#' utility$hellinger
#' @export
assess_utility <- function(
  synthetic,
  real,
  id = NULL,
  time = NULL,
  follow_up = NULL,
  event = NULL,
  censored = NULL,
  models = NULL,
  seed = NULL
) {
  call <- environment()
  rlang::check_required(synthetic)
  rlang::check_required(real)
  check_seed(seed)
  copies <- as_copies(synthetic, call)
  check_assessed_table(real, "real", call)
  declared <- list(
    id = column_argument(id, "id", call),
    time = column_argument(time, "time", call),
    follow_up = column_argument(follow_up, "follow_up", call),
    event = column_argument(event, "event", call)
  )
  check_assessed_names(real, declared, NULL, call)
  check_outcome(declared, censored, call)
  fitters <- as_fitters(models, parent.frame(), call)
  local_optional_seed(seed)
  progress <- local_progress()
  study <- add_resampling(new_study(copies, real, NULL, declared, call))
  # Each step returns its rows of `measures` and its tables, or NULL if the data do not allow it.
  steps <- list(
    `Kaplan-Meier curves` = function(study) {
      assess_survival(study, censored %||% usual_censored(real[[declared$event]]), call)
    },
    models = function(study) assess_models(study, fitters, copies, real, call),
    distributions = assess_distributions,
    correlations = assess_correlations,
    `missing values` = assess_missing,
    visits = assess_visits,
    `lagged correlations` = assess_lags,
    variances = assess_variance,
    transitions = assess_transitions,
    trajectories = assess_trajectories,
    baselines = assess_baseline_links,
    rules = assess_violations,
    subjects = assess_shuffles,
    classifiers = assess_detection,
    shapes = assess_shapes
  )
  parts <- Map(steps, names(steps), f = function(step, stage) {
    progress$report(paste("Comparing", stage))
    step(study)
  })
  new_assessment(parts, study, utility_measures, "longsynth_utility")
}

#' Print or summarise an assessment
#'
#' @param x,object A result of [assess_utility()] or [assess_privacy()].
#' @param ... Not used.
#' @returns `print()` returns `x` invisibly. `summary()` returns its data frame of `measures`.
#' @references
#' Karimian Sichani, E. (2024). *Development and Analysis of Markov Chains on Manifolds*.
#' PhD thesis, University of Ottawa, section 4.4.
#'
#' El Emam, K., Mosquera, L. and Bass, J. (2020). Evaluating identity disclosure risk in fully
#' synthetic health data. *Journal of Medical Internet Research*, 22(11), e23139.
#' @examples
#' utility <- assess_utility(quakes[1:500 * 2, ], quakes[1:500 * 2 - 1, ], seed = 1)
#' utility
#' summary(utility)
#' @export
print.longsynth_utility <- function(x, ...) print_assessment(x, "Utility", utility_for_display(x))

#' @rdname print.longsynth_utility
#' @export
summary.longsynth_utility <- function(object, ...) object$measures

utility_for_display <- function(x) {
  measures_for_display(
    x,
    Synthetic = format_score(x$measures$value),
    `Two real samples` = format_score(x$measures$reference)
  )
}
