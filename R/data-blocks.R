# Fitting sees a cohort only as blocks of whole subjects: `n` of them, with `read(i)` giving one.
# The first block is a random sample that is kept in memory. It settles the model's shape: cells,
# rank and tree splits. The model's numbers are then summed over all blocks. Each must rest on
# `least` subjects.

new_blocks <- function(n, read, report, least = min_subjects) {
  first <- read(1L)
  read_block <- function(i) if (i == 1L) first else read(i)
  list(n = n, first = first, read = read_block, report = report, least = least)
}

# Blocks of `f(block, i)`, made when they are read.
map_blocks <- function(blocks, f) {
  new_blocks(blocks$n, function(i) f(blocks$read(i), i), blocks$report, blocks$least)
}

sum_blocks <- function(blocks, stage, statistics, add = add_statistics) {
  total <- NULL
  for (i in seq_len(blocks$n)) {
    blocks$report(if (blocks$n > 1) sprintf("%s, block %d of %d", stage, i, blocks$n) else stage)
    part <- statistics(blocks$read(i))
    total <- if (i == 1) part else add(total, part)
  }
  total
}

add_statistics <- function(a, b) if (is.list(a)) Map(add_statistics, a, b) else a + b

# Subject i of a block owns rows start[i] + 1 to start[i + 1].
run_starts <- function(counts) c(0L, cumsum(counts))
first_rows <- function(start) start[-length(start)] + 1L
row_owners <- function(start) rep.int(seq_len(length(start) - 1L), diff(start))

# The rows of `data` in an order that owes nothing to the order they came in, and how many each
# subject has.
sort_visits <- function(data, id, time) {
  key <- function(x) {
    if (inherits(x, "integer64")) {
      x <- unwrapped(x, "id")
    }
    if (is.character(x)) enc2utf8(as.vector(unclass(x))) else as.vector(unclass(x))
  }
  sort_by <- function(names) {
    do.call(order, c(unname(lapply(.subset(data, names), key)), method = "radix"))
  }
  differs <- function(name) {
    x <- key(data[[name]])[rows]
    c(TRUE, x[-1] != x[-length(x)])
  }
  rows <- sort_by(c(id, time))
  is_first <- differs(id)
  if (!all(is_first | differs(time))) {
    rows <- sort_by(union(c(id, time), names(data)))
  }
  list(rows = rows, counts = diff(c(which(is_first), length(rows) + 1L)))
}

# Histories are cut to a length that several subjects reach, so that one long stay neither shows in
# the model nor outweighs everyone else.
visit_cap <- function(counts, least) {
  cap <- -sort(-counts, partial = least)[least]
  grain <- 10^max(0, floor(log10(cap)) - 1)
  as.integer(if (sum(counts == cap) >= least) cap else cap %/% grain * grain)
}

block_rows <- function(n_columns) max(4000, min(1e5, 2e6 / n_columns))

# A data frame's blocks. Each is the `start` of its subjects and a function that gives a `column`.
frame_blocks <- function(
  data,
  visits,
  cap,
  report,
  size = block_rows(length(data)),
  least = min_subjects
) {
  first <- first_rows(run_starts(visits$counts))
  counts <- pmin(visits$counts, cap)
  least_subjects <- max(50L, 10L * least)
  n <- max(1L, min(ceiling(sum(counts) / size), length(counts) %/% least_subjects))
  members <- split(seq_along(counts), sample(rep_len(seq_len(n), length(counts))))
  new_blocks(n, report = report, least = least, read = function(i) {
    subjects <- members[[i]]
    rows <- visits$rows[sequence(counts[subjects], first[subjects])]
    list(
      start = run_starts(counts[subjects]),
      column = function(name) data[[name]][rows]
    )
  })
}
