# The thesis's cohorts, from one or more MIMIC folders. `folders` is a vector of paths, named by the
# data that they hold. A cohort has the columns `patient`, `visit`, `source` and `day`, and then its
# variables.

lab_digits <- c(creatinine = 1, potassium = 1, sodium = 0, hematocrit = 1)

read_visits <- function(folders, read, variables, ...) {
  tables <- lapply(names(folders), function(source) {
    data.frame(source, read(folders[[source]], variables, ...)[c("subject_id", "day", variables)])
  })
  visits <- do.call(rbind, tables)
  patient <- cumsum(!duplicated(visits[c("source", "subject_id")]))
  data.frame(patient, visit = sequence(tabulate(patient)), visits[names(visits) != "subject_id"])
}

# The thesis takes the patients "who had" so many visits. Those with exactly that many come first,
# then those with more, then those with fewer.
nearest_patients <- function(visits, patients, count) {
  counts <- tabulate(visits$patient)
  chosen <- utils::head(order(counts < count, abs(counts - count)), patients)
  visits[visits$patient %in% chosen & visits$visit <= count, ]
}

first_visits <- function(visits, count, least = count) {
  kept <- visits$visit <= count & visits$patient %in% visits$patient[visits$visit == least]
  if (length(unique(visits$patient[kept])) < 12) {
    stop("Fewer than 12 patients have ", least, " visits. Give a larger folder.", call. = FALSE)
  }
  visits[kept, ]
}

# Filled values are held to the lab's observed range and precision.
impute_labs <- function(visits) {
  labs <- names(lab_digits)
  x <- longsynth::long_to_tensor(visits, "patient", "visit", labs)
  centres <- apply(x, 2, mean, na.rm = TRUE)
  scales <- apply(x, 2, stats::sd, na.rm = TRUE)
  filled <- longsynth::gcp_impute(sweep(sweep(x, 2, centres), 2, scales, "/"), seed = 1)
  row <- match(visits$patient, unique(visits$patient))
  for (j in seq_along(labs)) {
    values <- centres[j] + scales[j] * filled[cbind(row, j, visits$visit)]
    ends <- range(visits[[labs[j]]], na.rm = TRUE)
    visits[[labs[j]]] <- round(pmin(pmax(values, ends[1]), ends[2]), lab_digits[j])
  }
  visits
}
