# Three variables at five visits, exactly of rank 2 once their means are added back.
low_rank_cohort <- function(n = 150) {
  withr::local_seed(1)
  id <- rep(seq_len(n), each = 5)
  visit <- rep(1:5, n)
  level <- runif(n, 1, 3)[id]
  trend <- runif(n, 0, 1)[id] * visit
  data.frame(id, visit, a = level + trend, b = 2 * level + trend / 3, c = level / 2 + 2 * trend)
}

by_thesis <- function(data, time = "visit", ..., seed = 1) {
  suppressMessages(synthesizer(data, "id", time, method = "thesis", ..., seed = seed))
}

test_that("copies are plain reconstructions, with each sampler", {
  real <- low_rank_cohort()
  for (sampler in names(sampler_functions)) {
    model <- by_thesis(real, rank = 3, sampler = sampler)
    expect_gt(model$values$fit_score, 0.97)
    fake <- simulate(model, n = 250, seed = 1)[[1]]
    expect_identical(fake$visit, rep(1:5, 250))
    expect_near(cor(fake[3:5]), cor(real[3:5]), 0.08)
    expect_near(colMeans(fake[3:5]) / colMeans(real[3:5]), 1, 0.08)
    # No noise is added, so the variables stay collinear.
    expect_gt(summary(lm(a ~ b + c, fake))$r.squared, 0.995)
  }
})

test_that("losses, constraints and the sampler's settings are passed on", {
  real <- low_rank_cohort()
  beta <- by_thesis(
    real,
    rank = 2,
    loss = gcp_loss("beta", beta = 0.75),
    sampler = "copula",
    control = thesis_control(marginals = "gamma")
  )
  expect_output(print(beta), "beta (beta 0.75)", fixed = TRUE)
  expect_identical(beta$sampler_fit$marginals$factor_1$family, "gamma")
  bounded <- by_thesis(real, rank = 2, control = thesis_control(nonnegative = TRUE, search = FALSE))
  expect_null(bounded$sampler_fit$search)
  raw <- by_thesis(real, rank = 3, sampler = "nuts", control = thesis_control(scores = FALSE))
  for (model in list(beta, bounded, raw, by_thesis(real, rank = 2, loss = c(a = "gamma")))) {
    fake <- simulate(model, n = 1000, seed = 1)[[1]]
    expect_near(colMeans(fake[3:5]) / colMeans(real[3:5]), 1, 0.06)
  }
  expect_gte(min(beta$values$variables, bounded$values$variables, bounded$values$visits), 0)
})

test_that("categories go through integer codes", {
  withr::local_seed(1)
  id <- rep(1:200, each = 4)
  kind <- sample(3, 200, TRUE, c(5, 3, 2))[id]
  kind <- ifelse(runif(800) < 0.05, 1, kind)
  real <- data.frame(id, visit = 1:4, ward = c("a", "b", "c")[kind], urgent = kind > 1)
  for (loss in list("gaussian", "poisson_log", c(urgent = "bernoulli_logit"))) {
    fake <- simulate(by_thesis(real, rank = 3, loss = loss), n = 1000, seed = 1)[[1]]
    expect_near(proportions(table(fake$ward)), proportions(table(real$ward)), 0.15)
    expect_gt(mean(fake$urgent == (fake$ward != "a")), 0.85)
  }
})

test_that("the mask, visit count and baseline are drawn with the factors", {
  real <- low_rank_cohort(300)
  high <- ave(real$b, real$id) > 4.5
  real$arm <- ifelse(high, "high", "low")
  real$c[high & real$visit > 1] <- NA
  real <- real[high | real$visit <= 3, ]
  model <- by_thesis(real, rank = 3, control = thesis_control(mask_rank = 2))
  expect_identical(model$mask$rank, 2L)
  fake <- simulate(model, seed = 1)[[1]]
  by_arm <- function(x) {
    sapply(split(x, x$arm), function(x) c(mean(is.na(x$c)), mean(x$visit), mean(x$b) / 4))
  }
  expect_near(by_arm(fake), by_arm(real), 0.12)
  unmasked <- by_thesis(real, rank = 3, control = thesis_control(mask_rank = 0))
  expect_false(anyNA(simulate(unmasked, seed = 1)[[1]]))
})

test_that("any cohort keeps the promises, with each sampler", {
  for (seed in 1:30) {
    real <- random_cohort(seed)
    end <- if ("end" %in% names(real)) "end"
    sampler <- names(sampler_functions)[1 + seed %% 3]
    rank <- if (seed %% 5) seed %% 4
    model <- by_thesis(real, "time", follow_up = end, rank = rank, sampler = sampler, seed = seed)
    fake <- simulate(model, seed = seed)[[1]]
    expect_identical(broken_promises(fake, real, "id", "time", end), character(), info = seed)
  }
})

test_that("the model holds nothing of one subject", {
  real <- low_rank_cohort(151)
  real$a[real$id == 7] <- c(7, 1.5, 7, 1.5, 7)
  expect_message(
    model <- synthesizer(real, "id", "visit", method = "thesis", rank = 4, seed = 1),
    "lowered from 4 to 3"
  )
  sizes <- rapply(unclass(model), function(x) NROW(x), how = "unlist")
  expect_false(any(sizes[grep("^(values|mask)", names(sizes))] == 151))
  expect_false(any(rapply(unclass(model), function(x) is.function(x) || is.environment(x))))
  copy <- unserialize(serialize(model, NULL))
  expect_identical(simulate(copy, seed = 1), with_threads(1, simulate(model, seed = 1)))
  x <- padded_tensor(list(a = c(1, 2, 3, 4, 5, NA)), c(0L, 2L, 4L, 6L), 3L, NULL)
  expect_identical(c(x), c(1, 3, 5, NA, NA, NA))
})

test_that("bad settings are refused, and a model describes itself", {
  real <- trial_cohort(60)
  expect_input_error(by_thesis(real, "day", rank = 501), "rank")
  expect_input_error(by_thesis(real, "day", loss = c("gamma", "beta")), "name the column")
  expect_input_error(by_thesis(real, "day", loss = c(attacks = "gamma"), rank = 2), "attacks")
  expect_input_error(
    by_thesis(real, "day", control = thesis_control(marginals = "beta")),
    "marginals"
  )
  expect_input_error(synthesize(real, "id", "day", control = thesis_control()), "applies only")
  expect_input_error(thesis_control(3), "must have a name")
  model <- by_thesis(real, "day", rank = 2)
  expect_output(print(model), "Mask: a 60 by 1 by 8 tensor at rank 1")
  expect_match(summary(model)$description[5], "^Reconstructed from")
  expect_identical(nrow(ggplot2::layer_data(plot(model, "factors"))), 13L)
  expect_s3_class(plot(model), "ggplot")
  model$values$visits <- model$values$visits[1:2, ]
  expect_error(simulate(model))
})
