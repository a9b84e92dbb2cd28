# Fitting sees a cohort only as blocks of whole subjects: `n` of them, with `read(i)` giving one.
# The first block is a random sample that is kept in memory. It settles the model's shape: cells,
# rank and tree splits. The model's numbers are then summed over all blocks. Each must rest on
# `least` subjects.
#
# A block is fetched in this process, and can be finished on a worker (R/utils-tasks.R). There,
# any blocks that a function refers to have only their `n` and `least`.

new_blocks <- function(
  n,
  read,
  report,
  least = min_subjects,
  finish = function(block, i) block,
  first = finish(read(1L), 1L)
) {
  blocks <- list(
    n = n,
    first = first,
    fetch = read,
    finish = finish,
    report = report,
    least = least
  )
  blocks$read <- function(i) if (i == 1L) first else finish(read(i), i)
  with_stand_in(blocks, function(blocks) blocks[c("n", "least")])
}

# Blocks of `f(block, i)`, made when they are read.
map_blocks <- function(blocks, f) {
  before <- blocks$finish
  finish <- function(block, i) f(before(block, i), i)
  new_blocks(blocks$n, blocks$fetch, blocks$report, blocks$least, finish, f(blocks$first, 1L))
}

sum_blocks <- function(blocks, stage, statistics, add = add_statistics) {
  blocks$report(stage)
  if (blocks$n == 1) {
    return(statistics(blocks$first))
  }
  finish <- blocks$finish
  total <- NULL
  run_tasks(
    blocks$n,
    input = function(i) list(i = i, block = if (i == 1) blocks$first else blocks$fetch(i)),
    task = function(x) {
      block <- if (is.function(x$block)) x$block() else x$block
      statistics(if (x$i == 1) block else finish(block, x$i))
    },
    receive = function(part, i) {
      total <<- if (i == 1) part else add(total, part)
      blocks$report(partway(stage, i, blocks$n))
      release_scratch()
    }
  )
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
  rows <- sort_by(c(id, time))
  runs <- .Call(ffi_find_runs, key(data[[id]]), key(data[[time]]), rows)
  if (runs$has_ties) {
    rows <- sort_by(union(c(id, time), names(data)))
  }
  list(rows = rows, counts = runs$counts)
}

# Histories are cut to a length that several subjects reach, so that one long stay neither shows in
# the model nor outweighs everyone else.
visit_cap <- function(counts, least) {
  cap <- -sort(-counts, partial = least)[least]
  grain <- 10^max(0, floor(log10(cap)) - 1)
  as.integer(if (sum(counts == cap) >= least) cap else cap %/% grain * grain)
}

# A wide block still needs enough rows to show how rare columns go together.
block_rows <- function(n_columns) max(2e4, min(1e5, 2e6 / n_columns))

# Each subject's block, at random.
deal_subjects <- function(counts, size, least) {
  least_subjects <- max(50L, 10L * least)
  n <- max(1L, min(ceiling(sum(as.double(counts)) / size), length(counts) %/% least_subjects))
  sample(rep_len(seq_len(n), length(counts)))
}

# A block of a cohort: the `start` of its subjects, and a function that gives a `column`. Its values
# stand in these `rows` of `data`, or in all of them. `origin` has their rows in the user's data.
new_block <- function(start, data, rows = NULL, origin = rows) {
  column <- function(name) if (is.null(rows)) data[[name]] else data[[name]][rows]
  block <- list(start = start, data = data, rows = rows, origin = origin, column = column)
  with_stand_in(block, packed_block)
}

# A function that makes the block again. Sent as it is, `column` would bring the values twice.
packed_block <- function(block) {
  parts <- gathered(block)[c("start", "data", "origin")]
  function() do.call(new_block, parts)
}

# The block with its own copy of its values.
gathered <- function(block) {
  if (is.null(block$rows)) {
    return(block)
  }
  columns <- lapply(rlang::set_names(names(block$data)), block$column)
  new_block(block$start, columns, origin = block$origin)
}

# The first `counts` rows of some of a block's `subjects`.
block_part <- function(block, subjects, counts = diff(block$start)[subjects]) {
  block_at(block, run_starts(counts), sequence(counts, block$start[subjects] + 1L))
}

# The rows `at` of a block, whose subjects then have this `start`.
block_at <- function(block, start, at) {
  rows <- if (is.null(block$rows)) at else block$rows[at]
  new_block(start, block$data, rows, block$origin[at])
}

first_subjects <- function(block, n) block_part(block, seq_len(min(n, length(block$start) - 1L)))

capped_block <- function(block, cap) {
  counts <- diff(block$start)
  if (max(counts) <= cap) block else block_part(block, seq_along(counts), pmin(counts, cap))
}

join_blocks <- function(parts) {
  parts <- lapply(parts, gathered)
  if (length(parts) == 1) {
    return(parts[[1]])
  }
  new_block(
    run_starts(unlist(lapply(parts, function(part) diff(part$start)))),
    join_columns(lapply(parts, `[[`, "data")),
    origin = unlist(lapply(parts, `[[`, "origin"))
  )
}

# The parts' columns have the same types and levels.
join_columns <- function(parts) {
  lapply(rlang::set_names(seq_along(parts[[1]]), names(parts[[1]])), function(j) {
    .Call(ffi_join_values, lapply(parts, .subset2, j), thread_count())
  })
}

# A data frame's blocks, with at most `cap` visits for each subject.
frame_blocks <- function(
  data,
  visits,
  cap,
  report,
  size = block_rows(length(data)),
  least = min_subjects
) {
  whole <- new_block(run_starts(visits$counts), as.list(data), visits$rows)
  counts <- pmin(visits$counts, cap)
  members <- split(seq_along(counts), deal_subjects(counts, size, least))
  new_blocks(length(members), report = report, least = least, read = function(i) {
    block_part(whole, members[[i]], counts[members[[i]]])
  })
}

# A cohort, wherever it is held: its `blocks` with every visit, the `counts` of its subjects'
# visits, a function to `locate` a row for the user, and its `columns` without their values. Only
# the id column keeps some, for their size.
new_cohort <- function(blocks, counts, ids, id, locate = function(row) sprintf("row %.0f", row)) {
  columns <- lapply(blocks$first$data, `[`, 0)
  columns[[id]] <- ids[if (is_category(ids)) 0 else c(which.min(ids), which.max(ids))]
  list(blocks = blocks, counts = counts, columns = columns, locate = locate)
}

frame_cohort <- function(
  data,
  declared,
  least,
  report,
  call,
  size = block_rows(length(data))
) {
  visits <- sort_visits(data, declared$id, declared$time)
  check_visit_counts(visits$counts, declared$id, call, least)
  blocks <- frame_blocks(data, visits, limits$visits, report, size, least)
  new_cohort(blocks, visits$counts, data[[declared$id]], declared$id)
}

# The blocks that a model is fitted to.
capped_blocks <- function(cohort) {
  cap <- visit_cap(cohort$counts, cohort$blocks$least)
  map_blocks(cohort$blocks, function(block, i) capped_block(block, cap))
}
