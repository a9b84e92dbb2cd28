# Times synthesize() beside synthpop on half of icu_labs, one core each.
# Usage, from the project's root: Rscript bench/synthpop.R
source("bench/cohorts.R")
source("bench/peer.R")
options(longsynth.threads = 1)
cohort <- half_cohort("icu_labs")

# synthpop gets only the first visits, which makes its job smaller.
max_visits <- 10
wide <- one_row_each(cohort$data, cohort, max_visits)

seconds <- function(run, times = 1) median(replicate(times, system.time(run())[["elapsed"]]))
ours <- seconds(function() longsynth::synthesize(cohort$data, cohort$id, cohort$time), times = 5)
peer <- seconds(function() run_synthpop(wide))
cat(sprintf(
  "longsynth %.2f s on all visits; synthpop %s %.1f s on %.0f%% of them: %.1f times faster\n",
  ours,
  packageVersion("synthpop"),
  peer,
  100 * mean(sequence(table(cohort$data[[cohort$id]])) <= max_visits),
  peer / ours
))
