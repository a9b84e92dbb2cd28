# Fits a model by the thesis's method: two decompositions, and a sampler of their subject factors.

fit_thesis <- function(data, declared, rank, loss, sampler, control, call, least) {
  check_whole_number(rank, 0, thesis_limits$rank, allow_null = TRUE, call = call)
  check_thesis_control(control, sampler, call)
  losses <- thesis_losses(loss, data, call)
  report <- local_progress()$report
  whole <- frame_cohort(data, declared, least, report, call, size = Inf)
  blocks <- capped_blocks(whole)
  schema <- fit_schema(blocks, whole$columns, declared, call)
  time <- schema[[declared$time]]
  timing <- fit_timing(blocks, time, declared$time, shared_schedule(time))
  model <- list(
    format = format_version,
    n_subjects = length(whole$counts),
    sampler = sampler,
    declared = declared,
    schema = schema,
    layout = with_visit_counts(new_layout(schema, declared, timing, least))
  )
  cohort <- cohort_blocks(blocks, schema, declared, timing$schedule)$first
  cohort$values <- append(cohort$values, list(diff(cohort$start)), model$layout$clock$entry + 1L)
  cohort$values <- Map(held_to_margin, cohort$values, model$layout$columns)

  report("Decomposing the values")
  values <- decompose_values(model, cohort, losses, rank, control, call)
  report("Decomposing the mask")
  mask_rank <- control$mask_rank %||% ceiling(values$rank / 2)
  mask <- decompose_mask(model, cohort, mask_rank, control, call)
  inform_lower_rank(values, "rank", rank, least)
  inform_lower_rank(mask, "mask_rank", control$mask_rank, least)
  report("Fitting the sampler")
  table <- subject_table(model, cohort, mask$subjects, values$subjects)
  settings <- c(control$sampler, list(protect = least > 1, min_subjects = least))
  model$sampler_fit <- fit_subject_table(table, sampler, settings, call)
  model$values <- values[names(values) != "subjects"]
  model$mask <- mask[names(mask) != "subjects"]
  structure(model, class = c("longsynth_thesis", "longsynth_model"))
}

# The number of visits is drawn with the subject, as its last column.
with_visit_counts <- function(layout) {
  before <- layout$n_subject_columns
  layout$columns <- append(layout$columns, list(layout_column(layout$clock$visits)), before)
  layout$n_subject_columns <- before + 1L
  layout
}

held_to_margin <- function(values, column) {
  range <- margin_range(column$margin)
  pmin(pmax(values, range[1]), range[2])
}

inform_lower_rank <- function(decomposition, arg, asked, least) {
  if (length(decomposition$names) && isTRUE(decomposition$rank < asked)) {
    cli::cli_inform(
      c(
        i = "{.arg {arg}} was lowered from {asked} to {decomposition$rank}: the other components
             rested on fewer than {least} subjects."
      ),
      class = "longsynth_withheld"
    )
  }
}

# The layout's subject columns, with the baseline ones in their own types, and then both factors.
subject_table <- function(model, cohort, mask, values) {
  baseline <- model$schema[drawing_order(model$schema)$baseline]
  columns <- c(
    Map(function(entry, x) decode(entry$codec, x), baseline, cohort$values[seq_along(baseline)]),
    rlang::set_names(cohort$values[length(baseline) + 1:2], c("entry", "visits")),
    rlang::set_names(lapply(asplit(mask, 2), c), sprintf("mask_%d", seq_len(ncol(mask)))),
    rlang::set_names(lapply(asplit(values, 2), c), sprintf("factor_%d", seq_len(ncol(values))))
  )
  class <- c("longsynth_screened", "data.frame")
  new_frame(rlang::set_names(columns, make.unique), class, model$n_subjects)
}

fit_subject_table <- function(table, sampler, settings, call) {
  fit <- function(...) {
    withCallingHandlers(
      rlang::inject((!!as.name(sampler_functions[[sampler]]))(
        table,
        !!!utils::modifyList(list(...), settings)
      )),
      longsynth_error = function(error) {
        abort_input("The sampler cannot be fitted to the subjects' factors.", call, parent = error)
      }
    )
  }
  if (sampler == "trees") {
    return(fit(search = TRUE, particles = 5, iterations = 2))
  }
  if (sampler == "copula" || any(c("warmup", "draws") %in% names(settings))) {
    return(fit())
  }
  # Only the last and longest run may warn.
  for (draws in c(250, 500, 1000)) {
    run <- suppressWarnings(fit(warmup = 0.6 * draws, draws = draws), "longsynth_mcmc_warning")
    if (!isFALSE(run$mixing$mixed) && mean(c(0, run$transitions$divergent)) <= 0.01) {
      return(run)
    }
  }
  fit(warmup = 1200, draws = 2000, acceptance = 0.95)
}
