test_that("mixed columns keep their types, shares and links", {
  real <- linked_table()
  copies <- simulate(gaussian_copula(real), nsim = 2, n = 20000, seed = 1)
  expect_length(copies, 2)
  expect_links_kept(copies[[1]], real)
  expect_lt(suppressWarnings(ks.test(copies[[2]]$size, real$size))$statistic, 0.025)
  expect_length(intersect(copies[[1]]$size, real$size), 0)
})

test_that("latent correlations are recovered through skew, ties and missing values", {
  truth <- chain_correlation(5, -0.8)
  real <- normal_table(20000, truth)
  real <- with(real, data.frame(exp(3 * V1), V2 > 1, V3 > 0.5, round(V4), replace(V5, 1:8000, NA)))
  kept <- c(1:4, 6)
  expect_near(gaussian_copula(real)$correlation[kept, kept], truth, 0.03)
})

test_that("two median splits have Sheppard's correlation", {
  hermite <- hermite_terms(list(0, 0))
  for (rho in c(-0.9, 0.1, 0.6)) {
    observed <- matrix(2 * asin(rho) / pi, 2, 2)
    expect_near(.Call(ffi_latent_correlations, observed, hermite, 1L)[1, 2], rho, 1e-4)
  }
})

test_that("pair sums give R's pairwise correlations, whole or in blocks", {
  x <- normal_table(300, chain_correlation(70, 0.5))
  x[seq(2, 70, 2)] <- lapply(x[seq(2, 70, 2)], function(x) replace(x, x > 1, NA))
  expected <- unname(cor(x, use = "pairwise"))
  at_each_simd_level(function() expect_equal(pair_correlations(pair_sums(x)), expected))
  in_blocks <- add_statistics(pair_sums(x[1:100, ]), pair_sums(x[-(1:100), ]))
  expect_equal(pair_correlations(in_blocks), expected)
  blocks <- value_blocks(list(1:250001), 250001, identity)
  expect_identical(sort(sum_blocks(blocks, "", unlist, c)), 1:250001)
})

test_that("the normal generator has the right body and tails", {
  plain <- list(list(gate_cut = numeric(), gate_value = numeric()))
  z <- withr::with_seed(1, draw_latent(plain, 1, 2e6))[[1]]
  edges <- c(-Inf, seq(-4.25, 4.25, 0.25), Inf)
  counts <- tabulate(findInterval(z, edges), length(edges) - 1)
  expect_gt(chisq.test(counts, p = diff(pnorm(edges)))$p.value, 0.001)
})

test_that("parametric marginals find their parameters, and the best is the true one", {
  withr::local_seed(1)
  n <- 10000
  real <- data.frame(
    gamma = rgamma(n, 2, 0.5),
    beta = round(rbeta(n, 0.8, 3), 3),
    truncated_normal = qnorm(runif(n, pnorm(-0.5), pnorm(2)), 5, 2),
    empirical = rnorm(n, sample(c(0, 6), n, replace = TRUE))
  )
  fit <- gaussian_copula(real, "best")
  expect_identical(summary(fit)$marginal, names(real))
  found <- unlist(lapply(fit$marginals, function(x) x$parameters[1:2]))
  expect_near(found / c(2, 0.5, 0.8, 3, 5, 2), 1, 0.05)
  fake <- simulate(fit)[[1]]
  for (name in names(real)) {
    expect_lt(suppressWarnings(ks.test(fake[[name]], real[[name]]))$statistic, 0.025)
  }
  named <- gaussian_copula(real, c(empirical = "gamma"))
  expect_identical(summary(named)$marginal, rep(c("empirical", "gamma"), c(3, 1)))
})

test_that("only the ecdf repeats real values, and says so", {
  real <- normal_table(40, diag(2))
  expect_input_error(gaussian_copula(real, "ecdf"), "protect = FALSE")
  fit <- gaussian_copula(real, protect = FALSE)
  expect_setequal(simulate(fit, n = 2000, seed = 1)[[1]]$V1, real$V1)
  expect_output(print(fit), "holds real values")
  for (marginals in setdiff(marginal_kinds, "ecdf")) {
    numbers <- rapply(unclass(gaussian_copula(real, marginals)), c, c("numeric", "matrix"))
    expect_length(intersect(numbers, unlist(real)), 0)
  }
})

test_that("a link that rests on two rows is left out", {
  real <- data.frame(lab = c(1:20, rep(NA, 20)), flag = 1:40 %in% 19:30)
  fit <- gaussian_copula(real)
  real$lab[1:20] <- 20:1
  expect_equal(gaussian_copula(real)$correlation, fit$correlation)
})

test_that("wide, constant and collinear tables work", {
  wide <- gaussian_copula(normal_table(12, chain_correlation(60, 0.7)))
  expect_gt(min(eigen(wide$correlation)$values), 1e-3)
  expect_identical(unname(diag(wide$correlation)), rep(1, 60))
  expect_false(anyNA(simulate(wide)[[1]]))

  real <- transform(normal_table(300, diag(2)), twin = V1, mirror = -2 * V1, same = 1L)
  fake <- simulate(gaussian_copula(real), seed = 1)[[1]]
  expect_near(cor(fake$V1, fake[c("twin", "mirror")]), c(1, -1), 0.005)
  expect_identical(simulate(gaussian_copula(real["same"]))[[1]], real["same"])
})

test_that("hundreds of categories keep their link to a number", {
  withr::local_seed(1)
  group <- sample(300, 6000, replace = TRUE)
  real <- data.frame(group = paste0("g", group), x = rnorm(300)[group] + rnorm(6000, 0, 0.5))
  fake <- simulate(gaussian_copula(real), n = 30000)[[1]]
  expect_gt(cor(tapply(fake$x, fake$group, mean), tapply(real$x, real$group, mean)), 0.95)
})

test_that("the acceptance loop stops at the tolerance, or at its cap with the closest copy", {
  real <- normal_table(60, chain_correlation(4, 0.5))
  distances <- function(copies) vapply(copies, function(x) norm(cor(x) - cor(real), "F"), 0)
  copies <- simulate(gaussian_copula(real, tolerance = 0.25), nsim = 5, seed = 1)
  expect_equal(attr(copies, "acceptance")$distance, distances(copies))
  expect_lte(max(distances(copies)), 0.25)

  fit <- gaussian_copula(real, tolerance = 1e-9, max_tries = 7)
  expect_warning(capped <- simulate(fit, seed = 1), class = "longsynth_tolerance_warning")
  expect_identical(attr(capped, "acceptance")$tries, 7L)
  closest <- vapply(1:7, FUN.VALUE = 0, function(tries) {
    fit$acceptance$max_tries <- tries
    distances(suppressWarnings(simulate(fit, seed = 1)))
  })
  expect_equal(closest, cummin(closest))
  expect_lt(distances(capped), closest[1])
})

test_that("random tables keep the promises with every marginal", {
  for (seed in 1:60) {
    real <- head(random_cohort(seed), 150)
    names(real)[1] <- "group"
    fit <- suppressMessages(gaussian_copula(real, marginal_kinds[seed %% 5 + 1]))
    expect_identical(table_promises_broken(simulate(fit)[[1]], real), character())
  }
})

test_that("threads change nothing, and a damaged fit is an error", {
  fit <- gaussian_copula(linked_table(200))
  draw <- function(fit) simulate(fit, n = 3000, seed = 1)
  expect_identical(with_threads(1, draw(fit)), with_threads(2, draw(fit)))
  expect_error(draw(replace(fit, "correlation", list(fit$correlation[-1, -1]))), "damaged")
  expect_error(draw(replace(fit, "correlation", list(-fit$correlation))), "damaged")
  fit$latent$size$margin$share[1] <- -1
  expect_error(draw(fit), "damaged")
})

test_that("a fit describes itself, and bad arguments are refused", {
  fit <- gaussian_copula(linked_table(200), "gamma", tolerance = 2)
  expect_output(print(fit), "Gaussian copula fitted to 200 rows")
  expect_true("lab: missing" %in% plot(fit)$data$across)
  expect_s3_class(plot(fit, "columns"), "ggplot")
  expect_input_error(gaussian_copula(iris, "normal"), "`marginals` must be")
  expect_input_error(gaussian_copula(iris, c(Specie = "gamma")), "Did you mean")
  expect_input_error(gaussian_copula(iris, c(Species = "gamma")), "has categories")
  expect_input_error(gaussian_copula(iris, tolerance = -1), "`tolerance`")
})
