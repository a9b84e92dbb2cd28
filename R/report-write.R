#' Write a report for a data custodian
#'
#' Writes one HTML page with the verdict, then the measures and plots with plain explanations, and a
#' place to sign. The page needs no other file, no network and no pandoc, and it runs no script.
#'
#' It shows no individual's values: no ids, minima or maxima, and no category or cell of a joint
#' distribution that under 3 subjects have. Quartiles are rounded, and need 10 subjects, none of
#' whom has a quarter of the values. It does show column names and common categories. A report
#' without both assessments says so, and its verdict is at best `"warn"`.
#'
#' @param ... A result of [assess_utility()], one of [assess_privacy()], or both, in any order. A
#'   string among them is taken as `file`.
#' @param file The path to write. An existing file is replaced.
#' @param title The page's heading.
#' @returns The path, invisibly.
#' @inherit assess_privacy references
#' @examples
#' halves <- split(quakes[c("mag", "stations")], 1:2)
#' fake <- simulate(sequential_trees(halves[[1]]), seed = 1)
#' utility <- assess_utility(fake, halves[[1]])
#' privacy <- assess_privacy(fake, halves[[1]], halves[[2]])
#' path <- write_report(utility, privacy, file = tempfile(fileext = ".html"))
#' if (interactive()) browseURL(path)
#' @export
write_report <- function(..., file = NULL, title = "Synthetic data report") {
  call <- environment()
  given <- Filter(Negate(is.null), list(...))
  is_text <- vapply(given, is.character, TRUE)
  file <- unlist(c(file, given[is_text]), use.names = FALSE)
  assessments <- sort_assessments(given[!is_text], call)
  check_report_file(file, call)
  if (!rlang::is_string(title)) {
    abort_input("{.arg title} must be one string, not {describe_value(title)}.", call)
  }
  page <- report_page(assessments$utility, assessments$privacy, title, local_progress())
  writeLines(c("<!DOCTYPE html>", page), file, useBytes = TRUE)
  invisible(file)
}

sort_assessments <- function(given, call) {
  kinds <- match(
    vapply(given, function(x) class(x)[1], ""),
    c("longsynth_utility", "longsynth_privacy")
  )
  if (length(kinds) == 0 || anyNA(kinds) || anyDuplicated(kinds)) {
    abort_input(
      "{.arg ...} must hold a result of {.fn assess_utility}, one of {.fn assess_privacy}, or
       both.",
      call
    )
  }
  rlang::set_names(given, c("utility", "privacy")[kinds])
}

check_report_file <- function(file, call) {
  if (!rlang::is_string(file) || !nzchar(file)) {
    abort_input("{.arg file} must be one path, such as {.val report.html}.", call)
  }
  if (dir.exists(file) || file.access(dirname(file), 2) != 0) {
    abort_input(
      c(
        "{.arg file} cannot be written: {.file {file}}.",
        i = "Name a file in a folder that exists and that you may write to."
      ),
      call
    )
  }
}

report_page <- function(utility, privacy, title, progress) {
  style <- readLines(system.file("report", "report.css", package = "longsynth", mustWork = TRUE))
  head <- html_tag(
    "head",
    html_tag("meta", charset = "utf-8"),
    html_tag("meta", name = "viewport", content = "width=device-width, initial-scale=1"),
    html_tag("title", title),
    html_tag("style", as_markup(style))
  )
  body <- html_tag(
    "body",
    html_tag("h1", title),
    verdict_section(utility, privacy),
    if (!is.null(privacy)) privacy_section(privacy, progress),
    if (!is.null(utility)) utility_section(utility, progress),
    signature_section()
  )
  html_tag("html", lang = "en", head, body)
}
