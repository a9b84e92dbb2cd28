# Columns that two others settle, such as a crossover trial's treatment by sequence and period. They
# stay in the fit, where their own effects are easier to learn than those of the pair.

max_cells <- 60L

find_tables <- function(search) {
  keys <- without_outcomes(search, level_terms(search))
  keys <- utils::head(keys[search$is_complete[keys] & search$distinct[keys] <= max_steps], 16)
  x <- search$sample[seq_len(min(200, search$some$n)), keys, drop = FALSE]
  x[] <- apply(x, 2, function(x) match(x, x))
  settles <- function(cell) colSums(x != x[match(cell, cell), , drop = FALSE]) == 0
  alone <- lapply(seq_along(keys), function(j) settles(x[, j]))
  is_open <- keys %in% open_columns(search)
  for (pair in if (length(keys) > 2) utils::combn(length(keys), 2, simplify = FALSE)) {
    is_settled <- settles(x[, pair[1]] * nrow(x) + x[, pair[2]]) &
      !alone[[pair[1]]] &
      !alone[[pair[2]]]
    for (j in which(is_open & is_settled)) {
      if (adopt_table(search, keys[j], keys[pair])) is_open[c(j, pair)] <- FALSE
    }
  }
}

adopt_table <- function(search, name, keys) {
  trio <- c(name, keys)
  is_known <- vapply(keys, function(key) all(setdiff(trio, key) %in% ancestors(search, key)), TRUE)
  if (any(is_known, search$is_baseline[keys] < search$is_baseline[[name]])) {
    return(FALSE)
  }
  table <- settled_cells(search, trio)
  if (is.null(table)) {
    return(FALSE)
  }
  cells <- Map(table$a, table$b, table$value, f = function(a, b, value) {
    terms <- search$terms[trio]
    bquote(.(terms[[2]]) != .(a) | .(terms[[3]]) != .(b) | .(terms[[1]]) == .(value))
  })
  texts <- vapply(keys, term_text, "", search = search)
  text <- sprintf("%s is a function of %s and %s", name, texts[1], texts[2])
  add_condition(search, text, join_calls("&", unname(cells)))
  for (key in keys) {
    relate(search, name, key)
  }
  TRUE
}

# The `value` of the first of three terms for each `a` and `b` of the others that several subjects
# have. NULL unless they settle it convincingly.
settled_cells <- function(search, trio) {
  rows <- search$all$is_first | !search$is_baseline[[trio[1]]]
  x <- lapply(trio, function(key) plain_values(term_values(search, key))[rows])
  x <- vctrs::data_frame(value = x[[1]], a = x[[2]], b = x[[3]])
  cell <- vctrs::vec_group_id(x[c("a", "b")])
  table <- x[!duplicated(cell), ]
  if (anyNA(x) || nrow(table) > max_cells || any(x$value != table$value[cell])) {
    return(NULL)
  }
  # What each key alone leaves to be guessed.
  doubt <- vapply(x[c("a", "b")], FUN.VALUE = 0, function(key) {
    sizes <- tabulate(vctrs::vec_group_id(key))
    -sum(sizes * log(modal_counts(x$value, key) / sizes))
  })
  evidence <- min(doubt) - nrow(table) * log(length(unique(table$value))) / 2
  subjects <- subjects_with(cell, seq_len(nrow(table)), search$all$owner[rows])
  table <- table[subjects >= search$least, ]
  if (nrow(table) >= 3 && is_convincing(search, evidence, 3)) table
}
