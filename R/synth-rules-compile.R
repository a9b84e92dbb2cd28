# Translates conditions into the programs that the walk tests each answer against
# (src/synth/guard.h). A node is its `code`; a category also has the `levels` that its codes stand
# for, a column its `mask`, and a constant only its `value`. NULL is what cannot be translated:
# such a rule is kept by redrawing subjects.

guard_operations <- c(
  c("constant", "value", "missing", "visit_number"),
  c("table", "previous", "first", "cumsum", "!", "abs", "log", "exp", "floor", "round"),
  c("+", "-", "*", "/", "^", "pmin", "pmax", "<", "<=", "==", "&", "|", "ifelse")
)
max_instructions <- 2000L

# Functions that the guard knows by way of others.
guard_rewrites <- list(
  "(" = function(x) x,
  as.numeric = function(x) bquote(.(x) + 0),
  ">" = function(a, b) bquote(.(b) < .(a)),
  ">=" = function(a, b) bquote(.(b) <= .(a)),
  "!=" = function(a, b) bquote(!.(a) == .(b)),
  xor = function(a, b) bquote(.(a) != .(b)),
  "%/%" = function(a, b) bquote(floor(.(a) / .(b))),
  "%%" = function(a, b) bquote(.(a) - .(b) * floor(.(a) / .(b))),
  "-" = function(x) bquote(0 - .(x)),
  sqrt = function(x) bquote(.(x)^0.5),
  log2 = function(x) bquote(log(.(x)) / .(log(2))),
  log10 = function(x) bquote(log(.(x)) / .(log(10))),
  log1p = function(x) bquote(log(1 + .(x))),
  ceiling = function(x) bquote(0 - floor(0 - .(x))),
  round = function(x, digits) bquote(round(.(x) * 10^.(digits)) / 10^.(digits)),
  diff = function(x) bquote(.(x) - previous(.(x))),
  refilled = function(old, new) bquote(ifelse(is.na(.(old)), .(old), .(new)))
)

instruction <- function(name, ...) list(list(op = match(name, guard_operations) - 1L, ...))

is_constant_node <- function(node) !is.null(node[["value"]])

table_node <- function(node, values, starts = seq_along(values) - 1) {
  levels <- if (is.character(values) || is.factor(values)) unique(values[!is.na(values)])
  values <- as.double(if (is.null(levels)) values else match(values, levels) - 1)
  list(code = c(node$code, instruction("table", starts = starts, values = values)), levels = levels)
}

# NULL unless every operand is a number.
operation_node <- function(name, operands) {
  code <- lapply(operands, function(node) {
    value <- node[["value"]]
    if (is.null(value)) {
      if (is.null(node$levels)) node$code
    } else if (length(value) == 1 && !is.character(value)) {
      instruction("constant", constant = as.double(value))
    }
  })
  if (all(lengths(code) > 0) && sum(lengths(code)) < max_instructions) {
    list(code = c(unlist(unname(code), recursive = FALSE), instruction(name)))
  }
}

# The column at place `at` of the layout, in the user's units.
column_node <- function(entry, at) {
  codec <- entry$codec
  node <- list(code = instruction("value", column = at - 1L))
  node <- if (is.null(codec$labels)) {
    ticks <- operation_node("*", list(node, list(value = codec$step)))
    operation_node("/", list(ticks, list(value = codec$power)))
  } else {
    table_node(node, decode(codec, seq_along(codec$labels) - 1))
  }
  c(node, list(mask = instruction("missing", column = at - 1L)))
}

compile_expression <- function(expr, nodes) {
  if (is.name(expr)) {
    return(nodes[[as.character(expr)]])
  }
  if (!is.call(expr)) {
    return(list(value = expr))
  }
  name <- as.character(expr[[1]])
  parts <- as.list(expr)[-1]
  operands <- lapply(parts, compile_expression, nodes)
  if (any(vapply(operands, is.null, TRUE))) {
    return(NULL)
  }
  if (name == "is.na") {
    return(if (!is.null(operands[[1]]$mask)) list(code = operands[[1]]$mask))
  }
  if (any(lengths(lapply(operands, `[[`, "levels")) > 0)) {
    return(category_node(name, operands))
  }
  number_node(name, parts, operands, nodes)
}

number_node <- function(name, parts, operands, nodes) {
  rewrite <- guard_rewrites[[name]]
  if (!is.null(rewrite) && length(formals(rewrite)) == length(parts)) {
    # The operands are already translated, so they stand in by name.
    names(operands) <- letters[seq_along(operands)]
    symbols <- lapply(names(operands), as.name)
    return(compile_expression(do.call(rewrite, symbols, quote = TRUE), operands))
  }
  if (name == "%in%" && length(operands[[2]][["value"]]) %in% 1:100) {
    tests <- lapply(parts[[2]], function(value) call("==", parts[[1]], value))
    return(compile_expression(join_calls("|", tests), nodes))
  }
  if (name == "stepped") {
    return(table_node(operands[[1]], parts[[3]][seq_along(parts[[2]])], parts[[2]]))
  }
  if (name == "recoded") {
    return(table_node(operands[[1]], parts[[3]][match(c(FALSE, TRUE), parts[[2]])]))
  }
  at <- match(name, guard_operations)
  arity <- sum(at >= match(c("table", "+", "ifelse"), guard_operations))
  if (isTRUE(arity == length(parts))) operation_node(name, operands)
}

category_node <- function(name, operands) {
  drawn <- which(!vapply(operands, is_constant_node, TRUE))
  node <- operands[[drawn[1]]]
  if (name %in% c("previous", "first")) {
    return(list(code = c(node$code, instruction(name)), levels = node$levels))
  }
  if (name %in% history_names()) {
    return(NULL)
  }
  if (length(drawn) == 1) {
    arguments <- replace(lapply(operands, `[[`, "value"), drawn, list(node$levels))
    values <- suppressWarnings(do.call(rule_scope(0L)[[name]], arguments))
    return(if (length(values) == length(node$levels)) table_node(node, values))
  }
  levels <- lapply(operands, `[[`, "levels")
  if (name %in% c("==", "!=", "<", "<=", ">", ">=") && all(lengths(levels) > 0)) {
    scale <- unique(c(levels(levels[[1]]), sort(unlist(lapply(levels, as.character)))))
    places <- lapply(operands, function(x) table_node(x, match(as.character(x$levels), scale)))
    compile_expression(call(name, quote(a), quote(b)), rlang::set_names(places, c("a", "b")))
  }
}

# R chooses the units of a difference between times as it goes, which the guard cannot follow.
compile_rule <- function(rule, nodes, schema) {
  types <- vapply(schema[all.vars(rule$expr)], `[[`, "", "type")
  subtracts <- any(c("-", "diff") %in% called_functions(rule$expr))
  if (!(rule$declared && (any(types == "duration") || (subtracts && any(types == "date-time"))))) {
    compile_expression(rule$expr, nodes)
  }
}

rule_nodes <- function(model, used) {
  drawn <- drawing_order(model$schema)
  gap <- model$layout$n_subject_columns + 1L
  places <- c(seq_along(drawn$baseline), gap, gap + seq_along(drawn$varying))
  names(places) <- c(drawn$baseline, with_role(model$schema, "time"), drawn$varying)
  places <- places[names(places) %in% used]
  nodes <- Map(column_node, model$schema[names(places)], places)
  for (name in intersect(with_role(model$schema, "constant"), used)) {
    value <- undrawn_column(model$schema[[name]], 1)
    nodes[[name]] <- table_node(list(code = instruction("constant", constant = 0)), value)
  }
  nodes
}

rounded_node <- function(node, codec) {
  if (is.null(node) || !isTRUE(codec$whole)) {
    return(node)
  }
  rounded <- bquote(round(x * .(codec$power) / .(codec$step)) * .(codec$step) / .(codec$power))
  compile_expression(rounded, list(x = node))
}

compile_rules <- function(model, conditions) {
  kept <- model$structure
  schema <- c(kept$columns, model$schema)
  used <- unlist(lapply(c(kept$derived, conditions), function(rule) all.vars(rule$expr)))
  nodes <- rule_nodes(model, used)
  for (rule in kept$derived) {
    node <- rounded_node(compile_rule(rule, nodes, schema), kept$columns[[rule$column]]$codec)
    if (!is.null(node) && rlang::is_call(rule$expr, "refilled")) {
      node$mask <- nodes[[rule$column]]$mask
    }
    nodes[[rule$column]] <- node
  }
  programs <- lapply(conditions, function(rule) compile_rule(rule, nodes, schema)$code)
  gap <- model$layout$n_subject_columns
  watched <- Map(programs, conditions, f = function(code, rule) {
    columns <- unique(unlist(lapply(code, `[[`, "column")))
    # Hurrying visits to keep an age in range would distort their times.
    columns[columns >= gap + !is.null(rule$bounds)]
  })
  programs <- programs[lengths(watched) > 0]
  watched <- watched[lengths(watched) > 0]
  if (!length(programs)) {
    return(NULL)
  }
  places <- factor(unlist(watched), seq_along(model$layout$columns) - 1L)
  rules <- split(rep(seq_along(watched) - 1L, lengths(watched)), places)
  list(
    start = run_starts(unname(lengths(programs))),
    code = unlist(unname(programs), recursive = FALSE),
    columns = lapply(unname(rules), function(rules) list(rules = rules))
  )
}
