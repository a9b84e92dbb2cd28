#' Draw synthetic cohorts from a model
#'
#' @param object A model from [synthesizer()].
#' @param nsim The number of copies. One call returns at most 2 billion values in all.
#' @inheritParams synthesizer
#' @param ... Must be empty.
#' @param n The number of subjects in each copy. By default, as many as in the real data.
#' @param given Baseline columns to fix, in their own types: a named list of values, as in
#'   `list(arm = "placebo", age = 60)`, or a data frame with a row for each subject, in order. The
#'   other columns are drawn conditional on them. For categories that is exact. For numbers, a
#'   subject starts from the nearest of up to 100 draws, and a regression corrects for the distance
#'   left. A category must be one that the model kept, and a number near its range. The
#'   `event`, `follow_up` and a column that sums up the visits in a few values, such as their
#'   number, are met by drawing whole histories until they fit, which can be slow.
#' @param dir A new or empty folder. If it is given, each copy is written there in parts, and is
#'   never in memory at once. See [large_cohorts].
#' @param format The parts' format: `"csv"`, or `"parquet"`, which needs the nanoparquet package.
#' @param part_size The most subjects in a part. By default a part has about 2 million values.
#' @returns A list of `nsim` data frames, each as [synthesize()] describes. With `dir`, a list of
#'   `nsim` vectors with the paths of each copy's parts.
#' @inherit synthesizer references
#' @examplesIf requireNamespace("survival", quietly = TRUE)
#' model <- synthesizer(survival::pbcseq, id = "id", time = "day", seed = 1)
#' copies <- simulate(model, nsim = 2, n = 500, seed = 1)
#' head(copies[[1]])
#' @export
simulate.longsynth_model <- function(
  object,
  nsim = 1,
  seed = NULL,
  ...,
  n = NULL,
  given = NULL,
  dir = NULL,
  format = c("csv", "parquet"),
  part_size = NULL
) {
  rlang::check_dots_empty()
  check_model(object)
  check_whole_number(nsim, 1, 1e6)
  check_subject_count(n)
  check_whole_number(part_size, 1, 1e8, allow_null = TRUE)
  check_seed(seed)
  local_optional_seed(seed)
  if (!is.null(dir)) {
    return(write_copies(object, nsim, n, given, dir, rlang::arg_match(format), part_size))
  }
  if (!missing(format) || !is.null(part_size)) {
    abort_input("{.arg format} and {.arg part_size} apply only with {.arg dir}.", environment())
  }
  draw_copies(object, nsim, n, given)
}

check_subject_count <- function(n, call = caller_env()) {
  check_whole_number(n, 1, 1e8, allow_null = TRUE, call = call)
}

check_cell_count <- function(
  cells,
  call,
  cure = "Lower {.arg n} or {.arg nsim}, and call {.fn simulate} more than once."
) {
  if (cells > limits$cells) {
    abort_input(
      c(
        "That would be about {format_count(signif(cells, 2))} values; the limit for one call is
       {format_count(limits$cells)}.",
        i = cure
      ),
      call
    )
  }
}

# A table sampler's copies.
draw_each_copy <- function(nsim, draw) {
  report <- local_progress()$report
  copies <- vector("list", nsim)
  run_tasks(nsim, function(i) draw(), batch = 100, function(copy, i) {
    copies[[i]] <<- copy
    report(partway("Drawing", i, nsim))
  })
  copies
}

# The id column has the subjects' places, from 1.
decode_cohort <- function(model, subjects, visits) {
  schema <- model$schema
  drawn <- drawing_order(schema)
  owners <- row_owners(subjects$start)
  values <- c(subjects$values[seq_along(drawn$baseline)], subjects$outcomes)
  columns <- Map(
    schema,
    match(names(schema), c(drawn$baseline, drawn$outcomes)),
    match(names(schema), drawn$varying),
    f = function(entry, baseline, varying) {
      switch(
        entry$role,
        id = owners,
        time = decode(entry$codec, visits[[1]]),
        baseline = decode(entry$codec, values[[baseline]], owners),
        varying = decode(entry$codec, visits[[1L + varying]]),
        undrawn_column(entry, length(owners))
      )
    }
  )
  new_frame(columns, "data.frame", length(owners))
}
