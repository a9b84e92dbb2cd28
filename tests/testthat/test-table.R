test_that("a table's values decode to its columns, less those that identify", {
  real <- mixed_table()
  expect_message(encoded <- encode_table(real, NULL), "name", class = "longsynth_withheld")
  expect_named(encoded$values, setdiff(names(real), c("name", "site")))
  back <- decode_table(encoded$table, encoded$values, nrow(real))
  expect_identical(lapply(back, class), lapply(real, class))
  exact <- c("ward", "grade", "died", "site")
  expect_identical(back[exact], real[exact])
  expect_gt(mean(back$weight == real$weight), 0.97)
  expect_identical(is.na(back$marker), is.na(real$marker))
  expect_true(all(is.na(back$name)))
})

test_that("normal scores are standard normal, and lead back to the values", {
  withr::local_seed(1)
  encoded <- encode_table(mixed_table(2000)[-1], NULL)
  for (name in names(encoded$values)) {
    margin <- table_columns(encoded$table)[[name]]$margin
    values <- encoded$values[[name]]
    scores <- normal_scores(margin, values)
    expect_identical(is.na(scores), is.na(values))
    expect_near(c(mean(scores, na.rm = TRUE), sd(scores, na.rm = TRUE)), c(0, 1), 0.06)
    inner <- which(abs(scores) < 2.5)
    expect_equal(values_at_scores(margin, scores)[inner], values[inner])
  }
})

test_that("a table that cannot be modelled is refused", {
  expect_input_error(encode_table(matrix(1:20, 10), NULL), "must be a data frame")
  expect_input_error(encode_table(data.frame(x = 1:5), NULL), "only 5 rows")
  expect_input_error(encode_table(data.frame(x = c(1:9, Inf)), NULL), "infinite")
})
