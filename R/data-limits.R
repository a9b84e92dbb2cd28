# Every value, bound and leaf in a model rests on at least this many distinct subjects.
min_subjects <- 3L

# ?synthesizer states these.
limits <- list(
  least_subjects = 2L * min_subjects,
  columns = 2000L,
  visits = 20000L,
  levels = 2000L,
  magnitude = 1e100,
  rank = 50L,
  cells = 2e9
)
