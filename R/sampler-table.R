# The front end of the table samplers, which see a data frame as numbers alone.
#
# A fitted sampler is a list with a `table`: the number of rows and a schema (R/data-schema.R) in
# which every column that is drawn has the role "baseline". Its "values" are a named list of those
# columns, as codes from 0 or as ticks, with NA where a value is missing.

# Returns the `table`, which a model may keep, and the real `values`, which it may not.
encode_table <- function(data, call) {
  check_frame(data, call, rows = "subject")
  n <- nrow(data)
  if (n < limits$least_subjects) {
    abort_input(
      c(
        "{.arg data} has only {n} row{?s}.",
        i = "At least {limits$least_subjects} are needed to keep any one of them from showing."
      ),
      call
    )
  }
  one_row_each <- list(rows = seq_len(n), counts = rep.int(1L, n))
  blocks <- frame_blocks(data, one_row_each, 1L, local_progress()$report)
  schema <- fit_schema(blocks, data, list(), call)
  inform_withheld(schema)
  drawn <- rlang::set_names(with_role(schema, "baseline"))
  list(
    table = list(n_rows = n, frame_class = frame_class(data), schema = schema),
    values = lapply(drawn, function(name) encode(schema[[name]]$codec, data[[name]], 0:n))
  )
}

new_table_sampler <- function(table, class, ...) {
  structure(list(format = format_version, table = table, ...), class = class)
}

# For each column that is drawn: its `margin`, whether it is `nominal`, and whether it `may_miss`.
# If not, the one or two real values that are missing must leave no trace. There may be no columns.
table_columns <- function(table) {
  lapply(table$schema[with_role(table$schema, "baseline")], schema_column)
}

# `values` are in the order of table_columns().
decode_table <- function(table, values, n) {
  drawn <- with_role(table$schema, "baseline")
  columns <- Map(table$schema, match(names(table$schema), drawn), f = function(entry, at) {
    if (is.na(at)) undrawn_column(entry, n) else decode(entry$codec, values[[at]])
  })
  new_frame(columns, table$frame_class, n)
}

# The body of a table sampler's simulate() method. `draw(n)` gives the values of n new rows.
simulate_table <- function(object, nsim, seed, n, draw, call = caller_env()) {
  check_model(object, call)
  check_whole_number(nsim, 1, 1e6, call = call)
  check_subject_count(n, call)
  check_seed(seed, call)
  local_optional_seed(seed)
  table <- object$table
  n <- n %||% table$n_rows
  check_cell_count(as.double(nsim) * n * length(table$schema), call)
  is_drawn <- length(with_role(table$schema, "baseline")) > 0
  draw_each_copy(nsim, function() decode_table(table, if (is_drawn) draw(n), n))
}

# The lines of a table sampler's print() that say what becomes of each column.
table_lines <- function(table) {
  phrases <- c(baseline = "Drawn", role_phrases[c("constant", "identifier", "empty")])
  role_lines(table$schema, phrases, "rows")
}

role_lines <- function(schema, phrases, units) {
  columns <- lapply(names(phrases), with_role, schema = schema)
  c(
    sprintf("%s: %s", phrases, vapply(columns, toString, ""))[lengths(columns) > 0],
    sprintf("It holds only summaries over at least %d %s.", min_subjects, units)
  )
}
