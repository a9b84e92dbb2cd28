# The front end of the table samplers, which see a data frame as numbers alone.
#
# A fitted sampler is a list with a `table`: the number of rows and a schema (R/data-schema.R) in
# which every column that is drawn has the role "baseline". Its "values" are a named list of those
# columns, as codes from 0 or as ticks, with NA where a value is missing.

# Returns the `table`, which a model may keep, and the real `values`, which it may not. A table of
# class `longsynth_screened` is the package's own: plain, and free of identifiers.
encode_table <- function(data, call, least = min_subjects) {
  check_frame(data, call, rows = "subject")
  screen <- !inherits(data, "longsynth_screened")
  read <- if (screen) read_table(data, least, call) else list(data = data)
  data <- read$data
  n <- nrow(data)
  if (n < fewest_subjects(least)) {
    abort_input(
      c(
        "{.arg data} has only {n} row{?s}.",
        i = "At least {fewest_subjects(least)} are needed to keep any one of them from showing."
      ),
      call
    )
  }
  one_row_each <- list(rows = seq_len(n), counts = rep.int(1L, n))
  blocks <- frame_blocks(data, one_row_each, 1L, local_progress()$report, least = least)
  schema <- fit_schema(blocks, data, list(), call, screen)
  inform_withheld(schema)
  drawn <- rlang::set_names(with_role(schema, "baseline"))
  list(
    table = list(n_rows = n, min_subjects = least, shell = read$shell, schema = schema),
    values = lapply(drawn, function(name) table_values(schema[[name]], data[[name]]))
  )
}

# A wild value would show in a mean or a correlation, so none stays further from the shared range
# than that range is wide.
table_values <- function(entry, x) {
  values <- encode(entry$codec, x, 0:length(x))
  range <- margin_range(entry$margin)
  reach <- max(diff(range), entry$margin$whole)
  pmin(pmax(values, range[1] - reach), range[2] + reach)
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
  new_frame(columns, "data.frame", n)
}

# The body of a table sampler's simulate() method. `draw(n)` gives the values of n new rows,
# and can run on a worker. Their `acceptance` attributes, if any, are bound into one.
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
  drawn <- draw_each_copy(nsim, function() {
    values <- if (is_drawn) draw(n)
    list(restore_frame(decode_table(table, values, n), table$shell), attr(values, "acceptance"))
  })
  structure(lapply(drawn, `[[`, 1), acceptance = do.call(rbind, lapply(drawn, `[[`, 2)))
}

# The lines of a table sampler's print() that say what becomes of each column.
table_lines <- function(table) {
  phrases <- c(baseline = "Drawn", role_phrases[c("constant", "identifier", "empty")])
  role_lines(table$schema, phrases, table$min_subjects, "rows")
}

role_lines <- function(schema, phrases, least, units) {
  columns <- lapply(names(phrases), with_role, schema = schema)
  c(
    sprintf("%s: %s", phrases, vapply(columns, toString, ""))[lengths(columns) > 0],
    protection_line(least, units)
  )
}
