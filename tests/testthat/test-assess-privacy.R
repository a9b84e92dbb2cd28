real <- assessed_cohort()
holdout <- assessed_cohort(seed = 2)
other <- assessed_cohort(seed = 3)
nameless <- function(data) transform(data, name = NA, id = id + 5e5)
attack <- function(synthetic, ...) {
  assess_privacy(synthetic, real, holdout, "id", "day", ..., seed = 1)
}

test_that("an independent real sample passes, with intervals around every figure", {
  found <- attack(other)
  expect_equal(found$verdict, "pass")
  measures <- summary(found)
  expect_equal(measures$measure, names(privacy_measures))
  expect_true(with(measures, all(lower <= value & value <= upper)))
  expect_true(with(measures, all(excess_lower <= excess & excess <= excess_upper)))
  expect_output(print(found), "Privacy: PASS")
  expect_identical(with_threads(2, attack(other)), with_threads(1, attack(other)))
})

test_that("a copy of the training data fails every attack", {
  withr::local_seed(1)
  found <- attack(nameless(real)[sample(nrow(real)), ])
  statuses <- rlang::set_names(found$measures$status, found$measures$measure)
  expect_equal(statuses[statuses != "fail"], c(near_copies = "warn", identifiers = "pass"))
  expect_equal(c(value_of(found, "membership_auc"), value_of(found, "exact_copies")), c(1, 1))
})

test_that("a jittered copy fails, with no exact copies", {
  withr::local_seed(1)
  found <- attack(jitter_columns(
    nameless(real),
    c("day", "age", "score", "marker", "attacks", "end")
  ))
  expect_equal(c(found$verdict, status_of(found, "exact_copies")), c("fail", "pass"))
})

test_that("verbatim subjects fail: 5% of them, or one in the last of several copies", {
  leak <- function(n) rbind(other, nameless(real[real$id %in% unique(real$id)[seq_len(n)], ]))
  found <- attack(leak(8))
  expect_equal(found$verdict, "fail")
  expect_equal(value_of(found, "exact_copies"), 8 / 150)
  expect_equal(attack(list(other, leak(1)))$verdict, "fail")
})

test_that("real names and exact birth dates fail in otherwise new subjects", {
  named <- transform(other, name = replace(name, 1, real$name[1]))
  expect_equal(status_of(attack(named), "identifiers"), "fail")
  in_levels <- transform(other, name = factor(NA, unique(real$name)))
  expect_equal(status_of(attack(in_levels), "identifiers"), "fail")
  dated <- transform(other, born = real$born[!duplicated(real$id)][match(id, unique(id))])
  expect_equal(attack(dated)$verdict, "fail")
})

test_that("coincidences in a coarse table are not copies", {
  withr::local_seed(1)
  coarse <- function() data.frame(a = sample(4, 200, TRUE), b = sample(letters[1:5], 200, TRUE))
  found <- assess_privacy(coarse(), coarse(), coarse())
  expect_gt(value_of(found, "exact_copies"), 0.9)
  expect_equal(found$verdict, "pass")
  members <- coarse()
  expect_equal(assess_privacy(members[200:1, ], members, coarse())$verdict, "fail")
})

test_that("a fixed schedule and values that persist add no detail to a record", {
  withr::local_seed(1)
  panel <- function() {
    id <- rep(1:40, each = 30)
    data.frame(id, day = 1:30, ill = (sample(30, 40, TRUE)[id] > 1:30), age = sample(99, 40)[id])
  }
  copy <- transform(panel(), id = -id)
  members <- panel()
  copy[1:30, -1] <- members[1:30, -1]
  expect_equal(
    status_of(assess_privacy(copy, members, panel(), "id", "day"), "exact_copies"),
    "pass"
  )
})

test_that("a plain record is a proven copy if it also keeps its id", {
  withr::local_seed(1)
  plain <- function(from) {
    data.frame(id = from + 1:100, a = sample(150, 100), b = sample(50, 100, TRUE))
  }
  members <- plain(0)
  status <- function(leaked) {
    found <- assess_privacy(rbind(plain(200), leaked), members, plain(100), "id")
    status_of(found, "exact_copies")
  }
  expect_equal(status(members[1:2, ]), "fail")
  expect_equal(status(transform(members[1:2, ], id = -id)), "pass")
})

test_that("leaked subjects fail under shifted dates, or in single precision", {
  leaked <- nameless(real[real$id %in% unique(real$id)[1:8], ])
  status <- function(leaked) status_of(attack(rbind(other, leaked)), "exact_copies")
  expect_equal(status(transform(leaked, day = day + 17, born = born + 17, age = age + 1)), "fail")
  single <- function(x) readBin(writeBin(x, raw(), size = 4), "double", length(x), size = 4)
  expect_equal(status(transform(leaked, score = single(score))), "fail")
})

test_that("yes-or-no records fail if jittered, if they keep their ids, or if long enough", {
  withr::local_seed(1)
  members <- answer_cohort(5)
  verdict <- function(copy, real = members) {
    assess_privacy(copy, real, answer_cohort(max(real$day), 1000), "id", "day")$verdict
  }
  flipped <- transform(members, ill = abs(ill - (runif(750) < 0.03)))
  expect_equal(verdict(jitter_columns(transform(members, id = -id), c("day", "ill"))), "fail")
  expect_equal(verdict(flipped), "fail")
  expect_equal(verdict(rbind(answer_cohort(5, 500), members[members$id <= 8, ])), "fail")
  long <- answer_cohort(24)
  leaked <- transform(long[long$id <= 8, ], id = -id)
  expect_equal(verdict(rbind(answer_cohort(24, 500), leaked), long), "fail")
  expect_equal(verdict(answer_cohort(24), long), "pass")
})

test_that("tables that are sorted and numbered alike are not copies", {
  withr::local_seed(1)
  sorted <- function() {
    table <- data.frame(a = sample(4, 300, TRUE), b = sample(2, 300, TRUE))
    data.frame(id = 1:300, table[order(table$a, table$b), ])
  }
  for (trial in 1:5) {
    found <- assess_privacy(sorted(), sorted(), sorted(), "id")
    expect_equal(status_of(found, "exact_copies"), "pass")
  }
})

test_that("a risk counts only if its whole interval is above the tolerance", {
  status <- function(lower) {
    judge_risks("membership_auc", data.frame(z = 5, excess_lower = lower))$status
  }
  expect_equal(vapply(c(0.05, 0.07, 0.13), status, ""), verdicts)
})

test_that("identity risk is the mean of 1 / F, judged against the threshold", {
  # Members pair up in classes of their own, and the population is the 400 people seen.
  table <- function(from) data.frame(class = from + rep(1:100, 2), x = from + rep(1:100, 2) / 2)
  risk <- function(...) {
    assess_privacy(
      table(0),
      table(0),
      table(500),
      quasi_identifiers = "class",
      sampling_fraction = 0.5,
      ...
    )
  }
  expect_equal(value_of(risk(), "identity"), 0.5)
  expect_equal(status_of(risk(), "identity"), "fail")
  expect_equal(status_of(risk(identity_threshold = 0.6), "identity"), "pass")
})

test_that("membership figures match their definitions", {
  withr::local_seed(1)
  is_member <- rep(c(TRUE, FALSE), c(300, 500))
  score <- rnorm(800) + is_member
  settings <- list(false_positive_rate = 0.01, sampling_fraction = 0.2)
  test <- wilcox.test(score[is_member], score[!is_member], correct = FALSE, alternative = "greater")
  auc <- membership_auc(score, is_member, settings)
  expect_equal(auc$value, unname(test$statistic) / 300 / 500)
  expect_equal(auc$z, qnorm(test$p.value, lower.tail = FALSE))
  tpr <- membership_tpr(score, is_member, settings)
  expect_equal(tpr$reference, 0.01)
  expect_equal(tpr$value, mean(score[is_member] > sort(score[!is_member])[495]))
  expect_equal(
    c(tpr$lower, tpr$upper),
    c(prop.test(tpr$value * 300, 300, correct = FALSE)$conf.int)
  )
  expect_equal(membership_f1(as.double(is_member), is_member, settings)$value, 1)
  expect_near(membership_f1(runif(800), is_member, settings)$value, 0.2, 0.06)
})

test_that("one call splits, fits and assesses", {
  found <- suppressMessages(assess_privacy(
    real = real,
    id = "id",
    time = "day",
    rank = 2,
    seed = 1
  ))
  expect_equal(found$subjects, c(real = 75, holdout = 75, synthetic = 75))
  expect_false(found$verdict == "fail")
  expect_equal(assess_privacy(identity, real, id = "id", time = "day")$verdict, "fail")
  expect_equal(assess_privacy(real = iris, seed = 1)$subjects[["holdout"]], 75)
})

test_that("bad input is named", {
  expect_input_error(assess_privacy(other, real, id = "id"), "`holdout` is missing")
  expect_input_error(assess_privacy(other, real, holdout[-3], "id"), "`holdout` lacks \"arm\"")
  expect_input_error(assess_privacy(other, real, real, "id", "day"), "repeats subjects")
  expect_input_error(attack(other, quasi_identifiers = "agee"), "Did you mean \"age\"")
  expect_input_error(attack(other, quasi_identifiers = "name"), "free text")
  expect_input_error(attack(other, sampling_fraction = 2), "sampling_fraction")
  expect_error(attack(other, quasi = "age", fraction = 0.5), "fraction")
})
