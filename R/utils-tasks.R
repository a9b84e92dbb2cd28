# Independent pieces of work, run here or as futures, as the user's future::plan() decides. Each has
# its own seed and results are received in order, so the plan never changes the outcome.

# No plan can have been set unless future is loaded.
worker_count <- function() {
  if (!isNamespaceLoaded("future") || inherits(future::plan(), "sequential")) {
    return(0)
  }
  min(future::nbrOfWorkers(), 256)
}

# Calls `receive(task(input(i)), i)` for i from 1 to n, or until `is_done()`. Only `task` runs on a
# worker, and only it may draw random numbers. Up to `batch` small tasks share one future.
run_tasks <- function(n, task, receive, input = identity, is_done = function() FALSE, batch = 1) {
  seeds <- sample.int(.Machine$integer.max, n)
  withr::local_preserve_seed()
  workers <- if (n > 1) worker_count() else 0
  if (workers > 0) {
    size <- max(1, min(floor(batch), ceiling(n / workers)))
    batches <- unname(split(seq_len(n), (seq_len(n) - 1) %/% size))
    return(run_futures(batches, workers, seeds, task, receive, input, is_done))
  }
  for (i in seq_len(n)) {
    argument <- input(i)
    set.seed(seeds[i])
    result <- task(argument)
    receive(result, i)
    if (is_done()) break
  }
}

# A list of the results.
map_tasks <- function(n, task) {
  results <- vector("list", n)
  run_tasks(n, task, function(result, i) results[i] <<- list(result))
  results
}

# No more batches are under way than there are workers, which bounds the memory in use.
run_futures <- function(batches, workers, seeds, task, receive, input, is_done) {
  withr::local_options(future.globals.maxSize = getOption("future.globals.maxSize", Inf))
  job <- list(
    task = serialize(portable(task), NULL, xdr = FALSE),
    version = getNamespaceVersion("longsynth"),
    generator = RNGkind(),
    threads = if (is.null(getOption("longsynth.threads"))) 1L else thread_count()
  )
  launch <- function(batch) {
    inputs <- serialize(lapply(batch, function(i) portable(input(i))), NULL, xdr = FALSE)
    arguments <- list(job = job, inputs = inputs, seeds = seeds[batch])
    guard_worker(future::future(
      quote(asNamespace("longsynth")$run_on_worker(job, inputs, seeds)),
      envir = baseenv(),
      substitute = FALSE,
      globals = arguments,
      seed = NULL
    ))
  }
  running <- list()
  launched <- 0
  for (batch in batches) {
    while (length(running) < workers && launched < length(batches)) {
      launched <- launched + 1
      running <- c(running, list(launch(batches[[launched]])))
    }
    results <- guard_worker(future::value(running[[1]]))
    running <- running[-1]
    for (k in seq_along(batch)) {
      receive(results[[k]], batch[k])
      if (is_done()) {
        guard_worker(lapply(running, future::result))
        return()
      }
    }
  }
}

run_on_worker <- function(job, inputs, seeds) {
  if (!identical(job$version, getNamespaceVersion("longsynth"))) {
    abort_input("Every worker needs version {job$version} of longsynth.", NULL)
  }
  withr::local_options(longsynth.threads = job$threads)
  withr::local_preserve_seed()
  task <- unserialize(job$task)
  Map(unserialize(inputs), seeds, f = function(input, seed) {
    suppressWarnings(do.call(set.seed, c(list(seed), job$generator)))
    task(input)
  })
}

guard_worker <- function(code) {
  withCallingHandlers(code, FutureError = function(error) {
    cli::cli_abort(
      c(
        "A worker stopped before it finished, so there is no result.",
        i = "It may have run out of memory or time. Call {.fn future::plan} again for new workers,
             and retry."
      ),
      class = c("longsynth_worker_error", "longsynth_error"),
      parent = error,
      call = NULL
    )
  })
}

# Marks an object that is too large or too local to send: workers get `make(x)` in its place.
with_stand_in <- function(x, make) structure(x, stand_in = make)

# `x` as it is sent to a worker. A function keeps only the variables that it names: its whole
# environment would often hold the cohort. `seen` has the functions that are being copied.
portable <- function(x, name = "", seen = list()) {
  if (!is.null(attr(x, "stand_in"))) {
    x <- attr(x, "stand_in")(x)
  }
  if (is.environment(x) && identical(name, "call")) {
    return(rlang::error_call(x)[1])
  }
  if (rlang::is_closure(x)) {
    return(portable_function(x, seen))
  }
  if (typeof(x) == "list" && any(rapply(x, is.recursive))) {
    parts <- Map(portable, unclass(x), rlang::names2(unclass(x)), list(seen))
    attributes(parts) <- attributes(x)
    return(parts)
  }
  x
}

portable_function <- function(f, seen) {
  known <- Find(function(pair) identical(pair$original, f), seen)
  if (!is.null(known) || is_on_every_worker(environment(f))) {
    return(known$copy %||% f)
  }
  copy <- f
  environment(copy) <- new.env(parent = topenv(environment(f)))
  seen <- c(seen, list(list(original = f, copy = copy)))
  names <- setdiff(unlist(lapply(c(formals(f), body(f)), all.names)), c(names(formals(f)), "..."))
  values <- own_variables(names, environment(f))
  list2env(Map(portable, values, names(values), list(seen)), environment(copy))
  copy
}

is_on_every_worker <- function(env) isNamespace(env) || identical(env, baseenv())

# The values that `names` have in `env`, other than a package's own.
own_variables <- function(names, env) {
  if (is_on_every_worker(env) || identical(env, emptyenv())) {
    return(list())
  }
  is_here <- vapply(names, exists, TRUE, envir = env, inherits = FALSE)
  values <- mget(names[is_here], env)
  c(
    values[!vapply(values, rlang::is_missing, TRUE)],
    own_variables(names[!is_here], parent.env(env))
  )
}
