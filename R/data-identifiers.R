# Finds the columns that could identify people, by their values and by the words in their names.

identifier_words <- list(
  number = paste0(
    "(pat|patient|u?subj|subject|study|record|case|person|visit|row|sample|u|p)?id|identifier|",
    "mrn|ssn|nhs|(tele)?phone|tel|fax|passport|accession|barcode|zip(code)?|postcode"
  ),
  perhaps_number = "no|nr|num|number|record|chart|account|key|serial|row|index",
  person = paste0(
    "(sur|fore|nick)name|(first|last|given|family|middle|maiden|full|patient|subject) ?name|",
    "[fl]name|initials|e ?mail|address|street"
  ),
  free_text = "name|notes?|comments?|remarks?",
  code = "code|icd\\d*"
)

name_has <- function(name, kinds) {
  words <- gsub("([a-z])([A-Z])", "\\1 \\2", name, perl = TRUE, useBytes = TRUE)
  pattern <- paste(identifier_words[kinds], collapse = "|")
  has_shape(
    gsub("[^A-Za-z0-9]+", " ", words, useBytes = TRUE),
    sprintf("(?i)\\b(%s)\\d*\\b", pattern)
  )
}

# How many digits whole numbers in this range have, or 0 if that varies.
common_digits <- function(range) {
  digits <- floor(log10(pmax(range, 0.1))) + 1
  if (digits[1] == digits[2]) digits[1] else 0
}

# `counts` are a survey's tally. A few subjects can share a name, so the test is that most rows
# have a rare label, or nearly all if many labels are common.
labels_identify <- function(name, counts, role) {
  common <- counts$subjects >= min_subjects
  n_rare <- sum(!common)
  is_personal <- name_has(name, "person") || (role == "baseline" && has_shape(name, "^(?i)name$"))
  if (is_personal && length(common) > 5) {
    return(TRUE)
  }
  is_suspect <- name_has(name, "number") || (name_has(name, "free_text") && role == "baseline")
  least_share <- if (is_suspect) {
    0.8
  } else if (sum(common) >= 10) {
    0.25
  } else {
    0.5
  }
  n_rare > (if (is_suspect) 3 else 10) && sum(counts$rows[common]) < least_share * sum(counts$rows)
}

numbers_identify <- function(name, survey, role, block, declared) {
  if (!identical(survey$precision[["decimals"]], 0) || length(survey$lowest) == 0) {
    return(FALSE)
  }
  (role == "baseline" && repeats_id(name, block, declared$id)) ||
    are_record_numbers(name, survey, role, block, declared)
}

# Whether a column has the number in each subject's id, going by the first few.
repeats_id <- function(name, block, id) {
  few <- first_subjects(block, 30L)
  ids <- if (!is.null(id)) few$column(id)
  if (is_text(ids)) {
    ids <- gsub("\\D", "", as.character(ids), useBytes = TRUE)
  }
  is_equal <- as.double(ids) == as.double(few$column(name))
  length(unique(ids[which(is_equal)])) >= limits$least_subjects && all(is_equal, na.rm = TRUE)
}

# Record numbers are whole, and each is one subject's own. Measurements can be that too, so it also
# takes a name that says so, or values that run on without gaps or are long and evenly spread.
are_record_numbers <- function(name, survey, role, block, declared) {
  range <- c(survey$lowest[1], survey$highest[1])
  n <- value_count(survey$counts, role)
  is_named <- name_has(name, "number")
  if (!is_named && any(name %in% declared$baseline, range[1] < 0, diff(range) + 1 < n / 2)) {
    return(FALSE)
  }
  series <- list(values = as.double(block$column(name)), start = block$start)
  values <- sort.int(unique(series$values), method = "radix")
  if (length(values) < 10 - 5 * is_named) {
    return(FALSE)
  }
  subjects <- count_cells(series, values)$subjects
  if (is_named) {
    return(mean(subjects < min_subjects) > 0.5)
  }
  mean(subjects == 1) >= 0.98 && look_issued(name, values, range, n, !is.null(declared$id))
}

value_count <- function(counts, role) {
  if (role == "baseline") counts[["subjects"]] else counts[["rows"]] - counts[["n_missing"]]
}

look_issued <- function(name, values, range, n, in_cohort) {
  room <- (diff(range) + 1) / n
  digits <- common_digits(range)
  # read.csv() and readxl give these names to a column of row numbers.
  if (name_has(name, "perhaps_number") || name %in% c("X", "...1")) {
    return(room <= 4 || digits >= 5)
  }
  # In a table, 1 to n is as likely to be a dose or a time.
  if (room <= 1.1) {
    return(in_cohort || digits >= 5)
  }
  uneven <- max(abs((values - range[1]) / diff(range) - stats::ppoints(length(values))))
  is_time <- has_shape(name, "(?i)time|date|epoch|birth|dob")
  all(digits >= 6, !is_time, length(values) >= 30, uneven * sqrt(length(values)) < 1.6)
}
