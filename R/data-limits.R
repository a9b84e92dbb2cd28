# By default, every value, bound and leaf in a model rests on at least this many distinct subjects.
# The number in force is called `least`, and blocks carry it. At 1, nothing is protected.
min_subjects <- 3L

# ?synthesizer states these.
limits <- list(
  least_subjects = 2L * min_subjects,
  columns = 2000L,
  visits = 20000L,
  levels = 2000L,
  magnitude = 1e100,
  rank = 50L,
  cells = 2e9,
  files = 1e5
)

checked_protection <- function(protect, min_subjects, call) {
  check_flag(protect, call = call)
  check_whole_number(min_subjects, 1, 1000, call = call)
  if (protect) as.integer(min_subjects) else 1L
}

# Fewer have no range whose two ends `least` of them reach.
fewest_subjects <- function(least) max(limits$least_subjects, 2L * least)

protection_line <- function(least, units) {
  if (least == 1) {
    return("It is NOT protected: it and its copies can hold the values of single subjects.")
  }
  sprintf("It holds only summaries over at least %d %s.", least, units)
}
