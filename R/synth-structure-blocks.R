# Takes the structure that was found in a sample to all of a cohort's blocks. Subjects who break a
# rule join the sample and the search runs again, so one exception anywhere is still enough.

# After this many searches, the columns of a rule that is still broken are left to the model.
max_searches <- 5L

confirmed_search <- function(cohort, declared, rules, excluded, call) {
  blocks <- cohort$blocks
  blocks$report("Looking for structure")
  wanted <- screened_subjects(length(cohort$columns))
  n_sampled <- min(blocks$n, ceiling(blocks$n * wanted / length(cohort$counts)))
  sample <- join_blocks(lapply(seq_len(n_sampled), blocks$read))
  # A block gives up no more subjects than keeps the sample from doubling.
  most <- max(3L * blocks$least, length(sample$start) %/% blocks$n)
  searches <- 0L
  repeat {
    search <- new_search(sample, cohort$columns, declared, blocks$least, excluded)
    for (rule in rules) {
      adopt_rule(search, rule, call)
    }
    find_structure(search)
    exceptions <- if (n_sampled < blocks$n) find_exceptions(blocks, search, sample, most)
    if (!length(exceptions$parts)) {
      add_level_scales(search, blocks)
      return(search)
    }
    sample <- join_blocks(c(list(sample), exceptions$parts))
    if ((searches <- searches + 1L) >= max_searches) {
      excluded <- union(excluded, c(exceptions$columns, search$hidden[exceptions$columns]))
    }
  }
}

# The `parts` of blocks with subjects outside the sample who break a rule, and the rules' `columns`.
find_exceptions <- function(blocks, search, sample, most) {
  rules <- c(Filter(function(rule) !rule$declared, search$rules), search$checks)
  if (!length(rules)) {
    return(NULL)
  }
  recipes <- search$recipes
  known <- sample$origin[first_rows(sample$start)]
  in_block <- function(block) {
    is_new <- !block$origin[first_rows(block$start)] %in% known
    made <- made_columns(block, recipes)
    scope <- rule_scope(block$start)
    breakers <- lapply(rules, function(rule) {
      subjects <- unique(findInterval(broken_rows(rule, block, made, scope) - 1L, block$start))
      utils::head(subjects[is_new[subjects]], most)
    })
    subjects <- sort(unique(unlist(breakers)))
    list(
      parts = if (length(subjects)) list(gathered(block_part(block, subjects))),
      columns = unlist(lapply(rules[lengths(breakers) > 0], rule_columns))
    )
  }
  sum_blocks(blocks, "Confirming the structure", in_block, function(a, b) Map(c, a, b))
}

rule_columns <- function(rule) c(rule$column, all.vars(rule$expr))

# A rule sees real columns as they are, but its own as the model draws it.
broken_rows <- function(rule, block, made, scope) {
  is_made <- function(name) {
    name %in% names(made) & (name %in% rule$column | !name %in% names(block$data))
  }
  values <- evaluate_rule(
    rule,
    function(name) if (is_made(name)) made[[name]] else block$column(name),
    scope
  )
  if (!derives(rule)) {
    return(which(!values))
  }
  real <- block$column(rule$column)
  is_absent <- if (is.double(values)) !is.finite(values) else is.na(values)
  # An age in calendar years strays a little more than rounding would allow.
  which(is.na(real) != is_absent | differs_from(real, values, leeway = 1.03))
}

made_columns <- function(block, recipes) {
  view <- if (length(recipes)) block_view(block)
  lapply(recipes, function(recipe) do.call(recipe$make, c(list(view), recipe$arguments)))
}

# The cohort with the columns that the model is fitted to.
recast_cohort <- function(cohort, search) {
  cohort$columns <- search$data
  recipes <- search$recipes
  if (length(recipes)) {
    cohort$blocks <- map_blocks(cohort$blocks, function(block, i) {
      block <- gathered(block)
      made <- made_columns(block, recipes)
      new_block(block$start, replace(block$data, names(made), made), origin = block$origin)
    })
  }
  cohort
}
