#' Describe a fitted synthesizer
#'
#' `print()` groups the columns by what is done with them. `summary()` describes each one.
#'
#' @param x,object A model from [synthesizer()], or for `print()` also its summary.
#' @param ... Not used.
#' @returns `summary()` returns a data frame of class `longsynth_model_summary`, with a row per
#'   column of the data: `column`, `role`, `type` and `description`. It prints with a note on how
#'   subjects are drawn, and the [rules] and exact structure that copies keep. Those are its
#'   attribute `"structure"`: a data frame of their `source` and `description`.
#'   With `sampler = "nuts"`, its attribute `"chains"` says whether the chains
#'   have `mixed`, with their worst `rhat` and `ess`, their `divergences`, and how many `runs` that
#'   took: chains that have not mixed are run again, twice as long, up to 3 times. `print()` returns
#'   `x`, invisibly.
#' @inherit synthesizer references
#' @examplesIf requireNamespace("survival", quietly = TRUE)
#' model <- synthesizer(survival::pbcseq, id = "id", time = "day", seed = 1)
#' model
#' summary(model)
#' @export
summary.longsynth_model <- function(object, ...) {
  check_model(object)
  object$schema <- visible_schema(object)
  schema <- object$schema
  table <- data.frame(
    column = names(schema),
    role = vapply(schema, `[[`, "", "role"),
    type = vapply(schema, `[[`, "", "type"),
    description = vapply(names(schema), column_description, "", object),
    row.names = NULL
  )
  structure(
    table,
    class = c("longsynth_model_summary", class(table)),
    sampler = sampler_lines(object),
    structure = structure_table(object),
    chains = object[["subjects"]]$chains
  )
}

#' @rdname summary.longsynth_model
#' @export
print.longsynth_model_summary <- function(x, ...) {
  if (!all(c("column", "type", "description") %in% names(x))) {
    return(NextMethod())
  }
  cat_wrapped(c(
    sprintf("%s (%s): %s", x$column, x$type, x$description),
    structure_lines(attr(x, "structure")),
    attr(x, "sampler")
  ))
  invisible(x)
}

#' @rdname summary.longsynth_model
#' @export
print.longsynth_model <- function(x, ...) {
  check_model(x)
  visits <- margin_range(x$layout$clock$visits)
  schema <- visible_schema(x)
  roles <- Filter(function(role) length(with_role(schema, role)), names(role_phrases))
  cat_wrapped(c(
    sprintf(
      "A longsynth model of %s subjects, giving each %s visit%s.",
      format_count(x$n_subjects),
      paste(format_count(unique(visits)), collapse = " to "),
      if (visits[2] > 1) "s" else ""
    ),
    sampler_lines(x),
    vapply(roles, FUN.VALUE = "", function(role) {
      sprintf("%s: %s", role_phrases[[role]], toString(with_role(schema, role)))
    }),
    if (!is.null(x$declared$follow_up)) sprintf("No visit comes after: %s", x$declared$follow_up),
    protection_line(x$layout$min_subjects, "subjects")
  ))
  invisible(x)
}

sampler_phrases <- c(
  trees = "sequential trees",
  copula = "a Gaussian copula",
  nuts = "a Bayesian normal model"
)

sampler_lines <- function(model) {
  rank <- model$layout$factors$rank
  chains <- model[["subjects"]]$chains
  c(
    sprintf(
      "Subjects are drawn by %s, and their visits with %s.",
      sampler_phrases[[model$sampler]],
      if (is.null(rank)) "no GCP factors" else paste("GCP factors of rank", rank)
    ),
    if (!is.null(chains)) describe_chains(chains)
  )
}

role_phrases <- c(
  id = "Replaced by new ids",
  time = "Visit times, drawn gap by gap",
  baseline = "Drawn once per subject",
  varying = "Drawn at each visit, given the earlier ones",
  derived = "Computed after the draw",
  constant = "The same for everyone",
  identifier = "Left empty, because it could identify people",
  empty = "Left empty, because too few subjects share a value"
)

cat_wrapped <- function(lines) cli::cat_line(strwrap(lines, cli::console_width(), exdent = 2))

column_description <- function(name, model) {
  entry <- model$schema[[name]]
  drawn <- !is.null(entry$margin)
  sentences <- c(
    role_phrases[[entry$role]],
    derivation_text(name, model),
    if (entry$role == "time") describe_clock(model$layout$clock, entry),
    if (drawn) describe_outcome(name, entry, model$declared),
    if (drawn) describe_values(entry),
    if (isTRUE(entry$dropped_rare)) {
      sprintf("Categories of fewer than %d subjects are left out", model$layout$min_subjects)
    },
    if (drawn && entry$missing > 0) describe_missing(entry)
  )
  paste0(sentences, ".", collapse = " ")
}

describe_outcome <- function(name, entry, declared) {
  at_end <- isTRUE(entry$at_end)
  c(
    if (at_end) "It is drawn after the visits, and given them",
    if (identical(name, declared$follow_up)) "No visit comes after it",
    if (!at_end && identical(name, declared$event)) "Visits depend on how near it is"
  )
}

describe_clock <- function(clock, entry) {
  schedule <- clock$schedule
  if (isFALSE(schedule$from_entry)) {
    "Visits keep to times that several subjects share"
  } else if (!is.null(schedule)) {
    sprintf("Visits keep to a schedule of %d times since entry", length(schedule$time))
  } else if (clock$period > 0) {
    sprintf(
      "Each subject has rounds that recur every %s",
      format(from_ticks(entry$codec, clock$period))
    )
  }
}

describe_missing <- function(entry) {
  units <- if (entry$role == "baseline") "subjects" else "rows"
  sprintf("Missing in about %s%% of %s", format(signif(100 * entry$missing, 2)), units)
}

describe_values <- function(entry) {
  codec <- entry$codec
  show <- function(ticks) {
    x <- decode(codec, ticks)
    toString(if (is.numeric(x)) vapply(x, format, "", digits = 12, scientific = 5) else format(x))
  }
  cells <- entry$margin$lower
  if (margin_is_discrete(entry$margin) && length(cells) <= 6) {
    values <- if (is.null(codec$labels)) show(cells) else toString(codec$labels)
    return(paste(if (length(cells) == 1) "Value:" else "Values:", values))
  }
  if (!is.null(codec$labels)) {
    return(sprintf("%d categories", length(cells)))
  }
  range <- margin_range(entry$margin)
  steps <- if (codec$whole && is.numeric(codec$prototype)) {
    paste(", in steps of", format(from_ticks(codec, 1), scientific = 5))
  }
  paste0("From ", show(range[1]), " to ", show(range[2]), steps)
}
