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

is_number <- function(x, least, most, open) {
  is.numeric(x) &&
    length(x) == 1 &&
    is.finite(x) &&
    (if (open[1]) x > least else x >= least) &&
    (if (open[2]) x < most else x <= most)
}

# A finite number. `open` excludes both ends or, with two values, each.
check_number <- function(
  x,
  least = -Inf,
  most = Inf,
  open = FALSE,
  allow_null = FALSE,
  arg = rlang::caller_arg(x),
  call = caller_env()
) {
  open <- rep_len(open, 2)
  if ((allow_null && is.null(x)) || is_number(x, least, most, open)) {
    return(invisible())
  }
  ends <- paste(ifelse(open, c("above", "below"), c("at least", "at most")), c(least, most))
  ends <- paste(ends[is.finite(c(least, most))], collapse = " and ")
  wanted <- if (nzchar(ends)) paste("a number that is", ends) else "a finite number"
  abort_input(paste0("{.arg {arg}} must be ", wanted, ", not {describe_value(x)}."), call)
}

check_flag <- function(x, arg = rlang::caller_arg(x), call = caller_env()) {
  if (!rlang::is_bool(x)) {
    abort_input("{.arg {arg}} must be TRUE or FALSE, not {describe_value(x)}.", call)
  }
}

check_seed <- function(seed, call = caller_env()) {
  most <- .Machine$integer.max
  check_whole_number(seed, -most, most, allow_null = TRUE, call = call)
}

format_count <- function(n) format(n, big.mark = ",", scientific = FALSE, trim = TRUE)
