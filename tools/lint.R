# Lints all R code, and checks the installed package's functions with codetools.
# Run from the project's root.
namespace <- asNamespace("longsynth")

# The tests run inside the namespace, with testthat and their helpers at hand.
library(testthat)
helpers <- attach(as.list(namespace), name = "test helpers", warn.conflicts = FALSE)
invisible(source_test_helpers("tests/testthat", helpers))

folders <- c("R", "tests", "inst", "vignettes", "bench", "tools")
files <- list.files(folders, "[.](R|Rmd)$", recursive = TRUE, full.names = TRUE)
lints <- Filter(length, lapply(files, lintr::lint))
invisible(lapply(lints, print))
detach("test helpers")

# Locals that only a cli message uses look unused to codetools; lintr's own check reads messages.
# A local may share a function's name, or hold a function that another call made.
usage <- utils::capture.output(
  codetools::checkUsageEnv(
    namespace,
    all = TRUE,
    suppressNoLocalFun = TRUE,
    suppressParamAssigns = TRUE,
    suppressParamUnused = TRUE,
    suppressLocalUnused = TRUE
  )
)

# A name that two files define silently takes the later definition.
defined <- unlist(lapply(list.files("R", full.names = TRUE), function(file) {
  assignments <- Filter(function(code) is.call(code) && code[[1]] == "<-", as.list(parse(file)))
  vapply(assignments, function(code) deparse1(code[[2]]), "")
}))
usage <- c(usage, sprintf("%s is defined twice", defined[duplicated(defined)]))
writeLines(usage)
quit(status = length(lints) + length(usage) > 0)
