# Tables of bounds. A rule is a function that returns rows from bound(), or stops in needs() or with
# an input error. The reason is then listed under the table.

# Bounds move outward by this share, so that rounding cannot make a tight one false.
bound_margin <- 1e-8

# A bare condition, as every table raises several and a backtrace is slow.
needs <- function(holds, reason) {
  if (!isTRUE(holds)) stop(errorCondition(reason, class = c("longsynth_unmet", "longsynth_error")))
}

needs_reversible <- function(chain) needs(chain$reversible, "Needs a reversible chain.")

bound <- function(side, value, note = "") {
  if (side == "lower") {
    value <- if (is.na(value)) 0 else max(value, 0) * (1 - bound_margin)
  }
  list(list(side = side, value = value, note = note))
}

upper_bound <- function(value, note = "") bound("upper", value * (1 + bound_margin), note)

# A data frame of columns that are long enough or single values, without the cost of data.frame().
table_of <- function(...) {
  columns <- list(...)
  list2DF(lapply(columns, rep_len, length(columns[[1]])))
}

bounds_table <- function(rules, chain, quantity, ...) {
  progress <- local_progress()
  results <- lapply(names(rules), function(method) {
    progress$report(method)
    tryCatch(rules[[method]](...), longsynth_error = first_sentence)
  })
  applies <- !vapply(results, is.character, TRUE)
  rows <- unlist(results[applies], recursive = FALSE)
  column <- function(name, type) vapply(rows, `[[`, type, name)
  table <- list(
    method = rep(names(rules)[applies], lengths(results[applies])),
    side = column("side", ""),
    value = column("value", 1)
  )
  exact <- table$value[table$method == "exact"][1]
  table$ratio <- table$value / if (isTRUE(exact > 0 && exact < Inf)) exact else NA
  table$note <- column("note", "")
  shown <- order(match(table$side, c("exact", "lower", "upper", "estimate")), table$value)
  if (on_cells(chain)) {
    table$note <- trimws(sprintf("For the cells: %s. %s", table$side, table$note))
    table$side[] <- "estimate"
  }
  structure(
    list2DF(lapply(table, `[`, shown)),
    quantity = quantity,
    omitted = list2DF(list(
      method = names(rules)[!applies],
      reason = as.character(results[!applies])
    )),
    class = c("longsynth_bounds", "data.frame")
  )
}

first_sentence <- function(condition) {
  text <- unname(condition$message[1])
  if (inherits(condition, "longsynth_unmet")) text else gsub("\\s+", " ", cli::ansi_strip(text))
}

#' Print and summarise a table of bounds
#'
#' @param x,object A table from [mixing_bounds()], [gap_bounds()], [compare_chains()] or
#'   [decomposition_bounds()].
#' @param ... Not used.
#' @returns `summary()` gives a list: the `quantity`, its best `lower` and `upper` bounds (named by
#'   their methods), the `exact` value if it is known, and the methods `omitted`, with reasons.
#' @inherit mixing_theorems references
#' @examples
#' summary(mixing_bounds(example_chain("cycle", 10)))
#' @export
summary.longsynth_bounds <- function(object, ...) {
  best <- function(side, choose) {
    values <- stats::setNames(object$value, object$method)[object$side == side]
    values[choose(values)]
  }
  list(
    quantity = attr(object, "quantity"),
    lower = best("lower", which.max),
    exact = unname(best("exact", which.max)),
    upper = best("upper", which.min),
    omitted = attr(object, "omitted")
  )
}

#' @rdname summary.longsynth_bounds
#' @export
print.longsynth_bounds <- function(x, ...) {
  if (!identical(names(x), c("method", "side", "value", "ratio", "note"))) {
    return(NextMethod())
  }
  aligned <- function(title, cells, justify = "left") format(c(title, cells), justify = justify)
  lines <- paste(
    aligned("method", x$method),
    aligned("side", x$side),
    aligned("value", format_figure(x$value), "right"),
    aligned("ratio", ifelse(is.na(x$ratio), "", sprintf("%.3g", x$ratio)), "right"),
    c("note", x$note)
  )
  omitted <- attr(x, "omitted")
  reasons <- if (NROW(omitted) > 0) {
    c(
      "",
      "Not used:",
      strwrap(paste0(omitted$method, ": ", omitted$reason), indent = 2, exdent = 4)
    )
  }
  cat(attr(x, "quantity"), trimws(lines, "right"), reasons, sep = "\n")
  invisible(x)
}
