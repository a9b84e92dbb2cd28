# Chooses the columns that each column may depend on. In a narrow cohort that is all of them; in a
# wide one, the most strongly associated, so that the cost per cell stays bounded.

max_sources <- c(subject = 24L, visit = 16L)
least_association <- 2 # in standard errors

# Subject columns need none unless the trees draw them.
add_sources <- function(layout, cohort, by_trees = TRUE) {
  n_subject <- layout$n_subject_columns
  visit <- if (length(layout$columns) > n_subject) varying_places(layout)
  is_wide <- n_subject > max_sources[["subject"]] || length(visit) > max_sources[["visit"]]
  strength <- if (is_wide) .Call(ffi_associate_columns, layout, cohort, thread_count())

  strongest <- function(j, candidates, part, most) {
    if (length(candidates) <= most) {
      return(candidates)
    }
    errors <- strength[[part]][candidates, j]
    sort(utils::head(candidates[order(-errors)], min(most, sum(errors > least_association))))
  }
  for (j in which(by_trees | seq_along(layout$columns) > n_subject)) {
    for (part in c("value", "mask")) {
      sources <- if (j <= n_subject) {
        strongest(j, seq_len(j - 1L), part, max_sources[["subject"]])
      } else {
        c(
          union(
            strongest(j, seq_len(n_subject), part, max_sources[["subject"]]),
            layout$clock$event + 1L
          ),
          strongest(j, setdiff(visit, j), part, max_sources[["visit"]])
        )
      }
      layout$columns[[j]][[paste0(part, "_sources")]] <- sources - 1L
    }
  }
  layout
}
