real <- assessed_cohort()
other <- assessed_cohort(seed = 2)

test_that("pooling has the variance u * (n_syn / n + 1 / m)", {
  fits <- list(
    data.frame(term = "b", estimate = 1, se = 3),
    data.frame(term = "b", estimate = 3, se = 1)
  )
  pooled <- pool_copies(fits, n_syn = 300, n = 100, level = 0.9)
  expect_equal(c(pooled$estimate, pooled$se^2), c(2, 5 * (3 + 1 / 2)))
  expect_equal(pooled$upper, 2 + qnorm(0.95) * pooled$se)
  fit <- lm(mpg ~ wt + I(2 * wt), mtcars)
  expect_equal(pool_copies(fit)$se, sqrt(2) * unname(coef(summary(fit))[, 2]))
})

test_that("pooled intervals cover the truth at their level", {
  withr::local_seed(1)
  covers <- replicate(200, {
    centre <- rnorm(1, 0, 1 / sqrt(100))
    means <- rnorm(3, centre, 1 / sqrt(50))
    pooled <- pool_copies(
      lapply(means, function(x) data.frame(estimate = x, se = 1 / sqrt(50))),
      50,
      100
    )
    pooled$lower < 0 && pooled$upper > 0
  })
  expect_near(mean(covers), 0.95, 0.04)
})

test_that("overlap, agreement and differences have their closed forms", {
  fit <- lm(score ~ arm, real)
  se <- unname(sqrt(diag(vcov(fit))))
  shifted <- transform(real, score = score + qnorm(0.975) * se[1], arm = factor(arm))
  found <- compare_models(shifted, real, fit, id = "id")
  expect_equal(found$difference, c(qnorm(0.975), 0))
  expect_equal(found$overlap, c(0.5, 1))
  expect_equal(
    compare_models(list(real, transform(real, score = -score)), real, fit)$agreement,
    c(0.5, 0.5)
  )
})

test_that("another tool's types and level order do not change the terms", {
  stats::contrasts(real$grade) <- stats::contr.sum(3)
  copy <- transform(
    real,
    grade = as.character(grade),
    arm = factor(arm, c("placebo", "drug")),
    fever = as.integer(fever),
    born = format(born),
    attacks = factor(attacks)
  )
  found <- compare_models(copy, real, lm(score ~ grade + arm + fever + born + attacks, real))
  expect_equal(found$synthetic, found$real)
})

test_that("no estimate is one subject's, by way of the reference category", {
  real$arm[real$id == real$id[1]] <- "a rare arm"
  models <- list(arm = function(data) lm(age ~ arm, data), own = function(data) {
    lm(score ~ factor(id) + day, data)
  })
  found <- assess_utility(real, real, "id", "day", models = models)$models
  expect_equal(found$term[found$model == "own"], "day")
  common <- tapply(real$age, real$arm, mean)[c("drug", "placebo")]
  expect_lt(min(abs(found$real[1] - common)), 1e-8)
})

test_that("glm, lme, lmer and coxph fits are refitted", {
  for (package in c("nlme", "lme4", "survival")) {
    skip_if_not_installed(package)
  }
  fitters <- list(
    function(data) glm(fever ~ score, binomial, data),
    function(data) nlme::lme(score ~ day, random = ~ 1 | id, data = data),
    function(data) lme4::lmer(score ~ day + (1 | id), data),
    function(data) survival::coxph(survival::Surv(end, died) ~ age, data)
  )
  for (fitter in fitters) {
    found <- compare_models(other, real, fitter(real), id = "id")
    expect_equal(found$synthetic, pool_copies(fitter(other))$estimate)
    expect_false(any(found$synthetic == found$real))
  }
})

test_that("a lost effect fails, but understated errors raise no false alarm", {
  withr::local_seed(1)
  model <- function(data) lm(score ~ arm + attacks, data)
  status <- function(fake, real) {
    status_of(assess_utility(fake, real, "id", models = model), "models")
  }
  expect_equal(status(transform(real, attacks = sample(attacks)), real), "fail")
  repeated <- function(data) data[rep(seq_len(nrow(data)), 20), c("id", "score", "arm", "attacks")]
  expect_gt(max(abs(compare_models(repeated(other), repeated(real), model)$z)), 4)
  expect_equal(status(repeated(other), repeated(real)), "pass")
})

test_that("bad models are named", {
  expect_input_error(compare_models(other, real, "lm"), "`model` must be a function")
  expect_input_error(compare_models(other, real, function(data) 1), "standard errors")
  expect_input_error(
    compare_models(transform(other, arm = "drug"), real, lm(score ~ arm, real)),
    "fitted to `synthetic`"
  )
  expect_warning(compare_models(other, real, lm(score ~ day, real[1:99, ])), "whole table")
  expect_input_error(pool_copies(list()), "at least one")
  expect_input_error(pool_copies(lm(mpg ~ wt, mtcars), n_syn = 5), "`n` must be")
})
