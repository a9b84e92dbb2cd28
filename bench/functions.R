# Times every exported function, and the main methods, on a small and a large input, on one core.
# Each stands beside a peer that does the same job or, where there is none, a baseline: plain work
# on the same input. The worst gap comes last. The jobs are in bench/functions/.
# Usage, from the project's root: Rscript bench/functions.R [function ...]
library(longsynth)
options(longsynth.threads = 1, width = 140)
data.table::setDTthreads(1)

# Makes the function that adds a job on these inputs. `make(large)` returns an environment, in which
# the job's `ours` and `other` are evaluated. A `peer` that names a package needs it installed.
jobs <- list()
jobs_on <- function(make) {
  made <- list()
  inputs <- function(size) {
    if (is.null(made[[size]])) {
      made[[size]] <<- withr::with_seed(1, make(size == "large"))
    }
    made[[size]]
  }
  function(name, ours, other, peer = NULL, baseline = NULL) {
    job <- list(name = name, ours = substitute(ours), other = substitute(other), inputs = inputs)
    jobs[[length(jobs) + 1]] <<- c(job, is_peer = !is.null(peer), beside = c(peer, baseline))
  }
}

# CPU seconds for one evaluation. A first one that is quick is not counted, as it loads code.
seconds_for <- function(code, inputs) {
  # Inputs are made on first use.
  mget(all.vars(code), inputs, ifnotfound = list(NULL))
  run <- eval(call("function", NULL, code), inputs)
  now <- function() sum(proc.time()[c("user.self", "sys.self")])
  time_calls <- function(calls) {
    start <- now()
    for (i in seq_len(calls)) {
      run()
    }
    (now() - start) / calls
  }
  seconds <- time_calls(1)
  if (seconds > 1) {
    return(seconds)
  }
  for (calls in 4^(0:8)) {
    seconds <- time_calls(calls)
    if (seconds * calls > 0.04) break
  }
  if (seconds < 0.25) min(seconds, time_calls(calls)) else seconds
}

measure <- function(job, size) {
  inputs <- job$inputs(size)
  set.seed(1)
  ours <- suppressMessages(seconds_for(job$ours, inputs))
  other <- tryCatch(seconds_for(job$other, inputs), packageNotFoundError = function(error) NA)
  data.frame(
    job = job$name,
    input = inputs$label,
    ms = 1000 * ours,
    beside = job$beside,
    its_ms = 1000 * other,
    ratio = ours / other,
    is_peer = job$is_peer
  )
}

show <- function(title, rows) {
  rows <- rows[order(rows$ratio, na.last = FALSE), names(rows) != "is_peer"]
  numbers <- c("ms", "its_ms", "ratio")
  rows[numbers] <- lapply(rows[numbers], function(x) {
    format(formatC(signif(x, 2), format = "fg", big.mark = ","), justify = "right")
  })
  cat("\n", title, "\n", sep = "")
  print(rows, row.names = FALSE, right = FALSE)
}

for (file in list.files("bench/functions", full.names = TRUE)) {
  source(file)
}
functions <- sub("[ ,].*", "", vapply(jobs, `[[`, "", "name"))
left_out <- setdiff(c(getNamespaceExports("longsynth"), commandArgs(TRUE)), functions)
if (length(left_out)) {
  stop("bench/functions/ has no job for: ", toString(left_out), call. = FALSE)
}
chosen <- jobs[functions %in% if (length(commandArgs(TRUE))) commandArgs(TRUE) else functions]
rows <- do.call(rbind, c(lapply(chosen, measure, "small"), lapply(chosen, measure, "large")))
if (!all(rows$is_peer)) {
  show("Time as a multiple of a baseline's", rows[!rows$is_peer, ])
}
if (any(rows$is_peer)) {
  show("Time as a multiple of a peer's; below 1 is faster", rows[rows$is_peer, ])
}
