# Time and peak memory of read_mimic_labs() on a generated LABEVENTS the size of MIMIC-III's, beside
# fread() on the same four columns. Each runs in a new R process, whose peak is read from /proc, so
# this needs Linux, gzip and callr, and 3 GB of temporary disk space.
# Usage, from the project's root: Rscript bench/mimic.R [millions of rows]

# A million rows in the release's layout and quoting. As in its demo, a patient has about 12 results
# at a time, and an eighth of all results are the four default labs.
lab_rows <- function(part, n = 1e6) {
  visit <- sort(sample(n / 12, n, replace = TRUE))
  subject <- (part - 1L) * 1660L + visit %/% 50L + 1L
  stamps <- format(.POSIXct(60 * round(runif(n / 12, 4.1e9, 7.4e9) / 60), "UTC"))
  items <- c(50912L, 50971L, 50983L, 51221L, 50800:50900)
  value <- round(rlnorm(n, 3), 1)
  data.frame(
    ROW_ID = (part - 1L) * as.integer(n) + seq_len(n),
    SUBJECT_ID = subject,
    HADM_ID = replace(subject + 100000L, visit %% 5 == 0, NA),
    ITEMID = sample(items, n, replace = TRUE, prob = rep(c(1 / 4, 7 / 101), c(4, 101))),
    CHARTTIME = stamps[visit],
    VALUE = paste0('"', unique(value), '"')[match(value, unique(value))],
    VALUENUM = replace(value, runif(n) < 0.02, NA),
    VALUEUOM = '"mg/dL"',
    FLAG = sample(c('"abnormal"', NA, NA), n, replace = TRUE)
  )
}

measure <- function(read, dir) {
  run <- function(read, dir) {
    options(longsynth.threads = 1)
    seconds <- system.time(rows <- nrow(read(dir)))
    peak <- grep("^VmHWM", readLines("/proc/self/status"), value = TRUE)
    peak_mb <- round(as.numeric(gsub("\\D", "", peak)) / 1024)
    data.frame(rows, cpu_s = round(seconds[["user.self"]] + seconds[["sys.self"]], 1), peak_mb)
  }
  callr::r(run, list(read, dir))
}

read_labs <- function(dir) longsynth::read_mimic_labs(dir)

read_columns <- function(dir) {
  columns <- c("SUBJECT_ID", "ITEMID", "CHARTTIME", "VALUENUM")
  data.table::fread(file.path(dir, "LABEVENTS.csv"), select = columns, nThread = 1)
}

local({
  set.seed(1)
  dir <- withr::local_tempdir()
  path <- file.path(dir, "LABEVENTS.csv")
  for (part in seq_len(as.integer(c(commandArgs(TRUE), 28)[1]))) {
    data.table::fwrite(lab_rows(part), path, append = part > 1, quote = FALSE)
  }
  cat(round(file.size(path) / 1e9, 2), "GB\n")
  figures <- list(fread = measure(read_columns, dir), plain = measure(read_labs, dir))
  stopifnot(system2("gzip", c("-1", shQuote(path))) == 0)
  print(do.call(rbind, c(figures, list(gzipped = measure(read_labs, dir)))))
})
