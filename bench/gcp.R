# Times gcp() on the yardstick's planted problems, beside tensorly and multiway, and on others.
# Usage, from the project's root: Rscript bench/gcp.R PREFIX [targets] [peers] [range]
# PREFIX is a conda environment: micromamba create -p PREFIX -c conda-forge tensorly openblas
# Its OpenBLAS sets the unit of time and serves the peers. Needs Linux, callr and multiway.
arguments <- commandArgs(TRUE)
prefix <- arguments[1]
parts <- if (length(arguments) > 1) arguments[-1] else c("targets", "peers", "range")
library(longsynth)
yardstick <- new.env()
for (file in c("tensors.R", "cohorts.R")) {
  sys.source(file.path("..", "shared", "yardstick", file), yardstick)
}
plant <- function(name, seed) yardstick$plant(yardstick$problems[[name]], seed)

with_openblas <- function(run, ...) {
  library <- file.path(prefix, "lib", "libopenblas.so.0")
  callr::r(run, list(...), env = c(LD_PRELOAD = library, OPENBLAS_NUM_THREADS = "1"))
}

# Small problems are repeated, to get past the clock's grain and the first call's loading.
timed_fit <- function(x, rank, loss, threads = 1, ...) {
  options(longsynth.threads = threads)
  run <- function() longsynth::gcp(x, rank, loss, seed = 1, ...)
  seconds <- system.time(fit <- run())[["elapsed"]]
  if (seconds < 1) {
    seconds <- median(replicate(3, system.time(run())[["elapsed"]]))
  }
  list(fit = fit, seconds = seconds)
}

units <- vapply(names(yardstick$problems), FUN.VALUE = 0, function(name) {
  with_openblas(function(env, problem) env$gradient_unit(problem), yardstick, plant(name, 1))
})
units["sparse"] <- units[["dense"]]

planted_case <- function(name, seed) {
  if (name != "sparse") {
    problem <- plant(name, seed)
    return(c(problem, ratio = function(fit) yardstick$deviance_ratio(fitted(fit), problem)))
  }
  problem <- yardstick$plant_sparse(seed)
  ratio <- function(fit) {
    factors <- replace(fit$factors, 1, list(t(t(fit$factors[[1]]) * fit$weights)))
    yardstick$sparse_deviance(factors, problem) /
      yardstick$sparse_deviance(problem$factors, problem)
  }
  x <- sparse_tensor(problem$index, problem$values, problem$dim)
  list(x = x, rank = problem$rank, loss = "poisson", ratio = ratio)
}

target_row <- function(name) {
  runs <- sapply(1:5, function(seed) {
    case <- planted_case(name, seed)
    one <- timed_fit(case$x, case$rank, case$loss)
    two <- timed_fit(case$x, case$rank, case$loss, threads = 2)
    c(one$seconds, two$seconds, case$ratio(one$fit))
  })
  case <- planted_case(name, 1)
  before <- gc(reset = TRUE)[2, 2]
  gcp(case$x, case$rank, case$loss)
  extra <- gc()[2, 6] - before
  data.frame(
    unit_ms = 1000 * units[[name]],
    seconds = median(runs[1, ]),
    units = median(runs[1, ]) / units[[name]],
    worst_units = max(runs[1, ]) / units[[name]],
    worst_ratio = max(runs[3, ]),
    two_threads = sum(runs[1, ]) / sum(runs[2, ]),
    over_openblas = runs[1, 1] / with_openblas(timed_fit, case$x, case$rank, case$loss)$seconds,
    input_mb = c(object.size(case$x)) / 2^20,
    extra_mb = extra
  )
}

tensorly_script <- "
import sys, time, numpy, tensorly
from tensorly.decomposition import parafac
path, rank, *dim = sys.argv[1], *map(int, sys.argv[2:])
x = numpy.ascontiguousarray(numpy.fromfile(path).reshape(dim, order='F'))
mask = 1.0 - numpy.isnan(x) if numpy.isnan(x).any() else None
start = time.perf_counter()
fit = parafac(numpy.nan_to_num(x), rank, init='random', mask=mask, random_state=1)
print(time.perf_counter() - start)
tensorly.cp_to_tensor(fit).ravel(order='F').tofile(path)
"

# Both peers fit squared error only. Each gets one random start and its default stopping rule.
peer_row <- function(name) {
  problem <- plant(name, 1)
  path <- withr::local_tempfile()
  writeBin(c(problem$x), path)
  tensorly <- system2(
    file.path(prefix, "bin", "python"),
    c("-c", shQuote(tensorly_script), path, problem$rank, problem$dim),
    stdout = TRUE,
    env = "OPENBLAS_NUM_THREADS=1"
  )
  multiway <- with_openblas(problem, run = function(problem) {
    set.seed(1)
    seconds <- system.time(fit <- multiway::parafac(problem$x, problem$rank, 1, verbose = FALSE))
    list(seconds = seconds[["elapsed"]], mean = fitted(fit))
  })
  ours <- timed_fit(problem$x, problem$rank, "gaussian")
  means <- list(fitted(ours$fit), readBin(path, 0, length(problem$x)), multiway$mean)
  data.frame(
    problem = name,
    tool = c("longsynth", "tensorly", "multiway"),
    seconds = c(ours$seconds, as.numeric(tensorly), multiway$seconds),
    ratio = vapply(means, yardstick$deviance_ratio, 0, problem)
  )
}

# The tests' planted models, at larger sizes.
helpers <- new.env(parent = asNamespace("longsynth"))
sys.source("tests/testthat/helper-gcp.R", helpers)

range_row <- function(dim, rank, name = "gaussian", cosine = 0) {
  case <- helpers$planted(dim, rank, name)
  if (cosine > 0) {
    mix <- function(factor) sqrt(1 - cosine) * factor + sqrt(cosine) * factor[, 1]
    alike <- helpers$plain_model(lapply(helpers$planted(dim, rank + 1)$factors, function(f) {
      mix(f)[, -1]
    }))
    case$x <- (case$x - case$model) / 3 + alike
    case$model <- alike
  }
  run <- timed_fit(case$x, rank, case$loss)
  excess <- c(run$fit$objective, helpers$total_loss(case, case$model)) - run$fit$least
  size <- paste(dim, collapse = " x ")
  data.frame(loss = name, size, rank, cosine, seconds = run$seconds, ratio = excess[1] / excess[2])
}

icu_row <- function(name, rank) {
  cohort <- yardstick$cohorts[[name]](file.path("..", "shared", "data"))
  numbers <- Filter(function(column) is.numeric(cohort$data[[column]]), cohort$varying)
  cohort$data[numbers] <- scale(cohort$data[numbers])
  x <- long_to_tensor(cohort$data, cohort$id, cohort$time, numbers, ragged = TRUE)
  run <- timed_fit(x, rank, "gaussian")
  size <- paste(dim(x), collapse = " x ")
  data.frame(name, size, rank, seconds = run$seconds, fit_score = gcp_fit_score(run$fit))
}

show <- function(rows) print(do.call(rbind, rows), digits = 3)
if ("targets" %in% parts) {
  show(lapply(setNames(nm = names(units)), target_row))
}
if ("peers" %in% parts) {
  show(lapply(c("thesis", "dense", "masked"), peer_row))
}
if ("range" %in% parts) {
  size <- c(1000, 20, 50)
  shapes <- list(c(2000, 500), c(100, 100, 100), c(4, 2500, 100), c(125, 20, 20, 20), rep(16, 5))
  show(c(
    lapply(names(helpers$loss_cases), range_row, dim = size, rank = 8),
    lapply(c(1, 10, 30, 100), range_row, dim = c(400, 100, 100)),
    lapply(shapes, range_row, rank = 8),
    lapply(c(0.5, 0.9), range_row, dim = size, rank = 8, name = "gaussian")
  ))
  show(unname(Map(icu_row, rep(c("icu_labs", "icu_vitals", "icu_wide"), each = 2), c(5, 20))))
}
