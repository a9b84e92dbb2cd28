#' Read laboratory results or admissions from MIMIC
#'
#' Read a MIMIC-III or MIMIC-IV folder, or one of their open demos, into a data frame with one row
#' per patient and visit. It goes straight into [synthesize()], with `id = "subject_id"` and
#' `time = "day"`.
#'
#' @section Labs:
#' A visit is a chart time at which a patient has a number for at least one of `labs`. Numbers come
#' from `valuenum`, so results such as `LESS THAN 0.4` are missing, and those whose text is masked
#' as `___` are kept. Where a lab is repeated at one time, the first in the file counts. Implausible
#' values are left in.
#'
#' @section Files:
#' The tables are `labevents` or `admissions`, and `patients`; labs that are looked up also need
#' `d_labitems`. Each is a `.csv` or `.csv.gz` file in `dir` or in a folder of it, such as `hosp`.
#' File and column names can be in either letter case. Files are read in pieces, so memory follows
#' the rows that are kept.
#'
#' A file that was saved again can have semicolons, tabs or bars between fields, a title above the
#' header, empty rows, and other spellings of dates and numbers. Where these are ambiguous, as with
#' day or month first, or where the file is damaged, the error says so.
#'
#' @param dir The folder of a MIMIC-III or MIMIC-IV release.
#' @param labs Item ids, or their labels in `d_labitems`. Names, as in `c(glucose = 50931)`, name
#'   the columns, and items with one name share a column. The default is the four blood tests of
#'   the thesis: items 50912, 50971, 50983 and 51221.
#' @param columns The columns of the admissions table to keep. Text becomes factors.
#' @param time `"day"` for days since the patient's first visit, or `"stamp"` for the date-time in
#'   the file, in a column `charttime` or `admittime` with time zone UTC.
#' @param in_hospital Whether to keep only results from a hospital stay, which have a `hadm_id`, as
#'   the thesis does.
#' @returns A data frame sorted by patient and time, with `subject_id`, the time, and a column for
#'   each of `labs` or `columns`. If there is a patients table, `gender` and `age` follow. Age is in
#'   whole years at the first visit; everyone over 89 has 91, which is MIMIC-IV's code for them.
#' @references
#' Johnson, A. E. W. et al. (2016). MIMIC-III, a freely accessible critical care database.
#' *Scientific Data*, 3, 160035.
#'
#' Karimian Sichani, E. (2024). *Development and Analysis of Markov Chains on Manifolds*.
#' PhD thesis, University of Ottawa, section 4.5.1.
#' @seealso [events_to_long()] for other tables of events, and `vignette("mimic-dense")` for the
#'   thesis's experiments on these data.
#' @examples
#' # Made-up patients in the layout of MIMIC-IV
#' dir <- system.file("extdata", "mimic", package = "longsynth")
#' labs <- read_mimic_labs(dir)
#' head(labs)
#' head(read_mimic_labs(dir, c("sodium", urea = "Urea Nitrogen"), time = "stamp"))
#' head(read_mimic_admissions(dir))
#'
#' # The first 3 visits of the patients who have that many
#' visit <- ave(labs$day, labs$subject_id, FUN = seq_along)
#' cohort <- labs[visit <= 3 & labs$subject_id %in% labs$subject_id[visit == 3], ]
#' head(synthesize(cohort, id = "subject_id", time = "day"))
#' @export
read_mimic_labs <- function(
  dir,
  labs = c("creatinine", "potassium", "sodium", "hematocrit"),
  time = c("day", "stamp"),
  in_hospital = FALSE
) {
  call <- rlang::current_env()
  check_folder(if (!missing(dir)) dir, call)
  time <- rlang::arg_match(time)
  check_flag(in_hospital)
  file <- list(path = find_table(dir, "labevents", call), call = call)
  items <- lab_items(labs, dir, call)
  taken <- intersect(names(items), c("subject_id", "day", "charttime", "gender", "age"))
  if (length(taken)) {
    abort_input("{.arg labs} cannot name a column {.val {taken[1]}}, as the result has one.", call)
  }
  patients <- read_patients(dir, call)
  events <- read_lab_events(file, items, in_hospital)
  visits <- events_to_long(events, "subject_id", "charttime", "lab", "value", ties = "first")
  absent <- setdiff(names(items), names(visits))
  if (length(absent)) {
    cli::cli_warn("{.file {file$path}} has no numbers for {.val {absent}}.")
    visits[absent] <- NA_real_
  }
  mimic_cohort(visits[c("subject_id", "charttime", unique(names(items)))], patients, time)
}

#' @rdname read_mimic_labs
#' @export
read_mimic_admissions <- function(
  dir,
  columns = c("admission_type", "admission_location", "discharge_location"),
  time = c("day", "stamp")
) {
  call <- rlang::current_env()
  check_folder(if (!missing(dir)) dir, call)
  time <- rlang::arg_match(time)
  if (!is.character(columns) || anyNA(columns)) {
    abort_input("{.arg columns} must be column names, not {describe_value(columns)}.", call)
  }
  keys <- c("subject_id", "admittime")
  columns <- setdiff(tolower(columns), keys)
  file <- list(path = find_table(dir, "admissions", call), call = call)
  table <- read_mimic_table(file$path, c(keys, columns), call)
  visits <- data.frame(
    subject_id = table$subject_id,
    admittime = time_column(table, "admittime", file)
  )
  visits[columns] <- lapply(columns, any_column, table = table, file = file)
  visits <- vctrs::vec_slice(visits, order(visits$subject_id, visits$admittime))
  mimic_cohort(visits, read_patients(dir, call), time)
}

read_lab_events <- function(file, items, in_hospital) {
  wanted <- function(piece) {
    piece$itemid <- match(piece$itemid, items)
    vctrs::vec_slice(piece, !is.na(piece$itemid))
  }
  columns <- c("subject_id", "itemid", "charttime", "valuenum", if (in_hospital) "hadm_id")
  table <- read_mimic_table(file$path, columns, file$call, keep = wanted)
  value <- number_column(table, "valuenum", file)
  if (in_hospital) {
    value[is.na(number_column(table, "hadm_id", file))] <- NA
  }
  if (all(is.na(value))) {
    abort_input(
      c(
        "{.file {file$path}} has no numbers in {.field valuenum} for {.val {names(items)}}.",
        i = "Choose other {.arg labs}{if (in_hospital) ', or leave out `in_hospital`' else ''}."
      ),
      file$call
    )
  }
  events <- data.frame(
    subject_id = table$subject_id,
    charttime = time_column(table, "charttime", file),
    lab = factor(names(items))[table$itemid],
    value = value
  )
  vctrs::vec_slice(events, !is.na(value))
}

# NULL without a patients table. MIMIC-III has a birth date, and MIMIC-IV an age in an anchor year.
read_patients <- function(dir, call) {
  file <- list(path = find_table(dir, "patients", call, required = FALSE), call = call)
  if (is.null(file$path)) {
    return(NULL)
  }
  ages <- c("dob", "anchor_age", "anchor_year")
  table <- read_mimic_table(file$path, c("subject_id", "gender"), call, optional = ages)
  patients <- data.frame(
    subject_id = table$subject_id,
    gender = category_column(table, "gender", file)
  )
  if ("dob" %in% names(table)) {
    patients$birth <- calendar_number(time_column(table, "dob", file, complete = FALSE))
  } else if (all(ages[-1] %in% names(table))) {
    age <- number_column(table, "anchor_age", file)
    # The code for the very old is no age to count back from.
    year <- ifelse(age > 89, -Inf, number_column(table, "anchor_year", file) - age)
    patients$birth <- 10000 * year
  }
  patients
}

# Like 21500131, so that a difference in ten thousands is an age in whole years.
calendar_number <- function(seconds) {
  date <- as.POSIXlt(.POSIXct(seconds, "UTC"))
  10000 * (date$year + 1900) + 100 * (date$mon + 1) + date$mday
}

# `visits` is sorted, and starts with the subject and the time in seconds.
mimic_cohort <- function(visits, patients, time) {
  seconds <- visits[[2]]
  is_first <- !duplicated(visits$subject_id)
  subject <- cumsum(is_first)
  entry <- seconds[is_first]
  if (time == "day") {
    visits[[2]] <- (seconds - entry[subject]) / 86400
    names(visits)[2] <- "day"
  } else {
    visits[[2]] <- .POSIXct(seconds, "UTC")
  }
  if (is.null(patients)) {
    return(visits)
  }
  row <- match(visits$subject_id[is_first], patients$subject_id)
  if (anyNA(row)) {
    cli::cli_warn(
      "The patients table lacks {sum(is.na(row))} patient{?s}, whose gender and age are missing."
    )
  }
  visits$gender <- patients$gender[row][subject]
  if (!is.null(patients$birth)) {
    age <- floor((calendar_number(entry) - patients$birth[row]) / 10000)
    visits$age <- as.integer(ifelse(age > 89, 91, pmax(age, 0)))[subject]
  }
  visits
}
