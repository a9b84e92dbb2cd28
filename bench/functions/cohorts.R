# Synthesis, assessment and reshaping, on a registry with dates, text, skew and uneven follow-up.

registry <- function(n) {
  id <- rep(seq_len(n), 1 + rnbinom(n, mu = 6, size = 2))
  rows <- length(id)
  frailty <- rnorm(n)[id]
  visit <- sequence(tabulate(id))
  data.frame(
    id,
    date = as.Date("2015-01-01") + sample(900, n, TRUE)[id] + 45 * visit + sample(30, rows, TRUE),
    age = round(runif(n, 20, 90))[id],
    clinic = sample(month.name, n, TRUE, 12:1)[id],
    smoker = (runif(n) < 0.3)[id],
    weight = round(80 + 12 * frailty + 0.3 * visit + rnorm(rows, 0, 2), 1),
    crp = replace(round(exp(1 + frailty / 2 + rnorm(rows)), 1), runif(rows) < 0.3, NA),
    pulse = round(72 + 5 * frailty + rnorm(rows, 0, 7)),
    falls = rpois(rows, exp(frailty - 1)),
    grade = cut(frailty + rnorm(rows), c(-Inf, -1, 0.5, 2, Inf), c("I", "II", "III", "IV"))
  )
}

# The usual way to synthesize a table: a tree for each column on those before it.
rpart_columns <- function(data) {
  data[] <- lapply(data, function(x) if (is.character(x)) factor(x) else x)
  control <- rpart::rpart.control(10, 5, cp = 1e-4, maxcompete = 0, xval = 0)
  lapply(seq_along(data)[-1], function(j) {
    rpart::rpart(reformulate(".", names(data)[j]), data[1:j], control = control)
  })
}

with_last_visit <- function(data) {
  last <- data[ifelse(duplicated(data$id), seq_len(nrow(data)) - 1, NA), 6:10]
  cbind(data[3:5], last = last, data[6:10])
}

sort_columns <- function(...) lapply(c(...), order, method = "radix")

on_cohort <- jobs_on(function(large) {
  real <- registry(if (large) 4000 else 80)
  label <- sprintf("%d visits x 10", nrow(real))
  lagged <- with_last_visit(real)
  measured <- c("weight", "crp", "pulse", "falls")
  analysis <- function(data) lm(pulse ~ weight + age + clinic, data)
  holdout <- registry(max(real$id))
  delayedAssign("model", synthesizer(real, "id", "date"))
  delayedAssign("copies", simulate(model, 5))
  delayedAssign("fake", copies[[1]])
  delayedAssign("fits", lapply(copies, analysis))
  delayedAssign("utility", assess_utility(fake, real, "id", "date"))
  delayedAssign("privacy", assess_privacy(fake, real, holdout, "id", "date"))
  labs <- real[c("id", "date", measured)]
  numbered <- cbind(labs, visit = sequence(tabulate(labs$id)))
  wide <- long_to_wide(labs, "id", "date")
  events <- long_to_events(labs, "id", "date")
  environment()
})

on_cohort(
  "synthesize",
  synthesize(real, "id", "date"),
  rpart_columns(lagged),
  peer = "rpart on the last visit, fit only"
)
on_cohort(
  "synthesizer",
  synthesizer(real, "id", "date"),
  rpart_columns(lagged),
  peer = "rpart on the last visit"
)
on_cohort(
  "thesis_control with synthesize",
  synthesize(real, "id", "date", rank = 5, method = "thesis", control = thesis_control()),
  synthesize(real, "id", "date", rank = 5),
  baseline = "the default method"
)
on_cohort("simulate model", simulate(model), rnorm(prod(dim(real))), baseline = "rnorm() per cell")

rules <- alist(
  rule_range = rule_range(pulse, 30, 130),
  rule_rising = rule_rising(weight),
  rule_falling = rule_falling(falls),
  rule_absorbing = rule_absorbing(grade, "IV"),
  rule_forbid = rule_forbid(grade, "IV", "I"),
  rule_missing = rule_missing(crp, smoker)
)
for (name in names(rules)) {
  eval(bquote(on_cohort(
    paste(name, "with synthesize"),
    suppressWarnings(synthesize(real[real$id <= 1000, ], "id", "date", rules = .(rules[[name]]))),
    synthesize(real[real$id <= 1000, ], "id", "date"),
    baseline = "no rule; up to 1,000 subjects"
  )))
}

on_cohort(
  "assess_utility",
  assess_utility(fake, real, "id", "date"),
  sort_columns(fake, real),
  baseline = "sorting each column"
)
on_cohort(
  "assess_privacy",
  assess_privacy(fake, real, holdout, "id", "date"),
  sort_columns(fake, real, holdout),
  baseline = "sorting each column"
)
on_cohort(
  "write_report",
  write_report(utility, privacy, file = withr::local_tempfile()),
  withr::with_png(withr::local_tempfile(), print(plot(utility))),
  baseline = "drawing one plot"
)
on_cohort(
  "compare_models",
  compare_models(copies, real, analysis, "id"),
  lapply(c(copies, list(real)), analysis),
  baseline = "the fits alone"
)
on_cohort("pool_copies", pool_copies(fits), lapply(fits, vcov), baseline = "vcov() of each fit")

on_cohort(
  "long_to_wide",
  long_to_wide(labs, "id", "date"),
  reshape(numbered, direction = "wide", idvar = "id", timevar = "visit"),
  peer = "reshape()"
)
on_cohort(
  "wide_to_long",
  wide_to_long(wide, "id", "date"),
  reshape(wide, names(wide)[-1], direction = "long", idvar = "id", timevar = "visit", sep = "_"),
  peer = "reshape()"
)
on_cohort(
  "long_to_events",
  long_to_events(labs, "id", "date"),
  reshape(labs, measured, "value", direction = "long", idvar = "row"),
  peer = "reshape()"
)
on_cohort(
  "events_to_long",
  events_to_long(events, "id", "date"),
  data.table::dcast(data.table::as.data.table(events), id + date ~ name),
  peer = "data.table::dcast()"
)
on_cohort(
  "long_to_tensor",
  long_to_tensor(labs, "id", "date"),
  lapply(numbered[measured], tapply, numbered[c("id", "visit")], c),
  peer = "tapply()"
)

on_mimic <- jobs_on(function(large) {
  n <- if (large) 4e5 else 2000
  label <- sprintf("%d rows", n)
  dir <- tempfile()
  dir.create(dir)
  path <- function(table) file.path(dir, paste0(table, ".csv"))
  subject_id <- sort(sample(n / 100, n, TRUE))
  time <- .POSIXct(5e9 + 86400 * sample(20, n, TRUE) + 3600 * subject_id, "UTC")
  itemid <- sample(c(50912, 50971, 50983, 51221, 50800:50820), n, TRUE)
  results <- data.frame(subject_id, itemid, charttime = time, valuenum = round(rlnorm(n), 1))
  stays <- data.frame(
    subject_id,
    admittime = time + seq_len(n),
    admission_type = sample(c("URGENT", "ELECTIVE"), n, TRUE),
    admission_location = sample(c("EMERGENCY ROOM", "CLINIC REFERRAL"), n, TRUE),
    discharge_location = sample(c("HOME", "REHAB"), n, TRUE)
  )
  data.table::fwrite(results, path("labevents"), dateTimeAs = "write.csv")
  data.table::fwrite(stays, path("admissions"), dateTimeAs = "write.csv")
  environment()
})

on_mimic(
  "read_mimic_labs",
  read_mimic_labs(dir),
  data.table::fread(path("labevents")),
  baseline = "fread() of the file"
)
on_mimic(
  "read_mimic_admissions",
  read_mimic_admissions(dir, names(stays)[3:5]),
  data.table::fread(path("admissions")),
  baseline = "fread() of the file"
)
