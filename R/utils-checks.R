# Users' text reaches a message only through cli's interpolation, never as part of its template.

abort_input <- function(message, call, ..., envir = parent.frame()) {
  cli::cli_abort(message, ..., class = "longsynth_error", call = call, .envir = envir)
}

describe_value <- function(x) {
  if (is.null(x) || (is.atomic(x) && length(x) == 1 && !is.object(x))) {
    return(deparse(x, nlines = 1))
  }
  sprintf("a %s of length %d", class(x)[1], length(x))
}

is_whole_number <- function(x, least, most) {
  is.numeric(x) && length(x) == 1 && isTRUE(x >= least && x <= most && x == round(x))
}

check_whole_number <- function(
  x,
  least,
  most,
  allow_null = FALSE,
  arg = rlang::caller_arg(x),
  call = caller_env()
) {
  if (!(allow_null && is.null(x)) && !is_whole_number(x, least, most)) {
    abort_input(
      "{.arg {arg}} must be a whole number from {format_count(least)} to {format_count(most)},
       not {describe_value(x)}.",
      call
    )
  }
}

check_seed <- function(seed, call = caller_env()) {
  most <- .Machine$integer.max
  check_whole_number(seed, -most, most, allow_null = TRUE, call = call)
}

format_count <- function(n) format(n, big.mark = ",", scientific = FALSE, trim = TRUE)
