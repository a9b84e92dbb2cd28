# How often the assessments find a faint fault, beside an oracle: the best test for somebody who
# knows the population and the fault. The oracle raises 2 false alarms in 1,000.
# Usage, from the project's root: Rscript bench/assess-limits.R [--trials=20]
source("bench/arguments.R")
options(longsynth.threads = 1)
trials <- option("trials", 20)
set.seed(1)

oracle_power <- function(statistic) {
  mean(replicate(200, statistic(TRUE)) > quantile(replicate(2000, statistic(FALSE)), 0.998))
}

count_verdicts <- function(assess, faulty) {
  verdicts <- replicate(trials, assess(faulty)$verdict)
  paste(table(factor(verdicts, c("pass", "warn", "fail"))), collapse = "/")
}

print_power <- function(label, statistic, assess) {
  cat(sprintf(
    "%-32s oracle %.2f, faulty %s, sound %s\n",
    label,
    oracle_power(statistic),
    count_verdicts(assess, TRUE),
    count_verdicts(assess, FALSE)
  ))
}

as_visits <- function(values, from = 0, ...) {
  data.frame(id = from + c(row(values)), visit = c(col(values)), y = c(values), ...)
}

# 150 subjects answer yes or no, each with a beta(2, 3) chance. 8 are leaked under new ids.
leak_power <- function(n_answers) {
  draw <- function(n = 150) matrix(runif(n * n_answers) < rbeta(n, 2, 3), n)
  copy_of <- function(real, leaks) if (leaks) rbind(draw(142), real[1:8, ]) else draw()
  statistic <- function(leaks) {
    real <- draw()
    key <- function(answers) c(answers %*% 2^seq_len(n_answers))
    matches <- tabulate(match(key(copy_of(real, leaks)), key(real)), 150)[match(
      key(real),
      key(real)
    )]
    chance <- beta(2 + rowSums(real), 3 + rowSums(!real)) / beta(2, 3)
    sum(log(0.95 + 0.05 * matches / (150 * chance)))
  }
  print_power(sprintf("Leak, %d answers", n_answers), statistic, function(leaks) {
    real <- draw()
    tables <- Map(as_visits, list(copy_of(real, leaks), real, draw()), c(0, 200, 400))
    longsynth::assess_privacy(tables[[1]], tables[[2]], tables[[3]], "id", "visit")
  })
}

# A baseline column goes with the mean of five visits, but not in the faulty copy.
link_power <- function(n, r) {
  draw <- function(r) {
    values <- rnorm(n) + matrix(rnorm(n * 5), n)
    list(values = values, x = r * rowMeans(values) / sqrt(1.2) + rnorm(n, 0, sqrt(1 - r^2)))
  }
  pair <- function(lost) list(copy = draw(if (lost) 0 else r), real = draw(r))
  statistic <- function(lost) {
    diff(vapply(pair(lost), function(one) atanh(cor(one$x, rowMeans(one$values))), 1))
  }
  print_power(sprintf("Lost link %.2f, %d subjects", r, n), statistic, function(lost) {
    tables <- lapply(pair(lost), function(one) as_visits(one$values, x = one$x))
    longsynth::assess_utility(tables$copy, tables$real, "id", "visit")
  })
}

for (n_answers in c(5, 10, 15, 20, 30)) {
  leak_power(n_answers)
}
invisible(Map(link_power, c(50, 50, 50, 200, 800), c(0.3, 0.4, 0.65, 0.4, 0.2)))
