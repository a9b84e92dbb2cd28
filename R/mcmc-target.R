# A user's log density and starting points, and the checks that they are sound.

# A column per chain.
start_matrix <- function(init, chains, call) {
  starts <- if (is.function(init)) {
    lapply(seq_len(chains), function(chain) init())
  } else if (is.matrix(init) || is.data.frame(init)) {
    lapply(asplit(as.matrix(init), 1), c)
  } else if (is.list(init)) {
    init
  } else {
    rep(list(init), chains)
  }
  is_sound <- function(x) is.numeric(x) && length(x) > 0 && all(is.finite(x))
  if (!all(vapply(starts, is_sound, TRUE)) || length(unique(lengths(starts))) != 1) {
    abort_input("{.arg init} must give finite numbers, as many for one chain as another.", call)
  }
  if (length(starts) != chains) {
    abort_input(
      c(
        "{.arg init} has {length(starts)} start{?s}, but {.arg chains} is {chains}.",
        i = "Give one vector, or a list element or matrix row for each chain."
      ),
      call
    )
  }
  matrix(as.double(unlist(starts)), ncol = chains, dimnames = list(names(starts[[1]]), NULL))
}

user_target <- function(log_density, gradient, starts, arguments, call) {
  n <- nrow(starts)
  if (typeof(log_density) == "externalptr") {
    return(compiled_target(log_density, n, !is.null(gradient) || length(arguments), call))
  }
  home <- list(log_density = log_density, gradient = gradient)[c(TRUE, !is.null(gradient))]
  for (arg in names(home)[!vapply(home, is.function, TRUE)]) {
    abort_input("{.arg {arg}} must be a function, not {describe_value(home[[arg]])}.", call)
  }
  if (length(arguments)) {
    home <- lapply(home, function(f) {
      do.call(function(...) function(x) f(x, ...), arguments, quote = TRUE)
    })
  }
  home$refuse <- function(returned) abort_returned(returned, n, !is.null(gradient), call)
  list(
    n = n,
    names = rownames(starts),
    home = list2env(home, parent = emptyenv()),
    has_gradient = !is.null(gradient)
  )
}

compiled_target <- function(pointer, n, has_extras, call) {
  size <- .Call(ffi_target_size, pointer)
  if (size == 0) {
    abort_input(
      c(
        "{.arg log_density} is not a live pointer from {.fn longsynth_wrap_target}.",
        i = "Pointers do not survive saving: make it again in this R process."
      ),
      call
    )
  }
  if (size != n) {
    abort_input("{.arg log_density} takes {size} variable{?s}, but {.arg init} has {n}.", call)
  }
  if (has_extras) {
    abort_input("A compiled {.arg log_density} takes no {.arg gradient} and no {.arg ...}.", call)
  }
  list(pointer = pointer)
}

evaluate_target <- function(target, x) .Call(ffi_target_evaluate, target, x)

# `returned` is a list of one value, named after the function that gave it.
abort_returned <- function(returned, n, has_gradient, call) {
  arg <- names(returned)
  abort_input(
    if (arg == "gradient" && !has_gradient) {
      "{.arg gradient} is missing, and the log density has no such attribute of length {n}."
    } else {
      "{.arg {arg}} must return {if (arg == 'gradient') n else 1} number{?s}, not
       {describe_value(returned[[1]])}."
    },
    call
  )
}

with_user_errors <- function(call, code) {
  withCallingHandlers(code, error = function(error) {
    if (!inherits(error, "longsynth_error")) {
      abort_input("{.arg log_density} or {.arg gradient} failed.", call, parent = error)
    }
  })
}

describe_point <- function(x) paste0("(", toString(signif(utils::head(x, 50), 4), width = 60), ")")

abort_undefined <- function(target, x, call) {
  at <- evaluate_target(target, x)
  arg <- if (is.finite(at$log_density) && !all(is.finite(at$gradient))) {
    "gradient"
  } else {
    "log_density"
  }
  abort_input(
    c(
      "{.arg {arg}} returned {value} at {describe_point(x)}.",
      i = "The log density and its gradient must be finite inside the support. Outside it,
           {.arg log_density} must return {.code -Inf}."
    ),
    call,
    envir = rlang::env(value = format(c(at[[arg]][!is.finite(at[[arg]])], NaN)[1]))
  )
}

check_starts <- function(target, starts, call) {
  for (chain in seq_len(ncol(starts))) {
    at <- evaluate_target(target, starts[, chain])
    if (identical(at$log_density, -Inf)) {
      abort_input(
        c(
          "{.arg log_density} is {.code -Inf} where chain {chain} starts.",
          i = "Give an {.arg init} inside the support."
        ),
        call
      )
    }
    if (!all(is.finite(unlist(at)))) abort_undefined(target, starts[, chain], call)
  }
}

# Starts are often round numbers, where a wrong gradient can be right and a right one meet a kink.
point_near <- function(target, x) {
  shift <- (abs(x) + 1) * stats::runif(length(x), -1, 1)
  for (size in 10^-(1:12)) {
    if (all(is.finite(unlist(evaluate_target(target, x + size * shift))))) {
      return(x + size * shift)
    }
  }
  x
}

compare_gradient <- function(target, x, call, most = 1000L) {
  at <- evaluate_target(target, x)
  for (i in sort(sample.int(length(x), min(length(x), most)))) {
    slope <- contrary_slope(target, x, i, at)
    if (!is.null(slope)) {
      abort_input(
        c(
          "{.arg gradient} does not match {.arg log_density} at {describe_point(x)}.",
          x = "Element {i} is {signif(at$gradient[i], 5)}, but finite differences give
               {signif(slope, 5)}.",
          i = "Correct it, or set {.code check_gradient = FALSE} if it is meant to be approximate."
        ),
        call
      )
    }
  }
}

# The slope along variable i, if central differences settle on one that is not the gradient's.
# The variable's scale is unknown, so their widths range widely.
contrary_slope <- function(target, x, i, at) {
  value_at <- function(shift) evaluate_target(target, replace(x, i, x[i] + shift))$log_density
  claimed <- at$gradient[i]
  widths <- c(max(abs(x[i]), 1) * 10^-c(4, 5, 3, 2, 6, 7), abs(x[i]) * 10^-(3:4))
  rounding <- 100 * .Machine$double.eps * (abs(at$log_density) + 1) / widths
  slopes <- rep(NA, length(widths))
  for (k in which(!duplicated(widths))) {
    slopes[k] <- (value_at(widths[k]) - value_at(-widths[k])) / (2 * widths[k])
    allowed <- 1e-3 * abs(claimed) + min(rounding[k], abs(claimed) / 20)
    if (isTRUE(abs(slopes[k] - claimed) <= allowed)) {
      return(NULL)
    }
  }
  doubt <- abs(outer(slopes, slopes, `-`)) + rounding
  diag(doubt) <- Inf
  settled <- which(rowSums(doubt < abs(slopes - claimed) / 10, na.rm = TRUE) > 0)
  if (length(settled)) slopes[settled[1]]
}

# Chains on a density with no finite integral drift until numbers overflow.
check_proper <- function(draws, call) {
  if (max(-min(draws), max(draws)) > 1e140) {
    abort_input(
      c(
        "The chains ran off to infinity, so {.arg log_density} seems to be improper.",
        i = "Check its sign, and that it falls away in every direction."
      ),
      call
    )
  }
}
