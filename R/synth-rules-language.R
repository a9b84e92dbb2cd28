# A rule is list(text, expr, declared), and `column` if it derives one; otherwise `expr` is a
# condition. Models come from files, so expressions see the functions here and nothing else.

new_rule <- function(text, expr, column = NULL, declared = FALSE) {
  list(text = text, expr = expr, column = column, declared = declared)
}

derives <- function(rule) !is.null(rule$column)

row_functions <- c(
  strsplit("( + - * / ^ %% %/% < <= > >= ! & | xor is.na abs sign sqrt exp expm1", " ")[[1]],
  strsplit("log log2 log10 log1p sin cos round signif floor ceiling trunc pmin pmax", " ")[[1]],
  strsplit("cut findInterval difftime as.numeric as.double as.integer as.logical", " ")[[1]],
  strsplit("as.character as.Date nchar substr startsWith endsWith toupper tolower", " ")[[1]],
  c("paste", "paste0", "grepl")
)

unlabelled <- function(x) if (is.factor(x)) as.character(x) else x

plain_values <- function(x) if (is_category(x)) unlabelled(x) else as.double(x)

# Allows for the noise of floating-point sums, as src/synth/guard.c does.
nearly_equal <- function(a, b) {
  if (is.numeric(a) && is.numeric(b)) {
    return(abs(a - b) <= 1e-12 * (abs(a) + abs(b)))
  }
  unlabelled(a) == unlabelled(b)
}

value_functions <- list(
  "==" = function(a, b) nearly_equal(a, b),
  "!=" = function(a, b) !nearly_equal(a, b),
  "%in%" = function(x, values) replace(x %in% values, is.na(x) & !anyNA(values), NA),
  ifelse = function(test, yes, no) ifelse(test, unlabelled(yes), unlabelled(no)),
  recoded = function(x, from, to) to[match(unlabelled(x), from)],
  # The last of the `values` is for a missing `x`.
  stepped = function(x, starts, values) {
    values[replace(findInterval(x, starts), is.na(x), length(values))]
  },
  calendar = function(x, part, zone = NULL) calendar(x, part, zone),
  refilled = function(old, new) ifelse(is.na(old) | is.na(new), unlabelled(old), unlabelled(new))
)

# For rows sorted by subject and time.
history_functions <- function(start) {
  delayedAssign("owner", row_owners(start))
  previous <- function(x) {
    seen <- c(0L, cummax(seq_along(x) * !is.na(x)))[seq_along(x)]
    x[replace(seen, seen <= start[owner], NA)]
  }
  end_value <- function(x, arrange) {
    seen <- arrange(which(!is.na(x)))
    x[replace(rep(NA_integer_, length(start)), owner[seen], seen)[owner]]
  }
  running <- function(f, neutral) {
    function(x) {
      parts <- lapply(split(replace(as.double(x), is.na(x), neutral), owner), f)
      replace(unlist(parts, use.names = FALSE), is.na(x), NA)
    }
  }
  # A subject with no value has no summary.
  summary <- function(f) {
    function(x) {
      x <- as.double(x)
      counts <- tabulate(owner[!is.na(x)], length(start) - 1L)
      replace(f(x, counts), counts == 0, NA)[owner]
    }
  }
  sums <- function(x) c(rowsum(x, owner, reorder = FALSE, na.rm = TRUE))
  list(
    previous = previous,
    following = function(x) x[seq_along(x) + 1L],
    diff = function(x) x - previous(x),
    first = function(x) end_value(x, rev),
    last = function(x) end_value(x, identity),
    cumsum = running(cumsum, 0),
    cummax = running(cummax, -Inf),
    cummin = running(cummin, Inf),
    visit_max = summary(function(x, counts) subject_ends(x, start)$greatest),
    visit_min = summary(function(x, counts) subject_ends(x, start)$least),
    visit_sum = summary(function(x, counts) sums(x)),
    visit_mean = summary(function(x, counts) sums(x) / counts),
    visit_number = function() sequence(diff(start)),
    visit_count = function() diff(start)[owner]
  )
}

history_names <- function() names(history_functions(0L))

rule_scope <- function(start) {
  functions <- c(mget(row_functions, baseenv()), value_functions, history_functions(start))
  list2env(functions, parent = emptyenv())
}

# `column(name)` gives a column. Found rules take dates and durations as plain numbers.
evaluate_rule <- function(rule, column, scope) {
  columns <- lapply(rlang::set_names(all.vars(rule$expr)), column)
  if (!rule$declared) {
    columns <- lapply(columns, function(x) if (is_category(x)) x else as.double(x))
  }
  suppressWarnings(eval(rule$expr, columns, scope))
}

called_functions <- function(expr) {
  if (is.call(expr)) c(as.character(expr[[1]]), unlist(lapply(as.list(expr)[-1], called_functions)))
}

is_last_visit <- quote(visit_number() == visit_count())
is_first_visit <- quote(visit_number() == 1)
