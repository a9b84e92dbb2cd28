real <- assessed_cohort()
other <- assessed_cohort(seed = 2)
assess <- function(synthetic, ...) assess_utility(synthetic, real, "id", "day", ..., seed = 1)
independent <- assess(other, follow_up = "end", event = "died")

test_that("an independent real sample passes, near the reference", {
  expect_equal(independent$verdict, "pass")
  expect_equal(independent$left_out, c(name = "identifier"))
  measures <- summary(independent)
  expect_setequal(
    measures$measure,
    setdiff(names(utility_measures), c("models", "overlap", "agreement"))
  )
  ratios <- with(measures[measures$reference > 0.01, ], value / reference)
  expect_near(mean(ratios), 1, 0.3)
  expect_output(print(independent), "Utility: PASS")
})

test_that("shuffled values and baselines fail", {
  withr::local_seed(1)
  varying <- c("score", "marker", "attacks", "grade", "fever")
  shuffled <- assess(replace(real, varying, real[sample(nrow(real)), varying]))
  expect_equal(c(shuffled$verdict, status_of(shuffled, "lagged")), c("fail", "fail"))
  expect_equal(status_of(shuffled, "hellinger"), "pass")
  large <- assessed_cohort(300)
  swapped <- assess_utility(swap_baselines(large, c("arm", "age", "born")), large, "id", "day")
  expect_equal(status_of(swapped, "baseline"), "fail")
})

test_that("a shuffle of the real data fails, even if no association is lost", {
  withr::local_seed(1)
  small <- assessed_cohort(40)
  shuffled <- function(copy) {
    measures <- assess_utility(copy, small, "id", "day")$measures
    unlist(measures[measures$measure == "shuffled", c("status", "worst")], use.names = FALSE)
  }
  expect_equal(shuffled(swap_baselines(small, "age")), c("fail", "age"))
  expect_equal(shuffled(transform(small, fever = sample(fever))), c("fail", "fever"))
  ages <- small$age[!duplicated(small$id)]
  neighbours <- c(matrix(order(ages), 2)[2:1, ])
  swapped <- replace(ages, order(ages), ages[neighbours])[match(small$id, unique(small$id))]
  expect_equal(shuffled(transform(small, age = swapped)), c("pass", NA))
  expect_equal(shuffled(transform(small, id = -id)), c("pass", NA))
})

test_that("a shuffled baseline fails even if no history is anybody's own", {
  withr::local_seed(1)
  answers <- answer_cohort(3)
  status <- function(copy) status_of(assess_utility(copy, answers, "id", "day"), "shuffled")
  swapped <- swap_baselines(answers, "smokes")
  expect_equal(status(swapped[sample(450), ]), "fail")
  expect_equal(status(transform(swapped, id = sample(150)[id])), "fail")
  expect_equal(status(transform(answers, id = sample(150)[id])), "pass")
})

test_that("detection finds rough histories, and is below a half for the real data themselves", {
  withr::local_seed(1)
  expect_gt(value_of(assess(jitter_columns(other, "score", 0.7)), "detection"), 0.7)
  expect_lt(value_of(assess(real), "detection"), 0.4)
})

test_that("an estimate that one subject sways has few degrees of freedom", {
  influences <- cbind(even = qnorm(ppoints(400)), swayed = c(50, rep(0.1, 399)), fixed = 0)
  degrees <- degrees_of_freedom(influences, identity, function(a, b) abs(a - b))
  expect_equal(unname(degrees), c(400, 10, Inf), tolerance = 0.05)
  expect_equal(normal_equivalent(qt(0.999, 10), 10), qnorm(0.999))
})

test_that("one broken column fails, and is named", {
  measures <- assess(transform(other, marker = marker * 3))$measures
  expect_equal(unlist(measures[1, c("status", "worst")]), c(status = "fail", worst = "marker"))
})

test_that("logical violations are counted by subject", {
  backwards <- transform(other, day = ave(day, id, FUN = rev))
  expect_equal(
    assess(backwards)$violations[1, c("share", "status")],
    data.frame(share = 1, status = "fail"),
    ignore_attr = TRUE
  )
  broken <- other
  rows <- which(!duplicated(other$id, fromLast = TRUE))[1:30]
  broken$attacks[rows] <- -1L
  broken$arm[rows] <- "none"
  broken$day[rows] <- broken$end[rows] + 1
  found <- assess(broken)$violations
  rules <- c(
    "attacks is never negative",
    "arm is constant within a subject",
    "arm takes only real categories",
    "day is at most end"
  )
  expect_equal(found$subjects[match(rules, found$rule)], rep(30, 4))
})

test_that("an absorbing state that is left is a violation", {
  with_state <- function(data) transform(data, ill = ave(fever, id, FUN = cummax) > 0)
  fake <- transform(other, ill = fever)
  found <- assess_utility(fake, with_state(real), "id", "day")$violations
  expect_equal(found$status[found$rule == "ill makes only real transitions"], "fail")
})

test_that("the order of rows and columns, ids and a trip through a file change nothing", {
  withr::local_seed(1)
  path <- withr::local_tempfile()
  write.csv(other[sample(nrow(other)), rev(names(other))], path, row.names = FALSE)
  expect_equal(assess(read.csv(path), "end", "died")$measures, independent$measures)
  expect_equal(assess(other[rev(seq_len(nrow(other))), ])$verdict, "pass")
  expect_identical(with_threads(2, assess(other)), with_threads(1, assess(other)))
})

test_that("a copy of the real data is at no distance", {
  same <- assess(real)
  expect_equal(max(same$hellinger$distance, same$rmsdc, same$lagged$difference), 0)
})

test_that("the thesis's measures match their definitions", {
  columns <- c("score", "marker", "attacks", "age")
  found <- assess_utility(other[columns], real[columns])
  for (method in c("pearson", "kendall")) {
    r <- lapply(list(real, other), function(x) cor(x[columns], use = "pairwise", method = method))
    expect_equal(found$rmsdc[[method]], sqrt(mean((r[[1]] - r[[2]])[upper.tri(r[[1]])]^2)))
  }
  expect_equal(found$missing_share[["synthetic"]], mean(is.na(other[columns])))
  score <- found$numbers[1, c("min", "q1", "median", "mean", "q3", "max")]
  expect_equal(unlist(score), c(summary(real$score)), ignore_attr = TRUE)
  shares <- lapply(list(real, other), function(x) proportions(table(x$grade)))
  distance <- with(independent$hellinger, distance[column == "grade"])
  expect_equal(distance, sqrt(1 - sum(sqrt(shares[[1]] * shares[[2]]))))
})

test_that("Hellinger distances of numbers approach the closed form", {
  x <- data.frame(near = qnorm(ppoints(4000)), far = ppoints(4000))
  found <- assess_utility(x + rep(c(1, 5), each = 4000), x)$hellinger$distance
  expect_near(found, c(sqrt(1 - exp(-1 / 8)), 1), 0.015)
})

test_that("longitudinal tables match direct calculations", {
  follows <- which(diff(real$id) == 0)
  moves <- proportions(table(real$grade[follows], real$grade[follows + 1]), 1)
  found <- independent$transition_matrices$grade$real[rownames(moves), colnames(moves)]
  expect_equal(c(found), c(moves))
  fever <- independent$transition_matrices$fever$real
  expect_equal(with(independent$transitions, gap_real[column == "fever"]), 2 - sum(diag(fever)))
  lagged <- subset(independent$lagged, first == "score" & second == "score" & lag == 1)
  expect_near(lagged$real, cor(rank(real$score)[follows], rank(real$score)[follows + 1]), 0.002)
  squares <- anova(lm(score ~ factor(id), real))$`Mean Sq`
  visits <- (nrow(real) - sum(table(real$id)^2) / nrow(real)) / 149
  variance <- subset(independent$variance, variable == "score")$real
  expect_equal(variance[1:2], c(squares[2], (squares[1] - squares[2]) / visits))
})

test_that("Kaplan-Meier curves match survival's", {
  skip_if_not_installed("survival")
  fit <- survival::survfit(survival::Surv(end, died) ~ 1, other[!duplicated(other$id), ])
  curve <- independent$survival
  expect_equal(curve$synthetic, summary(fit, times = curve$time, extend = TRUE)$surv)
})

test_that("copies of any size are averaged, and emptied columns are listed", {
  small <- transform(assessed_cohort(60, 3), name = NA)
  both <- assess(list(other, small))
  expect_equal(both$verdict, "pass")
  expect_equal(
    both$rmsdc[["pearson"]],
    mean(c(independent$rmsdc[["pearson"]], assess(small)$rmsdc[["pearson"]]))
  )
  emptied <- assess(transform(other, marker = NA))
  expect_equal(c(emptied$verdict, emptied$left_out[["marker"]]), c("warn", "emptied"))
})

test_that("dates held as text are compared as dates", {
  as_text <- function(data) transform(data, born = format(born), day = format(.Date(day)))
  found <- assess_utility(as_text(other), as_text(real), "id", "day")
  expect_equal(found$hellinger$distance, independent$hellinger$distance)
})

test_that("other tools' types are brought to the real ones", {
  plain <- function(x, like) plain_column(x, like, "x", "synthetic", NULL)
  expect_equal(plain(c("True", "false", ""), TRUE), c("TRUE", "FALSE", NA))
  expect_equal(plain(c(TRUE, FALSE), 0:1), c(1, 0))
  expect_equal(plain(3, as.difftime(1, units = "weeks")), 3)
  evening <- as.POSIXct("2020-06-01 22:30:15", "America/Toronto")
  expect_equal(plain(evening, Sys.Date()), as.double(as.Date("2020-06-01")))
  expect_identical(plain("2020-06-01 22:30:15", evening), as.double(evening))
  expect_identical(plain("2020-06-02T02:30:15Z", evening), as.double(evening))
  expect_identical(plain("2020-06-01", evening), as.double(trunc(evening, "days")))
})

test_that("labelled columns and detection limits are compared as what they stand for", {
  skip_if_not_installed("haven")
  dress <- function(data) {
    data$arm <- haven::labelled(data$arm, c(Treated = "drug"))
    data$marker <- haven::labelled_spss(
      replace(data$marker, is.na(data$marker), -9),
      na_values = -9
    )
    transform(data, score = ifelse(score <= 4, "<4", score))
  }
  found <- assess_utility(dress(other), dress(real), "id", "day")
  expect_equal(found$missing$real, independent$missing$real)
  expect_equal(with(found$numbers, min[column == "score"]), c(4, 4))
})

test_that("both assessments run on cohorts of any shape", {
  for (seed in 1:12) {
    data <- random_cohort(seed)
    expect_no_warning(same <- assess_utility(data, data, "id", "time"))
    expect_false(same$verdict == "fail")
    apart <- transform(data, id = -id, time = time + 0.5)
    expect_no_warning(privacy <- assess_privacy(data, data, apart, "id", "time"))
    expect_equal(value_of(privacy, "exact_copies"), 1)
  }
})

test_that("bad input is named", {
  renamed <- rlang::set_names(other, sub("score", "points", names(other)))
  expect_input_error(assess(renamed), "lacks \"score\".*lacks \"points\"")
  expect_input_error(assess(list(other, other[-3])), "synthetic\\[\\[2\\]\\]` lacks \"arm\"")
  expect_input_error(assess(transform(other, score = "high")), "\"score\" holds numbers")
  expect_input_error(assess(transform(other, born = 1)), "\"born\" holds dates")
  expect_input_error(assess(transform(other, score = Inf)), "\"score\".*infinite")
  expect_input_error(assess(transform(other, day = NA)), "\"day\".*missing")
  expect_input_error(assess(other[1:5, ]), "at least 6")
  expect_input_error(assess(1), "list of data frames")
  expect_input_error(assess(other, event = "arm"), "censored")
  expect_input_error(assess_utility(other, real, time = "day"), "needs `id`")
  expect_input_error(assess_utility(other, real, "ID"), "Did you mean")
  expect_input_error(plot(independent, "models"), "no \"models\" plot")
})
