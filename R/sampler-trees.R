#' Model a table with sequential trees
#'
#' Fits each column given those before it, so that [simulate()][simulate.longsynth_trees] can draw
#' new rows one column at a time.
#'
#' Each column gets a regression trend, and a tree that corrects it and is pruned by
#' cost-complexity. In place of real donor rows, a leaf holds a smoothed histogram of where values
#' rank around the trend. Categories, and whether a value is missing, are settled by yes-or-no
#' questions with a trend and a tree each. In a wide table, a column depends on the 24 earlier ones
#' that say most about it.
#'
#' @section Order:
#' The order of the columns can matter. With `search = TRUE`, a particle swarm looks for one with
#' the least hinge loss, `max(0, d - threshold)`, where `d` is the [distinguishability()] of a trial
#' copy. It starts from `order`, and stops at the first order with no loss, so as not to overfit.
#' Trials use a sample of about 25,000 values, and at least 1,000 rows.
#'
#' @section Limits:
#' At least 6 rows. At most 2,000 columns, and 2,000 common categories in a column. Numbers must be
#' finite and at most 1e100 in size.
#'
#' @inheritParams gaussian_copula
#' @inheritParams synthesizer
#' @param order Names of columns to draw first, in that order. The others follow as they come in
#'   `data`, except that those with more than 12 unordered categories go last.
#' @param search Whether to search for a better order.
#' @param particles,iterations The size of the swarm, and the most times that it moves.
#' @param threshold The distinguishability that is good enough, from 0 to 0.25.
#' @returns A list of class `longsynth_trees`, with [print()][print.longsynth_trees],
#'   [summary()][summary.longsynth_trees], [plot()][plot.longsynth_trees] and
#'   [simulate()][simulate.longsynth_trees] methods. `$order` names the columns that are drawn.
#'   After a search, `$search` has a row for each order tried: its `iteration`, `order`,
#'   `distinguishability` and `loss`.
#' @references
#' Karimian Sichani, E. (2024). *Development and Analysis of Markov Chains on Manifolds*.
#' PhD thesis, University of Ottawa, section 4.3.1 and Appendix A.
#' @examples
#' fit <- sequential_trees(iris, seed = 1)
#' summary(fit)
#' fake <- simulate(fit, n = 1000, seed = 1)[[1]]
#' aggregate(Petal.Length ~ Species, fake, mean)
#'
#' sequential_trees(iris, search = TRUE, threshold = 0.005, iterations = 1, seed = 1)
#' @export
sequential_trees <- function(
  data,
  order = NULL,
  search = FALSE,
  particles = 10,
  iterations = 10,
  threshold = 0.05,
  seed = NULL,
  protect = TRUE,
  min_subjects = 3
) {
  call <- environment()
  check_flag(search)
  check_whole_number(particles, 1, 1000)
  check_whole_number(iterations, 0, 1000)
  check_number(threshold, 0, 0.25)
  check_seed(seed)
  local_optional_seed(seed)
  least <- checked_protection(protect, min_subjects, call)
  encoded <- encode_table(if (!missing(data)) data, call, least)
  if (!is.null(order)) {
    check_column_names(order, data, "order", call, several = TRUE)
  }
  encoded <- line_up_categories(encoded)
  table <- encoded$table
  crowding <- vapply(table_columns(table), crowded_cells, 0L)
  order <- intersect(c(order, names(crowding)[base::order(crowding)]), names(crowding))
  report <- local_progress()$report
  trials <- NULL
  if (search && length(order) > 1) {
    score <- order_scorer(table, encoded$values)
    trials <- search_order(order, score, particles, iterations, threshold, report)
    order <- trials$order[[which.min(trials$distinguishability)]]
  }
  trees <- fit_table_steps(table, value_blocks(encoded$values[order], table$n_rows, report, least))
  new_table_sampler(table, "longsynth_trees", order = order, search = trials, trees = trees)
}

# The number of a column's categories, if there are too many for an indicator each, and otherwise 0.
crowded_cells <- function(column) {
  n_cells <- length(column$margin$share)
  if (column$nominal && n_cells > max_indicators) n_cells else 0L
}

# Trees see many categories mainly by their order, so those that are alike get neighbouring codes.
line_up_categories <- function(encoded) {
  schema <- encoded$table$schema
  columns <- lapply(schema[names(encoded$values)], schema_column)
  crowding <- vapply(columns, crowded_cells, 0L)
  if (!any(crowding > 0)) {
    return(encoded)
  }
  n_gates <- vapply(columns, function(x) x$nominal * max(0, length(x$margin$share) - 2), 0)
  # Finer categories can then line up within coarser ones.
  by <- order(crowding)
  sample <- value_blocks(encoded$values[by], encoded$table$n_rows, identity)$first
  latent <- arrange_latent(columns[by], sample, (n_gates * (crowding == 0))[by])
  for (name in names(columns)[crowding > 0]) {
    codes <- latent[[name]]$margin$lower
    entry <- schema[[name]]
    entry$codec[c("labels", "share")] <- lapply(entry$codec[c("labels", "share")], `[`, codes + 1)
    entry$margin <- code_margin(entry$codec$share)
    encoded$table$schema[[name]] <- entry
    encoded$values[[name]] <- match(encoded$values[[name]], codes) - 1
  }
  encoded
}

# A table is a cohort whose subjects have no visits. `blocks` has its values, in drawing order.
fit_table_steps <- function(table, blocks) {
  order <- names(blocks$first)
  if (!length(order)) {
    return(NULL)
  }
  cohorts <- map_blocks(blocks, function(values, i) {
    n <- length(values[[1]])
    list(start = 0:n, values = unname(values), time = numeric(n))
  })
  layout <- list(
    columns = unname(table_columns(table)[order]),
    n_subject_columns = length(order),
    min_subjects = table$min_subjects
  )
  layout <- add_sources(layout, cohorts$first)
  list(layout = layout, steps = fit_steps(layout, cohorts))
}

#' Draw rows from sequential trees
#'
#' @param object A fit from [sequential_trees()].
#' @inheritParams simulate.longsynth_copula
#' @returns A list of `nsim` data frames, with the columns and types of the data.
#' @inherit sequential_trees references
#' @examples
#' fit <- sequential_trees(airquality)
#' head(simulate(fit, n = 1000, seed = 1)[[1]])
#' @export
simulate.longsynth_trees <- function(object, nsim = 1, seed = NULL, ..., n = NULL) {
  rlang::check_dots_empty()
  simulate_table(object, nsim, seed, n, function(n) {
    draw_subjects(object$trees, n)[match(with_role(object$table$schema, "baseline"), object$order)]
  })
}
