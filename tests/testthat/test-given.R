# The columns that are fixed come last, so that they are drawn after those that depend on them.
real <- withr::with_seed(1, {
  n <- 1500
  z <- rnorm(n)
  subjects <- data.frame(
    weight = round(70 + 10 * z, 1),
    age = round(60 + 6 * z + rnorm(n, 0, 8), 1),
    born = as.Date("1960-01-01") + sample(3000, n, TRUE),
    group = factor(ifelse(z + rnorm(n, 0, 0.5) > 2, "rare", "common"))
  )
  subjects$band <- ifelse(subjects$age >= 65, "old", "young")
  id <- rep(seq_len(n), each = 2)
  data.frame(id, day = 0:1, subjects[id, ], score = round(z[id] + rnorm(2 * n, 0, 0.3), 2))
})
model <- quick_model(real)

for (sampler in c("trees", "copula", "nuts")) {
  test_that(paste("the rest is drawn from its conditional distribution by", sampler), {
    model <- quick_model(real, sampler = sampler)
    rare <- one_copy(model, n = 400, given = list(group = "rare"))
    expect_true(is.factor(rare$group) && all(rare$group == "rare"))
    expect_equal(
      colMeans(rare[c("weight", "score")]),
      {
        colMeans(real[real$group == "rare", c("weight", "score")])
      },
      tolerance = 0.05
    )
    # Weight and age are jointly normal, with correlation 0.6.
    old <- one_copy(model, n = 600, given = list(age = 75.25))
    expect_true(all(old$age == 75.25 & old$band == "old"))
    expect_equal(mean(old$weight), 70 + 0.6 * 15.25, tolerance = 0.025)
    expect_equal(stats::sd(old$weight), 8, tolerance = 0.15)
  })
}

test_that("a data frame gives one subject per row, in order", {
  given <- real[real$day == 0, c("age", "born", "group", "band")][1:300, ]
  copy <- one_copy(model, given = given)
  first <- copy[!duplicated(copy$id), ]
  expect_equal(first[names(given)], given, ignore_attr = "row.names")
  expect_equal(cor(first$age, first$weight), 0.6, tolerance = 0.2)
})

test_that("synthesize() takes values, dates as text and derived categories", {
  given <- list(born = "1963-05-01", band = "old")
  copy <- synthesize(real, "id", "day", rank = 0, n = 50, given = given, seed = 1)
  expect_length(unique(copy$id), 50)
  expect_true(all(copy$born == as.Date("1963-05-01") & copy$age >= 65 & copy$band == "old"))
})

test_that("given columns and rules hold together, or the call says so", {
  ruled <- suppressWarnings(quick_model(real, rules = ~ weight > age))
  expect_true(all(one_copy(ruled, n = 50, given = list(age = 75))$weight > 75))
  expect_error(one_copy(ruled, n = 2, given = list(age = 75, weight = 60)), "cannot be met")
})

test_that("bad values are refused", {
  refused <- function(given, message, ...) {
    expect_error(one_copy(model, given = given, ...), message, class = "longsynth_error")
  }
  refused("rare", "named list")
  refused(list(grup = "rare"), "Did you mean")
  refused(list(score = 1), "once per subject")
  refused(list(group = "other"), "other")
  refused(list(age = 500), "500")
  refused(list(age = "old"), "class")
  refused(list(age = NA), "missing")
  refused(list(age = c(50, 60)), "each of the 3", n = 3)
})

test_that("how and when follow-up ends can be given, and the rest follows", {
  skip_if_not_installed("survival")
  real <- survival::pbcseq[c("id", "day", "futime", "status", "age", "sex", "bili")]
  model <- quick_model(real, follow_up = "futime", event = "status")
  expect_true(model$schema$status$at_end)
  last_bili <- function(x) mean(log(x$bili[x$status == 2 & !duplicated(x$id, fromLast = TRUE)]))
  dead <- one_copy(model, n = 400, given = list(status = 2, sex = "f"))
  expect_true(all(dead$status == 2 & dead$sex == "f"))
  expect_length(unique(dead$id), 400)
  expect_near(last_bili(dead), last_bili(real), 0.3)
  ends <- c(400L, 1500L, 4000L)
  timed <- one_copy(model, given = data.frame(futime = ends))
  expect_identical(timed$futime[!duplicated(timed$id)], ends)
  expect_true(all(timed$day <= timed$futime))
})

test_that("a labelled column can be given by label or by code", {
  skip_if_not_installed("haven")
  data <- dosing_records()
  data$sex <- haven::labelled(data$id %% 2 + 1, c(male = 1, female = 2))
  model <- quick_model(data)
  copy <- one_copy(model, given = list(sex = "female"))
  expect_true(all(unclass(copy$sex) == 2))
  expect_identical(one_copy(model, given = list(sex = 2)), copy)
})

test_that("an entry date can be given, and starts the visits", {
  data <- transaction_log()[1:4]
  data$entry <- ave(data$day, data$id, FUN = min)
  dates <- as.Date("2020-06-01") + 0:49
  copy <- one_copy(quick_model(data), given = list(entry = dates))
  expect_identical(copy$day[!duplicated(copy$id)], dates)
  expect_identical(copy$entry, ave(copy$day, copy$id, FUN = min))
  late <- list(entry = max(data$day) + 30)
  expect_error(one_copy(quick_model(data), given = late, n = 500), "cannot be met")
})
