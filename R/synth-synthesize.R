#' Make a synthetic copy of a cohort
#'
#' Takes a data frame with one row per subject and visit, and returns one about people who do not
#' exist. It fits a [synthesizer()] and draws one copy.
#'
#' @inheritParams synthesizer
#' @inheritParams simulate.longsynth_model
#' @inheritSection synthesizer Columns
#' @returns A data frame with the class, columns and types of `data`. It is
#'   sorted by subject and time, and its ids are new.
#' @inherit synthesizer references
#' @seealso [synthesizer()] for the method, the protections and the limits.
#' @examplesIf requireNamespace("survival", quietly = TRUE)
#' real <- survival::pbcseq
#' fake <- synthesize(real, id = "id", time = "day", follow_up = "futime", event = "status")
#' head(fake)
#' c(real = cor(log(real$bili), real$albumin), fake = cor(log(fake$bili), fake$albumin))
#' @export
synthesize <- function(
  data,
  id,
  time = NULL,
  baseline = NULL,
  follow_up = NULL,
  event = NULL,
  rank = NULL,
  loss = NULL,
  sampler = "trees",
  method = "full",
  control = NULL,
  n = NULL,
  seed = NULL,
  protect = TRUE,
  min_subjects = 3,
  rules = NULL,
  given = NULL
) {
  check_subject_count(n)
  check_seed(seed)
  local_optional_seed(seed)
  model <- checked_fit(environment())
  draw_copies(model, 1L, n, given)[[1]]
}

#' Fit a model of a cohort
#'
#' Fits a model from which [simulate()][simulate.longsynth_model] draws synthetic cohorts. The model
#' holds no real rows, and can be saved with [saveRDS()].
#'
#' Sequential trees draw new subjects: their baseline columns and entry time. Each visit is then
#' drawn given the subject and its earlier visits: which values are missing, each value, and whether
#' follow-up ends or when the next visit comes. A generalized CP (GCP) decomposition of the subject
#' by variable by time tensor sums up those visits in a few factors, which are updated with every
#' value. `vignette("longsynth")` has more.
#'
#' @section Columns:
#' Columns can be numbers, integers, logicals, text, factors, dates, date-times, durations,
#' `integer64` or haven's labelled vectors, with missing values anywhere but in `id` and `time`.
#' Each comes back in its own type, with its variable label.
#'
#' * A column that never changes within a subject is a baseline column, and is drawn once per
#'   subject. Any other is drawn at each visit.
#' * Numbers and dates held as text are modelled as such and come back in the same spelling, with
#'   detection limits such as `"<0.5"`. Blank text is missing, and blank rows are dropped.
#' * Numbers come back at their own precision. Up to 15 numeric codes have nothing drawn between
#'   them; make a factor of any more.
#' * Identifiers, and columns in which too few subjects have a value, come back empty, with a
#'   message. [longsynth_protection] says how they are found.
#'
#' @section Protection:
#' Every value, bound, coefficient and tree leaf in the model rests on at least `min_subjects`
#' distinct subjects. Rarer categories, more extreme values and longer histories do not come back.
#' This is not differential privacy: [longsynth_protection] says what is and is not promised.
#'
#' @section Limits:
#' At least 6 subjects. At most 2,000 columns, 20,000 visits per subject and 2,000 common categories
#' in a column. Numbers must be finite and at most 1e100 in size.
#'
#' @param data A data frame with one row per subject and visit, in any order. Or the paths of
#'   Parquet or CSV files that each hold whole subjects, or of their folder: see [large_cohorts].
#' @param id The name of the column that tells subjects apart: numbers, text, a factor or dates.
#' @param time The name of the column that says when each visit took place: numbers, dates,
#'   date-times, durations or an ordered factor. Without it, each subject's rows are taken as visits
#'   in their order, with a message.
#' @param baseline Names of columns that have one value per subject. Such columns are found without
#'   being named, if the value is on all of a subject's rows or only on the first. Those named here
#'   come back on all rows.
#' @param follow_up The name of a baseline column with the time at which follow-up ends, on the
#'   scale of `time`. No synthetic visit comes after it.
#' @param event The name of a baseline column that says how follow-up ended, such as death or
#'   censoring. With up to 8 kinds, it and `follow_up` are drawn after the visits and given them,
#'   which keeps hazards. If a rule ties them to other columns, or follow-up ends at a few set
#'   times, they are drawn first, and visits change as each kind of event nears.
#' @param rank The number of GCP factors per subject, from 0 to 50 and at most a third of the number
#'   of subjects. By default it is chosen by the error on held-out visits, and kept low in a small
#'   cohort: 0 under 45 subjects, and at most 5 with 100.
#' @param loss GCP losses for particular varying columns, as in `c(seizures = "poisson_log")`. By
#'   default, categories and two-valued numbers take `"bernoulli_logit"`, small counts with many
#'   zeros `"poisson_log"`, and other numbers `"gaussian"`, on their normal scores.
#' @param sampler How subjects' own columns are drawn, and by the thesis's method their factors: by
#'   sequential `"trees"`, by a Gaussian `"copula"`, or by `"nuts"`, from the posterior predictive
#'   distribution of a normal model.
#' @param method `"full"`, or `"thesis"` for the published procedure, which multiplies the factors
#'   out in place of drawing each visit. [thesis_control()] describes it, and the wider choice of
#'   `rank` and `loss` that it takes.
#' @param control For `method = "thesis"`, settings from [thesis_control()].
#' @param seed A whole number that makes the result repeatable and leaves your random stream as it
#'   was. By default the stream is used, so [set.seed()] works too.
#' @param protect Whether to keep out whatever is particular to a few subjects. `FALSE` is for
#'   reproducing the thesis: extreme values, rare categories and long histories stay in, and neither
#'   the model nor its copies are safe to share. Identifiers still come back empty.
#' @param min_subjects The fewest distinct subjects that anything in the model may rest on, up to
#'   1,000. The data need twice as many. 1 is the same as `protect = FALSE`.
#' @param rules Conditions that every synthetic row must meet, and columns derived from others, as
#'   in `list(~ low <= high, bmi ~ weight / height^2)`. [rules] has the syntax, and the structure
#'   that is found and kept without them.
#' @returns A model of class `longsynth_model`, with [print()][print.longsynth_model],
#'   [summary()][summary.longsynth_model], [plot()][plot.longsynth_model] and
#'   [simulate()][simulate.longsynth_model] methods.
#' @references
#' Karimian Sichani, E. (2024). *Development and Analysis of Markov Chains on Manifolds*.
#' PhD thesis, University of Ottawa, chapter 4.
#' @examplesIf requireNamespace("survival", quietly = TRUE)
#' model <- synthesizer(
#'   survival::pbcseq,
#'   id = "id", time = "day", follow_up = "futime", event = "status", seed = 1
#' )
#' model
#' copies <- simulate(model, nsim = 3, n = 100)
#' vapply(copies, nrow, 1L)
#' @export
synthesizer <- function(
  data,
  id,
  time = NULL,
  baseline = NULL,
  follow_up = NULL,
  event = NULL,
  rank = NULL,
  loss = NULL,
  sampler = "trees",
  method = "full",
  control = NULL,
  seed = NULL,
  protect = TRUE,
  min_subjects = 3,
  rules = NULL
) {
  check_seed(seed)
  local_optional_seed(seed)
  checked_fit(environment())
}

# `call` is the frame of synthesize() or synthesizer(), which holds their arguments.
checked_fit <- function(call) {
  is_given <- function(arg) !eval(rlang::call2("missing", as.name(arg)), call)
  data <- if (is_given("data")) call$data
  if (!is.character(data)) {
    check_frame(data, call)
  }
  roles <- rlang::set_names(c("id", "time", "baseline", "follow_up", "event"))
  declared <- lapply(roles, function(arg) {
    if (is_given(arg)) column_argument(call[[arg]], arg, call)
  })
  least <- checked_protection(call$protect, call$min_subjects, call)
  sampler <- rlang::arg_match0(call$sampler, names(sampler_functions), "sampler", call)
  method <- rlang::arg_match0(call$method, c("full", "thesis"), "method", call)
  fit <- if (method == "thesis") fit_by_thesis_method else fit_by_full_method
  model <- fit(data, declared, sampler, least, call)
  inform_withheld(visible_schema(model))
  model
}

fit_by_thesis_method <- function(data, declared, sampler, least, call) {
  check_full_method(call$rules, "rules", call)
  if (is.character(data)) {
    abort_input(
      "{.code method = \"thesis\"} needs {.arg data} as a data frame, not as files.",
      call
    )
  }
  read <- read_cohort(data, declared, least, call)
  control <- call$control %||% thesis_control()
  model <- fit_thesis(read$data, read$declared, call$rank, call$loss, sampler, control, call, least)
  replace(model, "shell", list(read$shell))
}

fit_by_full_method <- function(data, declared, sampler, least, call) {
  if (!is.null(call$control)) {
    abort_input("{.arg control} applies only to {.code method = \"thesis\"}.", call)
  }
  check_whole_number(call$rank, 0, limits$rank, allow_null = TRUE, arg = "rank", call = call)
  report <- local_progress()$report
  if (is.character(data)) {
    read <- file_cohort(data, declared, least, report, call)
    cohort <- read$cohort
  } else {
    read <- read_cohort(data, declared, least, call)
    cohort <- frame_cohort(read$data, read$declared, least, report, call)
  }
  check_loss(call$loss, cohort$columns, call)
  rules <- parse_rules(call$rules, cohort$columns, read$declared, call)
  cohort <- with_ties_ordered(cohort, read$declared)
  fit <- function(cohort, declared) fit_model(cohort, declared, call$rank, call$loss, call, sampler)
  model <- fit_with_structure(cohort, read$declared, tried_rules(rules, cohort, call), fit, call)
  replace(model, "shell", list(read$shell))
}

check_loss <- function(loss, data, call) {
  if (is.null(loss)) {
    return()
  }
  if (!is.character(loss) || !rlang::is_named(loss) || !all(loss %in% synthesis_losses)) {
    abort_input(
      c(
        "{.arg loss} must give {.or {.val {synthesis_losses}}} for each column that it names.",
        i = "For example, {.code loss = c(seizures = \"poisson_log\")}."
      ),
      call
    )
  }
  check_column_names(names(loss), data, "loss", call, several = TRUE)
}

inform_withheld <- function(schema) {
  identifiers <- with_role(schema, "identifier")
  sparse <- with_role(schema, "empty")
  notes <- c(
    i = if (length(identifiers)) {
      "Column{?s} {.val {identifiers}} could identify people, and will come back empty."
    },
    i = if (length(sparse)) {
      "Column{?s} {.val {sparse}} {?has/have} too few subjects with values in common, and will
       come back empty."
    }
  )
  if (length(notes)) cli::cli_inform(notes, class = "longsynth_withheld")
}
