# Turns the `rules` argument into rules (R/synth-rules-language.R) that refer to no environment.

parse_rules <- function(rules, data, declared, call) {
  rules <- flatten_rules(rules, names(data))
  parsed <- lapply(rules, parse_rule, names(data), call)
  for (rule in parsed) {
    check_rule_columns(rule, declared, call)
  }
  parsed
}

check_full_method <- function(x, arg, call) {
  if (!is.null(x)) {
    abort_input("{.arg {arg}} does not apply to {.code method = \"thesis\"}.", call)
  }
}

flatten_rules <- function(rules, columns) {
  if (is.null(rules)) {
    return(list())
  }
  if (!any(is.list(rules), is.expression(rules), is.character(rules) & length(rules) != 1)) {
    return(list(rules))
  }
  parts <- Map(as.list(rules), rlang::names2(rules), f = function(rule, name) {
    is_bounds <- all(name %in% columns, is.atomic(rule), !is.character(rule), length(rule) == 2)
    if (!is_bounds) {
      return(flatten_rules(rule, columns))
    }
    list(rule_range(!!name, if (!is.na(rule[1])) rule[1], if (!is.na(rule[2])) rule[2]))
  })
  unlist(unname(parts), recursive = FALSE)
}

parse_rule <- function(rule, columns, call) {
  env <- attr(rule, ".Environment") %||% globalenv()
  if (rlang::is_string(rule)) {
    rule <- tryCatch(str2lang(rule), error = function(error) {
      abort_input("The rule {.val {rule}} is not an R expression.", call, parent = error)
    })
  }
  if (!is.language(rule)) {
    abort_input(
      c(
        "{.arg rules} must hold formulas or expressions, not {describe_value(rule)}.",
        i = "For example, {.code rules = list(~ low <= high, bmi ~ weight / height^2)}."
      ),
      call
    )
  }
  sides <- if (rlang::is_call(rule, c("~", "=", "<-"))) as.list(unclass(rule))[-1] else list(rule)
  text <- paste(vapply(sides, deparse_rule, ""), collapse = " = ")
  refuse <- function(problem, ...) {
    abort_input(c("The rule {.code {text}} cannot be used.", x = "{problem}"), call, ...)
  }
  expr <- settle_expression(without_dollars(sides[[length(sides)]]), columns, env, refuse)
  check_single_values(list(expr), refuse)
  if (length(sides) == 1) {
    return(as_derivation(new_rule(text, expr, declared = TRUE)))
  }
  if (!is.name(sides[[1]]) || !as.character(sides[[1]]) %in% columns) {
    refuse("Its left side must be a column of `data`.")
  }
  new_rule(text, expr, as.character(sides[[1]]), declared = TRUE)
}

deparse_rule <- function(expr) paste(trimws(deparse(expr, width.cutoff = 500)), collapse = " ")

# Redrawing would hardly ever meet `total == a + b`, so it derives `total`.
as_derivation <- function(rule) {
  sides <- if (rlang::is_call(rule$expr, "==")) as.list(rule$expr)[-1]
  for (i in seq_along(sides)) {
    inputs <- all.vars(sides[[3 - i]])
    if (is.name(sides[[i]]) && length(inputs) && !as.character(sides[[i]]) %in% inputs) {
      return(new_rule(rule$text, sides[[3 - i]], as.character(sides[[i]]), declared = TRUE))
    }
  }
  rule
}

# In `limits$dose`, `dose` is no column, but in `.data$dose` it is.
without_dollars <- function(expr) {
  if (!is.call(expr)) {
    return(expr)
  }
  for (i in which(vapply(as.list(expr), is.call, TRUE))) {
    expr[[i]] <- without_dollars(expr[[i]])
  }
  if (!rlang::is_call(expr, "$")) {
    return(expr)
  }
  member <- as.character(expr[[3]])
  if (identical(expr[[2]], quote(.data))) as.name(member) else call("[[", expr[[2]], member)
}

# A longer vector would be recycled over rows that it was not meant for, and saved in the model.
check_single_values <- function(parts, refuse) {
  for (part in Filter(function(part) is.atomic(part) && length(part) != 1, parts)) {
    refuse(sprintf(
      "It has %d values where it needs one or a column. For a set, use %%in%%.",
      length(part)
    ))
  }
}

# Replaces the parts that name no column by their values, and other spellings by the usual ones.
settle_expression <- function(expr, columns, env, refuse) {
  counts_visits <- any(c("visit_number", "visit_count") %in% all.names(expr))
  if (!any(all.vars(expr) %in% columns) && !counts_visits) {
    return(constant_value(expr, env, refuse))
  }
  if (is.name(expr)) {
    return(expr)
  }
  name <- if (rlang::is_call_simple(expr)) rlang::call_name(expr) else deparse_rule(expr[[1]])
  parts <- lapply(as.list(expr)[-1], settle_expression, columns, env, refuse)
  spellings <- c("&&" = "&", "||" = "|", lag = "previous", I = "(", if_else = "ifelse")
  if (name %in% names(spellings)) {
    name <- spellings[[name]]
  }
  settled_call(name, parts, refuse)
}

settled_call <- function(name, parts, refuse) {
  takes_sets <- name %in% c("%in%", "cut", "findInterval", "recoded", "stepped")
  check_single_values(if (takes_sets) parts[1] else parts, refuse)
  if (name == "if") {
    implied <- call("|", call("!", parts[[1]]), parts[[2]])
    return(if (length(parts) == 2) implied else as.call(c(as.name("ifelse"), parts)))
  }
  if (name == "between" && length(parts) == 3) {
    return(bquote(.(parts[[1]]) >= .(parts[[2]]) & .(parts[[1]]) <= .(parts[[3]])))
  }
  if (!name %in% c(row_functions, names(value_functions), history_names())) {
    refuse(sprintf("Rules cannot apply %s() to a column; ?rules lists the functions.", name))
  }
  as.call(c(as.name(name), parts))
}

constant_value <- function(expr, env, refuse) {
  value <- tryCatch(eval(expr, env), error = identity)
  if (!is.atomic(value) || is.null(value)) {
    refuse(sprintf("`%s` is neither a column of `data` nor a value.", deparse_rule(expr)))
  }
  if (is.object(value) && !is.factor(value)) value else as.vector(value)
}

check_rule_columns <- function(rule, declared, call) {
  used <- rule_columns(rule)
  problem <- if (!length(used)) {
    "It names no column of {.arg data}."
  } else if (any(declared$id %in% used)) {
    "Ids are replaced, so rules cannot use {.val {declared$id}}."
  } else if (any(rule$column %in% c(declared$time, declared$follow_up))) {
    "The {.arg time} and {.arg follow_up} columns cannot be derived from others."
  }
  if (!is.null(problem)) {
    abort_input(c("The rule {.code {rule$text}} cannot be used.", x = problem), call)
  }
}
