library(testthat)
library(longsynth)

test_check("longsynth")
