# Structural missingness.

patchy_columns <- function(search) {
  names <- intersect(names(which(!search$is_complete)), intersect(search$names, names(search$data)))
  names[!vapply(names, function(name) "ifelse" %in% rule_heads(search, name), TRUE)]
}

rule_heads <- function(search, name) {
  for (rule in search$rules[name %in% names(search$inputs)]) {
    if (identical(rule$column, name)) {
      return(as.character(rule$expr[[1]]))
    }
  }
}

# Columns that are never measured at some levels of another.
find_missing_levels <- function(search) {
  names <- patchy_columns(search)
  keys <- telling_terms(search, is.na(search$sample[, names, drop = FALSE]), level_terms(search))
  for (name in names(keys)) {
    each_set_of_levels(search, is.na(search$all$typed(name)), keys[[name]], function(found) {
      text <- sprintf("%s is missing %s", name, found$text)
      add_condition(search, text, missing_condition(as.name(name), found$when, found$only))
    })
  }
}

# Columns that are measured together, or only along with another.
find_shared_gaps <- function(search) {
  names <- patchy_columns(search)
  covered <- search$pairs$covered[names, names, drop = FALSE]
  together <- covered & t(covered)
  leader <- max.col(together | diag(length(names)), "first")
  for (j in which(leader != seq_along(names))) {
    adopt_shared_gaps(search, names[j], names[leader[j]])
  }
  leaders <- unique(leader)
  pairs <- which(without_implied(covered[leaders, leaders, drop = FALSE], TRUE), arr.ind = TRUE)
  for (i in seq_len(nrow(pairs))) {
    adopt_shared_gaps(search, names[leaders[pairs[i, 1]]], names[leaders[pairs[i, 2]]])
  }
}

adopt_shared_gaps <- function(search, name, other) {
  chance <- -log(mean(!is.na(search$sample[, other])))
  seen <- count_subjects(search$some, !is.na(search$sample[, name]))
  if (
    !is_convincing(search, seen * chance * search$all$n / search$some$n, 2) || seen * chance < 2
  ) {
    return()
  }
  a <- is.na(search$all$typed(name))
  b <- is.na(search$all$typed(other))
  evidence <- count_subjects(search$all, !a) * chance
  if (any(b & !a) || !is_convincing(search, evidence, 2) || !has_subjects(search, b)) {
    return()
  }
  only <- identical(a, b)
  text <- sprintf("%s is missing %swhere %s is", name, if (only) "exactly " else "", other)
  add_condition(search, text, missing_condition(as.name(name), call("is.na", as.name(other)), only))
}

# Columns that never share a row, such as a dose and a concentration.
find_exclusive_columns <- function(search) {
  names <- patchy_columns(search)
  seen <- !is.na(search$sample[, names, drop = FALSE])
  # Sparse columns miss each other by chance.
  names <- utils::head(names[colMeans(seen) >= 0.05], 50)
  together <- crossprod(seen[, names, drop = FALSE])
  pairs <- which(together == 0 & upper.tri(together), arr.ind = TRUE)
  for (i in seq_len(min(nrow(pairs), 20))) {
    adopt_exclusive(search, names[pairs[i, 1]], names[pairs[i, 2]])
  }
}

adopt_exclusive <- function(search, name, other) {
  a <- !is.na(search$all$typed(name))
  b <- !is.na(search$all$typed(other))
  subjects <- c(count_subjects(search$all, a), count_subjects(search$all, b))
  evidence <- -min(subjects * log(1 - c(mean(b), mean(a))))
  if (any(a & b) || min(subjects) < search$least || !is_convincing(search, evidence, 2)) {
    return()
  }
  only <- all(a | b)
  text <- sprintf("%s is missing %swhere %s is not", name, if (only) "exactly " else "", other)
  when <- bquote(!is.na(.(as.name(other))))
  add_condition(search, text, missing_condition(as.name(name), when, only))
}
