#' Assess what synthetic data disclose
#'
#' Runs the same attacks on the subjects that the synthetic data were made from (members) and on a
#' holdout of others. Whatever succeeds as often on the holdout is knowledge of the population, and
#' only the excess is a disclosure. The unit is the subject, with all of their visits.
#'
#' With no holdout, call `assess_privacy(real = data, id = , time = )`. It splits the subjects in
#' half, synthesizes from one half and assesses that. The result describes the method, not a copy
#' that you already have. It errs on the safe side, since a fit to all subjects leans less on each.
#'
#' @section Measures:
#' Tolerances are in brackets.
#'
#' * `membership_auc`, `membership_tpr`, `membership_f1` (.06, .015, .1): the best of four attacks
#'   at telling members from non-members: by the `distance` from a summary of their history to the
#'   nearest synthetic one, by that distance `relative` to the nearest other person, and by their
#'   own `values` or whole `visits` that reappear. F1 is that of an attacker who names the likeliest
#'   `sampling_fraction` of the population.
#' * `attribute` (.05): right guesses of a sensitive column's first value from the synthetic subject
#'   nearest in the other quasi-identifiers. A number is right within 5 percentiles.
#' * `identity` (`identity_threshold`): the mean over subjects of 1 / F, where a synthetic subject
#'   has the same quasi-identifiers and gives at least half of the sensitive values; otherwise 0. F
#'   estimates how many people in the population share them.
#' * `singling_out` (.02): how often a random description that fits one synthetic subject fits this
#'   person alone.
#' * `exact_copies` (.005): whole records that reappear, whatever their id, and detailed histories
#'   that reappear under other dates or baseline values. As an attacker would, the test first undoes
#'   single-precision rounding, and noise on numbers that take at most 20 values.
#' * `near_copies` (.01): subjects three times nearer to a synthetic subject than to any other
#'   person.
#' * `identifiers` (.005): subjects whose own rare text reappears, as a value or a factor level.
#'
#' @section The verdict:
#' A measure warns if the members' excess over the holdout is beyond chance, and its whole 95%
#' interval is above the tolerance. It fails if it is further beyond chance, and the interval is
#' above twice the tolerance. Besides:
#'
#' * Identity risk counts only above `identity_threshold`.
#' * One exact copy of a record too detailed to recur by chance fails. So do several that are
#'   more detailed than any coincidence, plain records that keep their ids, a copy of the whole
#'   table, and one reappearing value of a column whose text no two subjects share.
#' * Near copies can only warn: no distance fails the data unless an attack succeeds with it.
#'
#' The verdict is the worst status, and at best `"warn"` if a table has under 30 subjects. A pass
#' means that these attacks failed. It is not differential privacy, and a small holdout hides small
#' leaks: read the intervals.
#'
#' Several copies are taken as released together. Copies, rare text, identity and singling out are
#' checked for every subject. The searches attack a random 4,000 members and 4,000 non-members,
#' against every synthetic subject, and never hold a matrix of all pairs.
#'
#' @section What a pass cannot show:
#' * A plain record, such as one admission or ten yes-or-no answers, recurs by chance. No test can
#'   find a few copies of such records under new ids. Among 150 subjects, 5% are usually found from
#'   about 20 such answers each.
#' * A subject whose values were all altered a little is no exact copy. It takes about ten of them
#'   to stand out from the holdout.
#'
#' @inheritSection assess_utility Tables
#' @inheritParams assess_utility
#' @param synthetic A data frame, or a list of them. With no `holdout`, leave it out to use
#'   [synthesize()] (or [sequential_trees()] if there is no `id`), or give a function that makes
#'   synthetic data from a data frame.
#' @param holdout Real subjects that the synthesizer never saw, split from `real` at random.
#' @param quasi_identifiers The names of the columns that an attacker could know, such as age and
#'   sex. The default is every column that is constant within subjects. A varying column gives its
#'   first value.
#' @param sensitive The names of the columns that an attacker wants to learn. The default is all, or
#'   a random 50 of them.
#' @param sampling_fraction The share of the population that `real` makes up.
#' @param false_positive_rate The share of non-members that the attacker may wrongly name.
#' @param identity_threshold The largest acceptable identity risk.
#' @param ... With no `holdout`, further arguments for the function that synthesizes.
#' @returns A list of class `longsynth_privacy`, with [print()][print.longsynth_utility],
#'   `summary()` and [plot()][plot.longsynth_privacy] methods. It holds no subject's values.
#'   * `verdict`: `"pass"`, `"warn"` or `"fail"`; and `cautions`, any further reasons for it.
#'   * `measures`: each one's `value` for members, with its 95% interval from `lower` to `upper`;
#'     the holdout's `reference`; the `excess` and its interval; its `status`; and its `worst`
#'     attack or column.
#'   * `membership` and `attributes`: the same for every attack and every sensitive column.
#'   * `roc` and `distances`: the tables behind the plots. `settings`: the arguments used.
#' @seealso [assess_utility()], [write_report()]
#' @references
#' El Emam, K., Mosquera, L. and Bass, J. (2020). Evaluating identity disclosure risk in fully
#' synthetic health data. *Journal of Medical Internet Research*, 22(11), e23139.
#' @examplesIf requireNamespace("survival", quietly = TRUE)
#' cohort <- survival::pbcseq
#' known <- c("age", "sex")
#' assess_privacy(real = cohort, id = "id", time = "day", quasi_identifiers = known, seed = 1)
#'
#' # The real data are no safe release of themselves
#' halves <- split(cohort, cohort$id %% 2)
#' assess_privacy(halves[[1]], halves[[1]], halves[[2]], "id", "day")$verdict
#' @export
assess_privacy <- function(
  synthetic = NULL,
  real,
  holdout = NULL,
  id = NULL,
  time = NULL,
  quasi_identifiers = NULL,
  sensitive = NULL,
  sampling_fraction = 0.1,
  false_positive_rate = 0.01,
  identity_threshold = 0.09,
  seed = NULL,
  ...
) {
  call <- environment()
  rlang::check_required(real)
  check_number(sampling_fraction, 0, 1, open = TRUE)
  check_number(false_positive_rate, 0, 1, open = TRUE)
  check_number(identity_threshold, 0, 1)
  check_seed(seed)
  check_assessed_table(real, "real", call)
  declared <- list(id = column_argument(id, "id", call), time = column_argument(time, "time", call))
  listed <- list(quasi_identifiers = quasi_identifiers, sensitive = sensitive)
  check_assessed_names(real, declared, listed, call)
  local_optional_seed(seed)
  progress <- local_progress()
  is_split <- is.null(synthetic) || is.function(synthetic)
  check_holdout(holdout, is_split, call)
  if (is_split) {
    halves <- split_subjects(real, declared$id, call)
    real <- halves[[1]]
    holdout <- halves[[2]]
    synthetic <- (synthetic %||% default_synthesis(declared))(real, ...)
  } else {
    rlang::check_dots_empty()
  }
  copies <- as_copies(synthetic, call)
  study <- new_study(copies, real, holdout, declared, call)
  study$people <- bind_cohorts(study[c("real", "holdout")])
  study$is_member <- seq_len(study$people$n) <= study$real$n
  study$copies <- lapply(study$copies, with_noise_undone, study)
  study$settings <- c(
    attacked_columns(study, listed, call),
    mget(c("sampling_fraction", "false_positive_rate", "identity_threshold")),
    list(split = is_split)
  )
  parts <- list(
    assess_copies(study, call),
    assess_rare_text(study, copies),
    list(settings = study$settings)
  )
  progress$report("Attacking membership")
  parts <- c(parts, list(assess_membership(study)))
  progress$report("Attacking attributes and identities")
  new_assessment(
    c(parts, list(assess_disclosure(study))),
    study,
    privacy_measures,
    "longsynth_privacy"
  )
}

check_holdout <- function(holdout, is_split, call) {
  if (is_split && !is.null(holdout)) {
    abort_input(
      "With a {.arg holdout}, {.arg synthetic} must be a data frame or a list of them.",
      call
    )
  }
  if (!is_split && is.null(holdout)) {
    abort_input(
      c(
        "{.arg holdout} is missing: it takes real subjects that the synthesizer never saw.",
        i = "If there are none, leave out {.arg synthetic} too. {.arg real} is then split, and
             one half synthesized."
      ),
      call
    )
  }
}

split_subjects <- function(data, id, call) {
  subject <- if (is.null(id)) seq_len(nrow(data)) else data[[id]]
  subjects <- unique(subject)
  if (length(subjects) < 2 * limits$least_subjects) {
    abort_input(
      "{.arg real} needs at least {2 * limits$least_subjects} subjects to be split.",
      call
    )
  }
  is_member <- subject %in% subjects[sample.int(length(subjects), length(subjects) %/% 2)]
  list(data[is_member, , drop = FALSE], data[!is_member, , drop = FALSE])
}

default_synthesis <- function(declared) {
  if (is.null(declared$id)) {
    return(function(data, ...) simulate(sequential_trees(data, ...)))
  }
  function(data, ...) synthesize(data, id = declared$id, time = declared$time, ...)
}

# A column that is not compared can neither be matched on nor guessed.
attacked_columns <- function(study, listed, call) {
  usable <- columns_in(study)
  known <- intersect(listed$quasi_identifiers %||% columns_in(study, "baseline"), usable)
  if (length(listed$quasi_identifiers) && length(known) == 0) {
    abort_input(
      "{.arg quasi_identifiers} names only {.val {listed$quasi_identifiers}}, which {?is/are}
       empty or free text.",
      call
    )
  }
  wanted <- setdiff(usable, study$declared$time)
  wanted <- listed$sensitive %||% wanted[sort(sample.int(length(wanted), min(50, length(wanted))))]
  list(quasi_identifiers = known, sensitive = intersect(wanted, usable))
}

#' @rdname print.longsynth_utility
#' @export
print.longsynth_privacy <- function(x, ...) print_assessment(x, "Privacy", privacy_for_display(x))

#' @rdname print.longsynth_utility
#' @export
summary.longsynth_privacy <- function(object, ...) object$measures

privacy_for_display <- function(x) {
  measures <- x$measures
  measures_for_display(
    x,
    Members = format_score(measures$value),
    `95% interval` = paste(format_score(measures$lower), "to", format_score(measures$upper)),
    Holdout = format_score(measures$reference),
    Tolerance = format_score(catalogued(privacy_measures, measures$measure, "tolerance"))
  )
}
