# The bias of a statistician's analyses of pbcseq over 20 copies, in standard errors.
# Usage, from the project's root: Rscript bench/analyses.R
source("bench/cohorts.R")
sys.source(file.path(shared, "yardstick", "analyses.R"), yardstick)
real <- yardstick$cohorts$pbcseq()$data
model <- longsynth::synthesizer(real, "id", "day", follow_up = "futime", event = "status", seed = 1)
bias <- yardstick$pbc_bias(simulate(model, 20, seed = 1), real)
print(round(c(bias, mean_size = mean(abs(bias))), 2))
