normal_table <- function(n, correlation, seed = 1) {
  withr::local_seed(seed)
  as.data.frame(matrix(rnorm(n * nrow(correlation)), n) %*% chol(correlation))
}

chain_correlation <- function(p, r) r^abs(outer(seq_len(p), seq_len(p), `-`))

# Columns of every type that all depend on `size`. `lab` is missing more often when it is large.
linked_table <- function(n = 1000, seed = 1) {
  withr::local_seed(seed)
  size <- rnorm(n)
  other <- rnorm(n)
  data.frame(
    size,
    other,
    count = rpois(n, exp(size / 2)),
    lab = replace(round(exp(size + rnorm(n)), 1), runif(n) < plogis(size - 1), NA),
    site = factor(c("a", "b", "c", "d")[max.col(cbind(size, -size, other, -other) + rnorm(4 * n))]),
    grade = cut(
      size + rnorm(n),
      c(-Inf, -1, 1, Inf),
      c("low", "mid", "high"),
      ordered_result = TRUE
    ),
    flag = size + rnorm(n) > 1,
    word = sample(c("x", "y", NA), n, replace = TRUE),
    date = as.Date("2020-01-01") + round(100 * size + rnorm(n, 0, 50)),
    same = 2.5
  )
}

expect_links_kept <- function(fake, real) {
  expect_identical(lapply(fake, attributes), lapply(real, attributes))
  expect_identical(lapply(fake, typeof), lapply(real, typeof))
  expect_near(colMeans(is.na(fake)), colMeans(is.na(real)), 0.015)
  expect_near(proportions(table(fake$site)), proportions(table(real$site)), 0.015)
  links <- function(x) {
    numbers <- cbind(data.matrix(x[c("count", "lab", "grade", "flag", "date")]), is.na(x$lab))
    sites <- outer(x$site, levels(x$site), `==`)
    cor(x[c("size", "other")], cbind(numbers, sites), "pairwise", "spearman")
  }
  expect_near(links(fake), links(real), 0.1)
}

# The promises of a cohort that also hold for a table.
table_promises_broken <- function(fake, real) {
  as_cohort <- function(x) cbind(x, .row = seq_len(nrow(x)), .time = 0)
  broken_promises(as_cohort(fake), as_cohort(real), ".row", ".time")
}
