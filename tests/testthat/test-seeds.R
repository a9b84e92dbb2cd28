test_that("a seed repeats a result and leaves the caller's stream alone", {
  chain <- example_chain("cycle", 6)
  runs <- list(
    function(seed) cart(Sepal.Length ~ ., iris, seed = seed)$cp_table,
    function(seed) predict(boost(Sepal.Length ~ ., iris, trees = 5, seed = seed)),
    function(seed) gaussian_copula(iris, seed = seed)$correlation,
    function(seed) coupling_time(chain, runs = 50, seed = seed)$limits,
    function(seed) power_sums(chain, runs = 50, seed = seed),
    function(seed) mixing_bounds(chain, runs = 50, seed = seed)$note
  )
  set.seed(1)
  stream <- .Random.seed
  for (run in runs) {
    expect_identical(run(2), run(2))
    expect_identical(.Random.seed, stream)
    expect_input_error(run("a"), "seed")
  }
})
