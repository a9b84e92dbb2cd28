labs <- lab_results()

scale_lines <- function(model) grep("own range", found_structure(model), value = TRUE)

# The rows of a copy whose value is outside the real range at their level.
strays <- function(copy, real, name = "value", key = "test") {
  end <- function(f) tapply(real[[name]], real[[key]], f, na.rm = TRUE)[as.character(copy[[key]])]
  sum(copy[[name]] < end(min) | copy[[name]] > end(max), na.rm = TRUE)
}

test_that("each test keeps its range, its precision and its share", {
  model <- quick_model(labs)
  expect_match(
    scale_lines(model),
    "value has its own range at each level of test.*0 or 1 for smoker"
  )
  copy <- expect_no_warning(one_copy(model, n = 1000))
  expect_identical(strays(copy, labs), 0L)
  values <- split(copy$value, copy$test)
  expect_setequal(values$smoker, 0:1)
  expect_identical(values$platelets, round(values$platelets))
  expect_equal(values$potassium, round(values$potassium, 1))
  expect_true(any(values$creatinine != round(values$creatinine, 1)))
  expect_lt(max(abs(proportions(table(copy$test)) - proportions(table(labs$test)))), 0.03)
  medians <- function(data) tapply(data$value, data$test, median)[-4]
  expect_lt(max(abs(medians(copy) / medians(labs) - 1)), 0.15)
})

test_that("measurements of very different kinds stay apart", {
  skip_if_not_installed("survival")
  real <- subset(survival::nafld2, id < 600)
  copy <- synthesize(real, "id", "days", seed = 1)
  expect_identical(strays(copy, real), 0L)
  expect_setequal(copy$value[copy$test == "smoke"], 0:1)
})

test_that("a drug keeps its doses, though the dose is the earlier column", {
  real <- prescriptions()
  copy <- one_copy(quick_model(real))
  expect_named(copy, names(real))
  expect_setequal(paste(copy$drug, copy$dose), paste(real$drug, real$dose))
})

test_that("amounts keep to their type, and a balance to the amounts", {
  withr::local_seed(1)
  real <- transaction_log(300)
  real$amount[real$type == "fee"] <- -sample(c(2.5, 15, 35), sum(real$type == "fee"), TRUE)
  real$balance <- round(1000 + real$id + ave(real$amount, real$id, FUN = cumsum), 2)
  copy <- one_copy(quick_model(real))
  expect_identical(strays(copy, real, "amount", "type"), 0L)
  expect_setequal(copy$amount[copy$type == "fee"], c(-2.5, -15, -35))
  expect_equal(copy$balance - lagged(copy, "balance"), copy$amount + 0 * lagged(copy, "amount"))
})

test_that("the category can be coded, logical, patchy, derived or a subject's own", {
  code <- c(11, 7, 30, 2, 9)[factor(labs$test)]
  by_subject <- lab_results(900)
  by_subject[3:4] <- by_subject[match(by_subject$id, by_subject$id), 3:4]
  noise <- round(sin(seq_len(nrow(by_subject))) * by_subject$value / 50, 2)
  cases <- list(
    coded = transform(labs, test = code),
    logical = transform(labs[labs$test != "smoker", ], test = test %in% c("sodium", "platelets")),
    patchy = transform(labs, test = replace(test, seq_along(test) %% 40 == 0, NA)),
    with_unit = transform(labs, unit = ifelse(value > 50, "large", "small"), code = code),
    disjoint = labs[labs$test %in% c("sodium", "potassium"), ],
    baseline = by_subject,
    baseline_key = transform(by_subject, value = value + noise)
  )
  for (case in names(cases)) {
    real <- cases[[case]]
    copy <- expect_no_warning(one_copy(quick_model(real), n = 2000))
    expect_identical(strays(copy, real), 0L, label = case)
  }
})

test_that("differences between groups, trends and near-regularities are left to the model", {
  withr::local_seed(1)
  for (n in c(30, 200, 2000)) {
    id <- rep(seq_len(n), each = 4)
    z <- function() 0.7 * rnorm(n)[id] + 0.7 * rnorm(4 * n)
    group <- id %% 2
    age <- sample(2:16, n, TRUE)[id]
    real <- data.frame(
      id,
      day = 1:4,
      group = letters[1 + group],
      age,
      shifted = round(z() + 3 * group, 2),
      skewed = round(exp(z() + 2 * group), 2),
      count = rpois(4 * n, 1 + 4 * group),
      height = round(75 + 6 * age + 4 * z(), 1),
      nearly = round(z() + 50 * xor(group, id %% 15 == 0), 1)
    )
    search <- confirmed_search(
      frame_cohort(real, list(id = "id", time = "day"), 3L, report_nothing, NULL),
      list(id = "id", time = "day"),
      list(),
      character(),
      NULL
    )
    expect_length(unlist(lapply(search$rules, `[[`, "scales")), 0)
  }
})

test_that("one subject with many wild values does not set a level apart", {
  real <- trial_cohort(100)
  wild <- transform(real[rep(1, 400), ], id = 0L, day = 1:400, score = 98765.4)
  expect_length(scale_lines(quick_model(rbind(real, wild))), 0)
})

level_bounds <- function(model, level) {
  scales <- Find(length, lapply(model$structure$conditions, `[[`, "scales"))
  Find(function(x) x$level == level, scales$levels)
}

test_that("a small level has room for its tails", {
  bounds <- level_bounds(quick_model(lab_results(30)), "potassium")
  expect_gt(diff(pnorm(c(bounds$lower, bounds$upper), 4.2, 0.5)), 0.97)
})

test_that("a level's bounds and precision owe nothing to a few subjects", {
  real <- labs
  rows <- which(real$test == "sodium")
  real$value[rows[!duplicated(real$id[rows])][1:2]] <- c(171.37, 183.91)
  real$test[real$id == 1 & real$test == "creatinine"] <- "rare"
  model <- quick_model(real)
  sodium <- level_bounds(model, "sodium")
  expect_lte(sodium$upper, max(labs$value[rows]))
  expect_identical(sodium$tick, 1)
  expect_null(level_bounds(model, "rare"))
  expect_identical(level_bounds(quick_model(real, protect = FALSE), "sodium")$upper, 183.91)
})

test_that("ranges come from every block", {
  local_block_rows(3000)
  real <- lab_results(1500)
  rows <- which(real$test == "potassium")
  real$value[rows[!duplicated(real$id[rows])][1:3]] <- 9
  model <- quick_model(real)
  expect_identical(level_bounds(model, "potassium")$upper, 9)
  expect_identical(strays(one_copy(model), real), 0L)
})

test_that("what the user asks for comes before a level's range", {
  expect_warning(
    model <- quick_model(labs, rules = list(value = c(2, 600))),
    class = "longsynth_rule_broken"
  )
  expect_gte(min(expect_no_warning(one_copy(model))$value), 2)

  real <- lab_results(900)
  real <- real[!duplicated(real$id), ]
  model <- quick_model(real)
  expect_identical(strays(one_copy(model, given = list(test = "sodium")), real), 0L)
  copy <- one_copy(model, n = 50, given = list(value = 300))
  expect_true(all(copy$value == 300 & copy$test == "platelets"))
})
