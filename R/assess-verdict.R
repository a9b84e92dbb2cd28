# What the utility and privacy assessments share: statuses, and how they print.

verdicts <- c("pass", "warn", "fail")

# A difference must be both beyond chance and large enough to matter: `tolerance` for a warning,
# and twice that for a failure. `limits` are the two matching levels of `evidence`.
grade_status <- function(evidence, limits, size, tolerance) {
  reaches <- function(level) (evidence > limits[level] & size > level * tolerance) %in% TRUE
  verdicts[1 + reaches(1) + reaches(2)]
}

worst_status <- function(statuses) verdicts[max(1, match(statuses, verdicts), na.rm = TRUE)]

measure_row <- function(measure, value, reference, limit, status, worst = NA_character_) {
  data.frame(measure, value, reference, limit, status, worst, row.names = NULL)
}

# `parts` are lists with rows of `measures`, and tables to pass on. `catalogue` labels the measures.
new_assessment <- function(parts, study, catalogue, class) {
  parts <- Filter(Negate(is.null), parts)
  measures <- bind_frames(lapply(parts, `[[`, "measures"))
  measures <- measures[order(match(measures$measure, names(catalogue))), ]
  measures$status[is.na(catalogued(catalogue, measures$measure, "tolerance"))] <- NA
  label <- catalogued(catalogue, measures$measure, "label")
  measures <- data.frame(measures[1], label, measures[-1], row.names = NULL)
  tables <- unlist(unname(parts), recursive = FALSE)
  outline <- study_outline(study)
  cautions <- assessment_cautions(outline, class)
  verdict <- worst_status(c(measures$status, if (length(cautions)) "warn"))
  structure(
    c(
      list(verdict = verdict, measures = measures, cautions = cautions),
      tables[names(tables) != "measures"],
      outline
    ),
    class = class
  )
}

# Reasons not to pass that no measure shows.
assessment_cautions <- function(outline, class) {
  emptied <- names(which(outline$left_out == "emptied"))
  c(
    character(),
    if (min(outline$subjects) < 30) {
      "With under 30 subjects in a table, only gross faults can show."
    },
    if (class == "longsynth_utility" && length(emptied)) {
      sprintf("The synthetic data have no values in %s.", toString(emptied))
    }
  )
}

outline_sentences <- function(x) {
  subjects <- format_count(x$subjects)
  reasons <- c(identifier = "identifies subjects", sparse = "too few values", emptied = "empty")
  c(
    sprintf(
      "%s of %s subjects, beside %s real subjects%s.",
      if (x$copies == 1) "One synthetic copy" else paste(x$copies, "synthetic copies"),
      subjects[["synthetic"]],
      subjects[["real"]],
      if ("holdout" %in% names(subjects)) paste(" and a holdout of", subjects[["holdout"]]) else ""
    ),
    if (length(x$left_out)) {
      sprintf(
        "Not compared: %s.",
        toString(sprintf("%s (%s)", names(x$left_out), reasons[x$left_out]))
      )
    }
  )
}

# One sentence for each reason that the verdict is not a pass, the gravest first.
finding_sentences <- function(x) {
  found <- x$measures[x$measures$status %in% c("warn", "fail"), ]
  found <- found[order(found$status), ]
  where <- ifelse(is.na(found$worst), "", paste0("; worst: ", found$worst))
  c(sprintf("%s (%s)%s.", found$label, found$status, where), x$cautions)
}

format_score <- function(x) ifelse(is.na(x), "", sub("^-(0\\.0+)$", "\\1", sprintf("%.3f", x)))

print_assessment <- function(x, title, table) {
  cli::cat_line(title, ": ", toupper(x$verdict))
  cat_wrapped(c(outline_sentences(x), sprintf("* %s", finding_sentences(x)), ""))
  print(table, row.names = FALSE, right = FALSE)
  invisible(x)
}

# The names of a table become its headings.
measures_for_display <- function(x, ...) {
  status <- x$measures$status
  data.frame(
    Measure = x$measures$label,
    ...,
    Status = ifelse(is.na(status), "", status),
    check.names = FALSE
  )
}
