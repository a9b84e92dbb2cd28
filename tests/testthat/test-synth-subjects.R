# Two visits each, or up to six for subjects of large `size`, which also sets their `score`.
linked_cohort <- function(n) {
  subjects <- linked_table(n)
  withr::local_seed(2)
  id <- rep(seq_len(n), 2 + rbinom(n, 4, plogis(2 * subjects$size)))
  day <- sequence(tabulate(id))
  cbind(id, day, subjects[id, ], score = subjects$size[id] + rnorm(length(id)), row.names = NULL)
}

for (sampler in c("copula", "nuts")) {
  test_that(paste(sampler, "links subject columns to each other and to the visits, in blocks"), {
    real <- linked_cohort(1000)
    withr::local_seed(1)
    model <- fit_in_blocks(real, "id", "day", 1500, rank = 1, sampler = sampler)
    fake <- simulate(model, n = 20000)[[1]]
    subjects <- function(x) x[!duplicated(x$id), names(linked_table(10))]
    expect_links_kept(subjects(fake), subjects(real))
    links <- function(x) cor(subjects(x)$size, cbind(table(x$id), tapply(x$score, x$id, mean)))
    expect_near(links(fake), links(real), 0.06)
  })

  test_that(paste(sampler, "keeps the promises on random cohorts"), {
    for (seed in 1:20) {
      real <- random_cohort(seed)
      follow_up <- if ("end" %in% names(real)) "end"
      fake <- suppressMessages(
        synthesize(real, "id", "time", follow_up = follow_up, sampler = sampler, seed = seed)
      )
      expect_identical(broken_promises(fake, real, "id", "time", follow_up), character())
    }
  })

  test_that(paste(sampler, "keeps plain data, and nothing per subject"), {
    real <- linked_cohort(437)
    fit <- function() synthesizer(real, "id", "day", rank = 1, sampler = sampler, seed = 1)
    model <- with_threads(1, fit())
    expect_identical(with_threads(2, fit()), model)
    expect_true(all(rapply(model$subjects, is.atomic)))
    expect_false(437 %in% rapply(model$subjects, function(x) c(length(x), dim(x))))
    expect_length(intersect(unlist(model$subjects), real$size), 0)
    expect_output(print(summary(model)), if (sampler == "nuts") "NUTS ran 4 chains" else "copula")
    expect_identical(attr(summary(model), "chains")$mixed, if (sampler == "nuts") TRUE)
  })
}

test_that("chains that have not mixed run longer, and then warn", {
  withr::local_seed(1)
  model <- normal_model(chain_correlation(6, 0.5), 50)
  report <- sample_until_mixed(model, NULL, draws = 20, max_runs = 6)$report
  expect_true(report$mixed)
  expect_gt(report$runs, 1)
  expect_identical(report$draws, 20 * 2^(report$runs - 1))
  expect_match(describe_chains(report), "times as long as at first")
  expect_warning(sample_until_mixed(model, NULL, 6, max_runs = 2), class = "longsynth_mcmc_warning")
})
