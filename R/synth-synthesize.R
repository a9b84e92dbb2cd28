#' @export
synthesize <- function(data, id, time, baseline = NULL, follow_up = NULL, event = NULL,
                       rank = NULL, loss = NULL, sampler = "trees", n = NULL, seed = NULL) {
  check_subject_count(n)
  check_seed(seed)
  local_optional_seed(seed)
  model <- checked_fit(
    rlang::maybe_missing(data, NULL), rlang::maybe_missing(id, NULL),
    rlang::maybe_missing(time, NULL), baseline, follow_up, event, rank, loss, sampler
  )
  draw_copies(model, 1L, n)[[1]]
}

#' @export
synthesizer <- function(data, id, time, baseline = NULL, follow_up = NULL, event = NULL,
                        rank = NULL, loss = NULL, sampler = "trees", seed = NULL) {
  check_seed(seed)
  local_optional_seed(seed)
  checked_fit(
    rlang::maybe_missing(data, NULL), rlang::maybe_missing(id, NULL),
    rlang::maybe_missing(time, NULL), baseline, follow_up, event, rank, loss, sampler
  )
}

checked_fit <- function(data, id, time, baseline, follow_up, event, rank, loss, sampler,
                        call = caller_env()) {
  check_frame(data, call)
  declared <- list(id = id, time = time, baseline = baseline, follow_up = follow_up, event = event)
  check_declared(data, declared, call)
  check_whole_number(rank, 0, limits$rank, allow_null = TRUE, call = call)
  check_loss(loss, data, call)
  rlang::arg_match0(sampler, "trees", error_call = call)
  model <- fit_model(data, lapply(declared[lengths(declared) > 0], as.vector), rank, loss, call)
  inform_withheld(model$schema)
  model
}

check_loss <- function(loss, data, call) {
  if (is.null(loss)) {
    return()
  }
  if (!is.character(loss) || !rlang::is_named(loss) || !all(loss %in% names(gcp_losses))) {
    abort_input(c(
      "{.arg loss} must give one of {.or {.val {names(gcp_losses)}}} for each column that it names.",
      i = "For example, {.code loss = c(seizures = \"poisson_log\")}."
    ), call)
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
      "Column{?s} {.val {sparse}} {?has/have} too few subjects with a value, and will come back
       empty."
    }
  )
  if (length(notes)) cli::cli_inform(notes, class = "longsynth_withheld")
}
