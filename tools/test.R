# Installs longsynth and what its tests need, and runs them. Run from the project's root.
source("tools/install.R")
install_longsynth(c("Imports", "Config/Needs/test"))

results <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  package = "longsynth",
  load_package = "installed",
  reporter = "summary",
  stop_on_failure = FALSE
))
failed <- sum(results$failed > 0 | results$error | results$warning > 0)
skipped <- sum(results$skipped)
cat(sprintf(
  "%d passed, %d failed, %d skipped\n",
  nrow(results) - failed - skipped,
  failed,
  skipped
))
quit(status = failed > 0)
