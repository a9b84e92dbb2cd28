# Collecting garbage at every allocation shows up an R object that C code failed to protect.
skip_if_not(Sys.getenv("LONGSYNTH_TORTURE") == "true", "LONGSYNTH_TORTURE is not \"true\"")

# Runs `code` on a copy of the package's functions, in which the first call of each compiled routine
# is repeated under torture and must give the same result. Torturing the R code would take hours.
expect_survives_torture <- function(code, routines) {
  package <- asNamespace("longsynth")
  copy <- new.env(parent = package)
  for (name in ls(package)) {
    if (rlang::is_closure(package[[name]])) {
      copy[[name]] <- rlang::new_function(formals(package[[name]]), body(package[[name]]), copy)
    }
  }
  copy$tortured <- character()
  copy$.Call <- function(routine, ...) {
    calm <- base::.Call(routine, ...)
    if (!routine$name %in% copy$tortured) {
      copy$tortured <- c(copy$tortured, routine$name)
      expect_identical(under_torture(routine, ...), calm, label = routine$name)
    }
    calm
  }
  withr::with_seed(1, eval(substitute(code), copy))
  expect_identical(setdiff(routines, copy$tortured), character())
}

under_torture <- compiler::cmpfun(function(routine, ...) {
  on.exit(gctorture(FALSE))
  gctorture(TRUE)
  .Call(routine, ...)
})

test_that("the synthesizer survives torture", {
  expect_survives_torture(
    synthesize(ChickWeight[1:96, 1:3], "Chick", "Time", rank = 1),
    c(
      "ffi_survey_columns",
      "ffi_recode",
      "ffi_find_runs",
      "ffi_tensor",
      "ffi_fit_steps",
      "ffi_draw_subjects",
      "ffi_draw_visits"
    )
  )
})

test_that("the decomposition survives torture", {
  expect_survives_torture(
    fitted(gcp(array(rpois(24, 3), 2:4), 1, "poisson", starts = 1)),
    c("ffi_gcp_solve", "ffi_gcp_model")
  )
})

test_that("the learners survive torture", {
  expect_survives_torture(
    list(predict(cart(dist ~ speed, cars), cars), predict(boost(dist ~ speed, cars, 2), cars)),
    c("ffi_cart", "ffi_boost", "ffi_boost_scores")
  )
})

test_that("the copula and NUTS survive torture", {
  expect_survives_torture(
    simulate(suppressWarnings(bayesian_normal(cars, chains = 2, warmup = 20, draws = 20))),
    c("ffi_pair_sums", "ffi_latent_rows", "ffi_run_chains", "ffi_diagnose_draws")
  )
})

test_that("the Markov chains survive torture", {
  expect_survives_torture(
    mixing_bounds(markov_chain((diag(4) + 1:4) / (4 * 1:4 + 1)), 0.25, "tv"),
    "ffi_chain_classes"
  )
})
