real <- trial_cohort()

# These rules are new to the real data, so that no found structure keeps them.
ruled_model <- function(rules, data = real, ...) {
  suppressWarnings(quick_model(data, rules = rules, ...), "longsynth_rule_broken")
}

for (sampler in c("trees", "copula", "nuts")) {
  test_that(paste("every kind of rule holds with", sampler), {
    data <- transform(real, ratio = round(score / age, 2), grade = as.ordered(grade))
    data$ratio[1] <- 0.5
    rules <- list(
      age = c(50, NA),
      "score <= age / 5",
      ratio ~ score / age,
      rule_rising(attacks),
      rule_absorbing(fever, TRUE),
      rule_forbid(grade, "high", "low"),
      rule_missing(marker, arm == "placebo" & day > 100),
      ~ if (fever) grade > "low"
    )
    copy <- one_copy(ruled_model(rules, data, sampler = sampler))
    expect_length(unique(copy$id), 200)
    expect_true(all(copy$age >= 50 & copy$score <= copy$age / 5))
    expect_equal(copy$ratio, round(copy$score / copy$age, 2))
    expect_true(all(copy$attacks >= lagged(copy, "attacks"), na.rm = TRUE))
    expect_true(all(copy$fever >= lagged(copy, "fever"), na.rm = TRUE))
    expect_false(any(lagged(copy, "grade") == "high" & copy$grade == "low", na.rm = TRUE))
    expect_true(all(is.na(copy$marker[copy$arm == "placebo" & copy$day > 100])))
    expect_true(all(copy$grade[copy$fever] > "low"))
  })
}

test_that("a bound truncates, and neither piles values up nor favours short histories", {
  withr::local_seed(1)
  data <- data.frame(id = rep(1:200, rep(c(2, 40), 100)), day = sequence(rep(c(2, 40), 100)))
  data$x <- rnorm(nrow(data))
  copy <- one_copy(ruled_model(~ x > 0, data))
  expect_equal(mean(copy$x), sqrt(2 / pi), tolerance = 0.08)
  expect_equal(nrow(copy), nrow(data), tolerance = 0.15)
})

test_that("the walk and R agree on what a rule means", {
  rules <- expression(
    abs(diff(score)) < 2.5,
    round(score / 3, 1) != 3.3 & attacks %% 3 < 2,
    sqrt(score) + log10(age) < 5.3 | is.na(marker),
    cumsum(attacks) <= 3 + visit_number(),
    ifelse(grade %in% c("low", "middle"), -score, -first(score) / 2) > -10,
    grade == previous(grade) | xor(fever, attacks %in% 1:2),
    pmin(ceiling(score), 9 * visit_number()^2) >= exp(2)
  )
  for (rule in rules) {
    model <- ruled_model(rule)
    conditions <- model$structure$conditions
    subjects <- withr::with_seed(1, draw_subjects(model, 200))
    broken <- function(guard) {
      draft <- c(list(who = 1:200), withr::with_seed(1, draw_visits(model, subjects, guard)))
      draft$columns <- decode_cohort(model, draft$subjects, draft$visits)
      sum(broken_conditions(conditions, draft, NULL))
    }
    expect_lt(
      broken(compile_rules(model, conditions)),
      broken(NULL) / 10,
      label = deparse_rule(rule)
    )
  }
})

test_that("rules that the walk cannot follow still hold", {
  copy <- one_copy(ruled_model(~ last(score) < first(score)))
  expect_true(all(copy$score[is_last_row(copy)] < copy$score[!duplicated(copy$id)]))
})

test_that("a rule that the real data break is reported, and one that cannot be met is named", {
  expect_warning(model <- quick_model(real, rules = ~ score > 8), "score > 8.*row")
  expect_match(found_structure(model), "real data break")
  expect_no_warning(quick_model(real, rules = ~ score > -100))
  expect_error(one_copy(ruled_model(~ score > 1000)), "score > 1000.*cannot be met")
  expect_error(one_copy(ruled_model(score ~ age * 1000)), "age \\* 1000.*cannot be met")
  expect_error(one_copy(ruled_model(list(~ age > 60, ~ age < 55))), "cannot be met")
})

test_that("a saved model holds a rule's values and no environment", {
  fit <- function() {
    secret <- real
    limit <- 12
    ruled_model(list(~ score <= limit, rule_missing(marker, score > limit - 1)))
  }
  model <- fit()
  bytes <- serialize(model, NULL, refhook = function(env) stop("An environment was saved"))
  expect_lte(max(one_copy(unserialize(bytes))$score), 12)
  model$structure$conditions[[1]]$expr <- quote(Sys.time() > score)
  expect_error(one_copy(model), "Sys.time")
})

test_that("results with rules do not depend on the threads", {
  model <- ruled_model(rule_rising(attacks))
  draw <- function(threads) withr::with_options(list(longsynth.threads = threads), one_copy(model))
  expect_identical(draw(1), draw(2))
})

test_that("bad rules are refused", {
  refused <- function(rules, message) {
    expect_error(ruled_model(rules), message, class = "longsynth_error")
  }
  refused(~ scor > 1, "scor")
  refused(3, "formulas or expressions")
  refused("score >", "not an R expression")
  refused(~ score + 1, "TRUE or FALSE")
  refused(~ score > mean(score), "mean")
  refused(~ arm + 1 > 0, "fails on the real data")
  refused(~ id > 0, "Ids")
  refused(day ~ score, "cannot be derived")
  refused(list(score ~ marker, marker ~ score), "from itself")
  expect_error(rule_range(score, 2, 1), "smaller first")
  expect_error(rule_absorbing(grade), "states")
  expect_error(quick_model(real, rules = ~ score > 0, method = "thesis"), "thesis")
})

test_that("a damaged program is refused", {
  model <- ruled_model(~ score > 8)
  guard <- compile_rules(model, model$structure$conditions)
  guard$code <- rev(guard$code)
  expect_error(draw_visits(model, draw_subjects(model, 5), guard), "code")
})

test_that("rules take members of lists, but no vector where one value belongs", {
  data <- dosing_records()
  limits <- list(amount = 300, level = list(day = 2))
  rules <- list(~ amount <= limits$amount, ~ .data$level <= limits$level$day)
  expect_warning(model <- quick_model(data, rules = rules), class = "longsynth_rule_broken")
  expect_lte(max(one_copy(model)$level), 2)
  expect_error(quick_model(data, rules = ~ level <= data$amount), "values where it needs one")
  expect_error(quick_model(data, rules = level ~ data$level), "values where it needs one")
  expect_error(quick_model(data, rules = ~ is_dose == c(0, 1)), "use %in%")
})

test_that("a rule with a label that the data lack gets a warning", {
  data <- transaction_log()[1:4]
  expect_warning(
    quick_model(data, rules = rule_absorbing(type, "Fee")),
    class = "longsynth_rule_label"
  )
  expect_no_warning(quick_model(data, rules = ~ type %in% c(unique(data[[3]]), "refund")))
})

test_that("running and whole-history summaries pass over missing values", {
  functions <- history_functions(c(0L, 3L, 5L))
  x <- c(2, NA, 1, NA, NA)
  expect_equal(functions$cummax(x), c(2, NA, 2, NA, NA))
  expect_equal(functions$cummin(x), c(2, NA, 1, NA, NA))
  expected <- c(visit_max = 2, visit_min = 1, visit_sum = 3, visit_mean = 1.5)
  for (name in names(expected)) {
    expect_equal(functions[[name]](x), rep(c(expected[[name]], NA), 3:2))
  }
})
