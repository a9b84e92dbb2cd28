# Small tools that several measures use.

nearest_rows <- function(queries, candidates = NULL) {
  .Call(ffi_assess_nearest, queries, candidates, thread_count())
}

# One number per group of rows, equal for groups with the same values.
hash_rows <- function(columns, start = 0:length(columns[[1]])) {
  .Call(ffi_assess_hash, unname(columns), start)
}

stack_lists <- function(lists) do.call(Map, c(list(c), unname(lists)))

bind_frames <- function(frames) {
  frames <- Filter(Negate(is.null), unname(frames))
  if (length(frames)) do.call(rbind, c(frames, make.row.names = FALSE))
}

# For each code, how many distinct subjects have it. Each subject's entries must be together.
subjects_per_code <- function(code, owner, n_codes) {
  .Call(
    ffi_assess_holders,
    list(code = as.integer(replace(code, is.na(code), 0L)), owner = owner),
    n_codes
  )
}

# For each value, how many distinct subjects have it.
holders <- function(x, owner) {
  code <- match(x, x)
  subjects_per_code(code, owner, length(x))[code]
}

# Each observed value, with the subject's next one.
successive_values <- function(x, cohort) {
  seen <- which(!is.na(x))
  owner <- cohort$owner[seen]
  step <- which(owner[-1] == owner[-length(owner)])
  list(from = x[seen[step]], to = x[seen[step + 1L]], owner = owner[step])
}

# The range that several subjects reach. Means within it say nothing of one person's extreme.
shown_range <- function(x, owner) {
  shared_range(survey_series(list(values = x, start = run_starts(tabulate(owner))))) %||% c(0, 0)
}

clamp_to <- function(x, range) pmin(pmax(x, range[1]), range[2])

have_same_values <- function(a, b) identical(sort(a, na.last = TRUE), sort(b, na.last = TRUE))

# The `most` rows of greatest `size`, in their own order.
largest_rows <- function(size, most = 25) sort(utils::head(order(-size), most))

is_unique <- function(x) !x %in% x[duplicated(x)]

# The chance that a positive outscores a negative, with ties as half.
rank_auc <- function(score, is_positive) {
  (mean(rank(score)[is_positive]) - (sum(is_positive) + 1) / 2) / sum(!is_positive)
}
