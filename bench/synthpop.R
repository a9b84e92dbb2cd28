# Times synthesize() beside synthpop on half of icu_labs, one core each.
# Usage, from the project's root: Rscript bench/synthpop.R
source("bench/cohorts.R")
options(longsynth.threads = 1)
cohort <- half_cohort("icu_labs")

# synthpop needs one row per subject. It gets only the first visits, which makes its job smaller.
max_visits <- 10
long <- cohort$data
long$visit <- ave(long$step, long$record_id, FUN = seq_along)
wide <- reshape(
  long[long$visit <= max_visits, ],
  direction = "wide",
  idvar = "record_id",
  timevar = "visit",
  v.names = c("step", cohort$varying)
)[-1]

seconds <- function(run, times = 1) median(replicate(times, system.time(run())[["elapsed"]]))
ours <- seconds(function() longsynth::synthesize(cohort$data, cohort$id, cohort$time), times = 5)
peer <- seconds(function() capture.output(synthpop::syn(wide, print.flag = FALSE)))
cat(sprintf(
  "longsynth %.2f s on all visits; synthpop %s %.1f s on %.0f%% of them: %.1f times faster\n",
  ours,
  packageVersion("synthpop"),
  peer,
  100 * mean(long$visit <= max_visits),
  peer / ours
))
