# CPU time of method = "thesis" at the sizes of the thesis's experiments, on generated labs.
# Usage, from the project's root: Rscript bench/thesis.R
library(longsynth)
options(longsynth.threads = 1)

labs <- function(patients, visits, missing = 0) {
  series <- function() c(replicate(patients, rnorm(1) + 0.6 * arima.sim(list(ar = 0.7), visits)))
  values <- data.frame(
    creatinine = round(0.1 + exp(series() / 2), 1),
    potassium = round(4 + 0.4 * series(), 1),
    sodium = round(139 + 4 * series()),
    hematocrit = round(30 + 4 * series(), 1)
  )
  values[matrix(runif(4 * nrow(values)) < missing, ncol = 4)] <- NA
  data.frame(id = rep(seq_len(patients), each = visits), visit = seq_len(visits), values)
}

measure <- function(data, settings, seeds = 1:5) {
  cpu <- function(code) sum(system.time(code)[c("user.self", "sys.self")])
  seconds <- vapply(seeds, FUN.VALUE = numeric(2), function(seed) {
    arguments <- list(data, "id", "visit", method = "thesis", protect = FALSE, seed = seed)
    c(fit = cpu(model <- do.call(synthesizer, c(arguments, settings))), copy = cpu(simulate(model)))
  })
  apply(seconds, 1, median)
}

set.seed(1)
dense <- labs(226, 5)
gaps <- labs(226, 36, missing = 0.21)
print(rbind(
  `5 visits, rank 20, copula` = measure(dense, list(rank = 20, sampler = "copula")),
  `5 visits, rank 20, trees` = measure(dense, list(rank = 20)),
  `5 visits, rank 20, NUTS` = measure(dense, list(rank = 20, sampler = "nuts")),
  `10 visits, rank 30` = measure(labs(226, 10), list(rank = 30)),
  `36 visits, beta` = measure(labs(226, 36), list(rank = 15, loss = gcp_loss("beta", beta = 0.75))),
  `36 visits, rank 100` = measure(gaps, list(rank = 100)),
  `36 visits, rank 100, NUTS` = measure(gaps, list(rank = 100, sampler = "nuts"), seeds = 1)
))
